//! Holds a claim against each passage that bears on it, in three ever dearer rounds.
//!
//! Cheap signals pick the passages. The judge reads those. The ones that it suspects go on to `examination`.

use anyhow::Result;

use super::calibration::Judge;
use super::corroboration::publisher;
use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::judge::FOLLOWS;
use super::repair::{self, Fix, Stated};
use super::weighing::WEIGHINGS;
use super::{Claim, Inquiry, Quotation, Signals, grammar};
use crate::language::quantities::{self, Agreement};
use crate::text_models::Relation;

const PASSAGES_JUDGED: usize = 3;
/// Below this probability of bearing on the claim, a passage is not read.
const BEARS: f32 = 0.03;
const OTHER_SOURCE_BEARS: f32 = 0.25;
/// A passage that the ranker puts no further behind may be the one that was meant.
const RIVAL_MARGIN: f32 = 4.0;
/// Fewer words than this, such as a bare name, follow from anything.
const WORDS_OF_A_STATEMENT: usize = 3;

/// One passage held against a claim.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The part of the sentence that was judged.
    pub claim: String,
    /// The rest of the sentence is only chatter.
    pub is_all_that_was_claimed: bool,
    /// It has an excerpt once it supports the claim or is suspected.
    pub source: Quotation,
    pub fix: Option<Fix>,
    /// Those of the first round, and those of all rounds.
    pub first_signals: Signals,
    pub signals: Signals,
    /// How likely it is to bear on the claim, by the first round.
    pub bears: f32,
    /// Whether it got as far as the last round.
    pub suspected: bool,
    pub supports: bool,
    /// How surely the passage refutes the claim, from 0 to 1.
    pub score: f32,
}

impl Assessment {
    pub(super) fn of(source: Quotation) -> Self {
        Self {
            claim: String::new(),
            is_all_that_was_claimed: false,
            source,
            fix: None,
            first_signals: Signals::default(),
            signals: Signals::default(),
            bears: 0.0,
            suspected: false,
            supports: false,
            score: 0.0,
        }
    }
}

/// What the judge makes of a passage at first sight.
pub(super) struct FirstReading {
    /// The claim with the source's own figures where they agree.
    pub aligned: String,
    pub relation: Relation,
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
        let mut all: Vec<_> = evidence.iter().map(|one| (one, self.first_look(one, claim, evidence))).collect();
        all.retain(|(_, assessment)| assessment.signals.is_anchored());
        all.sort_by(|a, b| b.1.bears.total_cmp(&a.1.bears));

        // Another source gets its say right after the best passage, as it may agree or disagree.
        let first = all.first().map(|(_, it)| publisher(&it.source.passage));
        let is_other = |it: &Assessment| it.bears >= OTHER_SOURCE_BEARS && Some(publisher(&it.source.passage)) != first;
        if let Some(other) = all.iter().position(|(_, it)| is_other(it)) {
            all[1..=other].rotate_right(1);
        }

        let mut read = Vec::new();
        for (evidence, assessment) in all.iter_mut().take(PASSAGES_JUDGED).filter(|(_, it)| it.bears >= BEARS) {
            let loaded = trial.is_none().then(|| self.judge_for(evidence.hit.passage.language)).transpose()?;
            let Some(judge) = trial.or(loaded.as_deref()) else { continue };
            let reading = self.read_passage(judge, evidence, assessment)?;
            if assessment.supports {
                let second = self.second_opinion(judge, &evidence.premise, &reading.aligned)?;
                assessment.supports = second.is_none_or(|second| second.entailment >= FOLLOWS);
            }
            if assessment.supports {
                let passage = &evidence.hit.passage;
                assessment.source.excerpt = excerpt(&passage.text, &evidence.focus, None, passage.language);
                read.clear();
                break;
            }
            read.push((loaded, *evidence, assessment, reading));
        }
        let best_support = read.iter().map(|(.., reading)| reading.relation.entailment).fold(0.0, f32::max);
        for (loaded, evidence, assessment, reading) in read {
            let Some(judge) = trial.or(loaded.as_deref()) else { break };
            assessment.signals.set("follows_from_any", best_support);
            self.examine(judge, evidence, assessment, &reading)?;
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
        Assessment {
            claim: evidence.focus.clone(),
            is_all_that_was_claimed: evidence.rest_is_chatter,
            bears: WEIGHINGS.bears.probability(&signals),
            first_signals: signals.clone(),
            signals,
            ..Assessment::of(Quotation { passage: passage.clone(), excerpt: String::new() })
        }
    }

    /// The false word may lie in a clause that shares nothing with the passage, so the whole sentence gets a look too.
    fn read_passage(
        &mut self,
        judge: &Judge,
        evidence: &Evidence,
        assessment: &mut Assessment,
    ) -> Result<FirstReading> {
        let Evidence { hit, premise, vocabulary, focus, whole, .. } = evidence;
        let (language, stated) = (self.language, Stated::new(premise, hit.passage.language));
        let mut read = |said: &String| {
            let aligned = repair::with_agreeing_numbers(said, &stated, language);
            anyhow::Ok(FirstReading { relation: self.relate(judge, premise, &aligned)?, aligned })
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
}
