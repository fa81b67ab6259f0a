//! One suite for both engines.

use std::net::TcpListener;

use tempfile::TempDir;

use super::stand_in::StandIn;
use super::*;

/// The real server that `KIBITZ_TEST_QDRANT_URL` names, or else a stand-in on loopback.
pub struct Server {
    pub address: QdrantServer,
    _stand_in: Option<StandIn>,
}

impl Server {
    pub fn start() -> Self {
        match std::env::var("KIBITZ_TEST_QDRANT_URL") {
            Ok(url) => Self { address: QdrantServer::new(&url, None).unwrap(), _stand_in: None },
            Err(_) => {
                let stand_in = StandIn::start();
                Self { address: QdrantServer::new(&stand_in.url, None).unwrap(), _stand_in: Some(stand_in) }
            }
        }
    }
}

type Open<'a> = &'a dyn Fn() -> Box<dyn VectorStore>;

fn run(test: fn(Open), server: Option<&QdrantServer>) {
    let (dir, name) = (TempDir::new().unwrap(), format!("kibitz-test-{}", fastrand::u64(..)));
    let (location, _lock) = Location::enter(dir.path().to_owned()).unwrap();
    test(&|| open(server, &location, &name, 2).unwrap());
    server.inspect(|server| server.discard(&name).unwrap());
}

macro_rules! on_both_engines {
    ($($test:ident),*) => {
        mod embedded {
            $(#[test] fn $test() { super::run(super::$test, None) })*
        }
        mod server {
            $(#[test] fn $test() { super::run(super::$test, Some(&super::Server::start().address)) })*
        }
    };
}

on_both_engines!(
    the_nearest_come_first_with_their_cosines,
    points_are_replaced_and_removed,
    points_outlive_the_process_until_cleared,
    thousands_of_points_are_listed_and_found_while_it_tidies,
    a_vector_of_another_size_is_an_error
);

fn at(degrees: f32) -> Vec<f32> {
    vec![degrees.to_radians().cos(), degrees.to_radians().sin()]
}

fn nearest(store: &dyn VectorStore, degrees: f32, limit: usize, precision: Precision) -> Vec<u64> {
    store.nearest(&at(degrees), limit, precision).unwrap().into_iter().map(|(id, _)| id).collect()
}

fn the_nearest_come_first_with_their_cosines(open: Open) {
    let store = open();
    assert!(nearest(&*store, 0.0, 3, Precision::Exact).is_empty());
    store.upsert(vec![(1, at(90.0)), (1 << 41, at(60.0)), (3, at(180.0))]).unwrap();
    let found = store.nearest(&at(0.0), 2, Precision::Exact).unwrap();
    assert!(matches!(found[..], [(id, cosine), (1, _)] if id == 1 << 41 && (cosine - 0.5).abs() < 1e-5), "{found:?}");
}

fn points_are_replaced_and_removed(open: Open) {
    let store = open();
    store.upsert(vec![(1, at(10.0)), (2, at(20.0)), (3, at(30.0))]).unwrap();
    store.upsert(vec![(3, at(0.0))]).unwrap();
    store.remove(&[1, 99]).unwrap();
    assert_eq!(nearest(&*store, 0.0, 9, Precision::Exact), [3, 2]);
    assert_eq!(store.get(&[1, 3]).unwrap(), [(3, at(0.0))]);
}

fn points_outlive_the_process_until_cleared(open: Open) {
    open().upsert(vec![(7, at(10.0)), (5, at(20.0))]).unwrap();
    let mut store = open();
    assert_eq!(store.ids().unwrap(), [5, 7]);
    store.clear().unwrap();
    store.upsert(vec![(6, at(0.0))]).unwrap();
    assert_eq!(store.ids().unwrap(), [6]);
}

fn thousands_of_points_are_listed_and_found_while_it_tidies(open: Open) {
    let store = open();
    store.upsert((0..4500).map(|id| (id, at(id as f32 / 25.0))).collect()).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| store.tidy(Precision::Approximate).unwrap());
        for id in 4500..4550 {
            let degrees = 200.0 + (id - 4500) as f32;
            store.upsert(vec![(id, at(degrees))]).unwrap();
            assert_eq!(nearest(&*store, degrees, 1, Precision::Approximate), [id]);
        }
    });
    assert_eq!(store.ids().unwrap(), Vec::from_iter(0..4550));
    assert!(nearest(&*store, 40.0, 5, Precision::Approximate).contains(&1000));
}

fn a_vector_of_another_size_is_an_error(open: Open) {
    let store = open();
    assert!(store.upsert(vec![(1, vec![1.0, 0.0, 0.0])]).is_err());
    store.upsert(vec![(2, at(0.0))]).unwrap();
    assert_eq!(nearest(&*store, 0.0, 9, Precision::Exact), [2]);
}

#[test]
fn a_server_that_has_stopped_is_named_without_its_key() {
    let stand_in = StandIn::start();
    let url = stand_in.url.clone();
    let server = QdrantServer::new(&url, Some("secret")).unwrap();
    let store = Remote::open(&server, "notes", 2).unwrap();
    drop(stand_in);
    let error = format!("{:#} {server:?}", store.nearest(&at(0.0), 1, Precision::Exact).unwrap_err());
    assert!(error.contains(&url) && error.contains("check that it runs") && !error.contains("secret"), "{error}");
}

#[test]
fn a_server_that_hangs_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = QdrantServer::new(&format!("http://{}", silent.local_addr().unwrap()), None).unwrap();
    let store = Remote { server, name: "notes".to_owned(), dimensions: 2 };
    assert!(store.nearest(&at(0.0), 1, Precision::Exact).unwrap_err().to_string().contains("no answer"));
}

#[test]
fn an_address_of_the_wrong_form_gets_an_example() {
    for url in ["", "localhost:6334", "ftp://localhost", "http://me:secret@localhost:6334"] {
        let error = QdrantServer::new(url, None).unwrap_err().to_string();
        assert!(error.contains("http://localhost:6334") && !error.contains("secret"), "{url}");
    }
}
