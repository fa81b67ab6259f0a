use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::*;

const EN: Language = Language::ENGLISH;
const MILL: &str =
    "# Harwick Mill\n\nThe mill was built in 1820. It burned down in 1911.\n\nRembrandt never painted it.";
const BRIDGE: &str = "# Peterloo Bridge\n\nThe bridge was built in 1874. It has nine arches.";

/// Embeds a text as its letter counts, and counts the texts.
#[derive(Default)]
struct Letters(AtomicUsize);

fn letters(text: &str) -> Vec<f32> {
    let counts: Vec<f32> = ('a'..='z').map(|letter| 1.0 + text.matches(letter).count() as f32).collect();
    let length = counts.iter().map(|count| count * count).sum::<f32>().sqrt();
    counts.iter().map(|count| count / length).collect()
}

impl Embed for Letters {
    fn dimensions(&self) -> usize {
        26
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(letters(text))
    }
}

struct Shelf {
    folder: TempDir,
    index: TempDir,
    embedder: Arc<Letters>,
}

impl Shelf {
    fn new(files: &[(&str, &str)]) -> Self {
        let shelf = Self { folder: TempDir::new().unwrap(), index: TempDir::new().unwrap(), embedder: Arc::default() };
        files.iter().for_each(|(name, text)| shelf.write(name, text));
        shelf
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn open(&self) -> Library {
        self.open_as("letters")
    }

    fn open_as(&self, embedder_name: &str) -> Library {
        Library::open(self.folder.path(), self.index.path(), self.embedder.clone(), embedder_name).unwrap()
    }

    /// How many sentences were embedded since the last call.
    fn embedded(&self) -> usize {
        self.embedder.0.swap(0, Ordering::Relaxed)
    }

    fn index_files(&self, part_of_path: &str) -> Vec<PathBuf> {
        let paths = WalkDir::new(self.index.path()).into_iter().map(|entry| entry.unwrap().into_path());
        paths.filter(|path| path.is_file() && path.to_string_lossy().contains(part_of_path)).collect()
    }
}

fn search(library: &Library, text: &str, context: &[&str]) -> Vec<Passage> {
    let hits = library.search(&Query { text, embedding: &letters(text), context, language: EN }, 20).unwrap();
    hits.into_iter().map(|hit| hit.passage).collect()
}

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
fn only_changed_sentences_are_embedded_and_removed_files_vanish() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    let first = search(&shelf.open(), "built", &[]);
    assert_eq!(shelf.embedded(), 5);
    assert_eq!(search(&shelf.open(), "built", &[]), first);
    assert_eq!(shelf.embedded(), 0);

    shelf.write("mill.md", &MILL.replace("1911", "June 1912"));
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
    let error = Library::open(&missing, shelf.index.path(), shelf.embedder.clone(), "letters").err().unwrap();
    assert!(format!("{error:#}").contains("nowhere") && format!("{error:#}").contains("--library"));
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let expected = search(&shelf.open(), "zzz", &[]);
    shelf.embedded();
    for (part, embedded_again) in [("segments", 0), ("wal", 0), ("catalog.sqlite", 3)] {
        let files = shelf.index_files(part);
        assert!(!files.is_empty());
        files.iter().for_each(|path| fs::write(path, "damaged ".repeat(100)).unwrap());
        assert_eq!(search(&shelf.open(), "zzz", &[]), expected, "{part}");
        assert_eq!(shelf.embedded(), embedded_again, "{part}");
    }
}

#[test]
fn another_embedder_replaces_the_index_once_it_is_free() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let old = shelf.open();
    drop(shelf.open_as("other"));
    assert_eq!(shelf.embedded(), 6);
    assert_eq!(search(&old, "mill", &[]).len(), 3);
    drop(old);
    drop(shelf.open_as("other"));
    drop(shelf.open());
    assert_eq!(shelf.embedded(), 3);
}

/// File locks belong to the open file, so two libraries in one process contend just as two processes do.
#[test]
fn two_users_share_one_index() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let opened = std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| shelf.open())).map(|t| t.join().unwrap()));
    assert_eq!(shelf.embedded(), 3);
    shelf.write("mill.md", BRIDGE);
    for library in [&shelf.open()].into_iter().chain(&opened) {
        library.catch_up().finish().unwrap();
        assert_eq!(search(library, "arches", &[])[0].text, "It has nine arches.");
    }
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

#[cfg(unix)]
#[test]
fn only_the_owner_can_enter_the_index() {
    use std::os::unix::fs::PermissionsExt;
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    drop(shelf.open());
    let dir = shelf.index.path().read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(dir.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn an_article_is_searched_with_the_files() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open();
    let paragraphs = vec!["The tower has nine bells.".to_owned()];
    let article =
        Article { title: "Tower".into(), address: "a".into(), date: None, origin: Origin::Website, paragraphs };
    let now = SystemTime::now();
    assert!(library.add(article, now + STEP * 100).step().unwrap().is_finished());
    assert!(library.has_fresh("a", now));
    assert_eq!(search(&library, "bells", &[])[0].origin, Origin::Website);
    library.forget_research().unwrap();
    assert_eq!(search(&library, "bells", &[]).len(), 3);
}
