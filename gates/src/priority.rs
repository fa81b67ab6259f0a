//! The second gate: how much does it matter, and for how long?

use std::time::Duration;

use crate::Kind;

pub(crate) fn score(kind: Kind) -> f32 {
    match kind {
        Kind::Reply => 1.0,
        Kind::Correction => 0.95,
        Kind::Answer => 0.85,
        Kind::Empathy => 0.8,
        Kind::Decision => 0.75,
        Kind::Remark => 0.7,
    }
}

/// How long after its line a contribution still makes sense aloud.
pub(crate) fn shelf_life(kind: Kind) -> Duration {
    Duration::from_secs(match kind {
        Kind::Correction | Kind::Answer | Kind::Decision => 25,
        Kind::Empathy => 15,
        Kind::Reply | Kind::Remark => 45,
    })
}
