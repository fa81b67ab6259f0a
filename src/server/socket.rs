//! One WebSocket, seated at one table.
//!
//! The two directions run side by side: a table that is busy hearing must still be able to speak.

use std::time::Duration;

use anyhow::Result;
use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::input;
use crate::table::protocol::Event;
use crate::table::{Host, Output, SeatInput};

/// A frame that is somewhat too long is read and answered with an error. Beyond this it is not even read.
pub const MAX_MESSAGE_BYTES: usize = 4 * input::MAX_AUDIO_BYTES;
/// 100 ms. The table's queue counts entries, so long frames are split to keep it small.
const SAMPLES_PER_ENTRY: usize = 1600;
/// A client that takes nothing for this long has stopped reading.
const SEND_PATIENCE: Duration = Duration::from_secs(20);

type Sink = SplitSink<WebSocket, Message>;

pub async fn attend(socket: WebSocket, host: Host, table: String, mut stopping: watch::Receiver<bool>) {
    let (mut sink, stream) = socket.split();
    let goodbye = match host.join(&table) {
        Ok(seat) => {
            let (complain, complaints) = mpsc::channel(1);
            tokio::select! {
                goodbye = receive(stream, seat.input, complain) => goodbye,
                goodbye = transmit(&mut sink, seat.output, complaints) => goodbye,
                _ = stopping.wait_for(|stop| *stop) => close(close_code::AWAY, "kibitz is shutting down"),
            }
        }
        Err(error) => {
            // Here and below, a failed send means that nobody is left to tell.
            let _ = send(&mut sink, complaint(&error)).await;
            close(close_code::AGAIN, "no seat at this table; try again later")
        }
    };
    tracing::debug!(code = goodbye.code, "connection ended");
    let _ = timeout(SEND_PATIENCE, sink.send(Message::Close(Some(goodbye)))).await;
}

async fn receive(mut stream: SplitStream<WebSocket>, seat: SeatInput, complain: mpsc::Sender<Output>) -> CloseFrame {
    while let Some(message) = stream.next().await {
        let delivered = match message {
            Ok(Message::Binary(frame)) => deliver_audio(&seat, &frame).await,
            Ok(Message::Text(frame)) => deliver_command(&seat, &frame).await,
            Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_)) => Ok(()),
            Err(_) => return close(close_code::POLICY, "a frame was far too long or malformed"),
        };
        if let Err(error) = delivered {
            let _ = complain.send(complaint(&error)).await;
        }
    }
    close(close_code::NORMAL, "")
}

async fn deliver_audio(seat: &SeatInput, frame: &[u8]) -> Result<()> {
    for samples in input::samples(frame)?.chunks(SAMPLES_PER_ENTRY) {
        seat.audio(samples.to_vec()).await?;
    }
    Ok(())
}

async fn deliver_command(seat: &SeatInput, frame: &str) -> Result<()> {
    seat.command(input::command(frame)?).await
}

async fn transmit(
    sink: &mut Sink,
    mut table: mpsc::Receiver<Output>,
    mut complaints: mpsc::Receiver<Output>,
) -> CloseFrame {
    loop {
        let output = tokio::select! {
            biased;
            output = table.recv() => output,
            Some(complaint) = complaints.recv() => Some(complaint),
        };
        let Some(output) = output else { break };
        if send(sink, output).await.is_err() {
            break;
        }
    }
    close(close_code::AGAIN, "the table has ended or this client fell behind; reconnect and keep reading")
}

async fn send(sink: &mut Sink, output: Output) -> Result<()> {
    let message = match output {
        Output::Event(event) => Message::text(serde_json::to_string(&event)?),
        Output::Audio(samples) => Message::binary(samples.into_iter().flat_map(i16::to_le_bytes).collect::<Vec<_>>()),
    };
    Ok(timeout(SEND_PATIENCE, sink.send(message)).await??)
}

fn complaint(error: &anyhow::Error) -> Output {
    Output::Event(Event::Error { message: format!("{error:#}") })
}

fn close(code: u16, reason: &'static str) -> CloseFrame {
    CloseFrame { code, reason: reason.into() }
}
