//! Resumable downloads from a Hugging Face hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::blocking::{Client, Response};
use reqwest::header::RANGE;
use reqwest::{Method, StatusCode, redirect};

use crate::error::{At, Error, one_line};
use crate::manifest::RemoteFile;
use crate::{cache, progress};

/// The longest silence. A mirror that has to fetch a file first can take minutes to send a byte.
const PATIENCE: Duration = Duration::from_secs(300);
const CONNECT_PATIENCE: Duration = Duration::from_secs(20);
/// Attempts in a row that bring no new byte.
const FRUITLESS_ATTEMPTS: u32 = 3;

#[derive(Clone, Debug)]
pub struct Hub {
    pub endpoint: String,
    pub retry_pause: Duration,
}

impl Hub {
    pub fn from_env() -> Self {
        let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        let endpoint = endpoint.unwrap_or_else(|| "https://huggingface.co".to_owned());
        Self { endpoint, retry_pause: Duration::from_secs(1) }
    }

    pub fn url(&self, repo: &str, revision: &str, file: &RemoteFile) -> String {
        format!("{}/{repo}/resolve/{revision}/{}", self.endpoint.trim_end_matches('/'), file.path)
    }

    /// Fills in the size and checksum that the hub announces for an unpinned file.
    pub fn describe(&self, url: &str, file: &RemoteFile) -> Result<RemoteFile, Error> {
        if file.sha256.is_some() {
            return Ok(file.clone());
        }
        // Only the hub's own answer has the SHA-256: the storage it redirects to tags files differently.
        let response = send(Method::HEAD, url, 0, redirect::Policy::none())?;
        let direct = response.status().is_success();
        let header = |linked: &str, own: &str| {
            let value = response.headers().get(linked).or(response.headers().get(own).filter(|_| direct))?;
            Some(value.to_str().ok()?.trim_start_matches("W/").trim_matches('"').to_ascii_lowercase())
        };
        // Small files are tagged with a Git hash, and have only their length checked.
        let sha256 = header("x-linked-etag", "etag").filter(|tag| tag.len() == 64);
        let size = header("x-linked-size", "content-length").and_then(|size| size.parse().ok());
        Ok(RemoteFile { size, sha256, ..file.clone() })
    }

    /// Makes `target` the whole, verified file, carrying on from whatever part of it is there.
    pub fn download(&self, url: &str, file: &RemoteFile, target: &Path) -> Result<(), Error> {
        if file.sha256.is_none() {
            // Nothing would show that two parts came from different versions.
            cache::remove_file(target)?;
        }
        let resumed = length(target) > 0;
        self.complete(url, file, target)?;
        match verify(file, target) {
            // The old part may have been damaged by a crash, or be from another revision.
            Err(Error::Checksum { .. }) if resumed => self.download(url, file, target),
            outcome => outcome,
        }
    }

    fn complete(&self, url: &str, file: &RemoteFile, target: &Path) -> Result<(), Error> {
        let (mut fruitless, mut furthest) = (0, length(target));
        while file.size.is_none_or(|size| length(target) < size) {
            match append(url, file, target) {
                Err(error @ Error::Download { .. }) => {
                    fruitless = if length(target) > furthest { 0 } else { fruitless + 1 };
                    furthest = furthest.max(length(target));
                    if fruitless == FRUITLESS_ATTEMPTS {
                        return Err(error);
                    }
                    std::thread::sleep(self.retry_pause * fruitless);
                }
                outcome => return outcome,
            }
        }
        Ok(())
    }
}

pub fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// Deletes `path` unless it has the size and checksum of `file`.
pub fn verify(file: &RemoteFile, path: &Path) -> Result<(), Error> {
    let size_fits = file.size.is_none_or(|size| size == length(path));
    let sum_fits = |expected: &String| Ok::<_, Error>(cache::sha256(path)? == *expected);
    if size_fits && file.sha256.as_ref().map_or(Ok(true), sum_fits)? {
        return Ok(());
    }
    cache::remove_file(path)?;
    Err(Error::Checksum { file: file.path.clone() })
}

/// One request for the rest of the file.
fn append(url: &str, file: &RemoteFile, target: &Path) -> Result<(), Error> {
    let response = send(Method::GET, url, length(target), redirect::Policy::default())?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        cache::remove_file(target)?;
    }
    let done = length(target);
    let total = file.size.or(response.content_length().map(|rest| done.saturating_add(rest)));
    let bar = progress::bar(file.local_name(), done, total.unwrap_or(0));
    let mut out = File::options().create(true).append(true).open(target).at(target)?;
    // One byte too many is enough to fail the check, and an endless answer cannot fill the disk.
    let limit = total.map_or(u64::MAX, |total| total.saturating_sub(done).saturating_add(1));
    let (mut body, mut buffer) = (response.take(limit), vec![0; 1 << 18]);
    loop {
        match body.read(&mut buffer).map_err(|error| failure(url, &error))? {
            0 => return Ok(()),
            read => {
                out.write_all(&buffer[..read]).at(target)?;
                bar.inc(read as u64);
            }
        }
    }
}

fn send(method: Method, url: &str, from_byte: u64, redirects: redirect::Policy) -> Result<Response, Error> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which public, checksummed files do not need")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider is installed already, which serves as well.
    let _ = provider.install_default();
    let client = Client::builder()
        .user_agent(concat!("kibitz/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_PATIENCE)
        .timeout(PATIENCE)
        .redirect(redirects)
        .build();
    let mut request = client.map_err(|error| failure(url, &error))?.request(method, url);
    if from_byte > 0 {
        request = request.header(RANGE, format!("bytes={from_byte}-"));
    }
    let response = request.send().map_err(|error| failure(url, &error.without_url()))?;
    match response.status().as_u16() {
        status @ (401 | 403 | 404) => Err(Error::Refused { url: url.to_owned(), status }),
        status @ 400.. => Err(Error::Download { url: url.to_owned(), cause: format!("HTTP {status}") }),
        _ => Ok(response),
    }
}

fn failure(url: &str, error: &(dyn std::error::Error + 'static)) -> Error {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Error::Download { url: url.to_owned(), cause: one_line(root) }
}
