//! Talk that is meant for Kibitz, by name or as a follow-up, and what it replies.

use std::sync::Arc;
use std::time::Duration;

use kibitz_gates::{Event as GateEvent, Id, Kind, Reason, Time};

use super::Table;
use super::conversation::Turn;
use super::draft::{Content, Draft, Stage, cited};
use super::jobs::{LookedUp, Question};
use super::protocol::{Event, seconds};
use super::research::Waiter;
use crate::brain::{self, Exchange, Lines};
use crate::knowledge::Origin;
use crate::persona::Persona;
use crate::sense::address::{self, Intent};
use crate::sense::{Claim, Line, Quotation, Verdict, grammar};
use crate::work::Ticket;

/// After Kibitz has spoken, a line that starts within this time needs no name.
const FOLLOW_UP: Duration = Duration::from_secs(9);
/// The longest pause inside one request.
const HESITATION: Duration = Duration::from_secs(3);
/// "Is that true?" and "what do you think?" reach back this far.
const RECENT: Duration = Duration::from_secs(120);
const TURNS_SEARCHED_FOR_A_CLAIM: usize = 4;
const EXCHANGES_KEPT: usize = 3;

/// The state of the talk with Kibitz.
#[derive(Default)]
pub(super) struct Exchanges {
    request: Option<Request>,
    /// Earlier questions with the ids of their replies.
    earlier: Vec<(String, Id)>,
    /// The last contribution that the room heard, and when it ended.
    last_spoken: Option<(Id, Time)>,
    /// The last one that was more than a "Yes?".
    last_point: Option<Id>,
    /// Until people turn back to each other, a question may follow a reply that ended then.
    replied: Option<Time>,
}

/// The latest one. Its id is that of its reply.
struct Request {
    id: Id,
    /// It keeps the talk before it only until it has its reply, as wake mode may not keep that for long.
    question: Claim,
    persona: Arc<Persona>,
    /// A line that starts before then goes on with it.
    open_until: Option<Time>,
    ticket: Ticket,
}

impl Exchanges {
    pub fn expects_follow_up(&self, start: Time) -> bool {
        self.replied.is_some_and(|ended| start <= ended + FOLLOW_UP)
    }

    pub fn is_current(&self, id: Id) -> bool {
        self.request.as_ref().is_some_and(|request| request.id == id)
    }
}

impl Table {
    /// Every heard line comes here first.
    pub(super) fn attend(&mut self, turn: Turn) {
        let language = self.language();
        let names: Vec<_> = self.seated.iter().map(|persona| persona.called.as_slice()).collect();
        let (id, end, unsure) = (turn.id, turn.end, turn.unsure.clone());
        let open = self.exchanges.request.as_ref().filter(|it| it.open_until.is_some_and(|until| turn.start <= until));
        let just_spoke = self.exchanges.last_spoken.filter(|(_, ended)| turn.start <= *ended + FOLLOW_UP);
        let mut may_go_on = true;
        let (text, persona) = if let Some(call) = address::find_call(&turn.text, &names, language) {
            let request = if call.request.is_empty() { self.question_before(&turn) } else { call.request };
            if !call.preamble.is_empty() {
                self.overhear(Turn { text: call.preamble, ..turn });
            }
            (request, self.speaker(Some(call.called)))
        } else if let Some((spoken, _)) = just_spoke.filter(|_| Intent::of(&turn.text, language).needs_no_name()) {
            (turn.text, self.persona_of(spoken))
        } else if let Some(open) = open {
            // A request goes on once. After that, the table has its talk back.
            may_go_on = open.question.text.is_empty();
            (format!("{} {}", open.question.text, turn.text).trim_start().to_owned(), open.persona.clone())
        } else {
            return self.overhear(turn);
        };
        let question = Claim { unsure, ..self.conversation.in_context(&text, id + 1, language) };
        self.take_request(question, persona, Some(end));
        if let Some(request) = self.exchanges.request.as_mut().filter(|_| !may_go_on) {
            request.open_until = None;
        }
    }

