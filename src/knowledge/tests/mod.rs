//! The library as a whole, with a stand-in for the embedding model.

mod files;
mod index;
mod notes;
mod research;
mod searching;

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::*;

const EN: Language = Language::ENGLISH;
const MILL: &str =
    "# Harwick Mill\n\nThe mill was built in 1820. It burned down in 1911.\n\nRembrandt never painted it.";
const BRIDGE: &str = "# Peterloo Bridge\n\nThe bridge was built in 1874. It has nine arches.";

/// Embeds a text by its words, so that texts with the same words are near, and counts the texts.
#[derive(Default)]
struct Words(AtomicUsize);

const DIMENSIONS: usize = 251;

fn embedding(text: &str) -> Vec<f32> {
    let mut counts = vec![0.01; DIMENSIONS];
    for term in terms::of(text, EN) {
        counts[term.bytes().fold(0, |hash, byte| (hash * 37 + usize::from(byte)) % DIMENSIONS)] += 1.0;
    }
    let length = similarity(&counts, &counts).sqrt();
    counts.iter().map(|count| count / length).collect()
}

impl Embed for Words {
    fn dimensions(&self) -> usize {
        DIMENSIONS
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(embedding(text))
    }
}

struct Shelf {
    folder: TempDir,
    index: TempDir,
    embedder: Arc<Words>,
}

impl Shelf {
    fn new(files: &[(&str, &str)]) -> Self {
        let shelf = Self { folder: TempDir::new().unwrap(), index: TempDir::new().unwrap(), embedder: Arc::default() };
        files.iter().for_each(|(name, text)| shelf.write(name, text));
        shelf
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn open(&self) -> Library {
        self.open_as("words")
    }

    fn open_as(&self, embedder_name: &str) -> Library {
        Library::open(self.folder.path(), self.index.path(), self.embedder.clone(), embedder_name).unwrap()
    }

    fn open_unindexed(&self, embedder_name: &str, options: Options) -> Library {
        let (folder, index) = (self.folder.path(), self.index.path());
        Library::open_unindexed(folder, index, self.embedder.clone(), embedder_name, options).unwrap()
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
    let hits = library.search(&Query { text, embedding: &embedding(text), context, language: EN }, 20).unwrap();
    hits.into_iter().map(|hit| hit.passage).collect()
}

fn texts(library: &Library, text: &str) -> Vec<String> {
    search(library, text, &[]).into_iter().map(|passage| passage.text).collect()
}

/// Enough sentences for several steps.
fn ledger(sentences: usize) -> String {
    (0..sentences).map(|number| format!("Sack number {number} was weighed and carried to the barn. ")).collect()
}

fn article(title: &str, text: &str) -> Article {
    let (address, paragraphs) = (format!("https://wiki.example/{title}"), vec![text.to_owned()]);
    Article { title: title.to_owned(), address, date: None, origin: Origin::Encyclopedia, paragraphs }
}

fn in_hours(hours: u64) -> SystemTime {
    SystemTime::now() + Duration::from_secs(3600 * hours)
}

fn shared() -> Options {
    Options { cache: Cache::Shared, ..Options::default() }
}

/// What each step reported, up to the last.
fn all_steps(mut step: impl FnMut() -> Result<Progress>) -> Vec<Progress> {
    let mut steps = vec![step().unwrap()];
    while !steps[steps.len() - 1].is_finished() {
        steps.push(step().unwrap());
    }
    steps
}

fn add(library: &Library, article: Article, expires: SystemTime) -> Vec<Progress> {
    let mut adding = library.add(article, expires);
    all_steps(|| adding.step())
}

fn catch_up(library: &Library) -> Vec<Progress> {
    let mut catch_up = library.catch_up();
    all_steps(|| catch_up.step())
}
