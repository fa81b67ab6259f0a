//! The folder: what is read, what is left out, and how changes arrive.

use super::*;

#[test]
fn only_changed_sentences_are_embedded_and_removed_files_vanish() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    let first = search(&shelf.open(), "built", &[]);
    assert_eq!(shelf.embedded(), 5);
    assert_eq!(search(&shelf.open(), "built", &[]), first);
    assert_eq!(shelf.embedded(), 0);

    shelf.write("mill.md", MILL.replace("1911", "June 1912"));
    fs::remove_file(shelf.folder.path().join("bridge.md")).unwrap();
    let library = shelf.open();
    assert_eq!(shelf.embedded(), 1);
    assert_eq!(search(&library, "bridge", &[]).len(), 3);
    assert_eq!(search(&library, "burned", &[])[0].text, "It burned down in June 1912.");
    assert!(library.has_word("1912") && !library.has_word("1911"));
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_are_indexed() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    drop(shelf.open());
    shelf.write("bridge.md", "\0\0\0");
    let library = shelf.open();
    assert_eq!(library.documents(), 1);
    assert!(matches!(&library.problems()[..], [problem] if problem.contains("bridge.md")));
}

#[test]
fn an_empty_folder_is_a_library_and_a_missing_one_is_not() {
    let shelf = Shelf::new(&[]);
    assert_eq!(search(&shelf.open(), "mill", &[]), []);
    let missing = shelf.folder.path().join("nowhere");
    let error = Library::open(&missing, shelf.index.path(), shelf.embedder.clone(), "words").err().unwrap();
    assert!(format!("{error:#}").contains("nowhere") && format!("{error:#}").contains("--library"));
}

#[test]
fn it_is_searched_while_it_is_indexed_and_a_cut_off_run_resumes() {
    let shelf = Shelf::new(&[("ledger.txt", &ledger(200))]);
    let library = shelf.open_unindexed("words", Options::default());
    assert_eq!((library.sentences(), shelf.embedded()), (0, 0));
    let mut first = library.catch_up();
    while library.sentences() == 0 {
        first.step().unwrap();
    }
    assert!(library.sentences() < 50 && texts(&library, "sack 3")[0].contains(" 3 "));
    drop((first, library));

    let library = shelf.open_unindexed("words", Options::default());
    let embedding: Vec<_> = catch_up(&library).into_iter().filter(|step| step.stage == Stage::Embedding).collect();
    assert!(embedding.len() > 3 && embedding.is_sorted_by_key(|step| step.done));
    assert_eq!((library.sentences(), shelf.embedded()), (200, 200));
}

#[test]
fn names_languages_and_problems_follow_the_folder() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("broken.txt", "\0")]);
    let library = shelf.open();
    catch_up(&library);
    assert_eq!(library.problems().len(), 1);

    fs::remove_file(shelf.folder.path().join("mill.md")).unwrap();
    shelf.write("broken.txt", "Das ist die Brücke von Peterloo.");
    catch_up(&library);
    assert_eq!((library.problems().len(), library.languages()), (0, vec![Language::GERMAN]));
    assert_eq!(library.known_name("Rimbrand", EN), None);
    assert_eq!(library.known_name("Peter Lou", EN).as_deref(), Some("Peterloo"));
    assert_eq!(texts(&library, "mill"), ["Das ist die Brücke von Peterloo."]);
}

#[test]
fn a_folder_that_is_away_does_not_empty_the_index() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open();
    fs::remove_dir_all(shelf.folder.path()).unwrap();
    assert!(library.catch_up().finish().unwrap_err().to_string().contains("cannot open the library"));
    assert_eq!(texts(&library, "mill").len(), 3);
}

#[test]
fn a_file_in_a_new_subfolder_is_signalled() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open();
    let (signal, signals) = std::sync::mpsc::channel();
    let _watch = library.watch(move || signal.send(()).unwrap_or_default()).unwrap();
    shelf.write("town/north/bridge.md", BRIDGE);
    while !library.has_word("arch") {
        signals.recv_timeout(Duration::from_secs(60)).unwrap();
        catch_up(&library);
    }
    assert_eq!(search(&library, "arches", &[])[0].address, "town/north/bridge.md");
}
