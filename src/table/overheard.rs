//! Talk that was not meant for Kibitz: has it anything to contribute?

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use kibitz_gates::{Event as GateEvent, Id, Kind, Mode, arbiter};

use super::Table;
use super::conversation::{Place, Turn};
use super::draft::{Content, Draft, Stage};
use super::jobs::{Found, Reading};
use super::protocol::{Event, seconds};
use crate::language::sentences;
use crate::persona::Persona;
use crate::sense::{Cause, Claim, Exchange, Finding, Line, Quotation, Verdict};

const AFFINITY_SMOOTHING: f32 = 0.4;
/// One story is often told over many lines, and needs one response.
const SAME_STORY: Duration = Duration::from_secs(120);
/// A sentence that broke off goes on if its speaker does within this time.
const HESITATION: Duration = Duration::from_millis(1500);
const SENTENCES_BEFORE: usize = 2;
const SAME_DISPUTE: Duration = Duration::from_secs(15);
/// A remark has to fit the talk of this long.
const ON_TOPIC: Duration = Duration::from_secs(100);

impl Table {
    pub(super) fn overhear(&mut self, turn: Turn) {
        if self.mode() == Mode::Ambient || self.exchanges.expects_follow_up(turn.start) {
            self.backlog += 1;
            let topics = self.seated.iter().map(|persona| persona.topics.clone()).collect();
            self.start(self.workshop.read(&self.ticket, turn.id, turn.text.clone(), topics, self.language()));
        }
        self.conversation.push(turn);
    }

    pub(super) fn take_reading(&mut self, id: Id, Reading { line, affinities }: Reading) {
        self.affinities.resize(affinities.len(), 0.0);
        for (smoothed, affinity) in self.affinities.iter_mut().zip(affinities) {
            *smoothed += AFFINITY_SMOOTHING * (affinity - *smoothed);
        }
        self.conversation.note_reading(id, line.clone());
        if self.takes_as_follow_up(id, &line) || self.mode() == Mode::Wake {
            return;
        }
        let (finished, embedding) = (sentences::is_finished(&line.whole.text), line.whole.embedding.clone());
        self.for_gates.push(GateEvent::Line { finished, embedding, substance: line.substance });
        self.drop_what_is_settled();
        self.look_into(id, &line);
        if let Some(stretch) = line.distress(self.language()).filter(|_| !self.has_responded(Kind::Empathy)) {
            let place = Place { turn: id, sentence: stretch.sentences.end.saturating_sub(1) };
            let exchange = self.setting(id, &line, stretch.sentences);
            self.start(self.workshop.feel(&self.ticket, place, exchange, stretch.score, self.language()));
        }
        if let Some(stretch) = line.decision().filter(|_| !self.has_responded(Kind::Decision)) {
            let place = Place { turn: id, sentence: stretch.sentences.end.saturating_sub(1) };
            self.contribute(None, Kind::Decision, Cause::Choice, place, stretch.score);
        }
    }

    /// Some sentences of a line, after what was said just before them.
    fn setting(&self, turn: Id, line: &Line, sentences: Range<usize>) -> Exchange {
        let mut before = self.conversation.in_context("", turn, self.language()).before;
        before.extend(line.sentences[..sentences.start].iter().map(|earlier| earlier.text.clone()));
        let first = before[before.len().saturating_sub(SENTENCES_BEFORE)..].join(" ");
        Exchange { first, second: Line::join(&line.sentences[sentences]) }
    }

    pub(super) fn look_into(&mut self, turn: Id, line: &Line) {
        let language = self.language();
        for (index, sentence) in line.sentences.iter().enumerate() {
            let place = Place { turn, sentence: index };
            if line.claims(sentence) {
                self.start(self.workshop.check(&self.ticket, place, self.in_context(place, line), language));
            } else if sentence.is_open_question(language) {
                self.start(self.workshop.answer(&self.ticket, place, self.in_context(place, line), language));
            }
        }
    }

    pub(super) fn in_context(&self, place: Place, line: &Line) -> Claim {
        let mut claim = self.conversation.in_context(&line.sentences[place.sentence].text, place.turn, self.language());
        claim.before.extend(line.sentences[..place.sentence].iter().map(|earlier| earlier.text.clone()));
        let around = place.sentence.saturating_sub(1)..line.sentences.len().min(place.sentence + 2);
        claim.setting = Some(self.setting(place.turn, line, around));
        let mut turns = self.conversation.newest_first().skip_while(|turn| turn.id > place.turn);
        if let (0, Some(turn), Some(earlier)) = (place.sentence, turns.next(), turns.next())
            && turn.speaker == earlier.speaker
            && turn.start <= earlier.end + HESITATION
            && !turn.text.starts_with(char::is_uppercase)
            && let Some(begun) = claim.before.pop_if(|begun| turn.unsure.is_some() || !sentences::is_finished(begun))
        {
            claim.text = format!("{} {}", begun.trim_end_matches(['.', '…', '-']), claim.text);
            claim.unsure.iter_mut().for_each(|unsure| unsure.extend(earlier.unsure.iter().flatten().cloned()));
        }
        claim
    }

