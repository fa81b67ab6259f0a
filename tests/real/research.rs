//! Research from outside, with an empty library and a stand-in for Wikipedia on loopback.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kibitz_eval::servers::loopback::{Loopback, Response};
use kibitz_eval::servers::{Article, wikipedia};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::scene::{LIBRARY, Scene};

const CLAIM: &str = "The Eiffel Tower was completed in 1925.";
const QUESTION: &str = "How many hearts does an octopus have?";

fn wiki(delay: Duration) -> Loopback {
    wikipedia::start(Article::read_folder(Path::new(LIBRARY)).unwrap(), "en", delay, 0).unwrap()
}

fn kibitz(folder: &TempDir, wiki: &Loopback, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kibitz"));
    command.args(args).args(["--wikipedia", &wikipedia::template(wiki)]).current_dir(folder);
    command.env("KIBITZ_HOME", folder.path().join("home")).env_remove("KIBITZ_BRAVE_KEY").output().unwrap()
}

/// The events of each file. A line starts at its second and lasts two.
fn replay<const N: usize>(wiki: &Loopback, options: &[&str], files: [&[(u32, &str)]; N]) -> [Vec<Value>; N] {
    let folder = TempDir::new().unwrap();
    let names: [String; N] = std::array::from_fn(|number| format!("{number}.vtt"));
    for (name, lines) in names.iter().zip(files) {
        let cue = |(at, text): &(u32, &str)| format!("\n00:{at:02}.000 --> 00:{:02}.000\n{text}\n", at + 2);
        fs::write(folder.path().join(name), format!("WEBVTT\n{}", lines.iter().map(cue).collect::<String>())).unwrap();
    }
    let args = [&["replay", "--json", "--web"], options, &names.each_ref().map(String::as_str)].concat();
    let output = kibitz(&folder, wiki, &args);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let events: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    names.map(|name| events.iter().filter(|event| event["file"] == name).cloned().collect())
}

fn all<'a>(events: &'a [Value], kind: &str, field: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["type"] == kind).map(|event| &event[field]).collect()
}

#[track_caller]
fn assert_one(events: &[Value], kind: &str, words: &str) {
    let texts = all(events, kind, "text");
    assert!(texts.len() == 1 && texts[0].as_str().unwrap().contains(words), "no {kind} with {words}: {events:#?}");
}

#[test]
fn claims_and_questions_get_their_evidence_and_private_talk_stays_here() {
    let wiki = wiki(Duration::from_millis(300));
    let [claim, again, open, asked, private] = replay(
        &wiki,
        &[],
        [
            &[(0, CLAIM)],
            &[(0, "We saw a film about the Eiffel Tower."), (3, "It was completed in 1925.")],
            &[(0, QUESTION)],
            &[(0, "Sherlock, who discovered penicillin?")],
            &[(0, "My sister Rachel has an infection."), (3, "She got penicillin at the Royal Free in 2019.")],
        ],
    );
    assert_one(&claim, "spoke", "1889");
    let source = all(&claim, "spoke", "source")[0];
    assert_eq!(source["address"], format!("{}/en/wiki/Eiffel_Tower", wiki.address));
    assert!(source["origin"] == "encyclopedia" && source["date"].is_string(), "{source}");
    assert!(all(&claim, "verdict", "at")[0].as_f64().unwrap() >= 2.6, "a search and a fetch take their time");
    assert_one(&again, "spoke", "1889");
    assert_eq!(all(&again, "indexed", "title"), ["Eiffel Tower"], "each file starts with an empty cache");
    assert_one(&open, "spoke", "three hearts");
    assert_one(&asked, "spoke", "Fleming");
    assert!(all(&private, "query", "terms").is_empty(), "{private:#?}");

    let events = [claim, again, open, asked].concat();
    let mut listed: Vec<_> = all(&events, "query", "terms").into_iter().flat_map(Value::as_str).collect();
    let mut sent: Vec<_> = wiki.requests().iter().filter_map(|request| request.parameter("gsrsearch")).collect();
    listed.sort_unstable();
    sent.sort_unstable();
    assert_eq!(listed, sent);
}

#[test]
fn health_in_a_request_or_later_in_the_turn_holds_a_claim_back() {
    const DRUG: &str = "Tamoxifen was approved in 1977.";
    let [alone, after_a_request, in_one_turn] = replay(
        &wiki(Duration::ZERO),
        &[],
        [
            &[(0, DRUG)],
            &[(0, "Sherlock, what did I say about my cancer?"), (30, DRUG)],
            &[(0, &format!("{DRUG} I take it for my cancer."))],
        ],
    );
    assert_eq!(all(&alone, "query", "terms"), ["Tamoxifen"]);
    let events = [after_a_request, in_one_turn].concat();
    assert!(all(&events, "query", "terms").is_empty(), "{events:#?}");
}

