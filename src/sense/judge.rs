//! Decides whether the library supports or refutes a claim.

use anyhow::Result;
use serde::Serialize;

use super::calibration::Judge;
use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::repair::{self, Fix, Repair, Stated};
use super::weighing::{self, Signals};
use super::{Inquiry, Quotation, grammar};
use crate::language::{quantities, words};
use crate::text_models::{Relation, similarity};

const PASSAGES_JUDGED: usize = 3;
/// Passages that the ranker puts below this, or this far below the best, are about something else.
const MIN_RELEVANCE: f32 = -6.0;
const RELEVANCE_MARGIN: f32 = 5.0;
const REPAIRS_TRIED: usize = 3;
/// Bounds the work on a sentence that is a list of names.
const NAME_PAIRS_COMPARED: usize = 60;
const SUPPORTED: f32 = 0.8;
/// Below this much contradiction, only a number that differs is worth a closer look.
const SUSPECT: f32 = 0.3;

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

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
        let text = if claim.unsure.is_some() { self.respell(&claim.text) } else { claim.text.clone() };
        let evidence = self.evidence(&text, &claim.before)?;
        let bar = evidence.first().map_or(0.0, |best| best.relevance - RELEVANCE_MARGIN).max(MIN_RELEVANCE);
        let mut worst = Finding::unknown(&claim.text, 0.0);
        for evidence in evidence.iter().take(PASSAGES_JUDGED).filter(|evidence| evidence.relevance >= bar) {
            let finding = self.assess(evidence)?;
            // Where one passage supports what another seems to refute, the speaker gets the benefit of the doubt.
            if finding.verdict == Verdict::Supported {
                return Ok(finding);
            }
            if finding.score > worst.score {
                worst = finding;
            }
        }
        let misheard = claim.unsure.as_ref().is_some_and(|unsure| self.may_be_misheard(&worst, unsure));
        Ok(if misheard { Finding::unknown(&worst.claim, 0.0) } else { worst })
    }

    /// Whether `text` says no more than the source does.
    pub fn follows_from(&mut self, text: &str, source: &Quotation) -> Result<bool> {
        let judge = self.judge_for(source.passage.language)?;
        Ok(self.relate(&judge, &super::evidence::premise(&source.passage), text)?.entailment >= SUPPORTED)
    }

    fn assess(&mut self, evidence: &Evidence) -> Result<Finding> {
        let Evidence { passage, premise, vocabulary, .. } = evidence;
        let (language, judge) = (self.language, self.judge_for(passage.language)?);
        let stated = Stated::new(premise, passage.language);
        let core = repair::core(&evidence.sentence, vocabulary, language);
        let claim = repair::with_agreeing_numbers(&core, &stated, language);
        let as_said = self.relate(&judge, premise, &claim)?;
        let finding = |verdict, score, fix: Option<Fix>| {
            let excerpt = excerpt(&passage.text, &claim, fix.as_ref().map(|fix| fix.right.as_str()), passage.language);
            let source = Some(Quotation { passage: passage.clone(), excerpt });
            Finding { verdict, score, claim: core.clone(), source, fix, proven: judge.proven }
        };
        let numbers = repair::of_numbers(&claim, &stated, language);
        if numbers.is_empty() && as_said.entailment >= SUPPORTED {
            return Ok(finding(Verdict::Supported, 0.0, None));
        }
        let suspect = as_said.contradiction >= SUSPECT;
        let mut repaired = self.best_repair(&judge, premise, numbers)?;
        if suspect && repaired.as_ref().is_none_or(|(relation, _)| relation.entailment < SUPPORTED) {
            let names = self.most_alike(repair::of_names(&claim, &stated, vocabulary, language))?;
            let renamed = self.best_repair(&judge, premise, names)?;
            repaired = repaired.into_iter().chain(renamed).max_by(|a, b| a.0.entailment.total_cmp(&b.0.entailment));
        }
        let (shared_words, all_words) = vocabulary.overlap(&claim);
        let signals = Signals {
            relevance: evidence.relevance,
            coverage: shared_words as f32 / all_words.max(1) as f32,
            shared_words,
            as_said,
            repaired: repaired.as_ref().map(|(relation, fix)| (*relation, fix.is_number)),
            reversed: if suspect { Some(self.relate(&judge, &claim, &passage.text)?) } else { None },
            negation_differs: grammar::is_negated(&claim, language) != grammar::is_negated(&passage.text, passage.language),
            about_speakers: grammar::is_about_speakers(&claim, language),
        };
        let score = weighing::refutation(&signals);
        crate::probe!("assess", claim, premise, signals, repaired.as_ref().map(|r| &r.1), score);
        let fix = repaired.filter(|(relation, _)| relation.contradiction < 0.5).map(|(_, fix)| fix);
        Ok(if score >= judge.threshold { finding(Verdict::Refuted, score, fix) } else { Finding::unknown(&core, score) })
    }

    fn best_repair(&mut self, judge: &Judge, premise: &str, repairs: Vec<Repair>) -> Result<Option<(Relation, Fix)>> {
        let merit = |relation: &Relation| relation.entailment - relation.contradiction;
        let mut best: Option<(Relation, Fix)> = None;
        for repair in repairs.into_iter().take(REPAIRS_TRIED) {
            let relation = self.relate(judge, premise, &repair.claim)?;
            if best.as_ref().is_none_or(|(best, _)| merit(&relation) > merit(best)) {
                best = Some((relation, repair.fix));
            }
        }
        Ok(best)
    }

    /// Swaps of like for like first: a city for a city, a person for a person.
    fn most_alike(&mut self, mut repairs: Vec<Repair>) -> Result<Vec<Repair>> {
        repairs.truncate(NAME_PAIRS_COMPARED);
        if repairs.len() <= REPAIRS_TRIED {
            return Ok(repairs);
        }
        let mut embeddings = std::collections::HashMap::new();
        for name in repairs.iter().flat_map(|repair| [&repair.fix.wrong, &repair.fix.right]) {
            if !embeddings.contains_key(name) {
                embeddings.insert(name.clone(), self.embed(name)?);
            }
        }
        let likeness = |repair: &Repair| similarity(&embeddings[&repair.fix.wrong], &embeddings[&repair.fix.right]);
        repairs.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Ok(repairs)
    }

    /// Whether the refutation hangs on a word that may not have been said.
    fn may_be_misheard(&self, finding: &Finding, unsure: &[String]) -> bool {
        let key = finding.fix.as_ref().map_or(&finding.claim, |fix| &fix.wrong);
        let key_words = words::split(key);
        let has_number = !quantities::find(key, self.language).is_empty();
        finding.verdict == Verdict::Refuted
            && unsure.iter().any(|heard| {
                // The claim has digits by now, so a number word is recognised by being one.
                has_number && heard.contains(char::is_alphabetic) && !quantities::find(heard, self.language).is_empty()
                    || words::split(heard).iter().any(|word| {
                        (!word.is_small(self.language) || grammar::is_negated(word.text, self.language))
                            && key_words.iter().any(|key| key.lower == word.lower)
                    })
            })
    }
}
