//! Whether the table has meanwhile done what Kibitz was about to do.

use super::grammar::Wanted;
use super::triage::Reading;
use super::vocabulary::Vocabulary;
use super::{Finding, Quotation, Sentence, grammar};
use crate::language::quantities::{self, Agreement};
use crate::language::{Language, words};

/// An objection has to be plain, unless it takes up a word of the claim or of its source.
const OBJECTION: f32 = 0.7;
const OBJECTION_ON_THE_SUBJECT: f32 = 0.4;
const CLAIM: f32 = 0.5;
const SHRUG: f32 = 0.3;
const COMFORT: f32 = 0.5;
const SETTLES: f32 = 0.5;
/// More turns later than this, an objection or a bare number is about something else.
pub const DIRECT_RESPONSE: usize = 2;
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
    /// `later` is what was said since, each sentence with how many turns later it came.
    pub fn is_settled_by(&self, later: &[(usize, &Sentence)], language: Language) -> bool {
        let reads = |head: fn(&Reading) -> bool| later.iter().any(|(_, sentence)| head(&sentence.reading));
        let mut later = later.iter().copied();
        match self {
            Self::FalseClaim(finding) => later.any(|(turns, sentence)| {
                turns <= DIRECT_RESPONSE && objects(sentence, finding, language)
                    || gives_right_value(&sentence.text, finding, language)
            }),
            Self::Question { question, answer } => later.any(|(turns, sentence)| {
                sentence.reading.shrug < SHRUG
                    && (echoes(&sentence.text, question, answer, language)
                        || turns <= DIRECT_RESPONSE && has_a_go(sentence, question, language))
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

fn objects(Sentence { text, reading, .. }: &Sentence, finding: &Finding, language: Language) -> bool {
    let said = Vocabulary::of(text, language);
    let (shared, all) = said.overlap(&finding.claim);
    let is_on_the_subject = shared > 0 || finding.source.as_ref().is_some_and(|source| said.has_any(&source.excerpt));
    let denies =
        2 * shared > all && grammar::is_negated(text, language) != grammar::is_negated(&finding.claim, language);
    denies || reading.objection >= if is_on_the_subject { OBJECTION_ON_THE_SUBJECT } else { OBJECTION }
}

fn gives_right_value(text: &str, finding: &Finding, language: Language) -> bool {
    let Some(source) = &finding.source else { return false };
    let echoes_source = || echoes(text, &finding.claim, source, language);
    match &finding.fix {
        Some(fix) if fix.is_number => {
            let stated = quantities::find(&fix.right, source.passage.language);
            let agrees =
                |said| stated.iter().any(|stated| quantities::compare(said, stated) == Some(Agreement::Agrees));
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
    // Whole stems only: after a question about "Kraft", "Lorentzkraft" is news.
    let known = words::content_stems(&format!("{earlier} {}", source.passage.title), language);
    let stated = Vocabulary::of(&source.excerpt, language);
    let text = quantities::to_digits(text, language);
    let is_value = |word: &words::Word| word.is_capitalised() || word.text.starts_with(|c: char| c.is_ascii_digit());
    let news = words::split(&text)
        .into_iter()
        .filter(|word| stated.has_any(word.text) && !known.contains(&word.stem(language)));
    news.map(|word| if is_value(&word) { 2 } else { 1 }).sum::<u32>() >= 2
}

/// Whether somebody tries an answer, rightly or wrongly: a claim, a statement on the subject, or a bare number.
fn has_a_go(sentence: &Sentence, question: &str, language: Language) -> bool {
    let text = &sentence.text;
    let is_bare_number = matches!(grammar::wanted(question, language), Some(Wanted::Time | Wanted::Amount))
        && words::split(text).len() <= SHORT_ANSWER
        && !quantities::find(text, language).is_empty();
    let names = grammar::terms(question, language).into_iter().filter(|term| term.start > 0);
    let is_on_the_subject = !sentence.is_question() && names.into_iter().any(|name| text.contains(&question[name]));
    sentence.reading.claim >= CLAIM
        || (is_bare_number || is_on_the_subject) && !grammar::is_about_speakers(text, language)
}
