//! What a table tells its clients, and what they may ask of it. Times are seconds on the table's clock.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use kibitz_gates::{Delivery, Kind, Mode, Scores};
use serde::{Deserialize, Serialize};

use crate::knowledge::{Origin, Passage};
use crate::language::Language;
use crate::research::Preferences;
use crate::research::sources::Trouble;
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
    State(Box<State>),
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
    /// Search terms have left.
    Query(Query),
    /// All of this sitting. Sent on joining, and when the sitting ends.
    Queries {
        at: f64,
        queries: Vec<Query>,
    },
    /// All of a researched article is searchable.
    Indexed {
        at: f64,
        title: String,
        address: String,
    },
    Trouble {
        at: f64,
        #[serde(flatten)]
        trouble: SourceTrouble,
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

#[derive(Clone, Debug, Serialize)]
pub struct Query {
    pub at: f64,
    pub source: &'static str,
    pub terms: String,
    pub language: Language,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceTrouble {
    pub source: &'static str,
    #[serde(flatten)]
    pub cause: Trouble,
    /// The cause and the fix, in English.
    pub message: String,
}

/// It never holds a key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Research {
    /// `None` until the owner has answered.
    pub web: Option<bool>,
    pub contact: String,
    pub searxng: String,
    pub kiwix: String,
    pub has_brave_key: bool,
    /// Those that may be asked.
    pub sources: Vec<&'static str>,
    /// The titles of the articles that are being indexed.
    pub reading: Vec<String>,
    pub troubles: Vec<SourceTrouble>,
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
    /// A path inside the library, or a URL.
    pub address: String,
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<NaiveDate>,
}

impl From<&Quotation> for Source {
    fn from(Quotation { passage, .. }: &Quotation) -> Self {
        let Passage { title, text, address, origin, date, .. } = passage.clone();
        Self { title, quote: text, address, origin, date }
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
    /// From 0 to 1, while the library is being indexed.
    pub library_progress: Option<f32>,
    /// One line for each file that could not be read.
    pub library_problems: Vec<String>,
    pub research: Research,
    /// One line for each stand-in that serves the table's language, such as a fallback voice.
    pub fallbacks: Vec<String>,
}

/// One JSON text frame from a client.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Settings(SettingsChange),
    /// For all tables of the server.
    Research(Preferences),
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
