//! Finds the sentence of the library that answers a question.

use anyhow::Result;

use super::evidence::Evidence;
use super::excerpt::excerpt;
use super::grammar::{self, Wanted};
use super::vocabulary::Vocabulary;
use super::weighing::WEIGHINGS;
use super::{Claim, Inquiry, Signals};
use crate::knowledge::Passage;
use crate::language::Language;
use crate::language::quantities::{self, Kind};

const EXAMINED: usize = 2;
const MIGHT_ANSWER: f32 = 0.03;
/// After an answer this sure, nobody should wait for a better one.
const SURE: f32 = 0.8;

/// A passage, and as much of it as can be said aloud.
#[derive(Clone, Debug)]
pub struct Quotation {
    pub passage: Passage,
    pub excerpt: String,
}

/// One passage held against a question.
#[derive(Clone, Debug)]
pub struct Answer {
    pub source: Quotation,
    /// Those from before the judge read it, and all.
    pub first_signals: Signals,
    pub signals: Signals,
    pub examined: bool,
    /// How surely it answers the question, from 0 to 1.
    pub score: f32,
}

impl Inquiry<'_> {
    /// The best answer, if its score reaches `bar`.
    pub fn answer(&mut self, question: &Claim, bar: f32) -> Result<Option<Answer>> {
        let best = self.answers(question)?.into_iter().max_by(|a, b| a.score.total_cmp(&b.score));
        Ok(best.filter(|best| best.score >= bar))
    }

    /// One for each passage found.
    pub fn answers(&mut self, question: &Claim) -> Result<Vec<Answer>> {
        let (language, all) = (self.language, self.evidence(question)?);
        let wanted = grammar::wanted(&question.text, language);
        let answer = |evidence: &Evidence| {
            let passage = &evidence.hit.passage;
            let key = wanted.and_then(|wanted| wanted_value(evidence, wanted, language));
            let mut signals = Signals::of_aboutness(evidence, question, &all, language);
            signals.set("has_wanted_value", key.is_some());
            signals.set("lacks_wanted_value", wanted.is_some() && key.is_none());
            signals.set("asks_for_time_and_has_it", wanted == Some(Wanted::Time) && key.is_some());
            let excerpt = excerpt(&passage.text, &evidence.focus, key, passage.language);
            let might = WEIGHINGS.might_answer.probability(&signals);
            let source = Quotation { passage: passage.clone(), excerpt };
            (might, Answer { source, first_signals: signals.clone(), signals, examined: false, score: 0.0 })
        };
        let mut answers: Vec<_> = all.iter().map(|evidence| (evidence, answer(evidence))).collect();
        // A sentence without a figure is no answer to "how many?" or "when?", however close its subject.
        let wants_figure = matches!(wanted, Some(Wanted::Time | Wanted::Amount));
        answers.retain(|(_, (_, answer))| !wants_figure || answer.signals.get("has_wanted_value") > 0.0);
        answers.sort_by(|(_, a), (_, b)| b.0.total_cmp(&a.0));
        // A passage on the right subject may still not say what the question takes for granted.
        for (evidence, (_, answer)) in
            answers.iter_mut().take(EXAMINED).filter(|(_, (might, _))| *might >= MIGHT_ANSWER)
        {
            let (judge, granted) =
                (self.judge_for(evidence.hit.passage.language)?, grammar::presupposition(&evidence.focus, language));
            let relation = match self.second_opinion(&judge, &evidence.premise, &granted)? {
                Some(relation) => relation,
                None => self.relate(&judge, &evidence.premise, &granted)?,
            };
            answer.signals.set_relation("granted", relation);
            (answer.score, answer.examined) =
                (WEIGHINGS.answers.probability(&answer.signals) * answer.signals.trust(), true);
            if answer.score >= SURE {
                break;
            }
        }
        Ok(answers.into_iter().map(|(_, (_, answer))| answer).collect())
    }
}

/// Of the values of the wanted kind that the question does not hold itself, the one nearest to its words.
fn wanted_value(evidence: &Evidence, wanted: Wanted, language: Language) -> Option<&str> {
    let Passage { text, language: written_in, .. } = &evidence.hit.passage;
    let asked = Vocabulary::of(&evidence.focus, language);
    let mut spans = match wanted {
        Wanted::Name => grammar::terms(text, *written_in),
        _ => (quantities::find(text, *written_in).into_iter())
            .filter(|quantity| match quantity.kind {
                Kind::Year | Kind::Month | Kind::Day => wanted == Wanted::Time,
                Kind::Duration => true,
                _ => wanted == Wanted::Amount,
            })
            .map(|quantity| quantity.number_span)
            .collect(),
    };
    spans.retain(|span| !asked.has_name(&text[span.clone()]));
    // The question's names say more about where the answer stands than its other words.
    let names = grammar::terms(&evidence.focus, language).into_iter().map(|term| &evidence.focus[term]);
    let names = Vocabulary::of(&names.collect::<Vec<_>>().join(" "), language);
    let distance = |start| asked.distance_in(text, start) + 2 * names.distance_in(text, start);
    spans.into_iter().min_by_key(|span| distance(span.start)).map(|span| &text[span])
}
