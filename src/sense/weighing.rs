//! Turns signals into one probability, with weights that `examples/train_weighing` has fitted.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Signals, Trait};
use crate::text_models::similarity;

/// The model whose inner states the weights read. Another's would mean nothing to them.
pub const STATES_OF: &str = "deberta-v3-large-nli";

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
    pub exchanges: BTreeMap<Trait, Weighing>,
}

/// A logistic regression.
#[derive(Default, Deserialize, Serialize)]
pub struct Weighing {
    pub bias: f32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<f32>,
    #[serde(flatten)]
    pub named: BTreeMap<String, f32>,
}

impl Weighing {
    pub fn probability(&self, signals: &Signals) -> f32 {
        let weight = |name: &str| self.named.get(name).copied().unwrap_or_default();
        let named: f32 = signals.named.iter().map(|(name, value)| weight(name) * value).sum();
        1.0 / (1.0 + (-named - similarity(&self.states, &signals.states) - self.bias).exp())
    }
}
