//! A cross-encoder that reads a query and a passage together: slower than embeddings, and more exact.

use anyhow::{Result, bail};
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::encoder::{Encoder, PAIR_TOKENS};
use super::known_answers::KnownAnswers;

pub struct Ranker {
    encoder: Encoder,
    known_answers: KnownAnswers,
}

impl Ranker {
    /// How well `passage` answers `query`, as a logit.
    pub fn score(&self, query: &str, passage: &str) -> Result<f32> {
        match self.encoder.pair(query, passage)?.values[..] {
            [relevance] => Ok(relevance),
            ref scores => {
                bail!("the ranking model gives {} scores; choose a cross-encoder that gives one", scores.len())
            }
        }
    }
}

impl Loadable for Ranker {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        Ok(Self { encoder: Encoder::load(model, store, PAIR_TOKENS)?, known_answers: KnownAnswers::of(model) })
    }

    fn check(&self) -> Result<(), BoxError> {
        self.known_answers.check(|known| {
            Ok(self.score(&known.question, &known.fact)? > self.score(&known.question, &known.unrelated)?)
        })
    }
}
