//! What Wikipedia does and a small MediaWiki does not, played by stand-ins.

use std::time::Duration;

use kibitz::research::sources::{Source, Trouble, Wikipedia};
use kibitz_eval::servers::loopback::Response;
use kibitz_eval::servers::{Article, wikipedia};
use serde_json::json;

use crate::{DE, EN, serve, titles};

#[test]
fn the_evaluations_stand_in_is_searched_by_rank_and_read_with_the_owners_contact() {
    let article = |title: &str, text: &str| Article { title: title.into(), paragraphs: vec![text.into()] };
    let articles = vec![article("Coast", "It has a lighthouse."), article("Lighthouse keeper", "The lamp is lit.")];
    let server = wikipedia::start(articles, "en", Duration::ZERO, 0).unwrap();
    let source = Wikipedia::new(&wikipedia::template(&server), Some("owner@example.org")).unwrap();

    assert_eq!(titles(&source, "lighthouses", EN), ["Lighthouse keeper", "Coast"]);
    assert_eq!(
        source.read(&source.search("coast", EN, false).unwrap()[0]).unwrap().paragraphs,
        ["It has a lighthouse."]
    );
    assert!(titles(&source, "intitle:coast", DE).is_empty());

    let requests = server.requests();
    assert_eq!(requests.len(), 4);
    assert_eq!(requests[3].parameter("gsrsearch").unwrap(), "intitle coast");
    for request in requests {
        assert_eq!(
            request.headers["user-agent"],
            concat!("kibitz/", env!("CARGO_PKG_VERSION"), " (owner@example.org)")
        );
        assert_eq!(request.parameter("maxlag").unwrap(), "5");
    }
}

#[test]
fn errors_arrive_with_status_200() {
    let trouble = |code: &'static str| {
        let server =
            serve(move |_| Response::json(200, &json!({ "error": { "code": code } })).header("retry-after", "8"));
        Wikipedia::new(&server.address, None).unwrap().search("lighthouse", EN, false).unwrap_err()
    };
    assert_eq!(trouble("maxlag"), Trouble::Busy { seconds: 8 });
    assert_eq!(trouble("cirrussearch-too-busy-error"), Trouble::Busy { seconds: 8 });
    assert_eq!(trouble("ratelimited"), Trouble::TooManyRequests { seconds: 8 });
    assert_eq!(trouble("readonly"), Trouble::Failed { detail: "readonly".into() });
}

#[test]
fn an_endless_continuation_is_given_up() {
    let server = serve(|_| Response::json(200, &json!({ "continue": { "gsroffset": 5, "continue": "gsroffset||" } })));
    assert!(titles(&Wikipedia::new(&server.address, None).unwrap(), "lighthouse", EN).is_empty());
    let offsets: Vec<_> = server.requests().iter().map(|request| request.parameter("gsroffset")).collect();
    assert_eq!(offsets, [None, Some("5".into()), Some("5".into())]);
}
