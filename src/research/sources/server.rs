//! A server that the owner chose. Unlike a page from a search result, it may have a private address.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::blocking::Client;
use reqwest::header::HeaderMap;
use reqwest::redirect::{Attempt, Policy};
use serde::de::DeserializeOwned;
use url::{Host, Url};

use super::Trouble;
use super::http::{self, Failure, Reply};
use super::pace::Pace;
use super::public::is_public;

const MOST_REDIRECTS: usize = 5;
/// The pause after a refusal that names none.
pub const USUAL_PAUSE_SECONDS: u64 = 60;

pub struct Server {
    headers: HeaderMap,
    pace: Mutex<Pace>,
    pub patience: Duration,
    /// Made on first use, because it runs a thread and must not be made on an async one.
    client: OnceLock<Result<Client, Trouble>>,
}

impl Server {
    pub fn new(headers: HeaderMap, pace: Pace) -> Self {
        Self { headers, pace: Mutex::new(pace), patience: http::PATIENCE, client: OnceLock::new() }
    }

    /// Asks, unless the pace forbids it. If `understand` finds that the server wants a pause, it gets one.
    pub fn get<T>(&self, url: Url, understand: impl FnOnce(Reply) -> Result<T, Trouble>) -> Result<T, Trouble> {
        let client = self.client.get_or_init(|| connect(&url)).as_ref().map_err(Trouble::clone)?;
        self.pace.lock().admit(Instant::now())?;
        let reply = http::send(client.get(url).headers(self.headers.clone()), self.patience).map_err(trouble)?;
        understand(reply).inspect_err(|trouble| self.pace.lock().heed(trouble, Instant::now()))
    }
}

fn connect(url: &Url) -> Result<Client, Trouble> {
    let client = http::client().redirect(Policy::custom(|attempt: Attempt| {
        // Another host must get neither the terms nor a key.
        let stays = attempt.previous().iter().all(|before| before.origin() == attempt.url().origin());
        if stays && attempt.previous().len() <= MOST_REDIRECTS { attempt.follow() } else { attempt.stop() }
    }));
    let is_nearby = match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_nearby { client.no_proxy() } else { client }.build().map_err(|error| trouble(error.into()))
}

fn trouble(failure: Failure) -> Trouble {
    match failure {
        Failure::Timeout => Trouble::Timeout,
        Failure::TooLarge => Trouble::PageTooLarge,
        Failure::Connection(detail) => Trouble::Unreachable { detail },
    }
}

/// The owner's `address` as a folder, so that an endpoint can be joined to it.
pub fn folder(address: &str) -> Result<Url, Trouble> {
    let mut url = http::web_url(address).ok_or(Trouble::BadAddress)?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

/// `url` with exactly these parameters.
pub fn with_query<'a>(mut url: Url, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> Url {
    url.query_pairs_mut().clear().extend_pairs(parameters);
    url
}

/// What a status means on any server.
pub fn successful(reply: Reply) -> Result<Reply, Trouble> {
    Err(match reply.status.as_u16() {
        200..=299 => return Ok(reply),
        300..=399 => Trouble::Redirected,
        401 | 403 => Trouble::Forbidden,
        404 => Trouble::NotTheApi,
        429 => Trouble::TooManyRequests { seconds: reply.seconds_to_wait(USUAL_PAUSE_SECONDS) },
        503 => Trouble::Busy { seconds: reply.seconds_to_wait(USUAL_PAUSE_SECONDS) },
        status => Trouble::Failed { detail: format!("HTTP {status}") },
    })
}

pub fn json<T: DeserializeOwned>(reply: &Reply) -> Result<T, Trouble> {
    serde_json::from_slice(&reply.body).map_err(|_| Trouble::NotTheApi)
}