    fn has_responded(&self, kind: Kind) -> bool {
        self.drafts.values().any(|draft| draft.content.kind == kind && self.now < draft.about + SAME_STORY)
    }

    pub(super) fn look_for_remark(&mut self) {
        let read = self.conversation.newest_first().take_while(|turn| self.now < turn.end + ON_TOPIC);
        let recent: Vec<_> = read.filter_map(|turn| Some((turn.id, turn.line.as_ref()?))).collect();
        let Some((turn, last)) = recent.first() else { return };
        let place = Place { turn: *turn, sentence: last.sentences.len() };
        let recent = recent.iter().map(|(_, line)| Line::clone(line)).collect();
        let own = self.drafts.values().filter(|draft| draft.stage != Stage::Waiting).map(Draft::text);
        let all: Vec<String> = self.conversation.newest_first().map(|turn| turn.text.clone()).chain(own).collect();
        self.start(self.workshop.remark(&self.ticket, place, recent, all.join(" "), self.language()));
    }

    pub(super) fn take_finding(&mut self, place: Place, found: Found) {
        // The mode may have changed while this was being looked into.
        if self.mode() == Mode::Wake {
            return;
        }
        match found {
            Found::Verdict(finding) => {
                if finding.verdict == Verdict::Refuted && self.is_being_settled(&finding) {
                    return;
                }
                let id = self.new_id();
                self.show_verdict(id, place.turn, &finding);
                if finding.verdict == Verdict::Refuted {
                    let fit = finding.score;
                    self.contribute(Some(id), Kind::Correction, Cause::FalseClaim(finding), place, fit);
                }
            }
            Found::Answer { question, answer, fit } => {
                self.contribute(None, Kind::Answer, Cause::Question { question, answer }, place, fit);
            }
            Found::Fact { fact, fit } => {
                // The talk has moved on since the remark that is still waiting was chosen.
                let is_stale = |draft: &Draft| draft.content.kind == Kind::Remark && draft.stage == Stage::Waiting;
                self.drafts_that(is_stale).into_iter().for_each(|id| self.drop_draft(id));
                self.contribute(None, Kind::Remark, Cause::Fact(fact), place, fit);
            }
            Found::Distress { fit } if !self.has_responded(Kind::Empathy) => {
                self.contribute(None, Kind::Empathy, Cause::Distress, place, fit);
            }
            Found::Distress { .. } | Found::Nothing => {}
        }
    }

    /// While people put a fact right among themselves, their half sentences about it are no new claims.
    fn is_being_settled(&self, finding: &Finding) -> bool {
        let passage = |source: &Option<Quotation>| source.as_ref().map(|source| source.passage.id);
        let is_recent = |draft: &&Draft| draft.content.corrects && self.now < draft.about + SAME_DISPUTE;
        self.drafts.values().filter(is_recent).any(|draft| passage(&draft.content.source) == passage(&finding.source))
    }

    pub(super) fn show_verdict(&mut self, id: Id, utterance: Id, finding: &Finding) {
        if let Some(source) = &finding.source {
            let (at, claim) = (seconds(self.now), finding.claim.clone());
            self.emit(Event::Verdict { id, at, utterance, claim, verdict: finding.verdict, source: source.into() });
        }
    }

    fn contribute(&mut self, id: Option<Id>, kind: Kind, cause: Cause, place: Place, fit: f32) {
        let Some(about) = self.conversation.turn(place.turn).map(|turn| turn.end) else { return };
        let id = id.unwrap_or_else(|| self.new_id());
        let (persona, language) = (self.speaker(None), self.language());
        let variant = self.drafts.values().filter(|draft| draft.content.kind == kind).count() as u64;
        let content = Content::unprompted(kind, &cause, &persona, variant, language);
        let mut draft = Draft::new(content, persona, language, about);
        if let Cause::FalseClaim(finding) = &cause {
            let job = self.workshop.word(&draft.ticket, id, Finding::clone(finding), &draft);
            self.effects.jobs.extend(job);
        }
        draft.cause = Some((cause, place));
        self.offer(id, draft, fit);
        self.drop_what_is_settled();
    }

    pub(super) fn speaker(&self, named: Option<usize>) -> Arc<Persona> {
        let chosen = self.seated.get(arbiter::choose(named, &self.affinities));
        chosen.unwrap_or(self.roster.default_persona()).clone()
    }
}
