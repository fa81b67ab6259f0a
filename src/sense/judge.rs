//! Decides whether the library supports or refutes a claim.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::assessment::Assessment;
use super::repair::Fix;
use super::{Inquiry, Quotation, grammar};
use crate::language::{quantities, words};

/// The probability from which a text is taken to follow from a source.
pub(super) const FOLLOWS: f32 = 0.8;
const NEARLY: f32 = 0.75;

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub text: String,
    /// The sentences before it, oldest first.
    pub before: Vec<String>,
    /// For a claim that was heard and not typed: the words that the recogniser was unsure of.
    pub unsure: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Supported,
    Refuted,
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    /// How surely the claim is refuted, from 0 to 1.
    pub score: f32,
    /// The part of the sentence that was judged, with a name for its pronoun.
    pub claim: String,
    /// Present unless the verdict is unknown.
    pub source: Option<Quotation>,
    pub fix: Option<Fix>,
    /// Whether the judge has proved precise enough to speak.
    pub proven: bool,
}

impl Finding {
    fn unknown(claim: &str, score: f32) -> Self {
        Self { verdict: Verdict::Unknown, score, claim: claim.to_owned(), source: None, fix: None, proven: false }
    }
}

impl Inquiry<'_> {
    pub fn check(&mut self, claim: &Claim) -> Result<Finding> {
        let assessments = self.assess(claim)?;
        // Where one passage supports what another seems to refute, the speaker gets the benefit of the doubt.
        let supporting = assessments.iter().find(|assessment| assessment.supports);
        let Some(best) = supporting.or_else(|| assessments.iter().max_by(|a, b| a.score.total_cmp(&b.score))) else {
            return Ok(Finding::unknown(&claim.text, 0.0));
        };
        // A passage that leans on the one before is read with it, and may owe its score to that one.
        let is_leant_on = |it: &&Assessment| best.source.passage.before.as_ref() == Some(&it.source.passage.text);
        let earlier =
            assessments.iter().filter(is_leant_on).find(|it| !best.supports && it.score >= NEARLY * best.score);
        let (score, best) = (best.score, earlier.unwrap_or(best));
        let Assessment { claim: judged, source, fix, supports, .. } = best.clone();
        let judge = self.judge_for(source.passage.language)?;
        let verdict = match supports {
            true if !best.is_all_that_was_claimed => return Ok(Finding::unknown(&judged, 0.0)),
            true => Verdict::Supported,
            false if score < judge.threshold => return Ok(Finding::unknown(&judged, score)),
            false if self.may_be_misheard(best, claim) => {
                return Ok(Finding::unknown(&judged, 0.0));
            }
            false => Verdict::Refuted,
        };
        Ok(Finding { verdict, score, claim: judged, source: Some(source), fix, proven: judge.proven })
    }

    /// Whether `text` says no more than the source does.
    pub fn follows_from(&mut self, text: &str, source: &Quotation) -> Result<bool> {
        let judge = self.judge_for(source.passage.language)?;
        Ok(self.relate(&judge, &super::evidence::premise(&source.passage), text)?.entailment >= FOLLOWS)
    }

    /// Whether the refutation hangs on a word that may not have been said.
    fn may_be_misheard(&self, refutation: &Assessment, claim: &Claim) -> bool {
        let language = self.language;
        let key = refutation.fix.as_ref().map_or(&refutation.claim, |fix| &fix.wrong);
        let (key_words, has_number) = (words::split(key), !quantities::find(key, language).is_empty());
        let is_key = |word: &words::Word| {
            (!word.is_small(language) || grammar::is_negated(word.text, language))
                && key_words.iter().any(|key| key.lower == word.lower)
        };
        // The claim has digits by now, so a number word is recognised by being one.
        let is_number_word =
            |heard: &str| heard.contains(char::is_alphabetic) && !quantities::find(heard, language).is_empty();
        let mut unsure = claim.unsure.iter().flatten().filter(|heard| claim.text.contains(heard.as_str()));
        unsure.any(|heard| has_number && is_number_word(heard) || words::split(heard).iter().any(is_key))
    }
}
