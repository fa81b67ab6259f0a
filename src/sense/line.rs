//! The quick first reading that every line gets.

use anyhow::Result;

use super::triage::Reading;
use super::{Inquiry, grammar};
use crate::knowledge::Query;
use crate::language::{Language, sentences};

/// A line past this is a monologue or a paste; the rest of it is read as one piece.
const MAX_SENTENCES: usize = 12;
/// Similarity to the closest passage at which a line has no substance, and at which it has all.
const SUBSTANCE: (f32, f32) = (0.22, 0.5);

const CLAIM: f32 = 0.1;
const NOT_ASSERTED: f32 = 0.75;
const QUESTION: f32 = 0.25;
/// For "I wonder how ...", and for transcripts without punctuation.
const UNMARKED_QUESTION: f32 = 0.85;
const DISTRESS: f32 = 0.7;
const DECISION: f32 = 0.85;

#[derive(Clone, Debug)]
pub struct Sentence {
    pub text: String,
    pub embedding: Vec<f32>,
    pub reading: Reading,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// All its sentences as one.
    pub whole: Sentence,
    pub sentences: Vec<Sentence>,
    /// How much the library knows about it, from 0 to 1.
    pub substance: f32,
}

impl Inquiry<'_> {
    pub fn read(&mut self, text: &str) -> Result<Line> {
        let whole = self.read_sentence(text)?;
        let mut parts: Vec<String> = sentences::split(text, self.language).into_iter().map(str::to_owned).collect();
        if parts.len() > MAX_SENTENCES {
            let rest = parts.split_off(MAX_SENTENCES).join(" ");
            parts.push(rest);
        }
        let sentences = match parts.len() {
            0 | 1 => vec![whole.clone()],
            _ => parts.iter().map(|part| self.read_sentence(part)).collect::<Result<_>>()?,
        };
        let query = Query { text, embedding: &whole.embedding, context: &[], language: self.language };
        let closest = self.search(&query, 3)?.iter().map(|hit| hit.similarity).fold(0.0, f32::max);
        let substance = ((closest - SUBSTANCE.0) / (SUBSTANCE.1 - SUBSTANCE.0)).clamp(0.0, 1.0);
        Ok(Line { whole, sentences, substance })
    }

    fn read_sentence(&mut self, text: &str) -> Result<Sentence> {
        let embedding = self.embed(text)?;
        crate::probe!("triage", text, self.sense.triage.read(text, &embedding).per_head().map(|p| (p * 100.0) as u8));
        Ok(Sentence { text: text.to_owned(), reading: self.sense.triage.read(text, &embedding), embedding })
    }
}

impl Sentence {
    pub(super) fn is_question(&self) -> bool {
        self.text.trim_end().ends_with('?')
    }

    pub fn asks_for_a_fact(&self) -> bool {
        self.reading.factual_question >= QUESTION
    }

    pub fn is_open_question(&self) -> bool {
        self.asks_for_a_fact() && (self.is_question() || self.reading.factual_question >= UNMARKED_QUESTION)
    }
}

impl Line {
    /// Whether `sentence`, one of this line's, is worth the judge's time.
    pub fn claims(&self, sentence: &Sentence) -> bool {
        let meant = sentence.reading.not_asserted.max(self.whole.reading.not_asserted) < NOT_ASSERTED;
        sentence.reading.claim >= CLAIM
            && meant
            && !(sentence.is_open_question() && sentence.reading.factual_question > sentence.reading.claim)
    }

    fn strongest(&self, head: impl Fn(&Reading) -> f32, bar: f32) -> Option<f32> {
        let readings = self.sentences.iter().chain([&self.whole]).map(|sentence| head(&sentence.reading));
        readings.reduce(f32::max).filter(|strength| *strength >= bar)
    }

    /// How surely the speaker is in real distress, if at all.
    pub fn distress(&self, language: Language) -> Option<f32> {
        Some(self.whole.reading.distress)
            .filter(|it| *it >= DISTRESS && grammar::is_personal(&self.whole.text, language))
    }

    /// How surely the line asks the table to settle a choice, if at all.
    pub fn decision(&self) -> Option<f32> {
        self.strongest(|reading| reading.decision, DECISION)
    }
}
