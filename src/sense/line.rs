//! The quick first reading that every line gets.

use std::ops::Range;

use anyhow::Result;

use super::triage::Reading;
use super::{Inquiry, grammar, referents};
use crate::knowledge::Query;
use crate::language::{Language, sentences};

/// A line past this is a monologue or a paste; the rest of it is read as one piece.
const MAX_SENTENCES: usize = 12;
const WINDOW: usize = 4;
/// In words.
const OPENING: usize = 5;
/// Similarity to the closest passage at which a line has no substance, and at which it has all.
const SUBSTANCE: (f32, f32) = (0.22, 0.5);

const CLAIM: f32 = 0.1;
/// Anything less plain is read closely once it has been refuted.
pub const NOT_ASSERTED: f32 = 0.85;
const QUESTION: f32 = 0.5;
/// For a sentence with neither a question mark nor a question word.
const UNMARKED_QUESTION: f32 = 0.85;
const PLAIN_OBJECTION: f32 = 0.6;
/// Only worth a closer reading.
const DISTRESS: f32 = 0.3;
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
    /// Each run of [`WINDOW`] sentences of a longer line. Heard speech runs several people's turns together.
    windows: Vec<Sentence>,
    /// How much the library knows about it, from 0 to 1.
    pub substance: f32,
}

/// Some sentences of a line, and how surely they are of a kind.
pub struct Stretch {
    pub score: f32,
    pub sentences: Range<usize>,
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
        let windows = parts.windows(WINDOW).filter(|_| parts.len() > WINDOW);
        let windows = windows.map(|window| self.read_sentence(&window.join(" "))).collect::<Result<_>>()?;
        let query = Query { text, embedding: &whole.embedding, context: &[], language: self.language };
        let closest = self.search(&query, 3)?.iter().map(|hit| hit.similarity).fold(0.0, f32::max);
        let substance = ((closest - SUBSTANCE.0) / (SUBSTANCE.1 - SUBSTANCE.0)).clamp(0.0, 1.0);
        Ok(Line { whole, sentences, windows, substance })
    }

    fn read_sentence(&mut self, text: &str) -> Result<Sentence> {
        let embedding = self.embed(text)?;
        let mut reading = self.sense.triage.read(text, &embedding);
        // "Other way round, ..." objects in its first words, and the rest of a long sentence drowns them out.
        let words = |text: &str| text.split_whitespace().count();
        if let Some((opening, _)) =
            text.split_once(", ").filter(|(it, rest)| words(it) <= OPENING && words(rest) > OPENING)
        {
            let opening = format!("{opening}.");
            let objection = self.sense.triage.read(&opening, &self.embed(&opening)?).objection;
            reading.objection = reading.objection.max(if objection >= PLAIN_OBJECTION { objection } else { 0.0 });
        }
        Ok(Sentence { text: text.to_owned(), reading, embedding })
    }
}

impl Sentence {
    pub(super) fn is_question(&self) -> bool {
        self.text.trim_end().ends_with('?')
    }

    /// "Does she get free books?" is about somebody's life, however factual it sounds.
    pub fn is_open_question(&self, language: Language) -> bool {
        let has_question_word = grammar::question_word(&self.text, language).is_some();
        let bar = if self.is_question() || has_question_word && self.is_rather_a_question() {
            QUESTION
        } else {
            UNMARKED_QUESTION
        };
        self.reading.factual_question >= bar && (has_question_word || !referents::has_pronoun(&self.text, language))
    }

    /// The recogniser often leaves the question mark out.
    fn is_rather_a_question(&self) -> bool {
        self.reading.factual_question >= QUESTION && self.reading.factual_question > self.reading.claim
    }
}

impl Line {
    /// Whether `sentence`, one of this line's, is worth the judge's time.
    pub fn claims(&self, sentence: &Sentence) -> bool {
        let meant = sentence.reading.not_asserted.max(self.whole.reading.not_asserted) < NOT_ASSERTED;
        sentence.reading.claim >= CLAIM && meant && !sentence.is_rather_a_question()
    }

    pub fn join(sentences: &[Sentence]) -> String {
        sentences.iter().map(|sentence| sentence.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// The stretch that scores highest at or above `bar`.
    fn strongest(&self, score: impl Fn(&Sentence) -> f32, bar: f32, with_sentences: bool) -> Option<Stretch> {
        let windows = self.windows.iter().zip((0..).map(|first| first..first + WINDOW));
        let sentences = self.sentences.iter().zip((0..).map(|it| it..it + 1)).filter(|_| with_sentences);
        let stretches = [(&self.whole, 0..self.sentences.len())].into_iter().chain(windows).chain(sentences);
        stretches
            .map(|(stretch, sentences)| Stretch { score: score(stretch), sentences })
            .filter(|it| it.score >= bar)
            .max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// Where the speaker may be in real distress.
    pub fn distress(&self, language: Language) -> Option<Stretch> {
        let score = |it: &Sentence| if grammar::is_personal(&it.text, language) { it.reading.distress } else { 0.0 };
        self.strongest(score, DISTRESS, false)
    }

    /// Where the line asks the table to settle a choice.
    pub fn decision(&self) -> Option<Stretch> {
        self.strongest(|it| it.reading.decision, DECISION, true)
    }
}
