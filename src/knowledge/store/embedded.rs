//! The default engine: a Qdrant Edge shard in this process.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use qdrant_edge::{
    DEFAULT_VECTOR_NAME, Distance, EdgeConfigBuilder, EdgeOptimizersConfig, EdgeShard, EdgeVectorParamsBuilder,
    HnswIndexConfig, PointId, PointOperations, PointStruct, PointStructPersisted, QueryRequest, Record, ScoringQuery,
    ScrollRequest, SearchParams, UpdateOperation, VectorStructInternal, WalOptions, WithPayloadInterface, WithVector,
};

use super::{Point, Precision, SEARCH_BREADTH, VectorStore};
use crate::knowledge::location::Lock;

/// The default would set aside 32 MiB for even the smallest library.
const WAL_SEGMENT_BYTES: usize = 1 << 20;
/// So many new points, or removed ones, are worth building the graph again.
const REBUILD_AFTER: usize = 4000;

pub struct Embedded {
    /// `None` only after a failure to start anew.
    shard: Option<EdgeShard>,
    dir: PathBuf,
    dimensions: usize,
    removed: AtomicUsize,
    /// Flushing panics if it meets an update or an optimisation.
    updating: Mutex<()>,
    tidying: Mutex<()>,
    _in_use: Lock,
}

impl Embedded {
    /// Loads the shard in `dir`. If it is missing or cannot be loaded, it starts empty.
    pub fn open(dir: PathBuf, in_use: Lock, dimensions: usize) -> Result<Self> {
        let shard = without_panic(|| {
            shorten_log(&dir)?;
            Ok(EdgeShard::load(&dir, None)?)
        });
        let (removed, updating, tidying) = Default::default();
        let mut store = Self { shard: shard.ok(), dir, dimensions, removed, updating, tidying, _in_use: in_use };
        if store.shard.is_none() {
            store.clear()?;
        }
        Ok(store)
    }

    fn with_shard<T>(&self, work: impl FnOnce(&EdgeShard) -> Result<T>) -> Result<T> {
        without_panic(|| work(self.shard.as_ref().context("it has no files")?))
            .context("the vector index has failed; check that its disk has space, and restart to rebuild it")
    }

    fn update(&self, operation: PointOperations) -> Result<()> {
        let _updating = self.updating.lock();
        self.with_shard(|shard| Ok(shard.update(UpdateOperation::PointOperation(operation))?))
    }

    /// Dropping a shard flushes it.
    fn close(&mut self) {
        let shard = self.shard.take();
        if catch_unwind(AssertUnwindSafe(|| drop(shard))).is_err() {
            tracing::warn!("the vector index could not be saved, and will be rebuilt");
        }
    }
}

impl VectorStore for Embedded {
    fn upsert(&self, points: Vec<Point>) -> Result<()> {
        let point = |(id, vector)| PointStruct::new(PointId::NumId(id), vector, serde_json::json!({})).into();
        let points: Vec<PointStructPersisted> = points.into_iter().map(point).collect();
        self.update(PointOperations::UpsertPoints(points.into()))
    }

    fn remove(&self, ids: &[u64]) -> Result<()> {
        self.removed.fetch_add(ids.len(), Ordering::Relaxed);
        self.update(PointOperations::DeletePoints { ids: point_ids(ids) })
    }

    fn nearest(&self, vector: &[f32], limit: usize, precision: Precision) -> Result<Vec<(u64, f32)>> {
        let exact = precision == Precision::Exact;
        let request = QueryRequest {
            prefetches: Vec::new(),
            query: Some(ScoringQuery::Vector(vector.to_vec().into())),
            filter: None,
            score_threshold: None,
            limit,
            offset: 0,
            params: Some(SearchParams { exact, hnsw_ef: Some(SEARCH_BREADTH), ..SearchParams::default() }),
            with_vector: WithVector::Bool(false),
            with_payload: WithPayloadInterface::Bool(false),
        };
        let points = self.with_shard(|shard| Ok(shard.query(request)?))?;
        Ok(points.into_iter().filter_map(|point| Some((number(point.id)?, point.score))).collect())
    }

