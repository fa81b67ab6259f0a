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

const READ: usize = 5;
const EXAMINED: usize = 2;
const MIGHT_ANSWER: f32 = 0.02;
/// What each unit of the reader's margin adds to the log-odds by which passages are picked for the judge.
const MARGIN_WEIGHT: f32 = 0.3;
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
        let likely = answers.iter().take(READ).take_while(|(_, (might, _))| *might >= MIGHT_ANSWER).count();
        let likely = &mut answers[..likely];
        for (evidence, (_, answer)) in likely.iter_mut() {
            self.mark_answer(evidence, answer)?;
        }
        let margin = |answer: &Answer| answer.signals.get("reader_margin");
        let best_margin = likely.iter().map(|(_, (_, answer))| margin(answer)).fold(f32::MIN, f32::max);
        let promise = |(might, answer): &(f32, Answer)| might.ln() + MARGIN_WEIGHT * margin(answer);
        likely.sort_by(|a, b| promise(&b.1).total_cmp(&promise(&a.1)));
        // A passage on the right subject may still not say what the question takes for granted.
        for (evidence, (_, answer)) in likely.iter_mut().take(EXAMINED) {
            answer.signals.set("reader_margin_behind_best", best_margin - margin(answer));
            let (judge, granted) =
                (self.judge_for(evidence.hit.passage.language)?, grammar::presupposition(&evidence.focus, language));
            match self.second_study(&judge, &evidence.premise, &granted)? {
                Some(study) => answer.signals.set_study("granted", study),
                None => answer.signals.set_relation("granted", self.relate(&judge, &evidence.premise, &granted)?),
            }
            (answer.score, answer.examined) =
                (WEIGHINGS.answers.probability(&answer.signals) * answer.signals.trust(), true);
            if answer.score >= SURE {
                break;
            }
        }
        Ok(answers.into_iter().map(|(_, (_, answer))| answer).collect())
    }

    fn mark_answer(&mut self, evidence: &Evidence, answer: &mut Answer) -> Result<()> {
        let Some(extract) = self.extract(&evidence.focus, evidence)? else { return Ok(()) };
        let (passage, marked) = (&evidence.hit.passage, extract.text.as_str());
        let (known, all) = Vocabulary::of(&evidence.whole, self.language).overlap(marked);
        answer.signals.set_extract(&extract);
        answer.signals.set("reader_marks_sentence_before", !passage.text.contains(marked));
        answer.signals.set("reader_marks_nothing_new", known == all);
        if extract.margin > 0.0 && passage.text.contains(marked) {
            answer.source.excerpt = excerpt(&passage.text, &evidence.focus, Some(marked), passage.language);
        }
        Ok(())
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
