//! Whether the table has meanwhile done what Kibitz was about to do.

use super::triage::Reading;
use super::vocabulary::Vocabulary;
use super::{Finding, Quotation, Sentence, grammar};
use crate::language::quantities::{self, Agreement};
use crate::language::{Language, words};

const OBJECTION: f32 = 0.3;
const CLAIM: f32 = 0.6;
const SHRUG: f32 = 0.5;
const COMFORT: f32 = 0.6;
const SETTLES: f32 = 0.6;
/// Later than this many sentences, an objection or a bare name is about something else.
const DIRECT_RESPONSE: usize = 5;
const SHORT_ANSWER: usize = 6;

/// What a contribution responds to.
#[derive(Clone, Debug)]
pub enum Cause {
    FalseClaim(Box<Finding>),
    Question { question: String, answer: Box<Quotation> },
    Distress,
    Choice,
    Fact(Box<Quotation>),
}

impl Cause {
    /// `later` is what was said since, oldest first.
    pub fn is_settled_by(&self, later: &[&Sentence], language: Language) -> bool {
        let reads = |head: fn(&Reading) -> bool| later.iter().any(|sentence| head(&sentence.reading));
        let mut later = later.iter().enumerate().map(|(index, sentence)| (index < DIRECT_RESPONSE, sentence));
        match self {
            Self::FalseClaim(finding) => later.any(|(direct, sentence)| {
                direct && (sentence.reading.objection >= OBJECTION || denies(&sentence.text, &finding.claim, language))
                    || gives_right_value(&sentence.text, finding, language)
            }),
            Self::Question { question, answer } => later.any(|(direct, sentence)| {
                sentence.reading.shrug < SHRUG
                    && (echoes(&sentence.text, question, answer, language)
                        || direct && sentence.reading.claim >= CLAIM
                        || direct && is_short_answer(&sentence.text, question, language))
            }),
            Self::Distress => reads(|reading| reading.comfort >= COMFORT),
            Self::Choice => reads(|reading| reading.settles >= SETTLES),
            Self::Fact(fact) => later.any(|(_, sentence)| {
                let (known, all) = Vocabulary::of(&sentence.text, language).overlap(&fact.excerpt);
                2 * known > all
            }),
        }
    }
}

/// Whether `text` has most of the claim's words, with the negation the other way round.
fn denies(text: &str, claim: &str, language: Language) -> bool {
    let (shared, all) = Vocabulary::of(text, language).overlap(claim);
    2 * shared > all && grammar::is_negated(text, language) != grammar::is_negated(claim, language)
}

fn gives_right_value(text: &str, finding: &Finding, language: Language) -> bool {
    let Some(source) = &finding.source else { return false };
    let echoes_source = || echoes(text, &finding.claim, source, language);
    match &finding.fix {
        Some(fix) if fix.is_number => {
            let stated = quantities::find(&fix.right, source.passage.language);
            let agrees = |said| stated.iter().any(|stated| quantities::compare(said, stated) == Some(Agreement::Agrees));
            quantities::find(text, language).iter().any(agrees)
        }
        Some(fix) => {
            let (said, claimed) = (Vocabulary::of(text, language), Vocabulary::of(&finding.claim, language));
            words::split(&fix.right).iter().any(|word| said.has_name(word.text) && !claimed.has_name(word.text))
                || !fix.is_sure && echoes_source()
        }
        None => echoes_source(),
    }
}

/// Whether `text` brings up something of the source that `earlier` did not.
fn echoes(text: &str, earlier: &str, source: &Quotation, language: Language) -> bool {
    let known = Vocabulary::of(&format!("{earlier} {}", source.passage.title), language);
    let stated = Vocabulary::of(&source.excerpt, language);
    let text = quantities::to_digits(text, language);
    let is_value = |word: &words::Word| word.is_capitalised() || word.text.starts_with(|c: char| c.is_ascii_digit());
    let news = words::split(&text).into_iter().filter(|word| stated.has_any(word.text) && !known.has_any(word.text));
    news.map(|word| if is_value(&word) { 2 } else { 1 }).sum::<u32>() >= 2
}

/// A few words with a number where one was asked for: somebody has had a go, rightly or wrongly.
fn is_short_answer(text: &str, question: &str, language: Language) -> bool {
    matches!(grammar::wanted(question, language), Some(grammar::Wanted::Time | grammar::Wanted::Amount))
        && words::split(text).len() <= SHORT_ANSWER
        && !grammar::is_about_speakers(text, language)
        && !quantities::find(text, language).is_empty()
}
