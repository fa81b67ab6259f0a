//! Brave Search, by a key.

use std::time::Duration;

use reqwest::header::{ACCEPT, HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::http::{self, Reply};
use super::pace::Pace;
use super::pages::{self, Hit, Pages};
use super::server::{self, Server};
use super::{Lead, Source, Trouble, plain_terms};
use crate::knowledge::Article;
use crate::language::Language;

const ENDPOINT: &str = "https://api.search.brave.com/res/v1/web/search";
const KEY_HEADER: HeaderName = HeaderName::from_static("x-subscription-token");
/// Not until the period ends: the owner may change the plan, and a refused request costs nothing.
const QUOTA_PAUSE_SECONDS: u64 = 3600;

pub struct Brave {
    endpoint: Url,
    server: Server,
    pages: Pages,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Answer {
    /// `web` is left out when nothing was found.
    Search { web: Option<Web> },
}

#[derive(Deserialize)]
struct Web {
    results: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    title: String,
    url: String,
    page_age: Option<String>,
}

impl Brave {
    pub fn new(key: &str) -> Result<Self, Trouble> {
        Self::at(ENDPOINT, key)
    }

    /// With another server in Brave's place.
    pub fn at(endpoint: &str, key: &str) -> Result<Self, Trouble> {
        let key = Some(key.trim()).filter(|key| !key.is_empty() && key.chars().all(|letter| letter.is_ascii_graphic()));
        let mut key: HeaderValue = key.and_then(|key| key.parse().ok()).ok_or(Trouble::BadKey)?;
        key.set_sensitive(true);
        let headers = HeaderMap::from_iter([(KEY_HEADER, key), (ACCEPT, HeaderValue::from_static("application/json"))]);
        let endpoint = http::web_url(endpoint).ok_or(Trouble::BadAddress)?;
        Ok(Self { endpoint, server: Server::new(headers, Pace::default()), pages: Pages::default() })
    }

    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.server.patience = patience;
        self
    }

    pub fn with_pages(self, pages: Pages) -> Self {
        Self { pages, ..self }
    }
}

impl Source for Brave {
    fn search(&self, terms: &str, language: Language, fresh: bool) -> Result<Vec<Lead>, Trouble> {
        let terms = plain_terms(terms);
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let parameters = [
            ("q", terms.as_str()),
            ("search_lang", language.code()),
            ("result_filter", "web"),
            ("text_decorations", "false"),
        ];
        let parameters = parameters.into_iter().chain(fresh.then_some(("freshness", "pm")));
        let Answer::Search { web } =
            self.server.get(server::with_query(self.endpoint.clone(), parameters), understand)?;
        let hit = |entry: Entry| Hit { title: entry.title, url: entry.url, timestamp: entry.page_age };
        Ok(pages::leads(web.into_iter().flat_map(|web| web.results).map(hit), language))
    }

    fn read(&self, lead: &Lead) -> Result<Article, Trouble> {
        self.pages.read(lead)
    }
}

fn understand(reply: Reply) -> Result<Answer, Trouble> {
    if reply.status.is_success() {
        return server::json(&reply);
    }
    let refusal: Value = server::json(&reply).unwrap_or_default();
    Err(match (reply.status.as_u16(), refusal["error"]["code"].as_str()) {
        (401 | 403, _) | (_, Some("SUBSCRIPTION_TOKEN_INVALID" | "OPTION_NOT_IN_PLAN")) => Trouble::KeyRefused,
        (402, _) | (_, Some("QUOTA_LIMITED" | "USAGE_LIMIT_EXCEEDED")) => {
            Trouble::QuotaUsed { seconds: QUOTA_PAUSE_SECONDS }
        }
        (429, _) => {
            // One figure for each window, the shortest first.
            let reset = reply.header("x-ratelimit-reset").and_then(|resets| resets.split(',').next()?.parse().ok());
            Trouble::TooManyRequests {
                seconds: reply.seconds_to_wait(reset.unwrap_or(1).clamp(1, QUOTA_PAUSE_SECONDS)),
            }
        }
        _ => return server::json(&server::successful(reply)?),
    })
}
