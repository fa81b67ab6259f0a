//! The last gate: is all of it together enough?
//!
//! Whether a contribution is *right* is settled before it is offered, so nothing here lowers that bar.

use std::collections::BTreeMap;

use crate::Kind;

/// The threshold falls from the first figure at talkativeness 0 to the second at 100.
const THRESHOLD: (f32, f32) = (0.6, 0.15);
const SHIFT_PER_THUMB: f32 = 0.04;
const MAX_SHIFT: f32 = 0.16;

#[derive(Debug, Default)]
pub(crate) struct Confidence {
    shifts: BTreeMap<Kind, f32>,
}

impl Confidence {
    pub fn feedback(&mut self, kind: Kind, up: bool) {
        let shift = self.shifts.entry(kind).or_default();
        *shift = (*shift + if up { -SHIFT_PER_THUMB } else { SHIFT_PER_THUMB }).clamp(-MAX_SHIFT, MAX_SHIFT);
    }

    pub fn threshold(&self, kind: Kind, zest: f32) -> f32 {
        let shift = self.shifts.get(&kind).copied().unwrap_or_default();
        (THRESHOLD.0 + (THRESHOLD.1 - THRESHOLD.0) * zest + shift).max(SHIFT_PER_THUMB)
    }
}

pub(crate) fn score(relevance: f32, priority: f32, warmth: f32) -> f32 {
    relevance * priority * warmth
}
