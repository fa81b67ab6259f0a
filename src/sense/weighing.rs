//! Turns the models' signals about one claim and one passage into one score.

use crate::text_models::Relation;

#[derive(Clone, Copy, Debug)]
pub(super) struct Signals {
    /// The ranker's logit.
    pub relevance: f32,
    /// The share of the claim's words that the passage has.
    pub coverage: f32,
    pub shared_words: usize,
    /// From the passage to the claim.
    pub as_said: Relation,
    /// From the passage to the best repair of the claim, and whether that swapped a number.
    pub repaired: Option<(Relation, bool)>,
    /// From the claim to the passage. A real contradiction holds both ways.
    pub reversed: Option<Relation>,
    pub negation_differs: bool,
    pub about_speakers: bool,
}

/// How surely the passage refutes the claim, from 0 to 1.
pub(super) fn refutation(signals: &Signals) -> f32 {
    let repaired = signals.repaired.map_or(0.0, |(relation, _)| relation.entailment * (1.0 - signals.as_said.entailment));
    let plain = signals.reversed.map_or(0.0, |reversed| signals.as_said.contradiction * reversed.contradiction * signals.coverage);
    repaired.max(plain)
}
