//! One catalog with its vector store, and what keeps the store and the contents in step with the catalog.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use parking_lot::{Mutex, RwLock};

use super::catalog::Catalog;
use super::contents::Contents;
use super::embedding::Model;
use super::location::{self, Location, Lock};
use super::store::{self, Point, Precision, VectorStore};
use super::{Cache, Options};
use crate::text_models::similarity;

/// The ids of the folder's documents and sentences lie below this, and those of the research cache above.
pub const FIRST_RESEARCH_ID: u64 = 1 << 40;

/// How much text is embedded in one step. A measure of text, unlike one of time, makes a replay repeatable.
const BYTES_PER_STEP: usize = 1600;
/// How many sentences are entered while searches wait, and how many vectors are stored in one step.
const BATCH: usize = 512;
/// How many of the store's vectors are compared with the catalog's on opening. Qdrant keeps no checksums.
const SAMPLES: usize = 256;

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Folder(&'a Path),
    Research(Cache),
}

pub struct Collection {
    pub catalog: Catalog,
    pub location: Location,
    pub model: Model,
    ids: Range<u64>,
    store: Box<dyn VectorStore>,
    contents: Arc<RwLock<Contents>>,
    exact_up_to: usize,
    /// How many of its sentences are in the contents.
    sentences: AtomicUsize,
    backlog: Mutex<Backlog>,
    _model_in_use: Lock,
}

#[derive(Default)]
struct Backlog {
    /// The contents have every sentence up to this serial number.
    entered: u64,
    /// The sentences whose vectors the store still lacks.
    unstored: VecDeque<u64>,
    /// The sentences that are gone but for their vectors in the store.
    stale: Vec<u64>,
}

impl Collection {
    pub fn open(
        root: &Path,
        kind: Kind,
        mut model: Model,
        contents: Arc<RwLock<Contents>>,
        options: &Options,
    ) -> Result<Self> {
        let research = FIRST_RESEARCH_ID..u64::MAX;
        let (name, ids) = match kind {
            Kind::Folder(path) => {
                (format!("folder-{}", location::digest(path.as_os_str().as_encoded_bytes())), 0..research.start)
            }
            Kind::Research(Cache::Shared) => ("research".to_owned(), research),
            Kind::Research(Cache::Private) => ("private".to_owned(), research),
        };
        let (location, _opening) = Location::enter(root.join(name))?;
        let (catalog, server) = if matches!(kind, Kind::Research(Cache::Private)) {
            model.remembers = options.cache_sentences;
            // On a server, it would outlive a process that is killed.
            (Catalog::in_memory(ids.start)?, None)
        } else {
            (Catalog::open(&location.catalog(), ids.start)?, options.qdrant.as_ref())
        };

        let _model_in_use = location.use_model(&model.key)?;
        let identity = catalog.identity()?;
        let store_name = |model: &str| format!("kibitz-{identity}-{model}");
        for other in catalog.models()? {
            if !location.is_model_in_use(&other)? {
                server.map_or(Ok(()), |server| server.discard(&store_name(&other)))?;
                catalog.remove_vectors(&other)?;
            }
        }
        let store = store::open(server, &location, &store_name(&model.key), model.dimensions)?;
        let (exact_up_to, sentences, backlog) = (options.exact_up_to, AtomicUsize::new(0), Mutex::default());
        let mut collection =
            Self { catalog, location, model, ids, store, contents, exact_up_to, sentences, backlog, _model_in_use };
        collection.load()?;
        Ok(collection)
    }

    /// Fills the contents, and notes what the store lacks or has too much of.
    fn load(&mut self) -> Result<()> {
        // The store is asked first: a vector that another process adds meanwhile must not look stale.
        let stored = self.intact_ids().or_else(|error| {
            tracing::warn!("the vector index is being rebuilt: {error:#}");
            self.store.clear().map(|()| Vec::new())
        })?;
        let mut stored: HashSet<u64> = stored.into_iter().collect();
        let mut backlog = self.backlog.lock();
        self.enter_changes(&mut backlog)?;
        backlog.unstored.retain(|id| !stored.remove(id));
        backlog.stale.extend(stored);
        Ok(())
    }

    fn intact_ids(&self) -> Result<Vec<u64>> {
        let ids = self.store.ids()?;
        let sample: Vec<u64> = ids.iter().step_by(ids.len() / SAMPLES + 1).copied().collect();
        let points = self.store.get(&sample)?;
        ensure!(points.len() == sample.len(), "vectors are missing");
        for (id, stored) in &points {
            let is_same = |known: Vec<f32>| (similarity(&known, stored) - 1.0).abs() < 0.01;
            ensure!(self.vector(*id)?.is_none_or(is_same), "vectors are damaged");
        }
        if let Some((_, vector)) = points.first() {
            ensure!(!self.store.nearest(vector, 1, Precision::Approximate)?.is_empty(), "the graph is damaged");
        }
        Ok(ids)
    }

