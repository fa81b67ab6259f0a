//! What a table tells its clients, and what they may ask of it. Times are seconds on the table's clock.

use std::collections::BTreeMap;

use kibitz_gates::{Delivery, Kind, Mode, Scores};
use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::sense::{Quotation, Verdict};

/// To the millisecond.
pub(super) fn seconds(time: kibitz_gates::Time) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// One JSON text frame from the server, or one line of `replay --json`.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Sent on joining and after every change.
    State(State),
    /// Someone started or stopped talking.
    Voice {
        at: f64,
        active: bool,
    },
    Heard {
        id: u64,
        start: f64,
        end: f64,
        speaker: Option<String>,
        text: String,
        language: Language,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        words: Vec<HeardWord>,
    },
    /// A claim in the utterance with the id `utterance` was supported or refuted.
    /// A correction that follows has the same `id`.
    Verdict {
        id: u64,
        at: f64,
        utterance: u64,
        claim: String,
        verdict: Verdict,
        source: Source,
    },
    /// A contribution that stays on screen and is not spoken.
    Card {
        #[serde(flatten)]
        contribution: Contribution,
        reason: String,
    },
    /// A contribution whose sound began at `at`.
    Spoke(Contribution),
    /// It goes on with the contribution with this `id`, at the clause in which it was interrupted.
    Resumed {
        id: u64,
        at: f64,
    },
    /// The card with this `id` is taken back.
    Withdrawn {
        id: u64,
        at: f64,
        reason: String,
    },
    /// Why it speaks or stays quiet.
    Decision {
        id: u64,
        at: f64,
        kind: Kind,
        speak: bool,
        reason: String,
        scores: Scores,
    },
    SpeechStart {
        kind: Kind,
        rate: u32,
    },
    /// When `interrupted`, a client drops the sound it has not played yet.
    SpeechStop {
        interrupted: bool,
    },
    Error {
        message: String,
    },
}

impl Event {
    pub(super) fn overloaded() -> Self {
        Self::Error { message: "too much work is waiting, so some was dropped; use fewer tables".to_owned() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Contribution {
    pub id: u64,
    pub at: f64,
    pub kind: Kind,
    pub persona: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The text comes from the language model's own knowledge.
    pub unsourced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Source {
    pub title: String,
    pub quote: String,
    /// Path inside the library.
    pub file: String,
}

impl From<&Quotation> for Source {
    fn from(Quotation { passage, .. }: &Quotation) -> Self {
        Self { title: passage.title.clone(), quote: passage.text.clone(), file: passage.address.clone() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct HeardWord {
    pub text: String,
    pub start: f64,
    pub end: f64,
    pub confidence: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct State {
    pub mode: Mode,
    pub talkativeness: u8,
    pub kinds: BTreeMap<Kind, Delivery>,
    pub language: Language,
    /// Names of the personas at the table, and of all that can be chosen.
    pub personas: Vec<String>,
    pub available_personas: Vec<String>,
    pub library_documents: usize,
    /// One line for each stand-in that serves the table's language, such as a fallback voice.
    pub fallbacks: Vec<String>,
}

/// One JSON text frame from a client.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Settings(SettingsChange),
    /// Thumbs up or down on the contribution with this `id`.
    Feedback {
        id: u64,
        up: bool,
    },
    /// A typed direct question.
    Ask {
        text: String,
    },
    Stop,
}

/// Fields that are left out stay as they are.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct SettingsChange {
    pub mode: Option<Mode>,
    pub talkativeness: Option<u8>,
    pub preset: Option<kibitz_gates::Preset>,
    pub kinds: BTreeMap<Kind, Delivery>,
    pub personas: Option<Vec<String>>,
}
