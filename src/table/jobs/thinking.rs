//! The jobs that read a line and hold it against the library.

use anyhow::Result;
use kibitz_gates::Id;

use super::{Outcome, Workshop};
use crate::language::Language;
use crate::sense::{Answer, Claim, Exchange, Finding, Inquiry, Line, Quotation, Trait, Verdict};
use crate::table::Faculties;
use crate::table::conversation::Place;
use crate::work::{Job, Priority, Step, Ticket};

/// How surely a passage must answer a question. Nobody minds a near miss as much after asking for it.
const ANSWERS_UNASKED: f32 = 0.45;
const ANSWERS_WHEN_ASKED: f32 = 0.15;

pub struct Reading {
    pub line: Line,
    /// How close it is to each persona's topics. Empty when there is only one.
    pub affinities: Vec<f32>,
}

pub enum Found {
    Verdict(Box<Finding>),
    Answer { question: String, answer: Box<Quotation>, fit: f32 },
    Fact { fact: Box<Quotation>, fit: f32 },
    Distress { fit: f32 },
    Nothing,
}

pub enum LookedUp {
    Answer(Box<Quotation>),
    /// The library has no answer, but a language model speaks the language.
    OwnKnowledge,
    NoAnswer,
    /// The last claim, supported or refuted.
    Claim {
        turn: Id,
        finding: Box<Finding>,
    },
    NoVerdict,
}

impl Workshop {
    fn inquire(
        &self,
        priority: Priority,
        ticket: &Ticket,
        language: Language,
        work: impl Fn(&mut Inquiry, &Faculties) -> Result<Outcome> + Send + 'static,
    ) -> Job<Outcome> {
        let faculties = self.faculties.clone();
        Job::new(priority, ticket, move || {
            let mut inquiry = faculties.sense.inquiry(language);
            let outcome = work(&mut inquiry, &faculties).unwrap_or_else(|error| Outcome::Failed { id: None, error });
            Step::last(outcome, inquiry.cost())
        })
    }

    /// More urgent than writing a reply, which cannot sound until every line before it is read.
    pub fn read(
        &self,
        ticket: &Ticket,
        turn: Id,
        text: String,
        topics: Vec<String>,
        language: Language,
    ) -> Job<Outcome> {
        self.inquire(Priority::Speech, ticket, language, move |inquiry, faculties| {
            let reading = inquiry.read(&text).and_then(|line| {
                let rivals = topics.iter().filter(|_| topics.len() > 1);
                let affinities = rivals.map(|topics| faculties.sense.affinity(&line.whole, topics));
                Ok(Reading { affinities: affinities.collect::<Result<_>>()?, line })
            });
            Ok(Outcome::Read { turn, reading })
        })
    }

    pub fn check(&self, ticket: &Ticket, place: Place, claim: Claim, language: Language) -> Job<Outcome> {
        self.inquire(Priority::Check, ticket, language, move |inquiry, _| {
            Ok(Outcome::Found { place, found: Found::Verdict(Box::new(inquiry.check(&claim)?)) })
        })
    }

    pub fn answer(&self, ticket: &Ticket, place: Place, question: Claim, language: Language) -> Job<Outcome> {
        self.inquire(Priority::Check, ticket, language, move |inquiry, _| {
            let found = |it: Answer| Found::Answer {
                question: question.text.clone(),
                answer: Box::new(it.source),
                fit: it.score.sqrt(),
            };
            Ok(Outcome::Found {
                place,
                found: inquiry.answer(&question, ANSWERS_UNASKED)?.map_or(Found::Nothing, found),
            })
        })
    }

    /// `suspicion` is what triage made of it.
    pub fn feel(
        &self,
        ticket: &Ticket,
        place: Place,
        exchange: Exchange,
        suspicion: f32,
        language: Language,
    ) -> Job<Outcome> {
        let faculties = self.faculties.clone();
        Job::new(Priority::Check, ticket, move || {
            let mut inquiry = faculties.sense.inquiry(language);
            let found = |fit| Outcome::Found { place, found: Found::Distress { fit } };
            let output = match inquiry.distress(&exchange, suspicion) {
                Ok(fit) => fit.map(found),
                Err(error) => Some(Outcome::Failed { id: None, error }),
            };
            Step { output, cost: inquiry.cost(), last: true }
        })
    }

    pub fn read_response(
        &self,
        ticket: &Ticket,
        id: Id,
        exchange: Exchange,
        settling: Trait,
        language: Language,
    ) -> Job<Outcome> {
        self.inquire(Priority::Speech, ticket, language, move |inquiry, _| {
            Ok(match inquiry.shows(&exchange, settling) {
                Ok(shows) => Outcome::Responded { id, settles: shows.unwrap_or(false) },
                Err(error) => Outcome::Failed { id: Some(id), error },
            })
        })
    }

    pub fn remark(
        &self,
        ticket: &Ticket,
        place: Place,
        recent: Vec<Line>,
        all: String,
        language: Language,
    ) -> Job<Outcome> {
        self.inquire(Priority::Background, ticket, language, move |inquiry, _| {
            let found = |(fact, fit)| Found::Fact { fact: Box::new(fact), fit };
            Ok(Outcome::Found { place, found: inquiry.remark(&recent, &all)?.map_or(Found::Nothing, found) })
        })
    }

    pub fn look_up(&self, ticket: &Ticket, id: Id, question: Claim, language: Language) -> Job<Outcome> {
        self.inquire(Priority::Reply, ticket, language, move |inquiry, faculties| {
            let found = match inquiry.answer(&question, ANSWERS_WHEN_ASKED)? {
                Some(answer) => LookedUp::Answer(Box::new(answer.source)),
                None if faculties.wording(language)?.is_some() => LookedUp::OwnKnowledge,
                None => LookedUp::NoAnswer,
            };
            Ok(Outcome::LookedUp { id, found })
        })
    }

    /// Checks the first of `turns` that holds a claim.
    pub fn verify(&self, ticket: &Ticket, id: Id, turns: Vec<(Id, Claim)>, language: Language) -> Job<Outcome> {
        self.inquire(Priority::Reply, ticket, language, move |inquiry, _| {
            for (turn, said) in &turns {
                let line = inquiry.read(&said.text)?;
                let (mut before, mut findings) = (said.before.clone(), Vec::new());
                for sentence in &line.sentences {
                    if line.claims(sentence) {
                        let claim = Claim { text: sentence.text.clone(), before: before.clone(), ..said.clone() };
                        findings.push(inquiry.check(&claim)?);
                    }
                    before.push(sentence.text.clone());
                }
                let refuted = findings.iter().rfind(|finding| finding.verdict == Verdict::Refuted);
                let found = match refuted.or(findings.last()) {
                    None => continue,
                    Some(finding) if finding.verdict == Verdict::Unknown => LookedUp::NoVerdict,
                    Some(finding) => LookedUp::Claim { turn: *turn, finding: Box::new(finding.clone()) },
                };
                return Ok(Outcome::LookedUp { id, found });
            }
            Ok(Outcome::LookedUp { id, found: LookedUp::NoVerdict })
        })
    }
}
