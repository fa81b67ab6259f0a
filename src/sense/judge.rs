//! Decides whether the library supports or refutes a claim.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::assessment::Assessment;
use super::corroboration::corroborated;
use super::repair::Fix;
use super::{Exchange, Inquiry, Quotation, excerpt, grammar};
use crate::language::{quantities, words};

/// The probability from which a text is taken to follow from a source.
pub(super) const FOLLOWS: f32 = 0.8;
/// A passage with this share of the best one's score refutes the claim too.
const NEARLY: f32 = 0.75;

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub text: String,
    /// The sentences before it, oldest first.
    pub before: Vec<String>,
    /// For a claim that was heard and not typed: the words that the recogniser was unsure of.
    pub unsure: Option<Vec<String>>,
    /// For an overheard claim, which may be a joke or a quotation: its turn, after the one before.
    pub setting: Option<Exchange>,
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
    fn unknown(claim: &Claim, score: f32) -> Self {
        Self { verdict: Verdict::Unknown, score, claim: claim.text.clone(), source: None, fix: None, proven: false }
    }
}

impl Inquiry<'_> {
    pub fn check(&mut self, claim: &Claim) -> Result<Finding> {
        let mut assessments = self.assess(claim)?;
        // Where one passage supports what another seems to refute, the speaker gets the benefit of the doubt.
        if let Some(support) = assessments.iter().find(|assessment| assessment.supports) {
            let is_whole = support.is_all_that_was_claimed;
            return if is_whole {
                self.finding(Verdict::Supported, support, 0.0)
            } else {
                Ok(Finding::unknown(claim, 0.0))
            };
        }
        assessments.sort_by(|a, b| b.score.total_cmp(&a.score));
        let Some(best) = assessments.first() else { return Ok(Finding::unknown(claim, 0.0)) };
        let score = best.score;
        if score < self.judge_for(best.source.passage.language)?.threshold {
            return Ok(Finding::unknown(claim, score));
        }
        let mut refuting: Vec<_> = assessments.iter().filter(|it| it.score >= NEARLY * score).collect();
        // A passage that leans on the one before is read with it, and may owe its score to that one.
        refuting.sort_by_key(|it| best.source.passage.before.as_ref() != Some(&it.source.passage.text));
        let Some(refutation) = corroborated(&refuting).filter(|it| !self.may_be_misheard(it, claim)) else {
            return Ok(Finding::unknown(claim, 0.0));
        };
        match &claim.setting {
            Some(setting) if !self.is_meant(setting)? => Ok(Finding::unknown(claim, 0.0)),
            _ => self.finding(Verdict::Refuted, refutation, score).and_then(|it| self.quoting_the_point(it)),
        }
    }

    /// With no value to steer by, the excerpt of a long sentence is its beginning, and the point may come at its end.
    fn quoting_the_point(&mut self, mut finding: Finding) -> Result<Finding> {
        let Some(source) = finding.source.as_mut().filter(|_| finding.fix.is_none()) else { return Ok(finding) };
        let Some(ending) = excerpt::ending(&source.passage.text, source.passage.language) else { return Ok(finding) };
        let judge = self.judge_for(source.passage.language)?;
        let mut refutes = |quote: &str| {
            let premise = format!("{}: {quote}", source.passage.title);
            anyhow::Ok(self.second_opinion(&judge, &premise, &finding.claim)?.map_or(0.0, |it| it.contradiction))
        };
        if refutes(&ending)? > refutes(&source.excerpt)? {
            source.excerpt = ending;
        }
        Ok(finding)
    }

    fn finding(&self, verdict: Verdict, assessment: &Assessment, score: f32) -> Result<Finding> {
        let Assessment { claim, source, fix, .. } = assessment.clone();
        let proven = self.judge_for(source.passage.language)?.proven;
        Ok(Finding { verdict, score, claim, source: Some(source), fix, proven })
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
