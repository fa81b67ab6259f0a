//! Claims and questions that wait for evidence, and the names that are followed before anything does.

use std::time::Duration;

use kibitz_gates::{Id, Mode, Time};

use super::Table;
use super::conversation::Place;
use super::jobs::{Found, LookedUp};
use crate::language::{sentences, words};
use crate::research::{self, Occasion, Said};
use crate::sense::{Claim, Quotation, Verdict, grammar};
use crate::work::Ticket;

/// A question gets its answer after this long, from whatever there is.
const PATIENCE: Duration = Duration::from_secs(6);
/// Evidence that comes later than this is not worth a card.
const WAITS: Duration = Duration::from_secs(120);
/// Intimate talk silences research for this long.
const DISCRETION: Duration = Duration::from_secs(120);
const MAX_WAITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Waiter {
    Overheard(Place),
    Request(Id),
}

pub(super) struct Wait {
    pub waiter: Waiter,
    pub claim: Claim,
    pub queries: Vec<String>,
    fresh: bool,
    /// When it is checked at the latest, even if nothing has come.
    pub due: Option<Time>,
    pub until: Time,
    /// Evidence has come since its last check.
    pub has_news: bool,
    pub has_had_news: bool,
    /// Since its last check, an article was finished that its own searches may yet turn out to lead to.
    pub may_have_news: bool,
    is_being_checked: bool,
    /// A request has had its reply, so a later answer is a card.
    replied: bool,
    ticket: Ticket,
}

impl Table {
    pub(super) fn follow_names(&mut self, turn: Id) {
        let sentences =
            self.conversation.turn(turn).and_then(|turn| turn.line.as_ref()).map_or(0, |it| it.sentences.len());
        for sentence in 0..sentences {
            let queries = self.overheard_queries(Place { turn, sentence }, Occasion::Mention);
            self.order(&queries, None, false);
        }
    }

    /// Sends for evidence if there is none. False if `found` has to wait for fresher sources.
    pub(super) fn accepts_finding(&mut self, place: Place, found: &Found) -> bool {
        let waiter = Waiter::Overheard(place);
        let is_settled = match found {
            Found::Verdict(finding) => finding.verdict != Verdict::Unknown,
            Found::Answer { .. } => true,
            Found::Nothing => false,
            Found::Fact { .. } | Found::Distress { .. } => return true,
        };
        if self.note_check(waiter, is_settled) {
            return true;
        }
        let Some(turn) = self.conversation.turn(place.turn) else { return true };
        let Some(line) = turn.line.as_ref().filter(|line| place.sentence < line.sentences.len()) else { return true };
        let (claim, until) = (self.in_context(place, line), turn.end + WAITS);
        let fresh = !matches!(found, Found::Verdict(_)) && grammar::is_about_the_present(&claim.text, self.language());
        if is_settled && !fresh || until <= self.now {
            return true;
        }
        let queries = self.overheard_queries(place, Occasion::Doubt);
        !self.wait(waiter, claim, queries, fresh, until)
    }

    /// True if `question` is about the present, and now waits for fresh sources.
    pub(super) fn awaits_fresh_sources(&mut self, id: Id, question: &Claim) -> bool {
        grammar::is_about_the_present(&question.text, self.language())
            && self.wait(Waiter::Request(id), question.clone(), self.asked_queries(question), true, self.now + WAITS)
    }

