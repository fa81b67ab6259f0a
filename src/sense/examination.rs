//! The closer look at a passage that seems to refute a claim: repairs and the second judge.

use std::collections::HashMap;

use anyhow::Result;

use super::assessment::{Assessment, FirstReading};
use super::calibration::Judge;
use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::judge::FOLLOWS;
use super::repair::{self, Fix, Repair, Stated};
use super::weighing::WEIGHINGS;
use super::{Inquiry, Signals, grammar};
use crate::text_models::{Relation, similarity};

/// From this probability of bearing on the claim, a passage gets the closer look whatever the judge says.
const SURELY_BEARS: f32 = 0.4;
/// Below this much contradiction, only a number that differs is worth a closer look.
const SUSPECT: f32 = 0.15;
const REPAIRS_TRIED: usize = 2;
/// Bounds the work on a sentence that is a list of names.
const NAME_PAIRS_COMPARED: usize = 16;
/// What standing after the same word adds to the likeness of two names.
const SAME_NEIGHBOUR: f32 = 0.1;
/// A repair that follows as surely as this is said aloud as "X, not Y".
const SURE_REPAIR: f32 = 0.9;

/// A repair, and how it stands to the source.
type Tried = (Relation, Repair);

impl Inquiry<'_> {
    pub(super) fn examine(
        &mut self,
        judge: &Judge,
        evidence: &Evidence,
        assessment: &mut Assessment,
        FirstReading { aligned, relation }: &FirstReading,
    ) -> Result<()> {
        let Evidence { hit, premise, vocabulary, .. } = evidence;
        let (language, passage) = (self.language, &hit.passage);
        let stated = Stated::new(&passage.text, passage.language);
        let numbers = repair::of_numbers(aligned, &stated, language);
        let names = repair::of_names(aligned, &stated, vocabulary, language);
        // The judge often overlooks a name that stands where the source has another.
        let is_swapped = names.iter().any(|it| it.has_same_neighbour);
        if numbers.is_empty() && relation.contradiction < SUSPECT && !is_swapped && assessment.bears < SURELY_BEARS {
            return Ok(());
        }
        let mut tried = self.best_repair(judge, premise, numbers)?;
        if tried.as_ref().is_none_or(|(repaired, _)| repaired.contradiction > 0.5) {
            let names = self.most_alike(names)?;
            tried = best_of(tried.into_iter().chain(self.best_repair(judge, premise, names)?));
        }

        let signals = &mut assessment.signals;
        signals.set_relation("claim", *relation);
        signals.set_relation("reversed", self.relate(judge, aligned, &passage.text)?);
        let study = self.second_study(judge, premise, aligned)?;
        let weighing = if study.is_some() { &WEIGHINGS.refutes } else { &WEIGHINGS.refutes_alone };
        study.into_iter().for_each(|study| signals.set_study("second", study));
        match &tried {
            Some(tried) => self.describe_repair(signals, evidence, (aligned, relation), tried)?,
            None => signals.set("unrepaired_contradiction", relation.contradiction),
        }
        let is_repaired = tried.as_ref().is_some_and(|(repaired, _)| repaired.entailment >= FOLLOWS);
        signals.set("tied_by_a_guess", evidence.shares_only_its_referent && !is_repaired);
        (assessment.score, assessment.suspected) = (weighing.probability(signals) * signals.trust(), true);
        assessment.fix =
            tried.filter(|(repaired, _)| repaired.contradiction < 0.5).map(|(repaired, Repair { fix, .. })| {
                let is_clear = fix.is_number || grammar::of(language).capitals_mark_names;
                Fix { is_sure: is_clear && repaired.entailment.min(relation.contradiction) >= SURE_REPAIR, ..fix }
            });
        let key = assessment.fix.as_ref().map(|fix| fix.right.as_str());
        assessment.source.excerpt = excerpt(&passage.text, &assessment.claim, key, passage.language);
        Ok(())
    }

    fn describe_repair(
        &mut self,
        signals: &mut Signals,
        Evidence { premise, vocabulary, .. }: &Evidence,
        (claim, relation): (&str, &Relation),
        (repaired, repair): &Tried,
    ) -> Result<()> {
        let name = if repair.fix.is_number { "number_repaired" } else { "name_repaired" };
        signals.set(name, true);
        signals.set(&format!("{name}_follows"), repaired.entailment);
        signals.set(&format!("{name}_ends_contradiction"), relation.contradiction * (1.0 - repaired.contradiction));
        signals.set("repair_gains_relevance", self.rank(&repair.claim, premise)? - self.rank(claim, premise)?);
        signals.set_relation("repaired", *repaired);
        let mut others = grammar::terms(&repair.claim, self.language).into_iter().filter(|term| term.start > 0);
        signals.set(&format!("{name}_beside_other_names"), others.any(|it| !vocabulary.has_name(&repair.claim[it])));
        let (shared, all) = vocabulary.overlap(&repair.claim);
        signals.set("repaired_coverage", shared as f32 / all.max(1) as f32);
        signals.set("same_neighbour", repair.has_same_neighbour);
        Ok(())
    }

    fn best_repair(&mut self, judge: &Judge, premise: &str, repairs: Vec<Repair>) -> Result<Option<Tried>> {
        let judged = |repair: Repair| Ok((self.relate(judge, premise, &repair.claim)?, repair));
        Ok(best_of(repairs.into_iter().take(REPAIRS_TRIED).map(judged).collect::<Result<Vec<_>>>()?.into_iter().rev()))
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

fn best_of(tried: impl Iterator<Item = Tried>) -> Option<Tried> {
    let merit = |(repaired, _): &Tried| repaired.entailment - repaired.contradiction;
    tried.max_by(|a, b| merit(a).total_cmp(&merit(b)))
}
