//! A contribution on its way from being offered to having been said.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use kibitz_gates::{Id, Kind, Time};

use super::conversation::Place;
use super::jobs::Sound;
use super::protocol::{Contribution, Source, seconds};
use crate::brain::{Cited, Lines, Value};
use crate::language::Language;
use crate::persona::Persona;
use crate::sense::{Cause, Finding, Quotation};
use crate::voice::Clauses;
use crate::work::Ticket;

/// What there is to say.
pub(super) struct Content {
    pub kind: Kind,
    /// `None` while the language model has yet to write it.
    pub text: Option<String>,
    pub source: Option<Quotation>,
    /// The same for two contributions that make the same point. `None` if it may be said again.
    pub point: Option<u64>,
    pub proven: bool,
    /// It says that somebody was wrong.
    pub corrects: bool,
}

pub(super) fn cited(source: &Quotation) -> Cited<'_> {
    Cited { title: &source.passage.title, quote: &source.excerpt }
}

pub(super) fn value(finding: &Finding) -> Option<Value<'_>> {
    finding.fix.as_ref().filter(|fix| fix.is_sure).map(|fix| Value { wrong: &fix.wrong, right: &fix.right })
}

fn hash(point: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(point)
}

impl Content {
    pub fn plain(kind: Kind, text: Option<&str>) -> Self {
        Self { kind, text: text.map(str::to_owned), source: None, point: None, proven: true, corrects: false }
    }

    pub fn sourced(kind: Kind, text: String, source: &Quotation) -> Self {
        Self { source: Some(source.clone()), point: Some(hash(source.passage.id)), ..Self::plain(kind, Some(&text)) }
    }

    /// For a refuted claim.
    pub fn correction(kind: Kind, finding: &Finding, variant: u64, language: Language) -> Self {
        let lines = Lines::of(language);
        let Some(source) = &finding.source else { return Self::plain(kind, Some(lines.cannot_tell.say(variant))) };
        let point = hash((source.passage.id, finding.fix.as_ref().map(|fix| &fix.right)));
        let text = lines.correct(variant, cited(source), value(finding));
        Self { point: Some(point), proven: finding.proven, corrects: true, ..Self::sourced(kind, text, source) }
    }

    pub fn unprompted(kind: Kind, cause: &Cause, persona: &Persona, variant: u64, language: Language) -> Self {
        let lines = Lines::of(language);
        let (content, openers) = match cause {
            Cause::FalseClaim(finding) => (Self::correction(kind, finding, variant, language), Some(&persona.openers)),
            Cause::Question { answer, .. } => {
                (Self::sourced(kind, lines.answer.cite(variant, cited(answer)), answer), Some(&persona.openers))
            }
            Cause::Fact(fact) => {
                (Self::sourced(kind, lines.remark.cite(variant, cited(fact)), fact), Some(&persona.remark_openers))
            }
            Cause::Distress => (Self::plain(kind, Some(lines.empathy.say(variant))), None),
            Cause::Choice => (Self::plain(kind, Some(lines.decision.say(variant))), None),
        };
        let openers = openers.and_then(|openers| openers.get(&language)).map_or(&[][..], Vec::as_slice);
        Self { text: content.text.map(|text| Lines::in_character(text, openers, variant)), ..content }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stage {
    Waiting,
    /// A card, for this reason.
    Shelved(String),
    /// Its sound began then, and it is not through yet.
    Begun(Time),
    /// Said, or given up halfway.
    Over,
}

pub(super) struct Draft {
    pub content: Content,
    pub persona: Arc<Persona>,
    pub language: Language,
    /// When the line that it responds to ended.
    pub about: Time,
    pub cause: Option<(Cause, Place)>,
    /// How many stretches of the talk since are being read for whether they settle it, and how many have been.
    pub responses: usize,
    pub responses_read: usize,
    pub clauses: Vec<String>,
    /// No more clauses will come.
    pub complete: bool,
    /// The sound of the first clauses.
    pub sounds: Vec<Sound>,
    /// How many clauses have been handed to the voice, and how many have been played to their end.
    pub rendering: usize,
    pub played: usize,
    pub stage: Stage,
    /// The room has been told of its stage.
    pub announced: bool,
    pub ticket: Ticket,
}

impl Draft {
    pub fn new(content: Content, persona: Arc<Persona>, language: Language, about: Time) -> Self {
        Self {
            clauses: content.text.as_deref().map(|text| Clauses::of(text, language)).unwrap_or_default(),
            complete: content.text.is_some(),
            content,
            persona,
            language,
            about,
            cause: None,
            responses: 0,
            responses_read: 0,
            sounds: Vec::new(),
            rendering: 0,
            played: 0,
            stage: Stage::Waiting,
            announced: false,
            ticket: Ticket::default(),
        }
    }

    pub fn text(&self) -> String {
        self.clauses.join(" ")
    }

    /// Whether it may yet be spoken.
    pub fn is_open(&self) -> bool {
        self.stage != Stage::Over
    }

    pub fn is_unspoken(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Shelved(_))
    }

    pub fn fingerprint(&self, id: Id) -> u64 {
        self.content.point.unwrap_or(id)
    }

    pub fn contribution(&self, id: Id, at: Time) -> Contribution {
        Contribution {
            id,
            at: seconds(at),
            kind: self.content.kind,
            persona: self.persona.name.clone(),
            text: self.text(),
            source: self.content.source.as_ref().map(Source::from),
            unsourced: self.content.text.is_none(),
        }
    }
}
