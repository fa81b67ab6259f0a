//! Pages from search results. Anyone can put a link there, so they are fetched from public addresses only.

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::ACCEPT;
use reqwest::redirect::Policy;
use url::Url;

use super::http::{self, Failure, Reply};
use super::public::is_public;
use super::{Lead, MOST_LEADS, Trouble, day_of, encyclopedia};
use crate::knowledge::{Article, Origin, html};
use crate::language::Language;
use crate::text_file;

const MOST_REDIRECTS: usize = 5;
const LONGEST_TITLE: usize = 200;
const HTML_TYPES: [&str; 2] = ["text/html", "application/xhtml+xml"];

/// How pages are reached. Only tests have reason to change the defaults.
#[derive(Clone)]
pub struct Pages {
    pub resolve: fn(&Url) -> io::Result<Vec<SocketAddr>>,
    pub allows: Arc<dyn Fn(SocketAddr) -> bool + Send + Sync>,
    /// For a page with all its redirects.
    pub patience: Duration,
}

impl Default for Pages {
    fn default() -> Self {
        Self {
            resolve: |url| url.socket_addrs(|| None),
            allows: Arc::new(|address| is_public(address.ip())),
            patience: http::PATIENCE,
        }
    }
}

impl Pages {
    pub fn read(&self, lead: &Lead) -> Result<Article, Trouble> {
        understand(&self.fetch(&lead.address)?, lead)
    }

    fn fetch(&self, address: &str) -> Result<Reply, Trouble> {
        let deadline = Instant::now() + self.patience;
        let mut address = address.to_owned();
        for _ in 0..=MOST_REDIRECTS {
            let url = page_url(&address).ok_or(Trouble::PageNotPublic)?;
            let addresses = self.look_up(&url, deadline).map_err(trouble)?;
            if !addresses.iter().all(|&address| (self.allows)(address)) {
                return Err(Trouble::PageNotPublic);
            }
            let reply = get(url, addresses, deadline).map_err(trouble)?;
            if reply.status.is_success() {
                return Ok(reply);
            }
            let location = reply.header("location").filter(|_| reply.status.is_redirection());
            let next = location.and_then(|location| reply.url.join(location).ok());
            address = next.ok_or_else(|| unavailable(format!("HTTP {}", reply.status.as_u16())))?.into();
        }
        Err(unavailable("too many redirects".into()))
    }

    /// On a thread of its own, because the system's resolver takes no time-out.
    fn look_up(&self, url: &Url, deadline: Instant) -> Result<Vec<SocketAddr>, Failure> {
        let (resolve, url, (sender, receiver)) = (self.resolve, url.clone(), mpsc::channel());
        thread::Builder::new().spawn(move || sender.send(resolve(&url)).is_ok())?;
        Ok(receiver
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .map_err(|_| Failure::Timeout)??)
    }
}

fn understand(reply: &Reply, lead: &Lead) -> Result<Article, Trouble> {
    let media_type = reply.header("content-type").unwrap_or_default().to_ascii_lowercase();
    if !HTML_TYPES.iter().any(|html| media_type.starts_with(html)) {
        return Err(Trouble::PageWithoutText);
    }
    let page = text_file::decode(&reply.body);
    // Where the redirects ended, since that is who wrote the page.
    if encyclopedia::is_wikipedia_article(&reply.url) {
        article(&encyclopedia::body(&page, lead.language)?, lead, Origin::Encyclopedia)
    } else {
        article(&page, lead, Origin::Website)
    }
}

/// Connects to `checked` and nowhere else. A proxy or a second look-up could resolve the name differently.
fn get(url: Url, checked: Vec<SocketAddr>, deadline: Instant) -> Result<Reply, Failure> {
    let client = http::client().no_proxy().redirect(Policy::none()).dns_resolver(Arc::new(Checked(checked))).build()?;
    let request = client.get(url).header(ACCEPT, HTML_TYPES.join(", "));
    http::send(request, deadline.saturating_duration_since(Instant::now()))
}

struct Checked(Vec<SocketAddr>);

impl Resolve for Checked {
    fn resolve(&self, _: Name) -> Resolving {
        Box::pin(std::future::ready(Ok(Box::new(self.0.clone().into_iter()) as Addrs)))
    }
}

fn trouble(failure: Failure) -> Trouble {
    match failure {
        Failure::Timeout => unavailable("no answer in time".into()),
        Failure::TooLarge => Trouble::PageTooLarge,
        Failure::Connection(detail) => unavailable(detail),
    }
}

fn unavailable(detail: String) -> Trouble {
    Trouble::PageUnavailable { detail }
}

/// Without its fragment. A user name in front of the host only serves to disguise it.
fn page_url(address: &str) -> Option<Url> {
    let mut url = http::web_url(address).filter(|url| !url.authority().contains('@'))?;
    url.set_fragment(None);
    Some(url)
}

/// One result of a search engine.
pub struct Hit {
    pub title: String,
    pub url: String,
    pub timestamp: Option<String>,
}

/// The first hits that are web pages, each once.
pub fn leads(hits: impl Iterator<Item = Hit>, language: Language) -> Vec<Lead> {
    let mut seen = HashSet::new();
    let lead = |hit: Hit| {
        let date = hit.timestamp.as_deref().and_then(day_of);
        Some(Lead { title: short(&hit.title), address: page_url(&hit.url)?.into(), language, date })
    };
    hits.filter_map(lead).filter(|lead| seen.insert(lead.address.clone())).take(MOST_LEADS).collect()
}

/// The main text of an HTML page. The lead fills in what the page does not state.
pub fn article(page: &str, lead: &Lead, origin: Origin) -> Result<Article, Trouble> {
    let (title, date, paragraphs) = html::read(page).map_err(|_| Trouble::PageTooComplex)?;
    if paragraphs.is_empty() {
        return Err(Trouble::PageWithoutText);
    }
    let title = short(if title.is_empty() { &lead.title } else { &title });
    Ok(Article { title, address: lead.address.clone(), date: date.or(lead.date), origin, paragraphs })
}

/// A title is indexed with every sentence and may be spoken, so its author does not get to choose its length.
fn short(title: &str) -> String {
    title.chars().take(LONGEST_TITLE).collect()
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;
    use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

    use super::*;

    #[test]
    fn the_origin_is_that_of_the_page_at_the_end_of_the_redirects() {
        let (wikipedia, blog) = ("https://en.wikipedia.org/wiki/Mill", "https://blog.example/wiki/Mill");
        let origin = |found: &str, reached: &str| {
            let lead = Lead { title: "Mill".into(), address: found.into(), language: Language::ENGLISH, date: None };
            let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=UTF-8"))]);
            let body = "<p>The mill was built in 1820.".into();
            understand(&Reply { url: reached.parse().unwrap(), status: StatusCode::OK, headers, body }, &lead)
                .unwrap()
                .origin
        };
        assert_eq!(origin(wikipedia, wikipedia), Origin::Encyclopedia);
        assert_eq!(origin(wikipedia, blog), Origin::Website);
    }
}
