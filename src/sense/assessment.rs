//! Holds a claim against each passage that bears on it, in three ever dearer rounds.
//!
//! Cheap signals pick the passages. The judge reads those. For the ones that it suspects, repairs are tried and the
//! second judge is asked.

use std::collections::HashMap;

use anyhow::Result;

use super::calibration::Judge;
use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::judge::FOLLOWS;
use super::repair::{self, Fix, Repair, Stated};
use super::weighing::WEIGHINGS;
use super::{Claim, Inquiry, Quotation, Signals, grammar};
use crate::language::quantities::{self, Agreement};
use crate::text_models::{Relation, similarity};

const PASSAGES_JUDGED: usize = 3;
const SUSPECTS: usize = 2;
/// Below this probability of bearing on the claim, a passage is not read.
const BEARS: f32 = 0.03;
/// From this one on, it gets the closer look whatever the judge says.
const SURELY_BEARS: f32 = 0.6;
/// Below this much contradiction, only a number that differs is worth a closer look.
const SUSPECT: f32 = 0.15;
/// A passage that the ranker puts no further behind may be the one that was meant.
const RIVAL_MARGIN: f32 = 4.0;
const REPAIRS_TRIED: usize = 2;
/// Bounds the work on a sentence that is a list of names.
const NAME_PAIRS_COMPARED: usize = 16;
/// What standing after the same word adds to the likeness of two names.
const SAME_NEIGHBOUR: f32 = 0.1;
/// A repair that follows as surely as this is said aloud as "X, not Y".
const SURE_REPAIR: f32 = 0.9;
/// Fewer words than this, such as a bare name, follow from anything.
const WORDS_OF_A_STATEMENT: usize = 3;

/// One passage held against a claim.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The part of the sentence that was judged.
    pub claim: String,
    /// The rest of the sentence is only chatter.
    pub is_all_that_was_claimed: bool,
    pub source: Quotation,
    pub fix: Option<Fix>,
    /// Those of the first round, and those of all rounds.
    pub first_signals: Signals,
    pub signals: Signals,
    /// Whether it got as far as the last round.
    pub suspected: bool,
    pub supports: bool,
    /// How surely the passage refutes the claim, from 0 to 1.
    pub score: f32,
}

/// What the judge makes of a passage at first sight.
struct Reading {
    /// The claim as it was shown to the judge, and as it was said.
    aligned: String,
    said: String,
    relation: Relation,
}

