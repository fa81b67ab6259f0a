//! A running `kibitz serve`, and plain HTTP and WebSocket clients for it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio::time::{Duration, interval};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

pub const TOKEN: &str = "test-token";
pub const BEARER: (&str, &str) = ("Authorization", "Bearer test-token");

pub struct Server {
    pub process: Child,
    pub port: u16,
    folder: TempDir,
}

/// The binary, with its data folder inside `folder`.
pub fn kibitz(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kibitz"));
    command.env("KIBITZ_HOME", folder.path().join("home")).env("KIBITZ_TOKEN", TOKEN);
    command.env_remove("RUST_LOG").kill_on_drop(true);
    command
}

impl Server {
    /// Returns once the address is printed, which is before the models are loaded.
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let library = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/library");
        let mut process = kibitz(&folder)
            .args(["serve", "--port", "0", "--library", library])
            .env("RUST_LOG", "trace")
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).await.unwrap();
        let mut server = Self { process, port: 0, folder };
        let link =
            line.trim().strip_prefix("Dashboard: http://127.0.0.1:").and_then(|rest| rest.split_once("/#token="));
        let (port, token) = link.unwrap_or_else(|| panic!("no address in {line:?}: {}", server.last_log_line()));
        assert_eq!(token, TOKEN);
        server.port = port.parse().unwrap();
        server
    }

    pub async fn until_healthy(&mut self) {
        let mut polls = interval(Duration::from_millis(100));
        loop {
            polls.tick().await;
            assert!(self.process.try_wait().unwrap().is_none(), "the server ended: {}", self.last_log_line());
            match self.http("GET /health", &[]).await.0 {
                200 => return,
                status => assert_eq!(status, 503),
            }
        }
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into_owned()
    }

    fn last_log_line(&self) -> String {
        self.log().lines().last().unwrap_or_default().to_owned()
    }

    /// The status and the whole response. Written by hand, because client libraries put Host right.
    pub async fn http(&self, method_and_path: &str, headers: &[(&str, &str)]) -> (u16, String) {
        let own_host = format!("127.0.0.1:{}", self.port);
        let host = headers.iter().all(|(name, _)| *name != "Host").then_some(("Host", own_host.as_str()));
        let lines: String = headers.iter().chain(&host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request = format!("{method_and_path} HTTP/1.1\r\nConnection: close\r\n{lines}\r\n");
        let mut stream = TcpStream::connect(&own_host).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).await.unwrap();
        (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
    }

    /// A socket, or the status that refused it.
    pub async fn connect(&self, table: &str, headers: &[(&'static str, &str)]) -> Result<Client, u16> {
        let mut request = format!("ws://127.0.0.1:{}/ws?table={table}", self.port).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match connect_async(request).await {
            Ok((socket, _)) => Ok(Client { socket, events: Vec::new(), speech_bytes: 0 }),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("cannot connect: {error}"),
        }
    }

    pub async fn join(&self, table: &str) -> Client {
        let mut client = self.connect(table, &[BEARER]).await.unwrap();
        client.until("state").await;
        assert_eq!(client.events.len(), 1, "the state comes first");
        client
    }
}

pub struct Client {
    pub socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// All that was read so far.
    pub events: Vec<Value>,
    pub speech_bytes: usize,
}

impl Client {
    pub async fn send(&mut self, message: impl Into<Message>) {
        self.socket.send(message.into()).await.unwrap();
    }

    /// Reads up to the next event of this type.
    pub async fn until(&mut self, wanted: &str) -> Value {
        loop {
            match self.socket.next().await {
                Some(Ok(Message::Binary(frame))) => self.speech_bytes += frame.len(),
                Some(Ok(Message::Text(frame))) => {
                    let event: Value = serde_json::from_str(&frame).unwrap();
                    self.events.push(event.clone());
                    if event["type"] == wanted {
                        return event;
                    }
                }
                other => panic!("got {other:?} while waiting for `{wanted}`, after {:?}", self.events),
            }
        }
    }

    /// Shows that commands reach the table and events come back, and reads all that was sent before.
    pub async fn round_trip(&mut self, talkativeness: u8) {
        self.send(format!(r#"{{"type":"settings","talkativeness":{talkativeness}}}"#)).await;
        while self.until("state").await["talkativeness"] != talkativeness {}
    }

    pub fn saw(&self, wanted: &str) -> bool {
        self.events.iter().any(|event| event["type"] == wanted)
    }

    /// Reads to the end. The close code, if one arrived.
    pub async fn until_closed(&mut self) -> Option<u16> {
        while let Some(Ok(message)) = self.socket.next().await {
            if let Message::Close(frame) = message {
                return frame.map(|frame| frame.code.into());
            }
        }
        None
    }
}
