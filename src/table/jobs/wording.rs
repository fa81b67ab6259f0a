//! The jobs that find words and give them a voice.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use kibitz_gates::Id;
use kibitz_models::Model;

use super::{Outcome, Workshop};
use crate::brain::llm::{self, Generation, Llm, Message};
use crate::brain::{self, Lines, ReplyBudget};
use crate::knowledge::Origin;
use crate::language::Language;
use crate::persona::Persona;
use crate::sense::Finding;
use crate::table::draft::{Draft, cited, value};
use crate::voice::Clauses;
use crate::work::{Job, Priority, Step, Ticket};
use crate::{audio, ears, voice};

const MAX_TOKENS: usize = 72;
const COST_PER_TOKEN_READ: Duration = Duration::from_millis(10);
const COST_PER_TOKEN_WRITTEN: Duration = Duration::from_millis(45);
const COST_PER_LETTER_SPOKEN: Duration = Duration::from_millis(3);
/// Piper's pace.
const LETTERS_PER_SECOND: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rendering {
    Voice,
    /// Silence that lasts as long as the voice would. Piper's timing is random, and a replay must be repeatable.
    Silent,
}

/// One clause.
pub struct Sound {
    pub for_room: Vec<i16>,
    /// The same at the rate of the ears, which must know what the room is hearing.
    pub for_ears: Vec<f32>,
}

pub struct Question {
    pub prompt: Vec<Message>,
    pub language: Language,
}

/// A text that the language model writes step by step.
struct Writing {
    workshop: Workshop,
    question: Question,
    begun: Option<(Arc<(Llm, Model)>, Generation)>,
}

impl Writing {
    /// More text, or `None` at the end.
    fn step(&mut self) -> Result<(Option<String>, Duration)> {
        let (wording, generation) = match &mut self.begun {
            Some(begun) => begun,
            none => {
                let Some(wording) = self.workshop.faculties.wording(self.question.language)? else {
                    return Ok((None, Duration::ZERO));
                };
                let generation = wording.0.start(self.workshop.slot, &self.question.prompt, MAX_TOKENS)?;
                none.insert((wording, generation))
            }
        };
        Ok(match wording.0.step(generation)? {
            llm::Step::Read { tokens } => (Some(String::new()), COST_PER_TOKEN_READ * tokens as u32),
            llm::Step::Text(text) => (Some(text), COST_PER_TOKEN_WRITTEN),
            llm::Step::Done => (None, Duration::ZERO),
        })
    }
}

fn or_failed(id: Option<Id>, step: Result<Step<Outcome>>) -> Step<Outcome> {
    step.unwrap_or_else(|error| Step::last(Outcome::Failed { id, error }, Duration::ZERO))
}

impl Workshop {
    pub fn render(&self, id: Id, draft: &Draft, clause: String) -> Job<Outcome> {
        let (workshop, persona, language) = (self.clone(), draft.persona.clone(), draft.language);
        Job::new(Priority::Speech, &draft.ticket, move || {
            let sound = workshop.sound(&clause, &persona, language);
            or_failed(Some(id), sound.map(|(sound, cost)| Step::last(Outcome::Rendered { id, sound }, cost)))
        })
    }

    fn sound(&self, clause: &str, persona: &Persona, language: Language) -> Result<(Sound, Duration)> {
        let letters = voice::spoken_form(clause, language).len();
        let sound = match self.rendering {
            Rendering::Silent => Sound {
                for_room: vec![0; letters * voice::SAMPLE_RATE as usize / LETTERS_PER_SECOND],
                for_ears: Vec::new(),
            },
            Rendering::Voice => {
                let samples = self.faculties.voice(persona, language)?.speak(clause)?;
                let for_ears = audio::resample(&samples, voice::SAMPLE_RATE, ears::SAMPLE_RATE)?;
                Sound { for_room: audio::to_pcm(&samples), for_ears }
            }
        };
        Ok((sound, COST_PER_LETTER_SPOKEN * letters as u32))
    }

