//! Finds a fact about the current topic that nobody has said.

use anyhow::Result;

use super::excerpt::{MAX_WORDS, excerpt};
use super::vocabulary::Vocabulary;
use super::{Inquiry, Quotation, Sentence, grammar};
use crate::knowledge::{Passage, Query};
use crate::language::words;
use crate::text_models::similarity;

const SEARCHED: usize = 24;
const MIN_WORDS: usize = 8;
/// A sentence that shares more of its words with the talk than this is no news.
const ALREADY_SAID: f32 = 0.6;
/// Similarity to the talk at which a passage does not fit at all, and at which it fits fully.
const FIT: (f32, f32) = (0.3, 0.55);

impl Inquiry<'_> {
    /// `recent` are the lines on the topic, `all` what was said in this sitting, Kibitz's own words included.
    pub fn remark(&mut self, recent: &[Sentence], all: &str) -> Result<Option<(Quotation, f32)>> {
        let talk = recent.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
        let mut topic: Vec<f32> = Vec::new();
        for Sentence { embedding, .. } in recent {
            topic.resize(embedding.len(), 0.0);
            topic.iter_mut().zip(embedding).for_each(|(sum, value)| *sum += value);
        }
        let length = similarity(&topic, &topic).sqrt();
        if length == 0.0 {
            return Ok(None);
        }
        topic.iter_mut().for_each(|value| *value /= length);
        let (named, said) = (Vocabulary::of(&talk, self.language), Vocabulary::of(all, self.language));
        let query = Query { text: &talk, embedding: &topic, context: &[], language: self.language };
        let hits = self.search(&query, SEARCHED)?.into_iter().filter(|hit| {
            let (known, all) = said.overlap(&hit.passage.text);
            hit.passage.language == self.language
                && stands_alone(&hit.passage)
                && subject(&hit.passage).is_some_and(|subject| named.has(&subject))
                && (known as f32) < ALREADY_SAID * all as f32
        });
        let best = hits.max_by(|a, b| a.similarity.total_cmp(&b.similarity));
        crate::probe!("remark", talk, best.as_ref().map(|h| (&h.passage.text, h.similarity)));
        Ok(best.map(|hit| {
            let excerpt = excerpt(&hit.passage.text, "", None, self.language);
            (Quotation { passage: hit.passage, excerpt }, ((hit.similarity - FIT.0) / (FIT.1 - FIT.0)).clamp(0.0, 1.0))
        }))
    }
}

/// The stem of a word of the title that the sentence itself uses.
fn subject(passage: &Passage) -> Option<String> {
    let own = Vocabulary::of(&passage.text, passage.language);
    words::content_stems(&passage.title, passage.language).into_iter().rev().find(|stem| own.has(stem))
}

/// Whether the sentence makes sense, whole, to people who have not read its article.
fn stands_alone(passage: &Passage) -> bool {
    let Passage { text, language, .. } = passage;
    (MIN_WORDS..=MAX_WORDS).contains(&text.split_whitespace().count())
        && text.ends_with('.')
        && !grammar::leans_back(text, *language)
}