    /// "When was it built? ... Sherlock?" asks that question.
    fn question_before(&self, call: &Turn) -> String {
        let last = self.conversation.newest_first().next();
        let question = last.filter(|last| last.text.ends_with('?') && call.start <= last.end + HESITATION);
        question.map(|question| question.text.clone()).unwrap_or_default()
    }

    fn persona_of(&self, id: Id) -> Arc<Persona> {
        self.drafts.get(&id).map_or_else(|| self.speaker(None), |draft| draft.persona.clone())
    }

    /// Any other line after a reply means that people have turned back to each other.
    pub(super) fn takes_as_follow_up(&mut self, turn: Id, line: &Line) -> bool {
        let language = self.language();
        let Some(Turn { start, end, .. }) = self.conversation.turn(turn) else { return false };
        let (expected, end) = (self.exchanges.expects_follow_up(*start), *end);
        let follows = expected && address::is_follow_up(&line.whole, language);
        self.exchanges.replied = None;
        if let Some((spoken, _)) = self.exchanges.last_spoken.filter(|_| follows) {
            let question = self.conversation.in_context(&line.whole.text, turn, language);
            self.take_request(question, self.persona_of(spoken), Some(end));
        }
        follows
    }

    pub(super) fn take_typed(&mut self, text: &str) {
        self.note_language(text);
        self.conversation.note_activity(self.now);
        let names: Vec<_> = self.seated.iter().map(|persona| persona.called.as_slice()).collect();
        let call = address::find_call(text, &names, self.language());
        let persona = self.speaker(call.as_ref().map(|call| call.called));
        let text = call.map_or(text.to_owned(), |call| format!("{} {}", call.preamble, call.request));
        self.take_request(self.conversation.in_context(text.trim(), Id::MAX, self.language()), persona, None);
    }

    /// `spoken_until` is `None` for a typed request.
    fn take_request(&mut self, mut question: Claim, persona: Arc<Persona>, spoken_until: Option<Time>) {
        let language = self.language();
        let (lines, intent) = (Lines::of(language), Intent::of(&question.text, language));
        self.stop_replying();
        let whole = spoken_until.is_none() || address::is_whole_request(&question.text, language);
        self.for_gates.push(GateEvent::Line { finished: whole, embedding: Vec::new(), substance: 0.0 });
        let open_until = spoken_until.filter(|_| !whole).map(|end| end + HESITATION);
        let (id, ticket) = (self.new_id(), Ticket::default());
        let say = |text: &str| Some(Content::plain(Kind::Reply, Some(text)));
        let content = match intent {
            Intent::Stop if spoken_until.is_some() => return self.stop(),
            Intent::Stop => {
                self.stop();
                say(lines.hushed.say(id))
            }
            Intent::Attention => say(lines.attention.say(id)),
            Intent::Thanks => say(lines.welcome.say(id)),
            Intent::Hush => {
                self.stop();
                let length = Intent::hush_length(&question.text, language);
                self.for_gates.push(GateEvent::Hushed { until: self.now + length });
                say(lines.hushed.say(id))
            }
            Intent::Resume => {
                self.for_gates.push(GateEvent::Hushed { until: self.now });
                say(lines.resumed.say(id))
            }
            Intent::Source => {
                let source = self.last_point().and_then(|draft| draft.content.source.clone());
                self.stop();
                let quoted = source.map(|it| Content::sourced(Kind::Reply, lines.source.cite(id, cited(&it)), &it));
                quoted.or_else(|| say(lines.no_source.say(id)))
            }
            Intent::Retract => say(if self.retract() { &lines.retracted } else { &lines.hushed }.say(id)),
            Intent::Opinion if self.release() => return,
            Intent::Opinion | Intent::Verify => {
                let turns = self.conversation.newest_first().take(TURNS_SEARCHED_FOR_A_CLAIM);
                let turns = turns.filter(|turn| self.now <= turn.end + RECENT);
                let turns = turns.map(|turn| (turn.id, self.conversation.in_context(&turn.text, turn.id, language)));
                self.start(self.workshop.verify(&ticket, id, turns.collect(), language));
                None
            }
            Intent::Recall => {
                let (subject, talk) =
                    (Intent::subject_to_recall(&question.text, language), self.remembered(&question.text));
                self.start(self.workshop.recall(&ticket, id, subject, talk, None, language));
                None
            }
            Intent::Question => {
                let last = self.recent_exchanges().pop();
                question.before.extend(last.into_iter().flat_map(|(it, _)| [it.reply, it.question]));
                if !self.awaits_fresh_sources(id, &question) {
                    self.start(self.workshop.look_up(&ticket, id, question.clone(), language));
                }
                None
            }
        };
        if intent != Intent::Question {
            question.before.clear();
        }
        self.exchanges.request = Some(Request { id, question, persona: persona.clone(), open_until, ticket });
        if let Some(content) = content {
            self.offer(id, Draft::new(content, persona, language, self.now), 1.0);
        }
    }