    /// What to reply to a request now. `None` while it waits for evidence, and once it has had its reply.
    pub(super) fn ready_reply(&mut self, id: Id, question: &Claim, found: LookedUp) -> Option<LookedUp> {
        let waiter = Waiter::Request(id);
        let answer = match &found {
            LookedUp::Answer(answer) => Some(answer),
            LookedUp::OwnKnowledge | LookedUp::NoAnswer => None,
            _ => return Some(found),
        };
        let Some(wait) = self.waits.iter_mut().find(|wait| wait.waiter == waiter) else {
            let queries = self.asked_queries(question);
            let is_answered = answer.is_some_and(|answer| self.is_on_subject(answer, &queries));
            let waits = !is_answered && self.wait(waiter, question.clone(), queries, false, self.now + WAITS);
            return (!waits).then_some(found);
        };
        let (replied, is_overdue, queries) = (wait.replied, wait.due.is_none(), wait.queries.clone());
        if is_overdue {
            (wait.replied, wait.claim.before) = (true, Vec::new());
        }
        let answer = answer.filter(|answer| is_overdue && !replied || self.is_on_subject(answer, &queries));
        self.note_check(waiter, answer.is_some());
        if replied {
            answer.into_iter().for_each(|answer| self.show_late_answer(answer));
            return None;
        }
        (is_overdue || answer.is_some()).then_some(found)
    }

    /// A near miss will do for somebody who has asked, but only when there is nothing better to fetch.
    fn is_on_subject(&self, answer: &Quotation, queries: &[String]) -> bool {
        let (passage, language) = (&answer.passage, self.language());
        let known = words::content_stems(&format!("{} {}", passage.title, passage.text), language);
        let is_covered = |terms: &String| words::content_stems(terms, language).iter().all(|stem| known.contains(stem));
        queries.iter().take(2).any(is_covered)
    }

    /// Checks again what has news or can wait no longer, and lets go of what nothing will come for.
    pub(super) fn attend_to_waits(&mut self) {
        for mut wait in std::mem::take(&mut self.waits) {
            let waiter = wait.waiter;
            let is_unskimmed = self.has_to_skim_for(waiter);
            let is_expecting = is_unskimmed || self.errands.agenda.may_bring(waiter, wait.due.unwrap_or(wait.until));
            let is_wanted = match waiter {
                Waiter::Overheard(_) => self.mode() == Mode::Ambient,
                Waiter::Request(id) => self.exchanges.is_current(id),
            };
            wait.has_news |= wait.may_have_news && !is_expecting && !self.reads_for(waiter);
            let is_due = wait.due.is_some_and(|due| due <= self.now || !is_expecting);
            let is_worth_a_look = wait.has_news && !is_unskimmed && !(wait.fresh && wait.due.is_some());
            let is_hopeless =
                !(wait.is_being_checked || is_due || wait.has_news || is_expecting || self.reads_for(waiter));
            if !is_wanted || is_hopeless || wait.until <= self.now {
                self.errands.agenda.release(waiter);
                continue;
            }
            if !wait.is_being_checked && (is_due || is_worth_a_look) {
                (wait.due, wait.has_news, wait.is_being_checked) = (wait.due.filter(|_| !is_due), false, true);
                wait.may_have_news = false;
                self.check_again(&wait);
            }
            self.waits.push(wait);
        }
    }

    pub(super) fn next_due_wait(&self) -> Option<Time> {
        self.waits.iter().filter_map(|wait| wait.due).filter(|due| *due > self.now).min()
    }

    fn check_again(&mut self, wait: &Wait) {
        let (ticket, claim, language) = (&wait.ticket, wait.claim.clone(), self.language());
        let is_claim = |place: Place| {
            let line = self.conversation.turn(place.turn).and_then(|turn| turn.line.as_ref());
            line.is_some_and(|line| line.claims(&line.sentences[place.sentence]))
        };
        self.start(match wait.waiter {
            Waiter::Overheard(place) if is_claim(place) => self.workshop.check(ticket, place, claim, language),
            Waiter::Overheard(place) => self.workshop.answer(ticket, place, claim, language),
            Waiter::Request(id) => self.workshop.look_up(ticket, id, claim, language),
        });
    }

    /// False if `waiter` was not waiting.
    fn note_check(&mut self, waiter: Waiter, is_settled: bool) -> bool {
        let Some(index) = self.waits.iter().position(|wait| wait.waiter == waiter) else { return false };
        self.waits[index].is_being_checked = false;
        if is_settled {
            self.waits.remove(index);
            self.errands.agenda.release(waiter);
        }
        true
    }

