//! What one turn means after another, where triage is too coarse to tell.
//!
//! Three quarters of the way up, the second judge's layers know irony, dissent and grief far better than a sentence
//! embedding does. That takes twenty times as long, so it is asked only when Kibitz is about to say something.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::weighing::WEIGHINGS;
use super::{Inquiry, Signals};

const DISTRESS_BY_TRIAGE: f32 = 0.88;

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
            Self::Meant => 0.25,
            Self::Disputes | Self::Answers => 0.6,
            Self::Distressed => 0.75,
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

    /// How surely the second speaker is in real distress, if surely enough. `suspicion` is what triage made of it.
    pub fn distress(&mut self, exchange: &Exchange, suspicion: f32) -> Result<Option<f32>> {
        Ok(match self.probability_of(exchange, Trait::Distressed)? {
            Some(probability) => (probability >= Trait::Distressed.bar()).then_some(probability),
            None => (suspicion >= DISTRESS_BY_TRIAGE).then_some(suspicion),
        })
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