impl Inquiry<'_> {
    /// All passages found, those that bear most on the claim first.
    pub fn assess(&mut self, claim: &Claim) -> Result<Vec<Assessment>> {
        let mut evidence = self.evidence(claim)?;
        evidence.retain(|evidence| !grammar::is_about_own_things(&evidence.focus, self.language));
        self.assess_with(claim, &evidence, None)
    }

    /// `trial` stands in for the language's judge while that is being calibrated.
    pub(super) fn assess_with(
        &mut self,
        claim: &Claim,
        evidence: &[Evidence],
        trial: Option<&Judge>,
    ) -> Result<Vec<Assessment>> {
        let first_look = |one| {
            let assessment = self.first_look(one, claim, evidence);
            (WEIGHINGS.bears.probability(&assessment.signals), one, assessment)
        };
        let mut all: Vec<_> = evidence.iter().map(first_look).collect();
        all.retain(|(.., assessment)| assessment.signals.is_anchored());
        all.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut read = Vec::new();
        for (_, evidence, assessment) in all.iter_mut().take(PASSAGES_JUDGED).filter(|(bears, ..)| *bears >= BEARS) {
            let loaded = trial.is_none().then(|| self.judge_for(evidence.hit.passage.language)).transpose()?;
            let Some(judge) = trial.or(loaded.as_deref()) else { continue };
            let reading = self.read_passage(judge, evidence, assessment)?;
            if assessment.supports {
                let second = self.second_opinion(judge, &evidence.premise, &reading.aligned)?;
                assessment.supports = second.is_none_or(|second| second.entailment >= FOLLOWS);
            }
            if assessment.supports {
                read.clear();
                break;
            }
            read.push((loaded, *evidence, assessment, reading));
        }
        let best_support = read.iter().map(|(.., reading)| reading.relation.entailment).fold(0.0, f32::max);
        let mut suspects = 0;
        for (loaded, evidence, assessment, reading) in read {
            let Some(judge) = trial.or(loaded.as_deref()).filter(|_| suspects < SUSPECTS) else { break };
            assessment.signals.set("follows_from_any", best_support);
            self.examine(judge, evidence, assessment, &reading)?;
            suspects += usize::from(assessment.suspected);
        }
        Ok(all.into_iter().map(|(.., assessment)| assessment).collect())
    }

    fn first_look(&self, evidence: &Evidence, claim: &Claim, rivals: &[Evidence]) -> Assessment {
        let (language, passage) = (self.language, &evidence.hit.passage);
        let mut signals = Signals::of_aboutness(evidence, claim, rivals, language);
        let stated = Stated::new(&passage.text, passage.language);
        let claimed = quantities::find(&evidence.focus, language);
        let agreements: Vec<_> = claimed.iter().map(|it| stated.agreement(it)).collect();
        signals.set("number_agrees", agreements.contains(&Some(Agreement::Agrees)));
        signals.set("number_is_close", agreements.contains(&Some(Agreement::Close)));
        signals.set("number_differs", agreements.contains(&Some(Agreement::Differs)));
        signals.set("number_has_no_counterpart", agreements.contains(&None));
        let agrees_with = |rival: &Evidence| {
            let stated = Stated::new(&rival.hit.passage.text, rival.hit.passage.language);
            let is_doubted = |(_, own): &(_, &Option<Agreement>)| **own > Some(Agreement::Agrees);
            claimed
                .iter()
                .zip(&agreements)
                .filter(is_doubted)
                .any(|(it, _)| stated.agreement(it) == Some(Agreement::Agrees))
        };
        let near = |rival: &&Evidence| {
            rival.hit.passage.address == passage.address && rival.relevance + RIVAL_MARGIN >= evidence.relevance
        };
        signals.set("number_agrees_elsewhere", rivals.iter().filter(near).any(agrees_with));
        let negated =
            [grammar::is_negated(&evidence.focus, language), grammar::is_negated(&passage.text, passage.language)];
        signals.set("only_claim_is_negated", negated == [true, false]);
        signals.set("only_passage_is_negated", negated == [false, true]);
        let excerpt = excerpt(&passage.text, &evidence.focus, None, passage.language);
        let source = Quotation { passage: passage.clone(), excerpt };
        Assessment {
            claim: evidence.focus.clone(),
            is_all_that_was_claimed: evidence.rest_is_chatter,
            source,
            fix: None,
            first_signals: signals.clone(),
            signals,
            suspected: false,
            supports: false,
            score: 0.0,
        }
    }

    /// The false word may lie in a clause that shares nothing with the passage, so the whole sentence gets a look too.
    fn read_passage(&mut self, judge: &Judge, evidence: &Evidence, assessment: &mut Assessment) -> Result<Reading> {
        let Evidence { hit, premise, vocabulary, focus, whole, .. } = evidence;
        let (language, stated) = (self.language, Stated::new(premise, hit.passage.language));
        let mut read = |said: &String| {
            let aligned = repair::with_agreeing_numbers(said, &stated, language);
            anyhow::Ok(Reading { relation: self.relate(judge, premise, &aligned)?, aligned, said: said.clone() })
        };
        let reading = read(focus)?;
        let follows = reading.relation.entailment >= FOLLOWS;
        if reading.relation.entailment > reading.relation.neutral.max(reading.relation.contradiction) && whole != focus
        {
            let wider = read(whole)?;
            if wider.relation.contradiction > 0.5 {
                assessment.signals.set("needs_whole_sentence", true);
                assessment.claim = whole.clone();
                return Ok(wider);
            }
        }
        let numbers_agree =
            quantities::find(focus, language).iter().all(|it| stated.agreement(it) == Some(Agreement::Agrees));
        let is_known = |term: &std::ops::Range<usize>| term.start == 0 || vocabulary.has_name(&focus[term.clone()]);
        let names_agree = grammar::terms(focus, language).iter().all(is_known);
        let is_statement = vocabulary.overlap(focus).1 >= WORDS_OF_A_STATEMENT || focus == whole;
        assessment.supports =
            follows && numbers_agree && names_agree && is_statement && vocabulary.overlap(focus).0 > 1;
        Ok(reading)
    }

    fn examine(
        &mut self,
        judge: &Judge,
        evidence: &Evidence,
        assessment: &mut Assessment,
        reading: &Reading,
    ) -> Result<()> {
        let (Evidence { hit, premise, vocabulary, .. }, Reading { aligned, said, relation }) = (evidence, reading);
        let (language, passage) = (self.language, &hit.passage);
        let stated = Stated::new(&passage.text, passage.language);
        let numbers = repair::of_numbers(aligned, &stated, language);
        let names = repair::of_names(aligned, &stated, vocabulary, language);
        // The judge often overlooks a name that stands where the source has another.
        let is_swapped = names.iter().any(|it| it.has_same_neighbour);
        let is_likely = WEIGHINGS.bears.probability(&assessment.first_signals) >= SURELY_BEARS;
        if numbers.is_empty() && relation.contradiction < SUSPECT && !is_swapped && !is_likely {
            return Ok(());
        }
        let mut repaired = self.best_repair(judge, premise, numbers)?;
        if repaired.as_ref().is_none_or(|(repaired, _)| repaired.contradiction > 0.5) {
            let names = self.most_alike(names)?;
            let renamed = self.best_repair(judge, premise, names)?;
            repaired = repaired.into_iter().chain(renamed).max_by(|a, b| merit(&a.0).total_cmp(&merit(&b.0)));
        }
        let signals = &mut assessment.signals;
        let is_repaired = repaired.as_ref().is_some_and(|(repaired, _)| repaired.entailment >= FOLLOWS);
        signals.set("tied_by_a_guess", evidence.shares_only_its_referent && !is_repaired);
        signals.set_relation("claim", *relation);
        signals.set_relation("reversed", self.relate(judge, aligned, &passage.text)?);
        if let Some(second) = self.second_opinion(judge, premise, aligned)? {
            signals.set_relation("second", second);
        }
        match &repaired {
            Some((repaired, repair)) => {
                let name = if repair.fix.is_number { "number_repaired" } else { "name_repaired" };
                signals.set(name, true);
                signals.set(&format!("{name}_follows"), repaired.entailment);
                signals.set(
                    &format!("{name}_ends_contradiction"),
                    relation.contradiction * (1.0 - repaired.contradiction),
                );
                signals
                    .set("repair_gains_relevance", self.rank(&repair.claim, premise)? - self.rank(aligned, premise)?);
                signals.set_relation("repaired", *repaired);
                let others = grammar::terms(&repair.claim, language).into_iter().filter(|term| term.start > 0);
                let others = others.filter(|term| !vocabulary.has_name(&repair.claim[term.clone()])).count();
                signals.set(&format!("{name}_beside_other_names"), others > 0);
                let (shared, all) = vocabulary.overlap(&repair.claim);
                signals.set("repaired_coverage", shared as f32 / all.max(1) as f32);
                signals.set("same_neighbour", repair.has_same_neighbour);
            }
            None => signals.set("unrepaired_contradiction", relation.contradiction),
        }
        let weighing = if judge.second.is_some() { &WEIGHINGS.refutes } else { &WEIGHINGS.refutes_alone };
        (assessment.score, assessment.suspected) = (weighing.probability(signals) * signals.trust(), true);
        assessment.fix =
            repaired.filter(|(repaired, _)| repaired.contradiction < 0.5).map(|(repaired, Repair { fix, .. })| {
                let is_clear = fix.is_number || grammar::of(language).capitals_mark_names;
                Fix { is_sure: is_clear && repaired.entailment.min(relation.contradiction) >= SURE_REPAIR, ..fix }
            });
        let key = assessment.fix.as_ref().map(|fix| fix.right.as_str());
        assessment.source.excerpt = excerpt(&passage.text, said, key, passage.language);
        Ok(())
    }

    fn best_repair(
        &mut self,
        judge: &Judge,
        premise: &str,
        repairs: Vec<Repair>,
    ) -> Result<Option<(Relation, Repair)>> {
        let mut best: Option<(Relation, Repair)> = None;
        for repair in repairs.into_iter().take(REPAIRS_TRIED) {
            let relation = self.relate(judge, premise, &repair.claim)?;
            if best.as_ref().is_none_or(|(best, _)| merit(&relation) > merit(best)) {
                best = Some((relation, repair));
            }
        }
        Ok(best)
    }

    /// Swaps of like for like first: a city for a city, a person for a person.
    fn most_alike(&mut self, mut repairs: Vec<Repair>) -> Result<Vec<Repair>> {
        if repairs.len() <= REPAIRS_TRIED {
            return Ok(repairs);
        }
        repairs.sort_by_key(|repair| !repair.has_same_neighbour);
        repairs.truncate(NAME_PAIRS_COMPARED);
        let mut embeddings = HashMap::new();
        for name in repairs.iter().flat_map(|repair| [&repair.fix.wrong, &repair.fix.right]) {
            if !embeddings.contains_key(name) {
                embeddings.insert(name.clone(), self.embed(name)?);
            }
        }
        let likeness = |Repair { fix, has_same_neighbour, .. }: &Repair| {
            similarity(&embeddings[&fix.wrong], &embeddings[&fix.right])
                + if *has_same_neighbour { SAME_NEIGHBOUR } else { 0.0 }
        };
        repairs.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Ok(repairs)
    }
}

fn merit(repaired: &Relation) -> f32 {
    repaired.entailment - repaired.contradiction
}