    /// Takes in what has changed in the catalog, by this process or another, and stores one batch of vectors.
    pub fn follow(&self) -> Result<()> {
        let mut backlog = self.backlog.lock();
        self.enter_changes(&mut backlog)?;
        if !backlog.stale.is_empty() {
            self.store.remove(&backlog.stale)?;
            backlog.stale.clear();
        }
        let count = backlog.unstored.len().min(BATCH);
        let mut points = Vec::new();
        for &id in backlog.unstored.range(..count) {
            points.extend(self.vector(id)?.map(|vector| (id, vector)));
        }
        if !points.is_empty() {
            self.store.upsert(points)?;
        }
        backlog.unstored.drain(..count);
        Ok(())
    }

    fn enter_changes(&self, backlog: &mut Backlog) -> Result<()> {
        loop {
            // Sentences are read first, so that a document which is not found after them is really gone.
            let embedded = self.catalog.embedded_after(backlog.entered, &self.model.key, BATCH)?;
            let (is_last, entered) = (embedded.len() < BATCH, embedded.last().map(|last| last.serial));
            self.enter_documents(backlog)?;
            let mut contents = self.contents.write();
            for sentence in embedded {
                let id = sentence.id;
                if contents.add_sentence(sentence) {
                    self.sentences.fetch_add(1, Ordering::Relaxed);
                    backlog.unstored.push_back(id);
                }
            }
            backlog.entered = entered.unwrap_or(backlog.entered);
            if is_last {
                return Ok(());
            }
        }
    }

    fn enter_documents(&self, backlog: &mut Backlog) -> Result<()> {
        let mut gone: HashSet<u64> = self.contents.read().documents(self.ids.clone()).collect();
        for id in self.catalog.documents()? {
            if !gone.remove(&id)
                && let Some(summary) = self.catalog.summary(id)?
            {
                self.contents.write().add_document(id, summary);
            }
        }
        for id in gone {
            let sentences = self.contents.write().remove_document(id);
            self.sentences.fetch_sub(sentences.len(), Ordering::Relaxed);
            backlog.stale.extend(sentences);
        }
        Ok(())
    }

    pub fn holds(&self, id: u64) -> bool {
        self.ids.contains(&id)
    }

    /// How many vectors the store still lacks.
    pub fn unstored(&self) -> usize {
        self.backlog.lock().unstored.len()
    }

    /// Makes one step's worth of `sentences` searchable, and takes no more of them than that.
    pub fn embed_some(&self, sentences: impl Iterator<Item = u64>) -> Result<()> {
        let (mut points, mut bytes): (Vec<Point>, _) = (Vec::new(), 0);
        for id in sentences {
            let Some((title, text)) = self.catalog.to_embed(id, &self.model.key)? else { continue };
            // "He died in 1943" is about nobody without its title.
            let titled = format!("{title}: {text}");
            bytes += titled.len();
            points.push((id, self.model.embed(titled)?));
            if bytes >= BYTES_PER_STEP {
                break;
            }
        }
        self.catalog.save_vectors(&points, &self.model.key)?;
        self.follow()
    }

    pub fn has_fresh(&self, address: &str, now: SystemTime) -> Result<bool> {
        let Some(document) = self.catalog.fresh(address, now)? else { return Ok(false) };
        // Another process may have added it, which this one has yet to learn.
        Ok(self.contents.read().is_whole(document))
    }

    pub fn vector(&self, id: u64) -> Result<Option<Vec<f32>>> {
        self.catalog.vector(id, &self.model.key)
    }

    /// Sentence ids with their cosines.
    pub fn nearest(&self, vector: &[f32], limit: usize) -> Result<Vec<(u64, f32)>> {
        ensure!(vector.len() == self.model.dimensions, "the query was embedded by another model than the library");
        if self.sentences.load(Ordering::Relaxed) == 0 {
            return Ok(Vec::new());
        }
        self.store.nearest(vector, limit, self.precision())
    }

    /// May take a minute. Searching and indexing go on meanwhile.
    pub fn tidy(&self) -> Result<()> {
        self.store.tidy(self.precision())
    }

    fn precision(&self) -> Precision {
        let is_small = self.sentences.load(Ordering::Relaxed) <= self.exact_up_to;
        if is_small { Precision::Exact } else { Precision::Approximate }
    }
}
