//! The job that searches what was said in this sitting. That is never evidence, so it never enters the library.

use anyhow::Result;
use kibitz_gates::Id;

use super::{LookedUp, Outcome, Workshop};
use crate::language::{Language, words};
use crate::sense::{Claim, Finding, Inquiry, Verdict, grammar};
use crate::text_models::similarity;
use crate::work::{Job, Priority, Step, Ticket};

const MAX_QUOTED: usize = 3;
/// A sentence is about the subject if it has this share of its words, or is this close in meaning.
const SHARED_WORDS: f32 = 0.5;
const CLOSE: f32 = 0.5;
/// What a sentence inherits from the one that it answers or goes on from.
const FOLLOWS: f32 = 0.9;
/// A question tells less than its answer.
const QUESTION: f32 = 0.6;

/// One sentence of the sitting.
#[derive(Clone)]
pub struct Remembered {
    pub speaker: Option<String>,
    pub text: String,
    /// Empty for one that has not been read.
    pub embedding: Vec<f32>,
    pub is_claim: bool,
}

pub struct Recalled {
    /// In the order in which it was said.
    pub said: Vec<Remembered>,
    /// The library's verdict on a claim among it.
    pub finding: Option<Box<Finding>>,
    /// What to reply if nothing was said.
    pub otherwise: Option<LookedUp>,
}

impl Workshop {
    /// `talk` is oldest first.
    pub fn recall(
        &self,
        ticket: &Ticket,
        id: Id,
        subject: String,
        talk: Vec<Remembered>,
        mut otherwise: Option<LookedUp>,
        language: Language,
    ) -> Job<Outcome> {
        let faculties = self.faculties.clone();
        Job::new(Priority::Reply, ticket, move || {
            let mut inquiry = faculties.sense.inquiry(language);
            let outcome = match recall(&mut inquiry, &subject, &talk, otherwise.take(), language) {
                Ok(recalled) => Outcome::Recalled { id, recalled },
                Err(error) => Outcome::Failed { id: None, error },
            };
            Step::last(outcome, inquiry.cost())
        })
    }
}

fn recall(
    inquiry: &mut Inquiry,
    subject: &str,
    talk: &[Remembered],
    otherwise: Option<LookedUp>,
    language: Language,
) -> Result<Recalled> {
    // Somebody who did not ask for the talk gets it only if it has their words.
    let meaning = if otherwise.is_none() { inquiry.embed(subject)? } else { Vec::new() };
    let chosen = most_fitting(subject, &meaning, talk, language);
    let mut findings = Vec::new();
    for &index in chosen.iter().filter(|index| talk[**index].is_claim) {
        let before = talk[index.saturating_sub(MAX_QUOTED)..index].iter().map(|said| said.text.clone()).collect();
        findings.push(inquiry.check(&Claim { text: talk[index].text.clone(), before, ..Claim::default() })?);
    }
    let with = |verdict| findings.iter().find(|finding| finding.verdict == verdict && finding.proven);
    // "The article agrees" would be heard as covering all that is quoted.
    let finding = with(Verdict::Refuted).or(with(Verdict::Supported).filter(|_| chosen.len() == 1));
    let said = chosen.iter().map(|index| talk[*index].clone()).collect();
    Ok(Recalled { said, finding: finding.cloned().map(Box::new), otherwise })
}

/// Indices into `talk`, in order. Without a subject, that of the last sentence.
fn most_fitting(subject: &str, meaning: &[f32], talk: &[Remembered], language: Language) -> Vec<usize> {
    let wanted = words::content_stems(subject, language);
    if wanted.is_empty() {
        return Vec::from_iter(talk.len().checked_sub(1));
    }
    let own_fit = |said: &Remembered| {
        let stems = words::content_stems(&said.text, language);
        let shared = wanted.iter().filter(|stem| stems.contains(stem)).count() as f32 / wanted.len() as f32;
        let close = if said.embedding.len() == meaning.len() { similarity(meaning, &said.embedding) } else { 0.0 };
        if shared >= SHARED_WORDS || close >= CLOSE { shared + close.max(0.0) } else { 0.0 }
    };
    let own: Vec<f32> = talk.iter().map(own_fit).collect();
    let is_question = |index: usize| talk[index].text.ends_with('?');
    let fit = |index: usize| {
        let goes_on = |before: &usize| is_question(*before) || grammar::leans_back(&talk[index].text, language);
        let inherited = index.checked_sub(1).filter(goes_on).map_or(0.0, |before| FOLLOWS * own[before]);
        own[index].max(inherited) * if is_question(index) { QUESTION } else { 1.0 }
    };
    let mut fitting: Vec<_> = (0..talk.len()).rev().map(|index| (index, fit(index))).filter(|it| it.1 > 0.0).collect();
    fitting.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut chosen: Vec<_> = fitting.into_iter().take(MAX_QUOTED).map(|(index, _)| index).collect();
    chosen.sort_unstable();
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_brings_back_its_sentences_with_their_answers_and_sequels() {
        let talk = [
            "Which hotel was it?",
            "The one by the harbour.",
            "Pass the salt.",
            "The hotels there are dear.",
            "They charge for breakfast.",
            "It is raining.",
        ];
        let talk = talk.map(|text| Remembered { speaker: None, text: text.into(), embedding: vec![], is_claim: false });
        let recalled = |subject| most_fitting(subject, &[], &talk, Language::ENGLISH);
        assert_eq!([recalled("hotel"), recalled("flight"), recalled("")], [vec![1, 3, 4], vec![], vec![5]]);
    }
}