    /// A reply from the model's own knowledge, clause by clause. It closes by saying that it has no source.
    pub fn write(&self, ticket: &Ticket, id: Id, question: Question) -> Job<Outcome> {
        let lines = Lines::of(question.language);
        let (mut splitter, mut budget) = (Clauses::new(question.language), ReplyBudget::new(lines.unsourced.say(0)));
        let mut writing = Writing { workshop: self.clone(), question, begun: None };
        let mut has_words = false;
        Job::new(Priority::Reply, ticket, move || {
            let step = writing.step().map(|(text, cost)| {
                let written = text.as_ref().map_or(Vec::new(), |text| splitter.push(text));
                let rest = if text.is_none() { splitter.finish() } else { None };
                let mut clauses: Vec<String> = written.iter().chain(&rest).filter_map(|it| budget.admit(it)).collect();
                has_words |= !clauses.is_empty();
                let complete = text.is_none() || budget.is_spent();
                if complete {
                    clauses.push(if has_words { &lines.unsourced } else { &lines.no_answer }.say(0).to_owned());
                }
                Step {
                    output: (!clauses.is_empty()).then_some(Outcome::Written { id, clauses, complete }),
                    cost,
                    last: complete,
                }
            });
            or_failed(Some(id), step)
        })
    }

    /// Words a correction that has a value to give. Without one, only the source's own words are safe.
    pub fn word(&self, ticket: &Ticket, id: Id, finding: Finding, draft: &Draft) -> Option<Job<Outcome>> {
        let (persona, language) = (draft.persona.clone(), draft.language);
        let source = finding.source.as_ref().filter(|_| value(&finding).is_some())?;
        // A stranger's page could be written to steer the model.
        if source.passage.origin == Origin::Website {
            return None;
        }
        let question = Question { prompt: brain::correction_prompt(&finding.claim, cited(source), language), language };
        let mut writing = Writing { workshop: self.clone(), question, begun: None };
        let mut wording = String::new();
        Some(Job::new(Priority::Background, ticket, move || {
            let step = writing.step().and_then(|(text, cost)| match text {
                Some(text) => {
                    wording.push_str(&text);
                    Ok(Step { output: None, cost, last: false })
                }
                None => writing.workshop.vet(id, wording.trim(), &finding, &persona, language),
            });
            step.unwrap_or_else(|_| {
                tracing::warn!("a correction could not be worded, so its template is used");
                Step { output: None, cost: Duration::ZERO, last: true }
            })
        }))
    }

    fn vet(
        &self,
        id: Id,
        wording: &str,
        finding: &Finding,
        persona: &Persona,
        language: Language,
    ) -> Result<Step<Outcome>> {
        let source = finding.source.as_ref().context("a correction has no source")?;
        let mut inquiry = self.faculties.sense.inquiry(language);
        let fact = brain::stated_fact(wording, cited(source), value(finding), language);
        let sound = fact.map_or(Ok(false), |fact| inquiry.follows_from(&fact, source))?;
        let openers = persona.openers.get(&language).map_or(&[][..], Vec::as_slice);
        let clauses = Clauses::of(&Lines::in_character(wording.to_owned(), openers, id), language);
        let Some(first) = clauses.first().filter(|_| sound) else {
            return Ok(Step { output: None, cost: inquiry.cost(), last: true });
        };
        let (first, cost) = self.sound(first, persona, language)?;
        Ok(Step::last(Outcome::Worded { id, clauses, first }, inquiry.cost() + cost))
    }

    /// Clears this table's talk from the language models' caches.
    pub fn forget(&self, ticket: &Ticket) -> Job<Outcome> {
        let Self { faculties, slot, .. } = self.clone();
        Job::new(Priority::Background, ticket, move || {
            let output = faculties.forget(slot).err().map(|error| Outcome::Failed { id: None, error });
            Step { output, cost: Duration::ZERO, last: true }
        })
    }
}
