//! SearXNG, a search engine that its owner runs.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use url::Url;

use super::http::Reply;
use super::pace::Pace;
use super::pages::{self, Hit, Pages};
use super::server::{self, Server};
use super::trouble::detail;
use super::{Lead, Source, Trouble, plain_terms};
use crate::knowledge::Article;
use crate::language::Language;

/// Its limiter names no pause, and counts over ten minutes or more.
const LIMITER_PAUSE_SECONDS: u64 = 600;

pub struct Searxng {
    endpoint: Url,
    server: Server,
    pages: Pages,
}

#[derive(Deserialize)]
struct Answer {
    results: Vec<Entry>,
    /// Each engine's name, then its excuse.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    url: Option<String>,
    title: Option<String>,
    published_date: Option<String>,
}

impl Searxng {
    /// `address` is that of its front page, or of its `/search`.
    pub fn new(address: &str) -> Result<Self, Trouble> {
        let mut endpoint = server::folder(address)?;
        let root = endpoint.path().trim_end_matches('/').trim_end_matches("/search").to_owned();
        endpoint.set_path(&format!("{root}/search"));
        Ok(Self { endpoint, server: Server::new(HeaderMap::new(), Pace::default()), pages: Pages::default() })
    }

    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.server.patience = patience;
        self
    }

    pub fn with_pages(self, pages: Pages) -> Self {
        Self { pages, ..self }
    }
}

impl Source for Searxng {
    fn search(&self, terms: &str, language: Language, fresh: bool) -> Result<Vec<Lead>, Trouble> {
        let terms = plain_terms(terms);
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let parameters = [("q", terms.as_str()), ("format", "json"), ("language", language.code())];
        let parameters = parameters.into_iter().chain(fresh.then_some(("time_range", "month")));
        let entries = self.server.get(server::with_query(self.endpoint.clone(), parameters), understand)?;
        let hit = |entry: Entry| Some(Hit { title: entry.title?, url: entry.url?, timestamp: entry.published_date });
        Ok(pages::leads(entries.into_iter().filter_map(hit), language))
    }

    fn read(&self, lead: &Lead) -> Result<Article, Trouble> {
        self.pages.read(lead)
    }
}

fn understand(reply: Reply) -> Result<Vec<Entry>, Trouble> {
    let answer: Answer = match reply.status {
        StatusCode::FORBIDDEN => Err(Trouble::JsonOff),
        StatusCode::TOO_MANY_REQUESTS => {
            Err(Trouble::Limiter { seconds: reply.seconds_to_wait(LIMITER_PAUSE_SECONDS) })
        }
        _ => server::json(&server::successful(reply)?),
    }?;
    if answer.results.is_empty() && !answer.unresponsive_engines.is_empty() {
        let excuses: Vec<_> = answer.unresponsive_engines.iter().map(|engine| engine.join(": ")).collect();
        return Err(Trouble::EnginesDown { detail: detail(&excuses.join(", ")) });
    }
    Ok(answer.results)
}
