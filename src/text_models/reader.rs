//! Marks the words of a passage that answer a question, and says how much likelier they are than no answer at all.

use anyhow::{Result, ensure};
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::encoder::{Encoder, PAIR_TOKENS};
use super::known_answers::KnownAnswers;
use super::tokenizer::second_text;

const LONGEST_ANSWER: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Extract {
    pub text: String,
    /// In log-odds against the passage holding no answer.
    pub margin: f32,
}

pub struct Reader {
    encoder: Encoder,
    known_answers: KnownAnswers,
}

impl Reader {
    /// `None` for a passage without words.
    pub fn extract(&self, question: &str, passage: &str) -> Result<Option<Extract>> {
        let tokens = self.encoder.tokenizer.pair(question, passage)?;
        let scores = self.encoder.run(&tokens)?.values;
        let (scores, _) = scores.as_chunks::<2>();
        ensure!(scores.len() == tokens.len(), "the reading model marks no spans; choose a folder with safetensors");
        let passage = second_text(&tokens);
        let ends = |start| start..passage.end.min(start + LONGEST_ANSWER);
        let spans = passage.clone().flat_map(|start| ends(start).map(move |end| (start, end)));
        let score = |(start, end): (usize, usize)| scores[start][0] + scores[end][1];
        let Some((start, end)) = spans.max_by(|a, b| score(*a).total_cmp(&score(*b))) else { return Ok(None) };
        let text = self.encoder.tokenizer.decode(&tokens.ids()[start..=end])?.trim().to_owned();
        // The first token stands for "no answer".
        Ok(Some(Extract { text, margin: score((start, end)) - score((0, 0)) }))
    }
}

impl Loadable for Reader {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        Ok(Self { encoder: Encoder::load(model, store, PAIR_TOKENS)?, known_answers: KnownAnswers::of(model) })
    }

    fn check(&self) -> Result<(), BoxError> {
        self.known_answers.check(|known| {
            let answer = |passage| self.extract(&known.question, passage).map(|it| it.filter(|it| it.margin > 0.0));
            Ok(answer(&known.fact)?.is_some_and(|it| it.text.contains(&known.answer))
                && answer(&known.unrelated)?.is_none())
        })
    }
}