    fn ids(&self) -> Result<Vec<u64>> {
        let (records, _) = self.with_shard(|shard| {
            Ok(shard.scroll(ScrollRequest {
                limit: Some(shard.info().points_count + 1),
                with_payload: Some(WithPayloadInterface::Bool(false)),
                with_vector: WithVector::Bool(false),
                ..ScrollRequest::default()
            })?)
        })?;
        Ok(records.into_iter().filter_map(|record| number(record.id)).collect())
    }

    fn get(&self, ids: &[u64]) -> Result<Vec<Point>> {
        let (payload, vector) = (WithPayloadInterface::Bool(false), WithVector::Bool(true));
        let records = self.with_shard(|shard| Ok(shard.retrieve(&point_ids(ids), Some(payload), Some(vector))?))?;
        let point = |record: Record| match record.vector? {
            VectorStructInternal::Single(vector) => Some((number(record.id)?, vector)),
            _ => None,
        };
        Ok(records.into_iter().filter_map(point).collect())
    }

    fn clear(&mut self) -> Result<()> {
        self.close();
        if self.dir.exists() {
            fs::remove_dir_all(&self.dir)?;
        }
        fs::create_dir(&self.dir)?;
        let config = EdgeConfigBuilder::new()
            .vector(DEFAULT_VECTOR_NAME, EdgeVectorParamsBuilder::new(self.dimensions, Distance::Cosine).build())
            // The other cores are for hearing.
            .hnsw_config(HnswIndexConfig { max_indexing_threads: 1, ..HnswIndexConfig::default() })
            .optimizers(EdgeOptimizersConfig {
                default_segment_number: Some(1),
                indexing_threshold: Some(REBUILD_AFTER * self.dimensions * size_of::<f32>() / 1024),
                max_segment_size: Some(u32::MAX as usize),
                ..EdgeOptimizersConfig::default()
            })
            .wal_options(WalOptions { segment_capacity: WAL_SEGMENT_BYTES, ..WalOptions::default() });
        self.shard = Some(without_panic(|| Ok(EdgeShard::new(&self.dir, config.build())?))?);
        Ok(())
    }

    fn tidy(&self, precision: Precision) -> Result<()> {
        let _tidying = self.tidying.lock();
        self.with_shard(|shard| {
            if precision == Precision::Approximate || self.removed.load(Ordering::Relaxed) >= REBUILD_AFTER {
                self.removed.store(0, Ordering::Relaxed);
                shard.optimize()?;
            }
            let _updating = self.updating.lock();
            shard.flush();
            Ok(())
        })
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        self.close();
    }
}

/// Qdrant Edge logs every update, but neither reads that log nor shortens it. Its newest part numbers the next update.
fn shorten_log(dir: &Path) -> Result<()> {
    let mut closed = Vec::new();
    for entry in dir.join("wal").read_dir()? {
        let entry = entry?;
        let first_update = entry.file_name().to_string_lossy().strip_prefix("closed-").map(str::parse::<u64>);
        closed.extend(first_update.transpose()?.map(|first| (first, entry.path())));
    }
    closed.sort();
    closed.pop();
    Ok(closed.into_iter().try_for_each(|(_, path)| fs::remove_file(path))?)
}

fn point_ids(ids: &[u64]) -> Vec<PointId> {
    ids.iter().copied().map(PointId::NumId).collect()
}

fn number(id: PointId) -> Option<u64> {
    match id {
        PointId::NumId(id) => Some(id),
        PointId::Uuid(_) => None,
    }
}

/// Qdrant Edge panics where it cannot flush, as on a full disk, and on some damaged files.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("Qdrant Edge cannot use its files")))
}
