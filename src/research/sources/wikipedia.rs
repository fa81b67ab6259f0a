//! Wikipedia, or any MediaWiki that has the TextExtracts extension.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, HeaderValue, USER_AGENT};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::http::{self, Reply};
use super::pace::{Allowance, Pace};
use super::server::{self, Server, USUAL_PAUSE_SECONDS};
use super::trouble::detail;
use super::{Lead, MOST_LEADS, Source, Trouble, day_of, encyclopedia, plain_terms};
use crate::knowledge::{Article, Origin};
use crate::language::Language;

const WITHOUT_CONTACT: Allowance = Allowance { per_minute: 10, exceeded: |seconds| Trouble::NeedsContact { seconds } };
const WITH_CONTACT: Allowance = Allowance { per_minute: 200, exceeded: |seconds| Trouble::TooManyRequests { seconds } };
const LONGEST_CONTACT: usize = 200;
/// What Wikimedia asks of background work: stand back when its databases lag by this many seconds.
const MAX_LAG: u64 = 5;
const MOST_BATCHES: usize = 3;

pub struct Wikipedia {
    template: String,
    allowance: Option<Allowance>,
    server: Server,
}

#[derive(Deserialize)]
struct Batch {
    batchcomplete: Option<bool>,
    #[serde(default, rename = "continue")]
    continuation: BTreeMap<String, Value>,
    #[serde(default)]
    query: Found,
    error: Option<ApiError>,
}

#[derive(Deserialize)]
struct ApiError {
    code: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    pages: Vec<Page>,
    /// The page whose title the terms are, give or take capitals.
    search: Vec<Page>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    title: String,
    ns: i64,
    /// The rank in a search.
    index: Option<u32>,
    missing: bool,
    invalid: bool,
    fullurl: String,
    pageprops: BTreeMap<String, Value>,
    revisions: Vec<Revision>,
    extract: Option<String>,
}

#[derive(Deserialize)]
struct Revision {
    timestamp: String,
}

impl Wikipedia {
    pub const ADDRESS: &str = "https://{language}.wikipedia.org/w/api.php";

    /// `template` is the address of `api.php`, and may hold `{language}`. A blank contact is none.
    pub fn new(template: &str, contact: Option<&str>) -> Result<Self, Trouble> {
        let contact = contact.map(str::trim).filter(|contact| !contact.is_empty());
        let headers = HeaderMap::from_iter([(USER_AGENT, user_agent(contact)?)]);
        let allowance = allowance(&endpoint(template, Language::ENGLISH)?, contact.is_some());
        let server = Server::new(headers, allowance.map(Pace::within).unwrap_or_default());
        Ok(Self { template: template.to_owned(), allowance, server })
    }

    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.server.patience = patience;
        self
    }

    /// Follows the continuation until what was found is `enough`.
    fn query(
        &self,
        language: Language,
        parameters: &[(&str, &str)],
        enough: impl Fn(&Found) -> bool,
    ) -> Result<Found, Trouble> {
        let max_lag = MAX_LAG.to_string();
        let always = [
            ("action", "query"),
            ("format", "json"),
            ("formatversion", "2"),
            ("maxlag", max_lag.as_str()),
            ("redirects", "1"),
            ("inprop", "url"),
            ("ppprop", "disambiguation"),
        ];
        let first = server::with_query(endpoint(&self.template, language)?, always.iter().chain(parameters).copied());
        let (mut found, mut continuation) = (Found::default(), BTreeMap::<String, Value>::new());
        for _ in 0..MOST_BATCHES {
            let mut url = first.clone();
            for (key, value) in &continuation {
                url.query_pairs_mut().append_pair(key, &value.as_str().map_or(value.to_string(), str::to_owned));
            }
            let batch = self.server.get(url, |reply| self.understand(reply))?;
            found.pages.extend(batch.query.pages);
            found.search.extend(batch.query.search);
            continuation = batch.continuation;
            if enough(&found) || continuation.is_empty() {
                break;
            }
        }
        Ok(found)
    }

    fn understand(&self, reply: Reply) -> Result<Batch, Trouble> {
        if let (StatusCode::TOO_MANY_REQUESTS, Some(allowance)) = (reply.status, self.allowance) {
            return Err((allowance.exceeded)(reply.seconds_to_wait(USUAL_PAUSE_SECONDS)));
        }
        let reply = server::successful(reply)?;
        let batch: Batch = server::json(&reply)?;
        Err(match batch.error.as_ref().map(|error| error.code.as_str()) {
            None if batch.batchcomplete.is_some() || !batch.continuation.is_empty() => return Ok(batch),
            None => Trouble::NotTheApi,
            Some("maxlag" | "cirrussearch-too-busy-error") => Trouble::Busy { seconds: reply.seconds_to_wait(MAX_LAG) },
            Some("ratelimited") => Trouble::TooManyRequests { seconds: reply.seconds_to_wait(USUAL_PAUSE_SECONDS) },
            Some("readapidenied") => Trouble::Forbidden,
            Some(code) => Trouble::Failed { detail: detail(code) },
        })
    }
}

