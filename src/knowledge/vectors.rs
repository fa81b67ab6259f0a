//! Nearest neighbours by Qdrant Edge. The shard holds ids and vectors only, and is copied from the catalog.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use qdrant_edge::{
    DEFAULT_VECTOR_NAME, Distance, EdgeConfigBuilder, EdgeShard, EdgeVectorParamsBuilder, PointId, PointOperations,
    PointStruct, PointStructPersisted, QueryRequest, ScoringQuery, UpdateOperation, WalOptions, WithPayloadInterface,
    WithVector,
};

use super::catalog::Catalog;

const BATCH: usize = 256;
/// The default would set aside 32 MiB for even the smallest library.
const WAL_SEGMENT_BYTES: usize = 1 << 20;
/// Written last, so that a shard without it counts as unfinished.
const REVISION_FILE: &str = "revision";

pub struct Vectors {
    shard: EdgeShard,
    dimensions: usize,
}

impl Vectors {
    /// Loads the shard in `dir`, or builds it again if it is damaged or does not match the catalog.
    pub fn open(dir: &Path, dimensions: usize, catalog: &Catalog) -> Result<Self> {
        without_panic(|| Self::load(dir, dimensions, catalog))
            .or_else(|_| without_panic(|| Self::build(dir, dimensions, catalog)))
    }

    fn load(dir: &Path, dimensions: usize, catalog: &Catalog) -> Result<Self> {
        ensure!(fs::read_to_string(dir.join(REVISION_FILE))? == catalog.revision()?, "the vectors are out of date");
        let vectors = Self { shard: EdgeShard::load(dir, None)?, dimensions };
        ensure!(vectors.shard.info().points_count == catalog.sentences()?, "vectors are missing");
        // Qdrant keeps no checksums of its vectors, so try one.
        for (_, known) in catalog.vectors_after(0, 1)? {
            let finds_itself = vectors.nearest(&known, 1)?.iter().any(|(_, cosine)| (cosine - 1.0).abs() < 0.01);
            ensure!(finds_itself, "the vectors are damaged");
        }
        Ok(vectors)
    }

    fn build(dir: &Path, dimensions: usize, catalog: &Catalog) -> Result<Self> {
        if dir.exists() {
            fs::remove_dir_all(dir)?;
        }
        fs::create_dir(dir)?;
        let config = EdgeConfigBuilder::new()
            .vector(DEFAULT_VECTOR_NAME, EdgeVectorParamsBuilder::new(dimensions, Distance::Cosine).build())
            .wal_options(WalOptions { segment_capacity: WAL_SEGMENT_BYTES, ..WalOptions::default() });
        let shard = EdgeShard::new(dir, config.build())?;
        let mut batch = catalog.vectors_after(0, BATCH)?;
        while let Some(&(last, _)) = batch.last() {
            let point = |(id, vector)| PointStruct::new(PointId::NumId(id), vector, serde_json::json!({})).into();
            let points: Vec<PointStructPersisted> = batch.into_iter().map(point).collect();
            shard.update(UpdateOperation::PointOperation(PointOperations::UpsertPoints(points.into())))?;
            batch = catalog.vectors_after(last, BATCH)?;
        }
        shard.flush();
        fs::write(dir.join(REVISION_FILE), catalog.revision()?)?;
        Ok(Self { shard, dimensions })
    }

    /// Sentence ids with their cosines. No graph is built, so the search is exact and repeatable.
    pub fn nearest(&self, vector: &[f32], limit: usize) -> Result<Vec<(u64, f32)>> {
        ensure!(vector.len() == self.dimensions, "the query was embedded by another model than the library");
        let points = self.shard.query(QueryRequest {
            prefetches: Vec::new(),
            query: Some(ScoringQuery::Vector(vector.to_vec().into())),
            filter: None,
            score_threshold: None,
            limit,
            offset: 0,
            params: None,
            with_vector: WithVector::Bool(false),
            with_payload: WithPayloadInterface::Bool(false),
        })?;
        let numbered = points.into_iter().filter_map(|point| match point.id {
            PointId::NumId(id) => Some((id, point.score)),
            PointId::Uuid(_) => None,
        });
        Ok(numbered.collect())
    }
}

/// Qdrant Edge panics where it cannot flush, as on a full disk.
fn without_panic(work: impl FnOnce() -> Result<Vectors>) -> Result<Vectors> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("the vector index cannot use its files")))
}
