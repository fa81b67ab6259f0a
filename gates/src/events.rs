//! What goes into the gates and what comes out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Reason, Settings, Time};

/// Names one contribution. The caller chooses it.
pub type Id = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Correction,
    /// To a question that was put to nobody in particular.
    Answer,
    /// When it was addressed.
    Reply,
    Empathy,
    Decision,
    Remark,
}

impl Kind {
    pub const UNPROMPTED: [Self; 5] = [Self::Correction, Self::Answer, Self::Empathy, Self::Decision, Self::Remark];

    /// Fast tracks skip smoothing and warm-up, and have the shorter cooldown.
    pub fn is_fast_track(self) -> bool {
        !matches!(self, Self::Reply | Self::Remark)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Something Kibitz could say.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub id: Id,
    pub kind: Kind,
    /// When the line it responds to ended.
    pub about: Time,
    /// The same for two candidates that would say the same thing.
    pub fingerprint: u64,
    /// How well it fits what was said, from 0 to 1.
    pub fit: f32,
    /// Whether what it rests on has proved precise enough to be said aloud.
    pub proven: bool,
    /// Added to the table's talkativeness: the temper of the persona who would speak.
    pub eagerness: i8,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    VoiceStarted,
    /// The room has been silent `since` then.
    VoiceStopped {
        since: Time,
    },
    /// Whether lines are still being transcribed or read. Any of them might cancel what waits.
    Backlog(bool),
    /// A line was read. `substance`, from 0 to 1, is how much the library knows about it.
    Line {
        finished: bool,
        embedding: Vec<f32>,
        substance: f32,
    },
    Offered(Candidate),
    /// Its first sound is ready to play.
    Ready(Id),
    /// The table made it unnecessary.
    Cancelled(Id),
    /// It was stopped or replaced, or could not be finished.
    Dropped(Id),
    /// What was said and talked about no longer counts.
    SittingEnded,
    /// The speech is over. `delivered` is false when it was cut off before it had made its point.
    SpeechEnded {
        delivered: bool,
    },
    /// Someone asked for what is being held back.
    Released(Id),
    /// Nothing unprompted until then.
    Hushed {
        until: Time,
    },
    Feedback {
        kind: Kind,
        up: bool,
    },
    Configured(Settings),
    /// Only time has passed.
    Tick,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Speak(Id),
    /// Someone is talking: stop the sound and report [`Event::SpeechEnded`].
    Yield(Id),
    /// Show it as a card. It is spoken only if it is released.
    Shelve(Id, Reason),
    /// Neither speak nor show it.
    Discard(Id),
    /// The topic has held long enough: offer a remark if there is a good one.
    WantRemark,
    Explain(Decision),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub id: Id,
    pub kind: Kind,
    pub reason: Reason,
    pub scores: Scores,
}

/// The score at each gate, from 0 to 1, and the bar that `confidence` has to reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    pub relevance: f32,
    pub priority: f32,
    pub timing: f32,
    pub confidence: f32,
    pub threshold: f32,
}
