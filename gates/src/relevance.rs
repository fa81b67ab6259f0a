//! The first gate: has it anything to add?

use std::collections::VecDeque;

use crate::topics::Topics;
use crate::{Candidate, Kind, Time};

/// Far more than fits into one sitting, given the cooldowns.
const REMEMBERED: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Relevance {
    said: VecDeque<u64>,
}

impl Relevance {
    pub fn note_said(&mut self, candidate: &Candidate) {
        if self.said.len() == REMEMBERED {
            self.said.pop_front();
        }
        self.said.push_back(candidate.fingerprint);
    }

    pub fn has_said(&self, candidate: &Candidate) -> bool {
        self.said.contains(&candidate.fingerprint)
    }
}

/// A fast track counts as it is. A remark is only as good as the smoothed interest in its topic.
pub(crate) fn score(candidate: &Candidate, topics: &Topics, now: Time) -> f32 {
    let fit = if candidate.fit.is_finite() { candidate.fit.clamp(0.0, 1.0) } else { 0.0 };
    match candidate.kind {
        Kind::Remark => (fit * topics.interest(now)).sqrt() * topics.novelty(),
        _ => fit,
    }
}