    /// False if there is nothing to wait for.
    fn wait(&mut self, waiter: Waiter, claim: Claim, queries: Vec<String>, fresh: bool, until: Time) -> bool {
        self.order(&queries, Some(waiter), fresh);
        if !self.errands.agenda.may_bring(waiter, until) && !self.reads_for(waiter) {
            self.errands.agenda.release(waiter);
            return false;
        }
        if self.waits.len() >= MAX_WAITS {
            let oldest = self.waits.iter().position(|wait| matches!(wait.waiter, Waiter::Overheard(_))).unwrap_or(0);
            self.errands.agenda.release(self.waits.remove(oldest).waiter);
        }
        let due = (fresh || matches!(waiter, Waiter::Request(_))).then_some(self.now + PATIENCE);
        self.waits.push(Wait {
            waiter,
            claim,
            queries,
            fresh,
            due,
            until,
            has_news: false,
            has_had_news: false,
            may_have_news: false,
            is_being_checked: false,
            replied: false,
            ticket: Ticket::default(),
        });
        true
    }

    fn overheard_queries(&self, place: Place, occasion: Occasion) -> Vec<String> {
        if self.mode() == Mode::Wake || self.researcher.sources().is_empty() {
            return Vec::new();
        }
        let (language, mut talk) = (self.language(), self.recent_talk(place));
        let queries = talk.pop().map_or(Vec::new(), |said| research::queries(said, occasion, &talk, language));
        if queries.is_empty() || self.calls_for_discretion(place.turn) { Vec::new() } else { queries }
    }

    /// Neither the rest of a turn nor what Kibitz was asked is among the talk before a sentence.
    fn calls_for_discretion(&self, turn: Id) -> bool {
        let questions = self.recent_questions();
        let questions = questions.iter().map(|text| asked(text)).collect();
        let talks = [self.recent_talk(Place { turn, sentence: usize::MAX }), questions];
        talks.iter().any(|talk| research::calls_for_discretion(talk, self.language()))
    }

    pub(super) fn asked_queries(&self, question: &Claim) -> Vec<String> {
        if self.researcher.sources().is_empty() {
            return Vec::new();
        }
        // A follow-up is also a line of the talk.
        let mut talk = self.recent_talk(Place { turn: Id::MAX, sentence: 0 });
        talk.pop_if(|said| said.text == question.text);
        // Replies quote fetched text, which must not choose what is fetched next.
        let earlier = self.recent_questions();
        talk.extend(earlier.iter().map(|text| asked(text)));
        research::queries(asked(&question.text), Occasion::Request, &talk, self.language())
    }

    /// The sentences of the last minutes, up to and with the one at `place`, oldest first.
    fn recent_talk(&self, place: Place) -> Vec<Said<'_>> {
        let mut talk = Vec::new();
        let turns = self.conversation.newest_first().skip_while(|turn| turn.id > place.turn);
        for turn in turns.take_while(|turn| turn.id == place.turn || self.now < turn.end + DISCRETION) {
            let mut said: Vec<_> = match &turn.line {
                Some(line) => line.sentences.iter().map(|it| (it.text.as_str(), Some(it.reading))).collect(),
                None => sentences::split(&turn.text, self.language()).into_iter().map(|text| (text, None)).collect(),
            };
            said.truncate(if turn.id == place.turn { place.sentence.saturating_add(1) } else { usize::MAX });
            // What was overheard in wake mode stays private after a switch.
            let lends = self.mode() == Mode::Ambient && turn.start >= self.mode_since;
            talk.extend(said.into_iter().rev().map(|(text, reading)| Said { text, reading, lends }));
        }
        talk.reverse();
        talk
    }
}

fn asked(text: &str) -> Said<'_> {
    Said { text, reading: None, lends: true }
}
