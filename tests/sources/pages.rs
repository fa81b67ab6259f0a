//! Pages from search results. One loopback server plays the public internet, and every name resolves to loopback.

use std::env;
use std::io::{self, Read};
use std::net::Ipv4Addr;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use kibitz::knowledge::Origin;
use kibitz::research::sources::{Pages, Trouble};
use kibitz_eval::servers::loopback::{Loopback, Request, Response};

use crate::{SHORT_PATIENCE, hang, lead, page, serve};

pub const PARAGRAPH: &str = "The lighthouse was built of granite in 1874, and its lamp can be seen from 30 kilometres.";

/// Takes `public` for public, and nothing else.
pub fn only(public: &Loopback) -> Pages {
    let public = public.socket;
    Pages {
        resolve: |url| Ok(vec![(Ipv4Addr::LOCALHOST, url.port().unwrap_or(0)).into()]),
        allows: Arc::new(move |address| address == public),
        ..Pages::default()
    }
}

/// Redirects to the parameter `to`, or else shows an article.
fn site(request: &Request) -> Response {
    let body = format!("<nav><a href=/>Home</a></nav><script>track()</script><article><p>{PARAGRAPH}</p></article>");
    match request.parameter("to") {
        Some(location) => Response::html(302, "").header("location", &location),
        None => Response::html(200, page("Lighthouses", &body)),
    }
}

fn trouble_with(patience: Duration, respond: fn(&Request) -> Response) -> Trouble {
    let server = serve(respond);
    let trouble = Pages { patience, ..only(&server) }.read(&lead("", &server.address)).err().unwrap();
    assert!(trouble.is_about_one_page() && trouble.retry_after().is_none());
    trouble
}

fn trouble(respond: fn(&Request) -> Response) -> Trouble {
    trouble_with(Pages::default().patience, respond)
}

#[test]
fn a_page_is_fetched_from_the_address_that_was_checked_and_read_as_clean_text() {
    let server = serve(site);
    // No resolver knows this name, so the connection can only have gone to the checked address.
    let host = format!("lights.invalid:{}", server.socket.port());
    let article = only(&server).read(&lead("Lights", &format!("http://{host}/?to=/moved"))).unwrap();
    assert_eq!((article.title.as_str(), article.origin), ("Lighthouses", Origin::Website));
    assert_eq!(article.paragraphs, [PARAGRAPH]);
    let last = server.requests().pop().unwrap();
    assert_eq!((last.url.path(), &last.headers["host"]), ("/moved", &host));
}

#[test]
fn by_default_loopback_is_refused_in_every_spelling() {
    let server = serve(site);
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]"] {
        let outcome = Pages::default().read(&lead("", &format!("http://{host}:{}/", server.socket.port())));
        assert_eq!(outcome.err(), Some(Trouble::PageNotPublic), "{host}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn every_redirect_is_checked() {
    let (public, private) = (serve(site), serve(site));
    let by_name = format!("http://harmless.invalid:{}/", private.socket.port());
    for target in [private.address.as_str(), &by_name, &format!("/?to={}", private.address), "file:///notes.html"] {
        let outcome = only(&public).read(&lead("", &format!("{}/?to={target}", public.address)));
        assert_eq!(outcome.err(), Some(Trouble::PageNotPublic), "{target}");
    }
    assert_eq!((public.requests().len(), private.requests().len()), (5, 0));
}

#[test]
fn one_private_address_among_those_of_a_name_is_enough_to_refuse_it() {
    let server = serve(site);
    let resolve = |url: &url::Url| Ok([url.port().unwrap(), 0].map(|port| (Ipv4Addr::LOCALHOST, port).into()).into());
    let outcome = Pages { resolve, ..only(&server) }.read(&lead("", &server.address));
    assert_eq!((outcome.err(), server.requests().len()), (Some(Trouble::PageNotPublic), 0));
}

/// In a process of its own, because the proxy comes from the environment.
#[test]
fn a_proxy_gets_neither_pages_nor_requests_for_this_machine() {
    let proxy = serve(site);
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.args(["--exact", "engines::a_result_of_either_engine_is_read_and_the_site_gets_no_key"]);
    let output = tests.env_clear().env("HTTP_PROXY", &proxy.address).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
    assert!(proxy.requests().is_empty());
}

#[test]
fn an_endless_title_is_cut() {
    let server = serve(|_| Response::html(200, page(&"ü".repeat(5000), &format!("<p>{PARAGRAPH}</p>"))));
    assert_eq!(only(&server).read(&lead("", &server.address)).unwrap().title, "ü".repeat(200));
}

#[test]
fn a_legacy_charset_is_decoded() {
    const TEXT: &str = "Die Brücke über den Fluss kostete 5 € Maut, schön für die Bürger der größeren Städte.";
    let html = encoding_rs::WINDOWS_1252.encode(&page("Brücke", &format!("<p>{TEXT}</p>"))).0.into_owned();
    let server = serve(move |_| Response::html(200, html.clone()));
    assert_eq!(only(&server).read(&lead("", &server.address)).unwrap().paragraphs, [TEXT]);
}

#[test]
fn size_is_capped_whether_or_not_it_is_announced() {
    assert_eq!(trouble(|_| Response::stream(200, "text/html", io::repeat(b'a'))), Trouble::PageTooLarge);
    assert_eq!(trouble(|_| Response::html(200, "").header("content-length", "5000000")), Trouble::PageTooLarge);
}

#[test]
fn time_is_capped_for_a_hang_a_trickle_and_a_silent_resolver() {
    struct Trickle;
    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            std::thread::sleep(SHORT_PATIENCE / 10);
            b"a".as_slice().read(buffer)
        }
    }
    let late = Trouble::PageUnavailable { detail: "no answer in time".into() };
    assert_eq!(trouble_with(SHORT_PATIENCE, |_| hang()), late);
    assert_eq!(trouble_with(SHORT_PATIENCE, |_| Response::stream(200, "text/html", Trickle)), late);
    let pages = Pages { resolve: |_| hang(), patience: SHORT_PATIENCE, ..Pages::default() };
    assert_eq!(pages.read(&lead("", "http://lights.invalid/")).err(), Some(late));
}

#[test]
fn a_bad_page_is_no_fault_of_the_engine() {
    let unavailable = |detail: &str| Trouble::PageUnavailable { detail: detail.into() };
    assert_eq!(trouble(|_| Response::html(429, "").header("retry-after", "60")), unavailable("HTTP 429"));
    assert_eq!(trouble(|_| Response::html(403, "")), unavailable("HTTP 403"));
    assert_eq!(trouble(|_| Response::html(302, "").header("location", "/")), unavailable("too many redirects"));
    assert_eq!(trouble(|_| Response::stream(200, "image/png", PARAGRAPH.as_bytes())), Trouble::PageWithoutText);
    assert_eq!(trouble(|_| Response::html(200, page("Empty", ""))), Trouble::PageWithoutText);
    assert_eq!(trouble(|_| Response::html(200, "<div>".repeat(200) + PARAGRAPH)), Trouble::PageTooComplex);
}