    pub(super) fn take_looked_up(&mut self, id: Id, found: LookedUp) {
        let Some(request) = self.exchanges.request.as_ref().filter(|request| request.id == id) else { return };
        let (question, language) = (request.question.clone(), self.language());
        let subject = grammar::without_fillers(&question.text, language);
        // No source knows "when does our train leave?", but somebody may have said it.
        if matches!(found, LookedUp::OwnKnowledge | LookedUp::NoAnswer)
            && grammar::is_about_speakers(&subject, language)
            && self.asked_queries(&question).is_empty()
            && !self.waits.iter().any(|wait| wait.waiter == Waiter::Request(id))
        {
            let talk = self.remembered(&question.text);
            return self.start(self.workshop.recall(&request.ticket, id, subject, talk, Some(found), language));
        }
        if let Some(found) = self.ready_reply(id, &question, found) {
            self.reply_with(id, found);
        }
    }

    pub(super) fn reply_with(&mut self, id: Id, found: LookedUp) {
        let Some(request) = self.exchanges.request.as_ref().filter(|request| request.id == id) else { return };
        let (asked, language) = (request.question.text.clone(), self.language());
        let lines = Lines::of(language);
        let say = |text: &str| Content::plain(Kind::Reply, Some(text));
        let content = match found {
            LookedUp::Answer(answer) => Content::sourced(Kind::Reply, lines.reply.cite(id, cited(&answer)), &answer),
            LookedUp::OwnKnowledge => Content::plain(Kind::Reply, None),
            LookedUp::NoAnswer => say(lines.no_answer.say(id)),
            LookedUp::Claim { turn, finding } => {
                self.show_verdict(id, turn, &finding);
                match finding.source.as_ref().filter(|_| finding.verdict == Verdict::Supported) {
                    Some(source) => Content::sourced(Kind::Reply, lines.confirmation.cite(id, cited(source)), source),
                    None => Content::correction(Kind::Reply, &finding, id, language),
                }
            }
            LookedUp::NoVerdict if Intent::of(&asked, language) == Intent::Opinion => say(lines.nothing_held.say(id)),
            LookedUp::NoVerdict => say(lines.cannot_tell.say(id)),
        };
        self.reply(id, content);
    }

    pub(super) fn reply(&mut self, id: Id, content: Content) {
        let language = self.language();
        let Some(request) = self.exchanges.request.as_mut().filter(|request| request.id == id) else { return };
        request.question.before.clear();
        let asked = request.question.text.clone();
        let draft = Draft::new(content, request.persona.clone(), language, self.now);
        if !draft.complete {
            // Nothing checks what the model makes of this prompt, so no fetched text goes into it.
            let is_own = |(exchange, origin)| matches!(origin, None | Some(Origin::Library)).then_some(exchange);
            let earlier: Vec<_> = self.recent_exchanges().into_iter().filter_map(is_own).collect();
            let (rules, character) = (&self.roster.rules, &draft.persona.character);
            let prompt = brain::reply_prompt(rules, character, &earlier, &asked, language);
            self.start(self.workshop.write(&draft.ticket, id, Question { prompt, language }));
        }
        self.exchanges.earlier.push((asked, id));
        self.exchanges.earlier.drain(..self.exchanges.earlier.len().saturating_sub(EXCHANGES_KEPT));
        self.offer(id, draft, 1.0);
    }

