//! SearXNG and Brave Search, as their documentation describes them.

use std::time::Duration;

use kibitz::research::sources::{Brave, Searxng, Source, Trouble};
use kibitz_eval::servers::loopback::{Loopback, Response};
use serde_json::{Value, json};

use crate::pages::{PARAGRAPH, only};
use crate::{DE, EN, page, serve, titles};

fn searxng_answering(results: Value, unresponsive: Value) -> (Loopback, Searxng) {
    let server = serve(move |request| match (request.url.path(), request.parameter("format").as_deref()) {
        ("/find/search", Some("json")) => {
            let answer = json!({ "results": results, "answers": [], "unresponsive_engines": unresponsive });
            Response::json(200, &answer)
        }
        _ => Response::html(200, page("SearXNG", "")),
    });
    let searxng = Searxng::new(&format!("{}/find", server.address)).unwrap();
    (server, searxng)
}

fn brave_refusal(status: u16, code: &str) -> Response {
    Response::json(status, &json!({ "type": "ErrorResponse", "error": { "status": status, "code": code } }))
}

fn brave_answering(answer: Value) -> (Loopback, Brave) {
    let server = serve(move |request| match request.headers["x-subscription-token"].as_str() {
        "the-key" => Response::json(200, &answer),
        _ => brave_refusal(422, "SUBSCRIPTION_TOKEN_INVALID"),
    });
    let brave = Brave::at(&server.address, " the-key\n").unwrap();
    (server, brave)
}

#[test]
fn a_result_of_either_engine_is_read_and_the_site_gets_no_key() {
    let site = serve(|_| Response::html(200, page("Lighthouses", &format!("<p>{PARAGRAPH}</p>"))));
    let (url, date) = (format!("{}/lights#top", site.address), "2026-03-01T08:00:00");
    let (_, searxng) = searxng_answering(json!([{ "url": url, "title": "Lights", "publishedDate": date }]), json!([]));
    let results = json!([{ "url": url, "title": "Lights", "page_age": date }]);
    let (_, brave) = brave_answering(json!({ "type": "search", "web": { "results": results } }));
    for engine in [&searxng.with_pages(only(&site)) as &dyn Source, &brave.with_pages(only(&site))] {
        let article = engine.read(&engine.search("lighthouse", EN, false).unwrap()[0]).unwrap();
        assert_eq!(article.address, format!("{}/lights", site.address));
        assert_eq!((article.paragraphs, article.date), (vec![PARAGRAPH.into()], "2026-03-01".parse().ok()));
        assert!(!site.requests()[0].headers.contains_key("x-subscription-token"));
    }
}

#[test]
fn an_engine_may_be_private_but_its_results_may_not() {
    let site = serve(|_| Response::html(200, ""));
    let (_, searxng) = searxng_answering(json!([{ "url": site.address, "title": "Router" }]), json!([]));
    let leads = searxng.search("lighthouse", EN, false).unwrap();
    assert_eq!(searxng.read(&leads[0]).err(), Some(Trouble::PageNotPublic));
    assert!(site.requests().is_empty());
}

#[test]
fn spoken_commands_reach_both_engines_as_words() {
    let spoken = "!!g :fr <3 site:example.org -turm &format=html";
    let (searxng_server, searxng) = searxng_answering(json!([]), json!([]));
    let (brave_server, brave) = brave_answering(json!({ "type": "search" }));
    for (server, engine, language, (range, month)) in [
        (searxng_server, &searxng as &dyn Source, "language", ("time_range", "month")),
        (brave_server, &brave, "search_lang", ("freshness", "pm")),
    ] {
        assert_eq!([true, false].map(|fresh| engine.search(spoken, DE, fresh)), [Ok(vec![]), Ok(vec![])]);
        let [fresh, usual] = &server.requests()[..] else { panic!("expected two requests") };
        assert_eq!(fresh.parameter("q").unwrap(), "g fr 3 site example.org turm format html");
        assert_eq!(fresh.parameter(language).unwrap(), "de");
        assert_eq!([fresh.parameter(range), usual.parameter(range)], [Some(month.into()), None]);
    }
}

#[test]
fn of_paged_results_the_first_five_web_pages_are_taken() {
    let result = |n: u32| json!({ "url": format!("https://site.example/{n}"), "title": n.to_string() });
    let unusable =
        ["javascript:alert(1)", "magnet:?xt=1", "https://bank.example@site.example/", "https://site.example/1#x"];
    let mut results = vec![result(1)];
    results.extend(unusable.map(|url| json!({ "url": url, "title": "unusable" })));
    results.extend((2..20).map(result));
    let query = json!({ "more_results_available": true });
    let (brave_server, brave) =
        brave_answering(json!({ "type": "search", "query": query, "web": { "results": results } }));
    results.insert(0, json!({ "url": null, "title": "no address", "publishedDate": null }));
    let (searxng_server, searxng) = searxng_answering(results.into(), json!([["one", "timeout"]]));
    for (server, engine) in [(searxng_server, &searxng as &dyn Source), (brave_server, &brave)] {
        assert_eq!(titles(engine, "lighthouse", EN), ["1", "2", "3", "4", "5"]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn searxng_without_working_engines_is_an_outage() {
    let (server, _) = searxng_answering(json!([]), json!([["one", "CAPTCHA"], ["two", "timeout"]]));
    let searxng = Searxng::new(&format!("{}/find/search?q=pasted", server.address)).unwrap();
    let outage = Trouble::EnginesDown { detail: "one: CAPTCHA, two: timeout".into() };
    assert_eq!(searxng.search("lighthouse", EN, false), Err(outage));
}

#[test]
fn brave_tells_a_wrong_key_from_a_used_quota_and_a_fast_pace() {
    let trouble = |server: Loopback| Brave::at(&server.address, "other").unwrap().search("a", EN, false).unwrap_err();
    assert_eq!(trouble(brave_answering(Value::Null).0), Trouble::KeyRefused);
    assert!(matches!(trouble(serve(|_| brave_refusal(429, "QUOTA_LIMITED"))), Trouble::QuotaUsed { .. }));
    assert!(matches!(trouble(serve(|_| brave_refusal(402, "USAGE_LIMIT_EXCEEDED"))), Trouble::QuotaUsed { .. }));
    let too_fast = serve(|_| brave_refusal(429, "RATE_LIMITED").header("x-ratelimit-reset", "2, 900000"));
    assert_eq!(trouble(too_fast).retry_after(), Some(Duration::from_secs(2)));
}
