//! Turns signals into one probability, with weights that `examples/train_weighing` has fitted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Signals;
use crate::language::{Language, PerLanguage};

static WEIGHINGS: PerLanguage<Weighings> = PerLanguage::new("weighing.toml");

#[derive(Default, Deserialize, Serialize)]
pub struct Weighings {
    /// Is the passage worth the judge's time?
    pub bears: Weighing,
    /// Does it refute the claim, and give the right value?
    pub refutes: Weighing,
    /// The same, when there is no second judge.
    pub refutes_alone: Weighing,
    /// Is the passage worth the judge's time, as the answer to a question? And is it the answer?
    pub might_answer: Weighing,
    pub answers: Weighing,
}

/// A logistic regression: a weight for each signal, and a `bias`.
#[derive(Default, Deserialize, Serialize)]
pub struct Weighing(pub BTreeMap<String, f32>);

impl Weighings {
    pub(super) fn of(language: Language) -> &'static Self {
        WEIGHINGS.get(language)
    }
}

impl Weighing {
    pub const BIAS: &str = "bias";

    pub fn probability(&self, signals: &Signals) -> f32 {
        let weight = |name: &str| self.0.get(name).copied().unwrap_or_default();
        let sum: f32 = signals.0.iter().map(|(name, value)| weight(name) * value).sum();
        1.0 / (1.0 + (-sum - weight(Self::BIAS)).exp())
    }
}
