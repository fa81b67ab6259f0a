//! How long this table usually pauses between turns.

use std::time::Duration;

use statrs::distribution::{ContinuousCDF, LogNormal};

/// A silence is a lull once it has outlasted this share of the table's pauses.
const OUTLASTED: f64 = 0.8;
/// Below the first, people still correct themselves; past the second, the talk has moved on.
const LULL_SECONDS: (f64, f64) = (0.9, 1.8);
/// Shorter gaps are breaths, and longer ones say nothing about turn-taking.
const PAUSE_SECONDS: (f64, f64) = (0.1, 8.0);
const LEARNING_RATE: f64 = 0.04;

/// A log-normal fit that follows the last few dozen pauses.
#[derive(Debug)]
pub(crate) struct Pauses {
    log_mean: f64,
    log_variance: f64,
}

impl Default for Pauses {
    fn default() -> Self {
        Self { log_mean: 0.5f64.ln(), log_variance: 0.6 }
    }
}

impl Pauses {
    pub fn observe(&mut self, pause: Duration) {
        let seconds = pause.as_secs_f64();
        if seconds >= PAUSE_SECONDS.0 {
            let deviation = seconds.min(PAUSE_SECONDS.1).ln() - self.log_mean;
            self.log_mean += LEARNING_RATE * deviation;
            self.log_variance = (1.0 - LEARNING_RATE) * (self.log_variance + LEARNING_RATE * deviation * deviation);
        }
    }

    pub fn lull(&self) -> Duration {
        let usual = LogNormal::new(self.log_mean, self.log_variance.sqrt())
            .map_or(self.log_mean.exp(), |pauses| pauses.inverse_cdf(OUTLASTED));
        Duration::from_secs_f64(usual.clamp(LULL_SECONDS.0, LULL_SECONDS.1))
    }
}
