//! One piece of work on the models, with a tally of what it costs.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::NaiveDate;

use super::Sense;
use super::calibration::Judge;
use super::evidence::Evidence;
use super::weighing::STATES_OF;
use crate::knowledge::{Hit, Query};
use crate::language::Language;
use crate::text_models::{Extract, Relation, Study};

/// Per word on the reference machine (docs/architecture.md). Short texts count as `MIN_WORDS`.
const EMBED_COST: Duration = Duration::from_micros(400);
const RANK_COST: Duration = Duration::from_micros(350);
const READ_COST: Duration = Duration::from_micros(600);
const JUDGE_COST: Duration = Duration::from_micros(1500);
const SECOND_JUDGE_COST: Duration = Duration::from_micros(5000);
const MIN_WORDS: usize = 10;
const SEARCH_COST: Duration = Duration::from_millis(8);

pub struct Inquiry<'a> {
    pub(super) sense: &'a Sense,
    pub(super) language: Language,
    pub(super) today: NaiveDate,
    cost: Duration,
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(sense: &'a Sense, language: Language, today: NaiveDate) -> Self {
        Self { sense, language, today, cost: Duration::ZERO }
    }

    /// What the work so far takes on the reference machine.
    pub fn cost(&self) -> Duration {
        self.cost
    }

    fn spend(&mut self, per_word: Duration, texts: &[&str]) {
        let words: usize = texts.iter().map(|text| text.split_whitespace().count()).sum();
        self.cost += per_word.saturating_mul(u32::try_from(words.max(MIN_WORDS)).unwrap_or(u32::MAX));
    }

    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        self.spend(EMBED_COST, &[text]);
        self.sense.embedder.embed(text)
    }

    pub(super) fn search(&mut self, query: &Query, limit: usize) -> Result<Vec<Hit>> {
        self.cost += SEARCH_COST;
        self.sense.library.search(query, limit)
    }

    pub(super) fn rank(&mut self, query: &str, passage: &str) -> Result<f32> {
        self.spend(RANK_COST, &[query, passage]);
        self.sense.ranker()?.score(query, passage)
    }

    /// `None` if no reader knows the language, or the passage is in another.
    pub(super) fn extract(&mut self, question: &str, evidence: &Evidence) -> Result<Option<Extract>> {
        let reader = self.sense.reader(self.language)?;
        let Some(reader) = reader.filter(|_| evidence.hit.passage.language == self.language) else { return Ok(None) };
        self.spend(READ_COST, &[question, &evidence.premise]);
        reader.0.extract(question, &evidence.premise)
    }

    /// Every judge knows English, so between two languages the other one's judge knows both.
    pub(super) fn judge_for(&self, source: Language) -> Result<Arc<Judge>> {
        self.sense.judge(if source == Language::ENGLISH { self.language } else { source })
    }

    pub(super) fn relate(&mut self, judge: &Judge, premise: &str, hypothesis: &str) -> Result<Relation> {
        self.spend(JUDGE_COST, &[premise, hypothesis]);
        judge.model.judge(premise, hypothesis)
    }

    pub(super) fn second_opinion(
        &mut self,
        judge: &Judge,
        premise: &str,
        hypothesis: &str,
    ) -> Result<Option<Relation>> {
        Ok(self.second_study(judge, premise, hypothesis)?.map(|study| study.relation))
    }

    pub(super) fn second_study(&mut self, judge: &Judge, first: &str, second: &str) -> Result<Option<Study>> {
        let Some((model, about)) = judge.second.as_deref() else { return Ok(None) };
        self.spend(SECOND_JUDGE_COST, &[first, second]);
        let study = model.study(first, second)?;
        Ok(Some(if about.name == STATES_OF { study } else { Study { states: Vec::new(), ..study } }))
    }
}