impl Source for Wikipedia {
    fn search(&self, terms: &str, language: Language, _fresh: bool) -> Result<Vec<Lead>, Trouble> {
        let (terms, limit) = (plain_terms(terms), MOST_LEADS.to_string());
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let describe = ("prop", "info|pageprops");
        let parameters = [
            describe,
            ("generator", "search"),
            ("gsrsearch", &terms),
            ("gsrnamespace", "0"),
            ("gsrlimit", &limit),
            // MediaWiki's own search would look at titles alone. It also ranks poorly, hence the near match.
            ("gsrwhat", "text"),
            ("list", "search"),
            ("srsearch", &terms),
            ("srwhat", "nearmatch"),
            ("srprop", ""),
        ];
        let has_article = |found: &Found| found.pages.iter().any(Page::is_article);
        let Found { mut pages, search: named } = self.query(language, &parameters, has_article)?;
        let named = named.first().map(|page| page.title.as_str());
        pages.sort_by_key(|page| (Some(page.title.as_str()) != named, page.index.unwrap_or(u32::MAX)));
        if let Some(title) = named.filter(|&title| pages.first().is_none_or(|first| first.title != title)) {
            // Most likely a redirect, which leads to the best article of all.
            let targets = self.query(language, &[describe, ("titles", title)], |_| true)?.pages;
            pages.retain(|page| targets.iter().all(|target| target.title != page.title));
            pages.splice(..0, targets);
        }
        let lead = |page: Page| {
            Some(Lead { address: http::web_url(&page.fullurl)?.into(), title: page.title, language, date: None })
        };
        Ok(pages.into_iter().filter(Page::is_article).filter_map(lead).take(MOST_LEADS).collect())
    }

    fn read(&self, lead: &Lead) -> Result<Article, Trouble> {
        let parameters = [
            ("titles", lead.title.as_str()),
            ("prop", "extracts|info|pageprops|revisions"),
            ("explaintext", "1"),
            ("exsectionformat", "wiki"),
            ("rvprop", "timestamp"),
        ];
        let pages = self.query(lead.language, &parameters, |_| true)?.pages;
        let page = pages.into_iter().find(Page::is_article).ok_or(Trouble::PageWithoutText)?;
        let paragraphs = encyclopedia::paragraphs(&page.extract.ok_or(Trouble::NoExtracts)?, lead.language);
        if paragraphs.is_empty() {
            return Err(Trouble::PageWithoutText);
        }
        let date = page.revisions.first().and_then(|revision| day_of(&revision.timestamp));
        Ok(Article { title: page.title, address: lead.address.clone(), date, origin: Origin::Encyclopedia, paragraphs })
    }
}

impl Page {
    fn is_article(&self) -> bool {
        self.ns == 0 && !self.missing && !self.invalid && !self.pageprops.contains_key("disambiguation")
    }
}

fn endpoint(template: &str, language: Language) -> Result<Url, Trouble> {
    http::web_url(&template.replace("{language}", language.code())).ok_or(Trouble::BadAddress)
}

/// Wikimedia's limits span all its languages. Another wiki has its own, and names them in `Retry-After`.
fn allowance(endpoint: &Url, has_contact: bool) -> Option<Allowance> {
    encyclopedia::is_wikipedia(endpoint).then_some(if has_contact { WITH_CONTACT } else { WITHOUT_CONTACT })
}

fn user_agent(contact: Option<&str>) -> Result<HeaderValue, Trouble> {
    let Some(contact) = contact else { return Ok(HeaderValue::from_static(http::USER_AGENT)) };
    if contact.len() > LONGEST_CONTACT || !contact.chars().all(|letter| matches!(letter, ' '..='~')) {
        return Err(Trouble::BadContact);
    }
    let comment = contact.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)");
    format!("{} ({comment})", http::USER_AGENT).parse().map_err(|_| Trouble::BadContact)
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn wikipedia_allows_ten_requests_a_minute_without_a_contact_and_two_hundred_with_one() {
        let burst = |template, contact| {
            let mut pace = Wikipedia::new(template, contact).unwrap().allowance.map(Pace::within).unwrap_or_default();
            let now = Instant::now();
            (0..1000).find_map(|admitted| Some((admitted, pace.admit(now).err()?)))
        };
        assert_eq!(burst(Wikipedia::ADDRESS, Some(" ")), Some((10, Trouble::NeedsContact { seconds: 60 })));
        assert_eq!(
            burst(Wikipedia::ADDRESS, Some("owner@example.org")),
            Some((200, Trouble::TooManyRequests { seconds: 60 }))
        );
        assert_eq!(burst("http://127.0.0.1/api.php", None), None);
    }

    #[test]
    fn a_contact_cannot_leave_its_place_in_the_header() {
        for contact in ["a@example.org\r\nCookie: x", "a\tb", "jörg@example.org", &"a".repeat(201)] {
            assert_eq!(user_agent(Some(contact)), Err(Trouble::BadContact));
        }
        assert!(user_agent(Some("a) Browser/5 (b")).unwrap().to_str().unwrap().ends_with(r" (a\) Browser/5 \(b)"));
    }
}
