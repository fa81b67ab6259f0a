//! The library: a folder of Markdown and text, searched sentence by sentence, by meaning and by words together.
//!
//! `folder` lists the files, `document` and `markup` turn one into sentences, and `update` keeps `catalog` (SQLite)
//! in step with them. `vectors` (Qdrant Edge) is derived from the catalog, and `location` says where both live.

mod catalog;
mod document;
mod folder;
mod location;
mod markup;
mod names;
mod search;
mod terms;
#[cfg(test)]
mod tests;
mod update;
mod vectors;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use self::catalog::Catalog;
use self::location::Location;
use self::names::Names;
use self::vectors::Vectors;
use crate::language::Language;
use crate::text_models::{Embedder, similarity};

pub use self::folder::resolve;

/// One sentence of a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// Stays the same until the file changes.
    pub id: u64,
    pub title: String,
    /// Relative to the library folder, with forward slashes.
    pub file: String,
    pub text: String,
    /// The sentence before, in the same paragraph.
    pub before: Option<String>,
    pub language: Language,
}

pub struct Query<'a> {
    pub text: &'a str,
    /// Of `text`, by the embedder that the library was opened with.
    pub embedding: &'a [f32],
    /// The turns before, oldest first.
    pub context: &'a [&'a str],
    pub language: Language,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub passage: Passage,
    /// The cosine between the query and the sentence with its title.
    pub similarity: f32,
    /// Meaning, words and context together. Comparable only within one search.
    pub score: f32,
}

/// What indexing needs of an embedding model.
trait Embed {
    fn dimensions(&self) -> usize;
    fn embed_many(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>>;
}

impl Embed for Embedder {
    fn dimensions(&self) -> usize {
        Embedder::dimensions(self)
    }

    fn embed_many(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        Embedder::embed_many(self, texts)
    }
}

pub struct Library {
    catalog: Mutex<Catalog>,
    vectors: Vectors,
    names: Names,
    documents: usize,
    languages: Vec<Language>,
    problems: Vec<String>,
    /// Keeps other processes from removing this index.
    _location: Location,
}

impl Library {
    /// Brings the index of `folder` under `index_root` up to date and opens it. Any number of processes may do so.
    pub fn open(folder: &Path, index_root: &Path, embedder: Arc<Embedder>, embedder_name: &str) -> Result<Self> {
        Self::open_with(folder, index_root, &*embedder, embedder_name)
    }

    fn open_with(folder: &Path, index_root: &Path, embedder: &dyn Embed, embedder_name: &str) -> Result<Self> {
        let folder = folder::resolve(folder)?;
        Self::index(&folder, index_root, embedder, embedder_name).with_context(|| {
            format!("cannot index the library in {}; check that it is writable and has space", index_root.display())
        })
    }

    fn index(folder: &Path, index_root: &Path, embedder: &dyn Embed, embedder_name: &str) -> Result<Self> {
        let (location, _update_lock) = Location::claim(index_root, folder, embedder_name, embedder.dimensions())?;
        let mut catalog = Catalog::open(&location.catalog())?;
        let problems = update::run(&mut catalog, folder, embedder)?;
        Ok(Self {
            vectors: Vectors::open(&location.vectors(), embedder.dimensions(), &catalog)?,
            names: Names::new(catalog.names()?),
            documents: catalog.stamps()?.len(),
            languages: catalog.languages()?,
            catalog: Mutex::new(catalog),
            problems,
            _location: location,
        })
    }

    /// One line for each file that had to be left out.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn documents(&self) -> usize {
        self.documents
    }

    /// The languages of the documents, the most common first.
    pub fn languages(&self) -> &[Language] {
        &self.languages
    }

    /// The best `limit` sentences, best first. Something is found for any query: whether it is relevant is not judged.
    pub fn search(&self, query: &Query, limit: usize) -> Result<Vec<Hit>> {
        search::run(self, query, limit).context("cannot search the library; restart to rebuild its index")
    }

    /// The next sentence of the same paragraph, as a hit for `query`.
    pub fn after(&self, hit: &Hit, query: &Query) -> Result<Option<Hit>> {
        let next = self.catalog.lock().passage(hit.passage.id + 1)?.filter(|(next, _)| next.before.is_some());
        Ok(next.map(|(passage, vector)| Hit { passage, similarity: similarity(query.embedding, &vector), ..*hit }))
    }

    pub fn has_word(&self, stem: &str) -> bool {
        self.catalog.lock().frequency(&terms::term(stem)).is_ok_and(|sentences| sentences > 0)
    }

    /// The name in the library that `heard` sounds like. `None` if `heard` is itself there or nothing is close.
    pub fn known_name(&self, heard: &str, language: Language) -> Option<String> {
        let name = self.names.closest(heard, language)?;
        let phrases = self.languages.iter().map(|&language| terms::of(heard, language).join(" "));
        // Where the index cannot tell, what was heard stands.
        let is_known = self.catalog.lock().matching(&terms::any_of(phrases), 1).map_or(true, |found| !found.is_empty());
        (!is_known).then(|| name.to_owned())
    }
}
