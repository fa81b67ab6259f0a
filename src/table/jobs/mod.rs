//! The work that a table hands to the models, and what comes back.
//!
//! Each step reports what it costs on the reference machine, by which a replay's clock advances.

mod listening;
mod recalling;
mod researching;
mod thinking;
mod wording;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use kibitz_gates::Id;

pub(super) use self::recalling::{Recalled, Remembered};
pub(super) use self::researching::Trip;
pub(super) use self::thinking::{Found, LookedUp, Reading};
pub(super) use self::wording::{Question, Rendering, Sound};
use super::Faculties;
use super::conversation::Place;
use super::hearing::Utterance;
use super::research::Waiter;
use crate::knowledge::Adding;
use crate::research::{Errand, Report};

pub(super) enum Outcome {
    /// `None` if the sound held no words.
    Transcribed(Result<Option<Utterance>>),
    Read {
        turn: Id,
        reading: Result<Reading>,
    },
    /// For overheard talk.
    Found {
        place: Place,
        found: Found,
    },
    /// Whether a later turn has done what this draft would.
    Responded {
        id: Id,
        settles: bool,
    },
    /// For a request.
    LookedUp {
        id: Id,
        found: LookedUp,
    },
    /// For a request about the table's own talk.
    Recalled {
        id: Id,
        recalled: Recalled,
    },
    /// From the network.
    Reported {
        id: Id,
        errand: Errand,
        report: Report,
    },
    /// A step of indexing a researched article, with what is left of it.
    Indexed {
        id: Id,
        skimmed_for: Option<Waiter>,
        rest: Result<Option<Adding>>,
    },
    /// More of a reply.
    Written {
        id: Id,
        clauses: Vec<String>,
        complete: bool,
    },
    /// A checked wording of a correction, with the sound of its first clause.
    Worded {
        id: Id,
        clauses: Vec<String>,
        first: Sound,
    },
    /// The sound of a draft's next clause.
    Rendered {
        id: Id,
        sound: Sound,
    },
    /// With the draft that cannot go on, if any.
    Failed {
        id: Option<Id>,
        error: anyhow::Error,
    },
}

/// Makes one table's jobs.
#[derive(Clone)]
pub(super) struct Workshop {
    pub faculties: Arc<Faculties>,
    rendering: Rendering,
    /// This table's sequence in the language model's cache.
    slot: u64,
}

impl Workshop {
    pub fn new(faculties: Arc<Faculties>, rendering: Rendering) -> Self {
        static NEXT_SLOT: AtomicU64 = AtomicU64::new(0);
        Self { faculties, rendering, slot: NEXT_SLOT.fetch_add(1, Ordering::Relaxed) }
    }
}
