//! A Qdrant server for tests: the generated gRPC traits of `qdrant-client`, on loopback, over the embedded engine.

use std::collections::HashMap;
use std::sync::Arc;

use ::qdrant_client::qdrant::collections_server::{Collections, CollectionsServer};
use ::qdrant_client::qdrant::points_selector::PointsSelectorOneOf;
use ::qdrant_client::qdrant::points_server::{Points, PointsServer};
use ::qdrant_client::qdrant::*;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use tonic::codegen::async_trait;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status};

use super::server::{number, point_ids};
use super::{Precision, VectorStore};
use crate::knowledge::location::Location;

/// It stops when it is dropped.
pub struct StandIn {
    pub url: String,
    _runtime: Runtime,
}

impl StandIn {
    pub fn start() -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let service = Arc::new(Service::default());
        let router = Server::builder()
            .add_service(CollectionsServer::from_arc(service.clone()))
            .add_service(PointsServer::from_arc(service));
        runtime.spawn(router.serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true))));
        Self { url, _runtime: runtime }
    }
}

type Collection = (Box<dyn VectorStore>, TempDir);

#[derive(Default)]
struct Service(Mutex<HashMap<String, Collection>>);

impl Service {
    fn with<T>(&self, name: &str, work: impl FnOnce(&dyn VectorStore) -> anyhow::Result<T>) -> Result<T, Status> {
        let collections = self.0.lock();
        let (store, _) = collections.get(name).ok_or_else(|| Status::not_found(format!("no collection {name}")))?;
        work(&**store).map_err(|error| Status::invalid_argument(format!("{error:#}")))
    }
}

/// A trait with the methods given, where each one listed after them answers "unimplemented".
macro_rules! serve {
    ($trait:ident { $($method:item)* } $($name:ident($request:ty) -> $reply:ty;)*) => {
        #[async_trait]
        impl $trait for Service {
            $($method)*
            $(async fn $name(&self, _: Request<$request>) -> Result<Response<$reply>, Status> {
                Err(Status::unimplemented(stringify!($name)))
            })*
        }
    };
}

type Reply<T> = Result<Response<T>, Status>;

serve! {
    Collections {
        async fn create(&self, request: Request<CreateCollection>) -> Reply<CollectionOperationResponse> {
            let CreateCollection { collection_name: name, vectors_config, .. } = request.into_inner();
            let Some(vectors_config::Config::Params(params)) = vectors_config.and_then(|it| it.config) else {
                return Err(Status::invalid_argument("one unnamed vector is needed"));
            };
            assert_eq!(params.distance(), Distance::Cosine);
            let mut collections = self.0.lock();
            if collections.contains_key(&name) {
                return Err(Status::already_exists(name));
            }
            let dir = TempDir::new().unwrap();
            let (location, _) = Location::enter(dir.path().to_owned()).unwrap();
            let store = super::open(None, &location, &name, params.size as usize).unwrap();
            collections.insert(name, (store, dir));
            Ok(Response::new(CollectionOperationResponse { result: true, ..Default::default() }))
        }

        async fn delete(&self, request: Request<DeleteCollection>) -> Reply<CollectionOperationResponse> {
            let result = self.0.lock().remove(&request.get_ref().collection_name).is_some();
            Ok(Response::new(CollectionOperationResponse { result, ..Default::default() }))
        }

        async fn collection_exists(&self, request: Request<CollectionExistsRequest>) -> Reply<CollectionExistsResponse> {
            let exists = self.0.lock().contains_key(&request.get_ref().collection_name);
            Ok(Response::new(CollectionExistsResponse { result: Some(CollectionExists { exists }), ..Default::default() }))
        }
    }
    get(GetCollectionInfoRequest) -> GetCollectionInfoResponse;
    list(ListCollectionsRequest) -> ListCollectionsResponse;
    update(UpdateCollection) -> CollectionOperationResponse;
    update_aliases(ChangeAliases) -> CollectionOperationResponse;
    list_collection_aliases(ListCollectionAliasesRequest) -> ListAliasesResponse;
    list_aliases(ListAliasesRequest) -> ListAliasesResponse;
    collection_cluster_info(CollectionClusterInfoRequest) -> CollectionClusterInfoResponse;
    update_collection_cluster_setup(UpdateCollectionClusterSetupRequest) -> UpdateCollectionClusterSetupResponse;
    create_shard_key(CreateShardKeyRequest) -> CreateShardKeyResponse;
    delete_shard_key(DeleteShardKeyRequest) -> DeleteShardKeyResponse;
    list_shard_keys(ListShardKeysRequest) -> ListShardKeysResponse;
}

