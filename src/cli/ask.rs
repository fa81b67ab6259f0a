//! `kibitz ask`: a typed direct question.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use kibitz_gates::{Delivery, Kind, Settings};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, http};

use super::printing::as_text;
use crate::home::Home;
use crate::knowledge::Cache;
use crate::table::protocol::Event;
use crate::table::{Output, Replay, Setup};

/// A server that is well takes seconds, research and a slow language model included.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    library: super::LibraryOption,
    #[command(flatten)]
    research: super::research::Options,
    /// Who answers [default: Sherlock]
    #[arg(long, value_name = "NAME")]
    persona: Option<String>,
    #[arg(required = true)]
    text: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (home, text) = (Home::from_env()?, args.text.join(" "));
    let library = args.library.folder(&home)?;
    // A server with another library or other sources than were named would answer from the wrong documents.
    let server = home.server().filter(|it| args.library.library.is_none() || it.library == library.to_string_lossy());
    let reply = match server.filter(|_| !args.research.are_given()) {
        Some(server) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let (port, token) = (server.port, home.token()?);
            let reply = async { tokio::time::timeout(PATIENCE, through_server(port, &token, args, &text)).await };
            let silence = || format!("the server on port {port} gave no reply in {} s; restart it", PATIENCE.as_secs());
            runtime.block_on(reply).ok().with_context(silence)??
        }
        None => by_itself(&home, args, text)?,
    };
    Ok(writeln!(io::stdout(), "{}", as_text(&reply))?)
}

fn by_itself(home: &Home, args: &Args, text: String) -> Result<String> {
    let mut settings = Settings::default();
    settings.kinds.insert(Kind::Reply, Delivery::Card);
    let mut setup = Setup::new(settings, super::roster(home), args.persona.as_slice())?;
    setup.researcher = args.research.on_top_of(home.research()?)?;
    super::research::ensure_allowed(&args.research, &setup.researcher)?;
    let mut reply = String::new();
    let mut keep = |output| {
        match output {
            Output::Event(Event::Card { contribution, .. }) => reply = contribution.text,
            Output::Event(Event::Error { message }) => bail!(message),
            Output::Event(Event::Trouble { trouble, .. }) => warn(trouble.source, &trouble.message),
            _ => {}
        }
        Ok(())
    };
    Replay::new(&Arc::new(args.library.open(home, Cache::Shared)?), &setup, &mut keep).ask(text)?;
    Ok(reply)
}

fn warn(source: &str, trouble: &str) {
    eprintln!("kibitz: {source}: {}", as_text(trouble));
}

/// Asks at a table of its own, so that the room hears nothing.
async fn through_server(port: u16, token: &str, args: &Args, text: &str) -> Result<String> {
    let mut request = format!("ws://127.0.0.1:{port}/ws?table=ask-{}", std::process::id()).into_client_request()?;
    request.headers_mut().insert(http::header::AUTHORIZATION, format!("Bearer {token}").parse()?);
    let (mut socket, _) = tokio_tungstenite::connect_async(request).await.with_context(|| {
        format!("the server on port {port} did not let us in; wait until it is ready, and use its KIBITZ_TOKEN")
    })?;
    let personas = args.persona.as_ref().map(|persona| [persona]);
    let commands = [
        json!({"type": "settings", "kinds": {"reply": "card"}, "personas": personas}),
        json!({"type": "ask", "text": text}),
    ];
    for command in commands {
        socket.send(Message::text(command.to_string())).await?;
    }
    while let Some(message) = socket.next().await {
        let Message::Text(frame) = message? else { continue };
        let event: Value = serde_json::from_str(&frame)?;
        let field = |name: &str| event[name].as_str().unwrap_or_default().to_owned();
        match field("type").as_str() {
            "card" => return Ok(field("text")),
            "error" => bail!(field("message")),
            "trouble" => warn(&field("source"), &field("message")),
            _ => {}
        }
    }
    bail!("the server hung up before it replied; ask again")
}
