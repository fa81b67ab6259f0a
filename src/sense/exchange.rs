//! What one turn means after another, where triage is too coarse to tell.
//!
//! Three quarters of the way up, the second judge's layers know irony, dissent and grief far better than a sentence
//! embedding does. That takes twenty times as long, so it is asked only when Kibitz is about to say something.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::weighing::WEIGHINGS;
use super::{Inquiry, Signals};

const DISTRESS: f32 = 0.82;
/// Where the model is missing, triage has the last word.
const NOT_ASSERTED_BY_TRIAGE: f32 = 0.5;

/// What is asked about the second of two turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    /// It puts its claim forward as true.
    Meant,
    /// It corrects, retracts or disputes the claim of the first.
    Disputes,
    /// It answers the question of the first.
    Answers,
    /// Its speaker is in real distress.
    Distressed,
}

impl Trait {
    /// The probability from which it is taken to hold.
    fn bar(self) -> f32 {
        match self {
            Self::Meant => 0.4,
            Self::Disputes => 0.45,
            Self::Answers => 0.6,
            Self::Distressed => 0.5,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Exchange {
    pub first: String,
    pub second: String,
}

impl Inquiry<'_> {
    /// `None` without the model that the weights were fitted to.
    pub fn shows(&mut self, exchange: &Exchange, wanted: Trait) -> Result<Option<bool>> {
        Ok(self.probability_of(exchange, wanted)?.map(|probability| probability >= wanted.bar()))
    }

    /// Whether the claim in the second turn is put forward as true.
    pub(super) fn is_meant(&mut self, exchange: &Exchange) -> Result<bool> {
        if let Some(is_meant) = self.shows(exchange, Trait::Meant)? {
            return Ok(is_meant);
        }
        let said = &exchange.second;
        Ok(self.sense.triage.read(said, &self.embed(said)?).not_asserted < NOT_ASSERTED_BY_TRIAGE)
    }

    /// How surely the second speaker is in real distress, if surely enough. `suspicion` is what triage made of it.
    pub fn distress(&mut self, exchange: &Exchange, suspicion: f32) -> Result<Option<f32>> {
        // Each is fooled by other lines, so the two are averaged.
        let odds = |probability: f32| probability / (1.0 - probability).max(f32::EPSILON);
        let close = self.probability_of(exchange, Trait::Distressed)?.unwrap_or(suspicion);
        let both = 1.0 - 1.0 / (1.0 + (odds(close) * odds(suspicion)).sqrt());
        Ok((close >= Trait::Distressed.bar() && both >= DISTRESS).then_some(both))
    }

    fn probability_of(&mut self, exchange: &Exchange, wanted: Trait) -> Result<Option<f32>> {
        let (signals, weighing) = (self.exchange_signals(exchange)?, WEIGHINGS.exchanges.get(&wanted));
        Ok(signals.zip(weighing).map(|(signals, weighing)| weighing.probability(&signals)))
    }

    pub fn exchange_signals(&mut self, Exchange { first, second }: &Exchange) -> Result<Option<Signals>> {
        let judge = self.judge_for(self.language)?;
        let Some(study) = self.second_study(&judge, first, second)?.filter(|it| !it.states.is_empty()) else {
            return Ok(None);
        };
        let mut signals = Signals::default();
        signals.set_study("second", study);
        Ok(Some(signals))
    }
}
