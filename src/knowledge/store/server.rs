//! The other engine: a collection on a Qdrant server, over gRPC.

use std::fmt;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use qdrant_client::qdrant::point_id::PointIdOptions;
use qdrant_client::qdrant::vector_output::Vector;
use qdrant_client::qdrant::{
    CreateCollectionBuilder, DeletePointsBuilder, Distance, GetPointsBuilder, PointId, PointStruct, PointsIdsList,
    QueryPointsBuilder, RetrievedPoint, ScrollPointsBuilder, SearchParamsBuilder, UpsertPointsBuilder,
    VectorParamsBuilder,
};
use qdrant_client::{Payload, Qdrant, QdrantError};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use super::{Point, Precision, SEARCH_BREADTH, VectorStore};

/// Hearing waits while a search does.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(10);
const IDS_PER_PAGE: u32 = 4096;

/// The client is asynchronous, and its callers may or may not be inside a runtime of their own.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).thread_name("qdrant").enable_all().build());

#[derive(Clone)]
pub struct QdrantServer {
    /// Scheme, host and port.
    origin: String,
    client: Qdrant,
}

impl QdrantServer {
    /// Checks the form of `url`, which names the gRPC port. Nothing is sent yet.
    pub fn new(url: &str, api_key: Option<&str>) -> Result<Self> {
        const EXAMPLE: &str = "give the Qdrant server's gRPC address, like http://localhost:6334";
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).context(EXAMPLE)?;
        ensure!(url.username().is_empty() && url.password().is_none(), "{EXAMPLE}, without a user or password");
        let origin = url.origin().ascii_serialization();
        // The check of versions would print to stdout.
        let mut config = Qdrant::from_url(&origin).skip_compatibility_check().timeout(TIMEOUT);
        config.api_key = api_key.map(str::to_owned);
        Ok(Self { client: config.build().context(EXAMPLE)?, origin })
    }

    /// Deletes a collection, if it is there.
    pub(in crate::knowledge) fn discard(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.call(TIMEOUT, |client| async move { client.delete_collection(name).await }).map(drop)
    }

    fn call<T: Send + 'static, F>(&self, timeout: Duration, request: impl FnOnce(Qdrant) -> F) -> Result<T>
    where
        F: Future<Output = Result<T, QdrantError>> + Send + 'static,
    {
        let runtime = RUNTIME.as_ref().map_err(|error| anyhow!("cannot start a thread for Qdrant: {error}"))?;
        let ((sender, receiver), request) = (mpsc::channel(), request(self.client.clone()));
        let task = runtime.spawn(async move { drop(sender.send(request.await)) });
        let cause = match receiver.recv_timeout(timeout) {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(QdrantError::ResponseError { status })) => format!("{} ({:?})", status.message(), status.code()),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer within {} s", timeout.as_secs()),
        };
        task.abort();
        Err(anyhow!(
            "the Qdrant server at {} failed: {cause}; check that it runs, that this is its gRPC port, and its key",
            self.origin
        ))
    }
}

/// Never shows the key.
impl fmt::Debug for QdrantServer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("QdrantServer").field(&self.origin).finish()
    }
}

pub struct Remote {
    pub(super) server: QdrantServer,
    pub(super) name: String,
    pub(super) dimensions: usize,
}

impl Remote {
    pub fn open(server: &QdrantServer, name: &str, dimensions: usize) -> Result<Self> {
        let store = Self { server: server.clone(), name: name.to_owned(), dimensions };
        let name = store.name.clone();
        if !server.call(TIMEOUT, |client| async move { client.collection_exists(name).await })? {
            store.create()?;
        }
        Ok(store)
    }

    fn create(&self) -> Result<()> {
        let vectors = VectorParamsBuilder::new(self.dimensions as u64, Distance::Cosine);
        let request = CreateCollectionBuilder::new(&self.name).vectors_config(vectors);
        self.server.call(TIMEOUT, |client| async move { client.create_collection(request).await }).map(drop)
    }
}

impl VectorStore for Remote {
    fn upsert(&self, points: Vec<Point>) -> Result<()> {
        let points: Vec<_> =
            points.into_iter().map(|(id, vector)| PointStruct::new(id, vector, Payload::new())).collect();
        let request = UpsertPointsBuilder::new(&self.name, points).wait(true);
        self.server.call(TIMEOUT, |client| async move { client.upsert_points(request).await }).map(drop)
    }

    fn remove(&self, ids: &[u64]) -> Result<()> {
        let request = DeletePointsBuilder::new(&self.name).points(PointsIdsList { ids: point_ids(ids) }).wait(true);
        self.server.call(TIMEOUT, |client| async move { client.delete_points(request).await }).map(drop)
    }

    fn nearest(&self, vector: &[f32], limit: usize, precision: Precision) -> Result<Vec<(u64, f32)>> {
        let params = SearchParamsBuilder::default().exact(precision == Precision::Exact).hnsw_ef(SEARCH_BREADTH as u64);
        let request = QueryPointsBuilder::new(&self.name).query(vector.to_vec()).limit(limit as u64).params(params);
        let reply = self.server.call(SEARCH_TIMEOUT, |client| async move { client.query(request).await })?;
        Ok(reply.result.into_iter().filter_map(|point| Some((number(point.id)?, point.score))).collect())
    }

    fn ids(&self) -> Result<Vec<u64>> {
        let (mut ids, mut offset) = (Vec::new(), Some(PointId::from(0)));
        while let Some(from) = offset {
            let request = ScrollPointsBuilder::new(&self.name).offset(from).limit(IDS_PER_PAGE).with_payload(false);
            let page = self.server.call(TIMEOUT, |client| async move { client.scroll(request).await })?;
            ids.extend(page.result.into_iter().filter_map(|point| number(point.id)));
            offset = page.next_page_offset;
        }
        Ok(ids)
    }

    fn get(&self, ids: &[u64]) -> Result<Vec<Point>> {
        let request = GetPointsBuilder::new(&self.name, point_ids(ids)).with_vectors(true).with_payload(false);
        let reply = self.server.call(TIMEOUT, |client| async move { client.get_points(request).await })?;
        let point = |point: RetrievedPoint| match point.vectors?.get_vector()? {
            Vector::Dense(vector) => Some((number(point.id)?, vector.data)),
            _ => None,
        };
        Ok(reply.result.into_iter().filter_map(point).collect())
    }

    fn clear(&mut self) -> Result<()> {
        self.server.discard(&self.name)?;
        self.create()
    }

    /// A server does all that by itself.
    fn tidy(&self, _: Precision) -> Result<()> {
        Ok(())
    }
}

pub(super) fn point_ids(ids: &[u64]) -> Vec<PointId> {
    ids.iter().copied().map(PointId::from).collect()
}

pub(super) fn number(id: Option<PointId>) -> Option<u64> {
    match id?.point_id_options? {
        PointIdOptions::Num(id) => Some(id),
        PointIdOptions::Uuid(_) => None,
    }
}
