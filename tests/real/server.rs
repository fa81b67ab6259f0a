//! `kibitz serve` from outside. Loading the models is the slow part, so all cases share one server.

mod client;

use std::fs;
use std::time::Duration;

use futures_util::SinkExt;
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::Message;

use self::client::{BEARER, Server, TOKEN, kibitz};

const OVERHEARD: &str = "The marmalade is hidden behind the purple trombone.";
const TYPED: &str = "Why do penguins dislike umbrellas?";
/// Ends a hung run; it is no claim about speed.
const PATIENCE: Duration = Duration::from_secs(600);

#[tokio::test]
async fn the_server_guards_its_tables_and_keeps_their_secrets() {
    let cases = async {
        let mut server = Server::start().await;
        the_page_needs_no_token(&server).await;
        a_busy_port_is_one_line(&server).await;
        let speech = microphone_bytes(OVERHEARD).await;
        server.until_healthy().await;
        sockets_need_the_token_or_its_cookie(&server).await;
        foreign_sites_are_refused_even_with_the_token(&server).await;
        bad_frames_affect_only_their_connection(&server).await;
        let heard = tables_do_not_hear_each_other(&server, &speech).await;
        #[cfg(unix)]
        sigterm_closes_sockets_and_exits_cleanly(&mut server).await;
        nothing_said_is_logged_or_stored(&server, &heard, &speech);
    };
    tokio::time::timeout(PATIENCE, cases).await.expect("the server hangs");
}

async fn the_page_needs_no_token(server: &Server) {
    let (status, page) = server.http("GET /", &[]).await;
    assert_eq!(status, 200);
    assert!(page.contains("<title>Kibitz</title>") && page.contains("content-security-policy: default-src 'none'"));
    assert!(!page.contains(TOKEN));
}

async fn a_busy_port_is_one_line(server: &Server) {
    let folder = TempDir::new().unwrap();
    let port = server.port.to_string();
    let output = kibitz(&folder).args(["serve", "--port", &port]).output().await.unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), complaint.lines().count()), (Some(1), 1), "{complaint}");
    assert!(complaint.contains(&format!("port {port} is in use")) && complaint.contains("--port"), "{complaint}");
}

async fn sockets_need_the_token_or_its_cookie(server: &Server) {
    for headers in [&[][..], &[("Authorization", "Bearer wrong")], &[("Cookie", "kibitz=wrong")]] {
        assert_eq!(server.connect("door", headers).await.err(), Some(401));
        assert_eq!(server.http("POST /session", headers).await.0, 401);
    }
    assert_eq!(server.connect("two%20words", &[BEARER]).await.err(), Some(400));

    let (_, session) = server.http("POST /session", &[BEARER]).await;
    let cookie = session.lines().find_map(|line| line.strip_prefix("set-cookie: ")?.split(';').next()).unwrap();
    let origin = format!("http://127.0.0.1:{}", server.port);
    let mut browser = server.connect("kitchen", &[("Cookie", cookie), ("Origin", &origin)]).await.unwrap();
    browser.until("state").await;
}

async fn foreign_sites_are_refused_even_with_the_token(server: &Server) {
    for header in [("Origin", "http://other.example"), ("Origin", "http://127.0.0.1:1"), ("Host", "other.example")] {
        assert_eq!(server.connect("door", &[BEARER, header]).await.err(), Some(403), "{header:?}");
        for route in ["GET /", "GET /health", "POST /session"] {
            assert_eq!(server.http(route, &[BEARER, header]).await.0, 403, "{route} {header:?}");
        }
    }
}

