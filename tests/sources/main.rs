//! The sources against real servers and stand-ins, all on loopback. No model is needed.

mod engines;
mod pages;
mod real_kiwix;
mod real_mediawiki;
mod troubles;
mod wikipedia;

use std::time::Duration;

use kibitz::language::Language;
use kibitz::research::sources::{Lead, Source};
use kibitz_eval::servers::loopback::{Loopback, Request, Response};

const EN: Language = Language::ENGLISH;
const DE: Language = Language::GERMAN;
/// For a server that will never finish its answer.
const SHORT_PATIENCE: Duration = Duration::from_millis(200);

fn serve(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Loopback {
    Loopback::start(0, respond).unwrap()
}

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

fn lead(title: &str, address: &str) -> Lead {
    Lead { title: title.into(), address: address.into(), language: EN, date: None }
}

#[track_caller]
fn titles(source: &dyn Source, terms: &str, language: Language) -> Vec<String> {
    source.search(terms, language, false).unwrap().into_iter().map(|lead| lead.title).collect()
}

fn page(title: &str, body: &str) -> String {
    format!("<!DOCTYPE html><html><head><title>{title}</title></head><body>{body}</body></html>")
}
