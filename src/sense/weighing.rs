//! Turns signals into one probability, with weights that `examples/train_weighing` has fitted.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Signals;

/// One set for all languages: fitted together, each did better than on its own examples.
pub(super) static WEIGHINGS: LazyLock<Weighings> =
    LazyLock::new(|| toml::from_str(include_str!("weighing.toml")).expect("weighing.toml is the trainer's output"));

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
    /// The same, when no reader knows the language.
    pub answers_unread: Weighing,
}

/// A logistic regression: a weight for each signal, and a `bias`.
#[derive(Default, Deserialize, Serialize)]
pub struct Weighing(pub BTreeMap<String, f32>);

impl Weighing {
    pub const BIAS: &str = "bias";

    pub fn probability(&self, signals: &Signals) -> f32 {
        let weight = |name: &str| self.0.get(name).copied().unwrap_or_default();
        let sum: f32 = signals.0.iter().map(|(name, value)| weight(name) * value).sum();
        1.0 / (1.0 + (-sum - weight(Self::BIAS)).exp())
    }
}
