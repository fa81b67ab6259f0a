//! Sentence embeddings: texts that mean the same, in any of the model's languages, lie close together.

use anyhow::Result;
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::encoder::{Encoder, Rows};
use super::known_answers::KnownAnswers;

/// Sentence embedders are trained on no more than this; a longer text is embedded by its start.
const MAX_TOKENS: usize = 128;

pub struct Embedder {
    encoder: Encoder,
    dimensions: usize,
    known_answers: KnownAnswers,
}

impl Embedder {
    /// A vector of unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        Ok(mean_direction(&self.encoder.single(text)?))
    }

    /// Takes the model for one text at a time, so that a long list does not hold up other callers.
    pub fn embed_many(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        texts.iter().map(|text| self.embed(text)).collect()
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }
}

impl Loadable for Embedder {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        let encoder = Encoder::load(model, store, MAX_TOKENS)?;
        let dimensions = encoder.single("")?.width;
        Ok(Self { encoder, dimensions, known_answers: KnownAnswers::of(model) })
    }

    fn check(&self) -> Result<(), BoxError> {
        self.known_answers.check(|known| {
            let fact = self.embed(&known.fact)?;
            let closeness = |text| self.embed(text).map(|other| similarity(&fact, &other));
            Ok(closeness(&known.follows)? > closeness(&known.unrelated)?)
        })
    }
}

/// The cosine of two embeddings: 1 for the same meaning, around 0 for unrelated texts.
pub fn similarity(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mean_direction(rows: &Rows) -> Vec<f32> {
    let mut sum = vec![0.0; rows.width];
    for row in rows.values.chunks(rows.width) {
        sum.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
    }
    let length = similarity(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
    sum.iter().map(|x| x / length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_averaged_to_a_unit_vector() {
        assert_eq!(mean_direction(&Rows { width: 2, values: vec![1.0, 5.0, 2.0, -1.0] }), [0.6, 0.8]);
        assert_eq!(mean_direction(&Rows { width: 2, values: vec![0.0, 0.0] }), [0.0, 0.0]);
    }
}
