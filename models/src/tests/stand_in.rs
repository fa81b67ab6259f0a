//! A hub on loopback that misbehaves on request.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::cache::hex;

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// Hangs up after this many bytes of the body.
    Cut(usize),
    Corrupt,
    IgnoreRange,
}

#[derive(Default)]
struct State {
    files: HashMap<String, Vec<u8>>,
    faults: VecDeque<Fault>,
    /// The repository and first byte of each GET.
    downloads: Vec<(String, usize)>,
}

pub struct StandIn {
    pub endpoint: String,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(stream, &shared)));
        Self { endpoint, state }
    }

    /// Every path in `repo` then has this content; other repositories are 404.
    pub fn publish(&self, repo: &str, content: &str) {
        self.state.lock().unwrap().files.insert(repo.to_owned(), content.into());
    }

    /// One fault for each of the next downloads.
    pub fn misbehave(&self, faults: impl IntoIterator<Item = Fault>) {
        self.state.lock().unwrap().faults.extend(faults);
    }

    pub fn downloads(&self) -> Vec<(String, usize)> {
        std::mem::take(&mut self.state.lock().unwrap().downloads)
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = request[0].split(' ').nth(1).unwrap();
    let (is_get, repo) = (request[0].starts_with("GET"), path.split('/').nth(1).unwrap());
    let range = request.iter().find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
    let mut state = state.lock().unwrap();
    let mut reply = |status: u16, headers: String, body: &[u8]| {
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n\r\n");
        let _ = stream.write_all(&[head.as_bytes(), body].concat());
    };

    let content = state.files.get(repo).cloned();
    if let Some(content) = content.as_ref().filter(|_| !path.ends_with("?stored")) {
        // As the real hub does: announce the file, and send the client on to its storage.
        let (tag, size) = (hex(&Sha256::digest(content)), content.len());
        let headers = format!("location: {path}?stored\r\nx-linked-etag: \"{tag}\"\r\nx-linked-size: {size}");
        return reply(302, headers + "\r\ncontent-length: 0", &[]);
    }
    let mut fault = None;
    if is_get {
        state.downloads.push((repo.to_owned(), range.unwrap_or(0)));
        fault = state.faults.pop_front();
    }
    let mut body = match (content, fault) {
        (_, Some(Fault::Status(status))) => return reply(status, "content-length: 0".to_owned(), &[]),
        (None, _) => return reply(404, "content-length: 0".to_owned(), &[]),
        (Some(content), _) => content,
    };
    let range: Option<usize> = range.filter(|_| !matches!(fault, Some(Fault::IgnoreRange)));
    body.drain(..range.unwrap_or(0));
    let headers = format!("content-length: {}", body.len());
    match fault {
        Some(Fault::Cut(bytes)) => body.truncate(bytes),
        Some(Fault::Corrupt) => body[0] ^= 1,
        _ => {}
    }
    reply(if range.is_some() { 206 } else { 200 }, headers, &body);
}