serve! {
    Points {
        async fn upsert(&self, request: Request<UpsertPoints>) -> Reply<PointsOperationResponse> {
            let UpsertPoints { collection_name, points, wait, .. } = request.into_inner();
            // A real server would answer before the points can be found.
            assert_eq!(wait, Some(true));
            assert!(points.iter().all(|point| point.payload.is_empty()), "a store holds ids and vectors only");
            let points = points.into_iter().map(|point| (number(point.id).unwrap(), sent(point.vectors).unwrap()));
            self.with(&collection_name, |store| store.upsert(points.collect()))?;
            Ok(Response::new(PointsOperationResponse::default()))
        }

        async fn delete(&self, request: Request<DeletePoints>) -> Reply<PointsOperationResponse> {
            let DeletePoints { collection_name, points, .. } = request.into_inner();
            let Some(PointsSelectorOneOf::Points(list)) = points.and_then(|it| it.points_selector_one_of) else {
                return Err(Status::unimplemented("filters"));
            };
            self.with(&collection_name, |store| store.remove(&numbers(list.ids)))?;
            Ok(Response::new(PointsOperationResponse::default()))
        }

        async fn get(&self, request: Request<GetPoints>) -> Reply<GetResponse> {
            let GetPoints { collection_name, ids, with_vectors, .. } = request.into_inner();
            let points = self.with(&collection_name, |store| store.get(&numbers(ids)))?;
            let is_wanted = with_vectors == Some(true.into());
            let result = points.into_iter().map(|(id, vector)| retrieved(id.into(), is_wanted.then_some(vector)));
            Ok(Response::new(GetResponse { result: result.collect(), ..Default::default() }))
        }

        async fn scroll(&self, request: Request<ScrollPoints>) -> Reply<ScrollResponse> {
            let ScrollPoints { collection_name, offset, limit, .. } = request.into_inner();
            let (ids, from) = (self.with(&collection_name, |store| store.ids())?, number(offset).unwrap_or(0));
            let mut ids = point_ids(&ids[ids.partition_point(|&id| id < from)..]).into_iter();
            let result = ids.by_ref().take(limit.unwrap_or(10) as usize).map(|id| retrieved(id, None)).collect();
            Ok(Response::new(ScrollResponse { result, next_page_offset: ids.next(), ..Default::default() }))
        }

        async fn query(&self, request: Request<QueryPoints>) -> Reply<QueryResponse> {
            let QueryPoints { collection_name, query, limit, params, .. } = request.into_inner();
            let Some(query::Variant::Nearest(VectorInput { variant: Some(vector_input::Variant::Dense(vector)) })) =
                query.and_then(|it| it.variant)
            else {
                return Err(Status::unimplemented("other queries"));
            };
            let precision = if params.is_some_and(|it| it.exact()) { Precision::Exact } else { Precision::Approximate };
            let limit = limit.unwrap_or(10) as usize;
            let found = self.with(&collection_name, |store| store.nearest(&vector.data, limit, precision))?;
            let scored = |(id, score): (u64, f32)| ScoredPoint { id: Some(id.into()), score, ..Default::default() };
            Ok(Response::new(QueryResponse { result: found.into_iter().map(scored).collect(), ..Default::default() }))
        }
    }
    update_vectors(UpdatePointVectors) -> PointsOperationResponse;
    delete_vectors(DeletePointVectors) -> PointsOperationResponse;
    set_payload(SetPayloadPoints) -> PointsOperationResponse;
    overwrite_payload(SetPayloadPoints) -> PointsOperationResponse;
    delete_payload(DeletePayloadPoints) -> PointsOperationResponse;
    clear_payload(ClearPayloadPoints) -> PointsOperationResponse;
    create_field_index(CreateFieldIndexCollection) -> PointsOperationResponse;
    delete_field_index(DeleteFieldIndexCollection) -> PointsOperationResponse;
    create_vector_name(CreateVectorNameRequest) -> PointsOperationResponse;
    delete_vector_name(DeleteVectorNameRequest) -> PointsOperationResponse;
    search(SearchPoints) -> SearchResponse;
    search_batch(SearchBatchPoints) -> SearchBatchResponse;
    search_groups(SearchPointGroups) -> SearchGroupsResponse;
    recommend(RecommendPoints) -> RecommendResponse;
    recommend_batch(RecommendBatchPoints) -> RecommendBatchResponse;
    recommend_groups(RecommendPointGroups) -> RecommendGroupsResponse;
    discover(DiscoverPoints) -> DiscoverResponse;
    discover_batch(DiscoverBatchPoints) -> DiscoverBatchResponse;
    count(CountPoints) -> CountResponse;
    update_batch(UpdateBatchPoints) -> UpdateBatchResponse;
    query_batch(QueryBatchPoints) -> QueryBatchResponse;
    query_groups(QueryPointGroups) -> QueryGroupsResponse;
    facet(FacetCounts) -> FacetResponse;
    search_matrix_pairs(SearchMatrixPoints) -> SearchMatrixPairsResponse;
    search_matrix_offsets(SearchMatrixPoints) -> SearchMatrixOffsetsResponse;
}

fn numbers(ids: Vec<PointId>) -> Vec<u64> {
    ids.into_iter().filter_map(|id| number(Some(id))).collect()
}

fn sent(vectors: Option<Vectors>) -> Option<Vec<f32>> {
    match vectors?.vectors_options? {
        vectors::VectorsOptions::Vector(Vector { vector: Some(vector::Vector::Dense(dense)), .. }) => Some(dense.data),
        _ => None,
    }
}

fn retrieved(id: PointId, vector: Option<Vec<f32>>) -> RetrievedPoint {
    let vectors = vector.map(|data| {
        let output =
            VectorOutput { vector: Some(vector_output::Vector::Dense(DenseVector { data })), ..Default::default() };
        VectorsOutput { vectors_options: Some(vectors_output::VectorsOptions::Vector(output)) }
    });
    RetrievedPoint { id: Some(id), vectors, ..Default::default() }
}
