//! Finds a fact about the current topic that nobody has said.

use anyhow::Result;

use super::excerpt::{MAX_WORDS, excerpt, without_asides};
use super::vocabulary::Vocabulary;
use super::{Inquiry, Line, Quotation, grammar};
use crate::knowledge::{Hit, Origin, Passage, Query};
use crate::language::{quantities, words};
use crate::text_models::similarity;

const SEARCHED: usize = 120;
/// How often a subject that is no name must have come up.
const MENTIONS: usize = 3;
/// A sentence that names its subject later than this is about something else from the article.
const NAMED_WITHIN: usize = 7;
const MIN_WORDS: usize = 8;
/// A sentence that shares more of its words with the talk than this is no news.
const ALREADY_SAID: f32 = 0.6;
/// How much less each older line counts.
const FADE: f32 = 0.88;
/// Similarity to the talk at which a passage does not fit at all, and at which it fits fully.
const FIT: (f32, f32) = (0.1, 0.45);
/// What a sentence gains, in similarity, by having a figure to offer.
const HAS_FIGURE: f32 = 0.05;

impl Inquiry<'_> {
    /// `recent` are the last lines, newest first. `all` is what was said in this sitting, Kibitz's own words included.
    pub fn remark(&mut self, recent: &[Line], all: &str) -> Result<Option<(Quotation, f32)>> {
        let language = self.language;
        let mut topic: Vec<f32> = Vec::new();
        for (age, Line { whole, substance, .. }) in (0..).zip(recent) {
            topic.resize(whole.embedding.len(), 0.0);
            topic.iter_mut().zip(&whole.embedding).for_each(|(sum, value)| *sum += value * substance * FADE.powi(age));
        }
        let length = similarity(&topic, &topic).sqrt();
        if length == 0.0 {
            return Ok(None);
        }
        topic.iter_mut().for_each(|value| *value /= length);
        let lines: Vec<&str> = recent.iter().map(|line| line.whole.text.as_str()).collect();
        let names = lines.iter().flat_map(|line| {
            grammar::terms(line, language).into_iter().filter(|term| term.start > 0).map(|term| &line[term])
        });
        let names = names.collect::<Vec<_>>().join(" ");
        // A stray "school" or "church" is no talk about the article of that name.
        let (named, stems) = (Vocabulary::of(&names, language), words::content_stems(&lines.join(" "), language));
        let is_talked_of = |title: &str| {
            let (known, all) = named.overlap(title);
            let is_frequent = |own: &String| stems.iter().filter(|stem| *stem == own).count() >= MENTIONS;
            2 * known >= all || words::content_stems(title, language).iter().all(is_frequent)
        };
        let said = Vocabulary::of(all, language);
        let query = Query { text: &names, embedding: &topic, context: &[], language };
        let hits = self.search(&query, SEARCHED)?.into_iter().filter(|Hit { passage, .. }| {
            let (known, all) = said.overlap(&passage.text);
            passage.language == language
                && passage.origin != Origin::Website
                && stands_alone(passage)
                && is_talked_of(&passage.title)
                && (known as f32) < ALREADY_SAID * all as f32
        });
        let merit = |hit: &Hit| {
            hit.similarity + HAS_FIGURE * f32::from(!quantities::find(&hit.passage.text, language).is_empty())
        };
        let best = hits.max_by(|a, b| merit(a).total_cmp(&merit(b)));
        Ok(best.map(|hit| {
            let excerpt = excerpt(&hit.passage.text, "", None, language);
            (Quotation { passage: hit.passage, excerpt }, ((hit.similarity - FIT.0) / (FIT.1 - FIT.0)).clamp(0.0, 1.0))
        }))
    }
}

/// Whether the sentence makes sense, whole, to people who have not read its article.
fn stands_alone(passage: &Passage) -> bool {
    let Passage { text, title, language, .. } = passage;
    let names_subject_within = |words: usize| {
        Vocabulary::of(&text.split_whitespace().take(words).collect::<Vec<_>>().join(" "), *language).has_any(title)
    };
    (MIN_WORDS..=MAX_WORDS).contains(&without_asides(text).split_whitespace().count())
        && text.trim_end_matches(['"', '”', '“']).ends_with('.')
        // After the name, a pronoun leans on that.
        && (names_subject_within(1) || names_subject_within(NAMED_WITHIN) && !grammar::leans_back(text, *language))
}
