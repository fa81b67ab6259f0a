//! The library: a folder of documents and a cache of researched articles, searched sentence by sentence, by meaning
//! and by words together.
//!
//! `folder` lists the files, and `formats` and `document` turn one into sentences. The folder and the cache are each a
//! `collection`: a `catalog` (SQLite) that holds the truth, and a vector `store` derived from it. `contents` has the
//! words and names of both, in RAM, for `search`. `catch_up` and `adding` index in short steps.

mod adding;
mod background;
mod catalog;
mod catch_up;
mod collection;
mod contents;
mod document;
mod embedding;
mod folder;
mod formats;
mod location;
mod names;
mod passage;
mod progress;
mod search;
mod store;
mod terms;
#[cfg(test)]
mod tests;
mod watch;
mod word_index;
mod word_match;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, RwLock};

use self::collection::{Collection, FIRST_RESEARCH_ID, Kind};
use self::contents::Contents;
use self::embedding::Model;
use self::folder::Problem;
use crate::language::Language;
use crate::text_models::similarity;

pub use self::adding::Adding;
pub use self::catch_up::CatchUp;
pub use self::embedding::Embed;
pub use self::folder::resolve;
pub use self::formats::html;
pub use self::passage::{Article, Hit, Origin, Passage, Query};
pub use self::progress::{Progress, STEP, Stage};
pub use self::store::QdrantServer;
pub use self::watch::Watch;

#[derive(Clone, Debug)]
pub struct Options {
    /// Holds the vectors in place of the embedded engine.
    pub qdrant: Option<QdrantServer>,
    pub cache: Cache,
    /// The most sentences that the research cache holds.
    pub cache_sentences: usize,
    /// Up to this many sentences a query is compared with every one. Beyond it, a graph leads to the nearest.
    pub exact_up_to: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { qdrant: None, cache: Cache::Private, cache_sentences: 40_000, exact_up_to: 40_000 }
    }
}

/// Where researched articles go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// On disk until they expire, for all processes and libraries on the data folder.
    Shared,
    /// It starts empty, no other process sees it, and [`Library::forget_research`] empties it again.
    Private,
}

/// A handle: its clones are the same library.
#[derive(Clone)]
pub struct Library(Arc<Parts>);

struct Parts {
    folder: PathBuf,
    index_root: PathBuf,
    options: Options,
    files: Collection,
    research: Collection,
    contents: Arc<RwLock<Contents>>,
    problems: Mutex<Vec<Problem>>,
}

impl Library {
    /// Opens the library with the default [`Options`], and waits until all of `folder` is indexed.
    pub fn open(folder: &Path, index_root: &Path, embedder: Arc<dyn Embed>, embedder_name: &str) -> Result<Self> {
        let library = Self::open_unindexed(folder, index_root, embedder, embedder_name, Options::default())?;
        library.catch_up().finish()?;
        Ok(library)
    }

    /// Opens what was indexed before, without reading a file of `folder`; [`Self::catch_up`] does the rest.
    /// Any number of processes may use one `index_root`.
    pub fn open_unindexed(
        folder: &Path,
        index_root: &Path,
        embedder: Arc<dyn Embed>,
        embedder_name: &str,
        options: Options,
    ) -> Result<Self> {
        let folder = folder::resolve(folder)?;
        let contents = Arc::<RwLock<Contents>>::default();
        let open = |kind| {
            let model = Model::new(embedder.clone(), embedder_name);
            Collection::open(index_root, kind, model, contents.clone(), &options)
                .with_context(|| format!("cannot open the library's index in {}", index_root.display()))
        };
        let (files, research) = (open(Kind::Folder(&folder))?, open(Kind::Research(options.cache))?);
        let index_root = index_root.canonicalize()?;
        let parts = Parts { folder, index_root, options, files, research, contents, problems: Mutex::default() };
        let library = Self(Arc::new(parts));
        library.expire(SystemTime::now())?;
        Ok(library)
    }

