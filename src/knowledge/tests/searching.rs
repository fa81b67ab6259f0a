//! What a search finds.

use super::*;

#[test]
fn a_hit_has_its_title_file_and_the_sentence_before() {
    let german = "Die Brücke ist aus Stein.";
    let files =
        [("old/mill.MD", MILL), ("brücke.txt", german), (".draft.md", MILL), (".git/a.md", MILL), ("a.png", MILL)];
    let shelf = Shelf::new(&files);
    let library = shelf.open();
    assert_eq!((library.documents(), library.languages()), (2, vec![Language::GERMAN, EN]));
    let best = &search(&library, "nineteen eleven", &[])[0];
    assert_eq!((best.title.as_str(), best.address.as_str()), ("Harwick Mill", "old/mill.MD"));
    assert_eq!(best.text, "It burned down in 1911.");
    assert_eq!(best.before.as_deref(), Some("The mill was built in 1820."));
    assert_eq!(search(&library, "Rembrandt", &[])[0].before, None);
}

#[test]
fn context_breaks_a_tie_but_does_not_outweigh_the_line() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    let library = shelf.open();
    assert_eq!(search(&library, "When was it built?", &["Look, a mill."])[0].text, "The mill was built in 1820.");
    assert_eq!(search(&library, "When was it built?", &["Look, a bridge."])[0].text, "The bridge was built in 1874.");
    assert_eq!(search(&library, "How many arches?", &["Rembrandt painted Harwick."])[0].text, "It has nine arches.");
}

#[test]
fn any_words_are_a_valid_query() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open();
    for text in ["", "?!", "\"mill\" NEAR (title: x*) AND NOT ^y", "水車 🙂", &"word ".repeat(5000)] {
        assert_eq!(search(&library, text, &[text]).len(), 3);
    }
    assert!(library.search(&Query { text: "mill", embedding: &[1.0], context: &[], language: EN }, 1).is_err());
}

#[test]
fn garbled_names_are_recognised_and_others_left_alone() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    let library = shelf.open();
    assert_eq!(library.known_name("Peter Lou", EN).as_deref(), Some("Peterloo"));
    assert_eq!(library.known_name("Rimbrand", EN).as_deref(), Some("Rembrandt"));
    for heard in ["Rembrandt", "Rembrandt's", "harwick mill", "Marconi", "", "1820"] {
        assert_eq!(library.known_name(heard, EN), None, "{heard}");
    }
}

#[test]
fn a_word_finds_its_compounds() {
    let notes = "Der Hof ist alt.\n\nDie Kammerschleuse ist neu.\n\nDer Weg ist lang.\n\nDas Brückengeländer ist rot.";
    let shelf = Shelf::new(&[("dorf.txt", notes)]);
    let library = shelf.open();
    let best = |text| {
        let query = Query { text, embedding: &embedding(""), context: &[], language: Language::GERMAN };
        library.search(&query, 1).unwrap().remove(0).passage.text
    };
    assert_eq!(best("Und die Schleuse?"), "Die Kammerschleuse ist neu.");
    assert_eq!(best("Und die Brücke?"), "Das Brückengeländer ist rot.");
}

#[test]
fn a_sentence_is_found_through_what_the_one_before_names() {
    let shelf = Shelf::new(&[("town.txt", "It was closed in 1950.\n\nThe dairy stood here. It was closed in 1931.")]);
    let found = texts(&shelf.open(), "When was the dairy closed?");
    let place = |year| found.iter().position(|text| text.contains(year)).unwrap();
    assert!(place("1931") < place("1950"));
}

#[test]
fn a_large_library_finds_the_same_through_its_graph() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("ledger.txt", &ledger(4500))]);
    let exact = texts(&shelf.open(), "Rembrandt painted");
    let library = shelf.open_unindexed("words", Options { exact_up_to: 1000, ..Options::default() });
    catch_up(&library);
    assert!(!shelf.index_files("hnsw_config").is_empty());
    assert_eq!(texts(&library, "Rembrandt painted")[..3], exact[..3]);
}
