//! What every source makes of a server that misbehaves.

use std::time::Duration;

use kibitz::research::sources::{Brave, Kiwix, Searxng, Source, Trouble, Wikipedia};
use kibitz_eval::servers::loopback::{Request, Response};
use kibitz_eval::servers::program::free_port;
use serde_json::json;

use crate::{EN, SHORT_PATIENCE, hang, page, serve};

const PATIENCE: Duration = Duration::from_secs(30);

fn sources(address: &str, patience: Duration) -> [Box<dyn Source>; 4] {
    [
        Box::new(Wikipedia::new(address, None).unwrap().with_patience(patience)),
        Box::new(Searxng::new(address).unwrap().with_patience(patience)),
        Box::new(Brave::at(address, "secret-key").unwrap().with_patience(patience)),
        Box::new(Kiwix::new(address).unwrap().with_patience(patience)),
    ]
}

fn troubles_at(address: &str, patience: Duration) -> [Trouble; 4] {
    sources(address, patience).map(|source| source.search("lighthouse", EN, false).unwrap_err())
}

fn troubles(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> [Trouble; 4] {
    troubles_at(&serve(respond).address, PATIENCE)
}

fn all(trouble: Trouble) -> [Trouble; 4] {
    [(); 4].map(|()| trouble.clone())
}

#[test]
fn after_429_a_source_waits_as_long_as_it_was_told_and_sends_nothing() {
    let server = serve(|_| Response::html(429, page("Slow down", "")).header("retry-after", "900"));
    for source in sources(&server.address, PATIENCE) {
        let [first, second] = [(); 2].map(|()| source.search("lighthouse", EN, false).unwrap_err());
        assert_eq!(first.retry_after(), Some(Duration::from_secs(900)), "{first}");
        assert!(second.retry_after().is_some() && second.retry_after() <= first.retry_after());
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_403_means_something_else_to_each() {
    let expected = [Trouble::Forbidden, Trouble::JsonOff, Trouble::KeyRefused, Trouble::Forbidden];
    assert_eq!(troubles(|_| Response::html(403, page("Forbidden", ""))), expected);
}

#[test]
fn a_hang_is_a_timeout() {
    assert_eq!(troubles_at(&serve(|_| hang()).address, SHORT_PATIENCE), all(Trouble::Timeout));
}

#[test]
fn html_nothing_or_foreign_json_is_not_taken_for_no_results() {
    assert_eq!(troubles(|_| Response::html(200, page("Log in", "<p>Who are you?"))), all(Trouble::NotTheApi));
    assert_eq!(troubles(|_| Response::html(200, "")), all(Trouble::NotTheApi));
    assert_eq!(troubles(|_| Response::json(200, &json!({ "status": "ok" }))), all(Trouble::NotTheApi));
    assert_eq!(troubles(|_| Response::html(404, "")), all(Trouble::NotTheApi));
}

#[test]
fn a_failing_server_is_told_from_a_busy_one() {
    assert_eq!(troubles(|_| Response::html(500, "")), all(Trouble::Failed { detail: "HTTP 500".into() }));
    assert_eq!(troubles(|_| Response::html(503, "")), all(Trouble::Busy { seconds: 60 }));
}

#[test]
fn neither_terms_nor_key_follow_a_redirect_to_another_server() {
    let elsewhere = serve(|_| Response::html(200, ""));
    let location = elsewhere.address.clone();
    assert_eq!(troubles(move |_| Response::html(302, "").header("location", &location)), all(Trouble::Redirected));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_stopped_server_is_named_without_terms_key_or_password() {
    for trouble in troubles_at(&format!("http://owner:secret@127.0.0.1:{}", free_port(0).unwrap()), PATIENCE) {
        let told = trouble.to_string();
        assert!(told.contains("refused") && told.contains("that the server is running"), "{told}");
        assert!(!told.contains("secret") && !told.contains("lighthouse"), "{told}");
    }
}

#[test]
fn punctuation_alone_is_not_searched_for() {
    let server = serve(|_| Response::html(500, ""));
    for source in sources(&server.address, PATIENCE) {
        assert_eq!(source.search("!! <", EN, false), Ok(Vec::new()));
    }
    assert!(server.requests().is_empty());
}

#[test]
fn bad_settings_are_refused_at_once() {
    for address in ["", "localhost:8888", "file:///books"] {
        let refusals = [Wikipedia::new(address, None).err(), Searxng::new(address).err(), Kiwix::new(address).err()];
        assert!(refusals.iter().all(|refusal| *refusal == Some(Trouble::BadAddress)), "{address}");
    }
    for key in [" ", "two\r\nlines: x", "schlüssel"] {
        assert_eq!(Brave::new(key).err(), Some(Trouble::BadKey));
    }
}

#[test]
fn a_trouble_is_data_for_the_dashboard() {
    assert_eq!(json!(Trouble::NeedsContact { seconds: 12 }), json!({ "cause": "needs_contact", "seconds": 12 }));
}
