//! An HTTP server that answers each GET as it is told to, however badly.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, Result};
use url::Url;

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
}

pub struct Response {
    status: u16,
    headers: String,
    body: Box<dyn Read>,
}

/// Serves until the process ends.
pub struct Loopback {
    pub socket: SocketAddr,
    /// Without a slash at its end.
    pub address: String,
    received: mpsc::Receiver<Request>,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }
}

impl Response {
    /// The body has no stated length, and ends with the connection.
    pub fn stream(status: u16, media_type: &str, body: impl Read + 'static) -> Self {
        Self { status, headers: String::new(), body: Box::new(body) }.header("content-type", media_type)
    }

    pub fn html(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::stream(status, "text/html", Cursor::new(body.into()))
    }

    pub fn json(status: u16, body: &serde_json::Value) -> Self {
        Self::stream(status, "application/json", Cursor::new(body.to_string()))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

impl Loopback {
    /// Port 0 is any free one.
    pub fn start(port: u16, respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Result<Self> {
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("port {port} is taken"))?;
        let (socket, respond, (log, received)) = (listener.local_addr()?, Arc::new(respond), mpsc::channel());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (respond, log) = (respond.clone(), log.clone());
                thread::spawn(move || {
                    let request = read_request(&stream)?;
                    let _ = log.send(request.clone());
                    let Response { status, headers, mut body } = respond(&request);
                    write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}\r\n").ok()?;
                    io::copy(&mut body, &mut stream).ok()
                });
            }
        });
        Ok(Self { socket, address: format!("http://{socket}"), received })
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        self.received.try_iter().collect()
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let url = format!("http://{}{}", stream.local_addr().ok()?, lines.next()?.split(' ').nth(1)?).parse().ok()?;
    let header =
        |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
    Some(Request { url, headers: lines.filter_map(header).collect() })
}