#[test]
fn a_search_engine_gets_one_query_and_its_private_result_is_not_fetched() {
    let site = Loopback::start(0, |_| Response::html(200, "")).unwrap();
    let answer = json!({"results": [{"url": site.address, "title": "Eiffel Tower"}]});
    let searxng = Loopback::start(0, move |_| Response::json(200, &answer)).unwrap();
    let [events] = replay(&wiki(Duration::from_millis(300)), &["--searxng", &searxng.address], [&[(0, CLAIM)]]);
    let sent: Vec<_> = searxng.requests().iter().filter_map(|request| request.parameter("q")).collect();
    assert_eq!(sent, ["Eiffel Tower"]);
    assert!(all(&events, "query", "source").contains(&&json!("SearXNG")));
    assert_eq!(all(&events, "trouble", "cause"), ["page_not_public"]);
    assert!(site.requests().is_empty());
    assert_one(&events, "spoke", "1889");
}

#[test]
fn late_evidence_makes_a_card() {
    // A search and a fetch together outlast a question's patience.
    let wiki = wiki(Duration::from_millis(3500));
    let busy: Vec<_> = [(0, CLAIM)].into_iter().chain((1..15).map(|turn| (2 * turn, "Mm."))).collect();
    let [claim, asked] = replay(&wiki, &[], [&busy, &[(0, &format!("Sherlock, {}", QUESTION.to_lowercase()))]]);
    assert_one(&claim, "card", "1889");
    assert_eq!(all(&asked, "spoke", "unsourced"), [true]);
    assert_one(&asked, "card", "three hearts");
}

#[test]
fn the_table_goes_on_through_every_kind_of_trouble() {
    let calls = AtomicUsize::new(0);
    let wiki = Loopback::start(0, move |_| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => Response::html(429, "<h1>Slow down</h1>").header("retry-after", "1"),
        1 => Response::html(403, ""),
        2 => Response::html(200, "<h1>Log in</h1>"),
        3 => loop {
            std::thread::park();
        },
        _ => Response::json(200, &json!({"batchcomplete": true})),
    });
    let [events] = replay(
        &wiki.unwrap(),
        &["--library", LIBRARY],
        [&[(0, "The Suez Canal opened in 1900."), (20, "The Panama Canal opened in 1934."), (23, CLAIM)]],
    );
    assert_eq!(all(&events, "trouble", "cause"), ["too_many_requests", "forbidden", "not_the_api", "timeout"]);
    assert_one(&events, "spoke", "1889");
}

#[test]
fn wake_mode_researches_only_what_is_asked() {
    let wiki = wiki(Duration::ZERO);
    let lines = [(0, CLAIM), (3, "Sherlock, when was it painted?"), (30, &format!("Sherlock, {QUESTION}"))];
    let [events] = replay(&wiki, &["--mode", "wake"], [&lines]);
    assert!(wiki.requests().iter().all(|request| !request.url.as_str().contains("Eiffel")));
    assert_eq!(all(&events, "indexed", "title"), ["Octopus"]);
}

#[test]
fn ask_needs_consent_keeps_what_it_read_and_looks_again_for_the_present() {
    let (folder, wiki) = (TempDir::new().unwrap(), wiki(Duration::ZERO));
    let refused = kibitz(&folder, &wiki, &["ask", QUESTION]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("add --web") && wiki.requests().is_empty());
    let ask = |question| {
        let reply = String::from_utf8(kibitz(&folder, &wiki, &["ask", "--web", question]).stdout).unwrap();
        (reply.contains("330"), !wiki.requests().is_empty())
    };
    assert_eq!(ask("How tall is the Eiffel Tower?"), (true, true));
    assert_eq!(ask("How tall is the Eiffel Tower?"), (true, false));
    assert_eq!(ask("How tall is the Eiffel Tower today?"), (true, true));
}

#[test]
fn what_was_said_is_recalled_as_said_and_is_no_evidence() {
    let hotel = Scene::default().say("The hotel has a pool on the roof.").say("Pass the bread.").wait(3.0);
    let played = hotel.say("Sherlock, what did we say about the hotel?").wait(20.0);
    let played = played.say("Sherlock, what did we say about the flight?").play();
    played.assert_said(&[("reply", "Someone said: “The hotel has a pool on the roof.”"), ("reply", "didn't hear")]);
    assert!(played.spoken().iter().all(|reply| reply.source.is_none()));

    let german = Scene::default().say("Unser Zug fährt morgen um acht.").say("Gib mir mal das Brot.").wait(3.0);
    let german = german.say("Sherlock, was haben wir über den Zug gesagt?").wait(20.0);
    let said = ("reply", "Jemand hat gesagt: „Unser Zug fährt morgen um acht.“");
    german.say("Sherlock, wann fährt unser Zug?").play().assert_said(&[said, said]);

    let wrong = Scene::default().wake_mode().say(CLAIM).wait(3.0).say("Sherlock, what did I say about the tower?");
    wrong.play().assert_said(&[("reply", "1925.” But the article on Eiffel Tower says")]);
}
