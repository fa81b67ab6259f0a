//! Finds the sentence of the library that answers a question.

use anyhow::Result;

use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::grammar::{self, Wanted};
use super::vocabulary::Vocabulary;
use super::{Claim, Inquiry};
use crate::knowledge::Passage;
use crate::language::Language;
use crate::language::quantities::{self, Kind};

/// The ranker's logit from which a passage is taken to answer the question.
const ANSWERS: f32 = -0.5;

/// A passage, and as much of it as can be said aloud.
#[derive(Clone, Debug)]
pub struct Quotation {
    pub passage: Passage,
    pub excerpt: String,
}

impl Inquiry<'_> {
    /// The answer and how well it fits, from 0 to 1.
    pub fn answer(&mut self, question: &Claim) -> Result<Option<(Quotation, f32)>> {
        let text = if question.unsure.is_some() { self.respell(&question.text) } else { question.text.clone() };
        let wanted = grammar::wanted(&text, self.language);
        let evidence = self.evidence(&text, &question.before)?;
        for e in evidence.iter().take(3) { crate::probe!("answer", e.sentence, e.premise, e.relevance, wanted, e.vocabulary.overlap(&e.sentence)); }
        let answer = evidence.iter().take_while(|evidence| evidence.relevance >= ANSWERS).find_map(|evidence| {
            let key = match wanted {
                Some(wanted) => Some(wanted_value(evidence, wanted, self.language)?),
                None => None,
            };
            let Evidence { passage, sentence, relevance, .. } = evidence;
            let excerpt = excerpt(&passage.text, sentence, key, passage.language);
            Some((Quotation { passage: passage.clone(), excerpt }, 1.0 / (1.0 + (ANSWERS - 1.0 - relevance).exp())))
        });
        Ok(answer)
    }
}

/// Of the values of the wanted kind that the question does not hold itself, the one nearest to its words.
fn wanted_value(evidence: &Evidence, wanted: Wanted, language: Language) -> Option<&str> {
    let Passage { text, language: written_in, .. } = &evidence.passage;
    let asked = Vocabulary::of(&evidence.sentence, language);
    let mut spans = match wanted {
        Wanted::Name => grammar::terms(text, *written_in),
        _ => (quantities::find(text, *written_in).into_iter())
            .filter(|quantity| match quantity.kind {
                Kind::Year | Kind::Month | Kind::Day => wanted == Wanted::Time,
                Kind::Duration => true,
                _ => wanted == Wanted::Amount,
            })
            .map(|quantity| quantity.number_span)
            .collect(),
    };
    spans.retain(|span| !asked.has_name(&text[span.clone()]));
    let words = crate::language::words::split(text);
    let echoes = words.iter().filter(|word| asked.has_any(word.text)).map(|word| word.span.start);
    let echoes: Vec<usize> = echoes.collect();
    let distance = |start: usize| echoes.iter().map(|echo| echo.abs_diff(start)).sum::<usize>();
    spans.into_iter().min_by_key(|span| distance(span.start)).map(|span| &text[span])
}