async fn bad_frames_affect_only_their_connection(server: &Server) {
    let (mut healthy, mut careless) = (server.join("kitchen").await, server.join("kitchen").await);
    let (odd, long) = (Message::binary(vec![0; 641]), Message::binary(vec![0; 2 << 20]));
    for frame in [odd, long, Message::text("{not json"), Message::text(r#"{"type":"dance"}"#)] {
        careless.send(frame).await;
        assert!(careless.until("error").await["message"].as_str().unwrap().starts_with("dropped"));
    }
    careless.round_trip(41).await;

    // The server hangs up without reading the frame, so the write may fail and the close frame may be lost.
    let _ = careless.socket.send(Message::binary(vec![0; 8 << 20])).await;
    assert!(matches!(careless.until_closed().await, Some(1008) | None));

    healthy.round_trip(42).await;
    assert!(!healthy.saw("error"));
}

/// Returns the transcript.
async fn tables_do_not_hear_each_other(server: &Server, speech: &[u8]) -> String {
    let (mut screen, mut garden) = (server.join("kitchen").await, server.join("garden").await);
    // It sends no text and reads none.
    let mut microphone = server.connect("kitchen", &[BEARER]).await.unwrap();
    for frame in speech.chunks(640) {
        microphone.send(frame).await;
    }
    let heard = screen.until("heard").await["text"].as_str().unwrap().to_lowercase();
    assert!(heard.contains("behind the purple"), "{heard}");

    garden.send(serde_json::json!({"type": "ask", "text": TYPED}).to_string()).await;
    assert_eq!(garden.until("speech_start").await["rate"], 22050);
    assert_eq!(garden.speech_bytes, 0, "sound comes only after speech_start");
    garden.until("speech_stop").await;
    assert!(garden.speech_bytes > 0);
    assert!(garden.events.iter().all(|event| !event.to_string().contains("purple")), "{:?}", garden.events);

    screen.round_trip(43).await;
    assert!(!screen.saw("speech_start") && screen.speech_bytes == 0, "{:?}", screen.events);
    heard
}

#[cfg(unix)]
async fn sigterm_closes_sockets_and_exits_cleanly(server: &mut Server) {
    let mut client = server.join("kitchen").await;
    let kill = format!("kill -TERM {}", server.process.id().unwrap());
    assert!(tokio::process::Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    assert_eq!(client.until_closed().await, Some(1001));
    assert_eq!(server.process.wait().await.unwrap().code(), Some(0));
}

fn nothing_said_is_logged_or_stored(server: &Server, heard: &str, speech: &[u8]) {
    let said = format!("{heard} {}", TYPED.to_lowercase());
    let telling = ["marmalade", "purple", "trombone", "penguins", "umbrellas"].map(str::as_bytes);
    let words: Vec<_> = telling.into_iter().filter(|word| holds(said.as_bytes(), word)).collect();
    let sound = speech.chunks_exact(32).max_by_key(|chunk| i16::from_le_bytes([chunk[0], chunk[1]])).unwrap();

    let log = server.log().to_lowercase();
    assert!(log.contains("connection ended"), "the log is not verbose, so it proves nothing");
    for secret in words.iter().chain([&sound, &TOKEN.as_bytes()]) {
        // Libraries dump frames as hexadecimal.
        let hex: String = secret.iter().map(|byte| format!("{byte:02x}")).collect();
        let text = String::from_utf8_lossy(secret).to_lowercase();
        assert!(!log.contains(&hex) && !log.contains(&text), "the log holds {text:?}");
    }

    let files = walkdir::WalkDir::new(server.home()).into_iter().map(Result::unwrap);
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let content = fs::read(file.path()).unwrap();
        let leaks = words.iter().chain([&sound]).any(|secret| holds(&content, secret));
        assert!(!leaks && !content.starts_with(b"RIFF"), "{} holds speech", file.path().display());
    }
}

fn holds(content: &[u8], part: &[u8]) -> bool {
    content.windows(part.len()).any(|window| window == part)
}

/// `text` as a microphone would send it, with quiet before and after.
async fn microphone_bytes(text: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("speech.wav");
    let output = kibitz(&folder).args(["say", "--out"]).arg(&path).arg(text).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let wav = hound::WavReader::open(path).unwrap();
    let rate = wav.spec().sample_rate as usize;
    let voice: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
    let at_16_khz = (0..voice.len() * 16_000 / rate).map(|index| voice[index * rate / 16_000]);
    let quiet = |seconds: usize| std::iter::repeat_n(0, seconds * 16_000);
    quiet(1).chain(at_16_khz).chain(quiet(3)).flat_map(i16::to_le_bytes).collect()
}
