//! One GET, with caps on size and time.

use std::error::Error;
use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use reqwest::header::HeaderMap;
use url::Url;

use super::trouble::detail;

pub const USER_AGENT: &str = concat!("kibitz/", env!("CARGO_PKG_VERSION"));
/// For a whole exchange, from resolving the name to the last byte.
pub const PATIENCE: Duration = Duration::from_secs(10);
const MOST_BYTES: u64 = 4 << 20;

pub struct Reply {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub enum Failure {
    Timeout,
    TooLarge,
    Connection(String),
}

pub fn client() -> ClientBuilder {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and is the provider that the build has")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider is installed already, which serves as well.
    let _ = provider.install_default();
    Client::builder().user_agent(USER_AGENT).referer(false)
}

/// `address`, if it is an `http` or `https` URL.
pub fn web_url(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn send(request: RequestBuilder, patience: Duration) -> Result<Reply, Failure> {
    // Set on the request, the time-out covers the whole body; set on the client, it would start anew with every read.
    let response = request.timeout(patience).send()?;
    let (url, status, headers) = (response.url().clone(), response.status(), response.headers().clone());
    if response.content_length().is_some_and(|length| length > MOST_BYTES) {
        return Err(Failure::TooLarge);
    }
    let mut body = Vec::new();
    if response.take(MOST_BYTES + 1).read_to_end(&mut body)? as u64 > MOST_BYTES {
        return Err(Failure::TooLarge);
    }
    Ok(Reply { url, status, headers, body })
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The seconds that `Retry-After` asks for, or else `usual`.
    pub fn seconds_to_wait(&self, usual: u64) -> u64 {
        self.header("retry-after").and_then(|value| retry_after(value, SystemTime::now())).unwrap_or(usual)
    }
}

/// Seconds or a date. At most a day, so that one absurd answer does not switch a source off for good.
fn retry_after(value: &str, now: SystemTime) -> Option<u64> {
    let until_date = || Some(httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default().as_secs());
    value.parse().ok().or_else(until_date).map(|seconds| seconds.clamp(1, 24 * 3600))
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Timeout;
        }
        // The URL holds the search terms.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self::Connection(detail(&causes.last().unwrap_or(&error).to_string()))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast::<reqwest::Error>().map_or_else(|error| Self::Connection(detail(&error.to_string())), Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_within_bounds() {
        let now = httpdate::parse_http_date("Sun, 01 Mar 2026 12:00:00 GMT").unwrap();
        let values = ["30", "Sun, 01 Mar 2026 12:02:00 GMT", "Sun, 01 Mar 2026 11:00:00 GMT", "99999999999", "soon"];
        assert_eq!(values.map(|value| retry_after(value, now)), [Some(30), Some(120), Some(1), Some(86_400), None]);
    }
}