    /// For a request that has had its reply without it.
    pub(super) fn show_late_answer(&mut self, answer: &Quotation) {
        let (id, language) = (self.new_id(), self.language());
        let content = Content::sourced(Kind::Answer, Lines::of(language).answer.cite(id, cited(answer)), answer);
        let contribution = Draft::new(content, self.speaker(None), language, self.now).contribution(id, self.now);
        self.emit(Event::Card { contribution, reason: Reason::MomentPassed.to_string() });
    }

    pub(super) fn recent_questions(&self) -> Vec<String> {
        self.recent_exchanges().into_iter().map(|(exchange, _)| exchange.question).collect()
    }

    /// Each with where the source of its reply came from.
    fn recent_exchanges(&self) -> Vec<(Exchange, Option<Origin>)> {
        let exchange = |(question, id): &(String, Id)| {
            let draft = self.drafts.get(id).filter(|draft| self.now <= draft.about + RECENT)?;
            // With its closing line in the prompt, the model would learn to write that itself.
            let reply = draft.text().replace(Lines::of(draft.language).unsourced.say(0), "");
            let origin = draft.content.source.as_ref().map(|source| source.passage.origin);
            Some((Exchange { question: question.clone(), reply: reply.trim().to_owned() }, origin))
        };
        self.exchanges.earlier.iter().filter_map(exchange).collect()
    }

    fn last_point(&self) -> Option<&Draft> {
        self.drafts.get(&self.exchanges.last_point?)
    }

    pub(super) fn note_spoken(&mut self, id: Id) {
        self.exchanges.last_spoken = Some((id, self.now));
        if self.exchanges.request.as_ref().is_none_or(|request| request.id != id || !request.question.text.is_empty()) {
            self.exchanges.last_point = Some(id);
        }
        if let Some(request) = self.exchanges.request.as_mut().filter(|request| request.id == id) {
            // After "Yes?", whatever comes next is the request.
            request.open_until = request.question.text.is_empty().then_some(self.now + FOLLOW_UP);
        }
        if self.drafts.get(&id).is_some_and(|draft| draft.content.kind == Kind::Reply) {
            self.exchanges.replied = Some(self.now);
        }
    }

    /// Speaks the latest thing that it was holding back, if there is one.
    fn release(&mut self) -> bool {
        let now = self.now;
        let is_held = |draft: &Draft| draft.is_unspoken() && draft.content.proven && now <= draft.about + RECENT;
        let Some((&id, draft)) = self.drafts.iter_mut().rfind(|(_, draft)| is_held(draft)) else { return false };
        (draft.stage, draft.content.kind, draft.cause) = (Stage::Waiting, Kind::Reply, None);
        self.for_gates.push(GateEvent::Released(id));
        self.render(id);
        true
    }

    /// Takes back the correction that it has just said, or else its latest, if there is one.
    fn retract(&mut self) -> bool {
        let recent = self.drafts_that(|draft| draft.content.corrects && self.now <= draft.about + RECENT);
        let chosen = self.exchanges.last_point.filter(|id| recent.contains(id)).or(recent.last().copied());
        let Some((id, draft)) = chosen.and_then(|id| Some((id, self.drafts.get_mut(&id)?))) else { return false };
        (draft.content.corrects, draft.content.source) = (false, None);
        self.drop_draft(id);
        self.emit(Event::Withdrawn { id, at: seconds(self.now), reason: "the speaker did not say that".to_owned() });
        true
    }

    /// A new request replaces the one before.
    fn stop_replying(&mut self) {
        if let Some(Request { id, ticket, .. }) = self.exchanges.request.take() {
            drop(ticket);
            if self.drafts.get(&id).is_some_and(Draft::is_open) {
                self.drop_draft(id);
            }
        }
    }

    /// Ends the speech, and gives up whatever it would go on with.
    pub(super) fn stop(&mut self) {
        self.stop_replying();
        self.drafts_that(|draft| matches!(draft.stage, Stage::Begun(_))).into_iter().for_each(|id| self.drop_draft(id));
        self.exchanges.replied = None;
    }
}
