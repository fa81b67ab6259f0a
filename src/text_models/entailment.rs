//! Natural-language inference: does a premise support a hypothesis, contradict it, or neither?

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::encoder::{Encoder, PAIR_TOKENS, labels};
use super::known_answers::KnownAnswers;
use super::tokenizer::second_text;

/// Probabilities that sum to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relation {
    pub entailment: f32,
    pub neutral: f32,
    pub contradiction: f32,
}

/// A relation, with what the model made of the second text on its way there.
pub struct Study {
    pub relation: Relation,
    /// Empty if the model does not show them.
    pub states: Vec<f32>,
}

pub struct Entailment {
    encoder: Encoder,
    order: LabelOrder,
    known_answers: KnownAnswers,
}

impl Entailment {
    pub fn judge(&self, premise: &str, hypothesis: &str) -> Result<Relation> {
        self.order.relation(&self.encoder.pair(premise, hypothesis)?.values)
    }

    pub fn study(&self, first: &str, second: &str) -> Result<Study> {
        let tokens = self.encoder.tokenizer.pair(first, second)?;
        let (logits, states) = self.encoder.run_with_states(&tokens)?;
        let states = states.map(|states| states.mean_of(second_text(&tokens))).unwrap_or_default();
        Ok(Study { relation: self.order.relation(&logits.values)?, states })
    }
}

impl Loadable for Entailment {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        let order = LabelOrder::new(&labels(model)?)?;
        Ok(Self { encoder: Encoder::load(model, store, PAIR_TOKENS)?, order, known_answers: KnownAnswers::of(model) })
    }

    fn check(&self) -> Result<(), BoxError> {
        self.known_answers.check(|known| {
            Ok(self.judge(&known.fact, &known.follows)?.entailment > 0.5
                && self.judge(&known.fact, &known.contradicts)?.contradiction > 0.5
                && self.judge(&known.fact, &known.unrelated)?.entailment < 0.5)
        })
    }
}

/// Where a model puts entailment, neutral and contradiction; publishers do not agree.
struct LabelOrder([usize; 3]);

impl LabelOrder {
    fn new(labels: &BTreeMap<usize, String>) -> Result<Self> {
        let position = |wanted: &str| {
            let found = labels.iter().find(|(_, label)| label.eq_ignore_ascii_case(wanted));
            found.map(|(&position, _)| position).with_context(|| {
                format!("the judge's config.json has no label {wanted}; choose a three-way entailment model")
            })
        };
        Ok(Self([position("entailment")?, position("neutral")?, position("contradiction")?]))
    }

    fn relation(&self, logits: &[f32]) -> Result<Relation> {
        let [Some(entailment), Some(neutral), Some(contradiction)] = self.0.map(|position| logits.get(position)) else {
            bail!("the judge gives fewer scores than its config.json has labels; use the files of one model");
        };
        let top = entailment.max(*neutral).max(*contradiction);
        let odds = [entailment, neutral, contradiction].map(|logit| (logit - top).exp());
        let [entailment, neutral, contradiction] = odds.map(|share| share / odds.iter().sum::<f32>());
        Ok(Relation { entailment, neutral, contradiction })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(labels: &[&str]) -> Result<LabelOrder> {
        LabelOrder::new(&labels.iter().map(|label| label.to_string()).enumerate().collect())
    }

    #[test]
    fn scores_are_read_in_the_models_own_order() {
        let order = order(&["CONTRADICTION", "NEUTRAL", "ENTAILMENT"]).unwrap();
        let relation = order.relation(&[900.0, 900.0, -900.0]).unwrap();
        assert_eq!(relation, Relation { entailment: 0.0, neutral: 0.5, contradiction: 0.5 });
        assert!(order.relation(&[1.0, 2.0]).is_err());
    }

    #[test]
    fn a_model_without_the_three_labels_is_refused() {
        assert!(order(&["entailment", "not_entailment"]).is_err());
        assert!(order(&["LABEL_0", "LABEL_1", "LABEL_2"]).is_err());
    }
}