    /// The work that brings the index in step with the folder, and repairs or rebuilds it where needed.
    ///
    /// Run one after opening and a new one after each signal of [`Self::watch`]. It may be dropped at any step:
    /// the next one goes on where it stopped.
    pub fn catch_up(&self) -> CatchUp {
        CatchUp::new(self.clone())
    }

    /// Calls `changed`, on a thread of its own, when files in the folder have changed and come to rest, until the
    /// result is dropped. Start watching before the first catch-up, so that no change falls between the two.
    pub fn watch(&self, changed: impl FnMut() + Send + 'static) -> Result<Watch> {
        Watch::start(&self.0.folder, &self.0.index_root, changed)
    }

    /// The work that puts `article` in the research cache, in place of an earlier one from its address.
    /// When the cache is full, the articles that came first make room.
    pub fn add(&self, article: Article, expires: SystemTime) -> Adding {
        Adding::new(self.clone(), article, expires)
    }

    /// Whether the whole article from `address` is searchable and has not expired.
    pub fn has_fresh(&self, address: &str, now: SystemTime) -> bool {
        self.0.research.has_fresh(address, now).unwrap_or(false)
    }

    /// Removes the articles that have expired. Opening does so too; a process that runs for long calls it now and then.
    pub fn expire(&self, now: SystemTime) -> Result<()> {
        self.0.research.catalog.remove_expired(now)?;
        self.0.research.follow()
    }

    /// Empties a [`Cache::Private`] for a fresh conversation. An article that is added again takes the same steps
    /// as the first time, but is not embedded again.
    pub fn forget_research(&self) -> Result<()> {
        ensure!(self.0.options.cache == Cache::Private, "the research cache is shared with other processes");
        self.0.research.catalog.shrink_to(0)?;
        self.0.research.follow()
    }

    /// One line for each file that the catch-up had to leave out.
    pub fn problems(&self) -> Vec<String> {
        self.0.problems.lock().iter().map(|problem| problem.message.clone()).collect()
    }

    /// How many files of the folder it holds.
    pub fn documents(&self) -> usize {
        self.0.contents.read().documents(..FIRST_RESEARCH_ID).count()
    }

    /// How many researched articles it holds.
    pub fn articles(&self) -> usize {
        self.0.contents.read().documents(FIRST_RESEARCH_ID..).count()
    }

    /// How many sentences are searchable.
    pub fn sentences(&self) -> usize {
        self.0.contents.read().words.len()
    }

    /// The languages of the documents: the folder's most common first, and last those that only research brought.
    pub fn languages(&self) -> Vec<Language> {
        self.0.contents.read().languages()
    }

    /// The best `limit` sentences, best first. Something is found for any query: whether it is relevant is not judged.
    pub fn search(&self, query: &Query, limit: usize) -> Result<Vec<Hit>> {
        search::run(self, query, limit).context("cannot search the library")
    }

    /// The next sentence of the same paragraph, as a hit for `query`.
    pub fn after(&self, hit: &Hit, query: &Query) -> Result<Option<Hit>> {
        let (id, collection) = (hit.passage.id + 1, self.collection_of(hit.passage.id));
        let next = collection.catalog.passage(id)?.filter(|next| next.before.is_some()).zip(collection.vector(id)?);
        Ok(next.map(|(passage, vector)| Hit { passage, similarity: similarity(query.embedding, &vector), ..*hit }))
    }

    pub fn has_word(&self, stem: &str) -> bool {
        self.0.contents.read().words.has_phrase(&[terms::term(stem)])
    }

    /// The name in the library that `heard` sounds like. `None` if `heard` is itself there or nothing is close.
    pub fn known_name(&self, heard: &str, language: Language) -> Option<String> {
        let contents = self.0.contents.read();
        let name = contents.names.closest(heard, language)?;
        let is_known = contents.languages().into_iter().any(|it| contents.words.has_phrase(&terms::of(heard, it)));
        (!is_known).then(|| name.to_owned())
    }

    fn collections(&self) -> [&Collection; 2] {
        [&self.0.files, &self.0.research]
    }

    fn collection_of(&self, id: u64) -> &Collection {
        if self.0.files.holds(id) { &self.0.files } else { &self.0.research }
    }
}
