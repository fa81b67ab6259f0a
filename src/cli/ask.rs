//! `kibitz ask`: a typed direct question.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use kibitz_gates::{Delivery, Kind, Settings};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, http};

use super::printing::as_text;
use crate::home::Home;
use crate::table::protocol::{Command, Event};
use crate::table::{Output, Replay, Setup};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    library: super::LibraryOption,
    /// Who answers [default: Sherlock]
    #[arg(long, value_name = "NAME")]
    persona: Option<String>,
    #[arg(required = true)]
    text: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (home, text) = (Home::from_env()?, args.text.join(" "));
    let library = args.library.folder(&home)?;
    // A server with another library than the one that was named would answer from the wrong documents.
    let server = home.server().filter(|it| args.library.library.is_none() || it.library == library.to_string_lossy());
    let reply = match server {
        Some(server) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(through_server(server.port, &home.token()?, args, &text))?
        }
        None => by_itself(&home, args, text)?,
    };
    Ok(writeln!(io::stdout(), "{}", as_text(&reply))?)
}

fn by_itself(home: &Home, args: &Args, text: String) -> Result<String> {
    let mut settings = Settings::default();
    settings.kinds.insert(Kind::Reply, Delivery::Card);
    let setup = Setup::new(settings, super::roster(home), args.persona.as_slice())?;
    let mut reply = String::new();
    let mut keep = |output| {
        match output {
            Output::Event(Event::Card { contribution, .. }) => reply = contribution.text,
            Output::Event(Event::Error { message }) => bail!(message),
            _ => {}
        }
        Ok(())
    };
    Replay::new(&Arc::new(args.library.open(home)?), &setup, &mut keep).command(Command::Ask { text })?;
    Ok(reply)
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
            _ => {}
        }
    }
    bail!("the server hung up before it replied; ask again")
}
