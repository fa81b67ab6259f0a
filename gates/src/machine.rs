//! Runs every waiting contribution through the gates after each event.

use std::mem::discriminant;
use std::time::Duration;

use crate::confidence::{self, Confidence};
use crate::cooldown::Cooldown;
use crate::relevance::{self, Relevance};
use crate::timing::Timing;
use crate::topics::Topics;
use crate::{Action, Candidate, Decision, Delivery, Event, Id, Kind, Mode, Reason, Scores, Settings, Time, priority};

/// Waiting and shelved contributions together; the oldest makes room.
const MAX_HELD: usize = 16;
/// Seconds a topic must hold before a remark, at talkativeness 0 and at 100.
const TOPIC_HOLD: (f32, f32) = (130.0, 30.0);
const BETWEEN_REMARK_SEARCHES: Duration = Duration::from_secs(15);

#[derive(Debug, Default)]
pub struct Gates {
    settings: Settings,
    relevance: Relevance,
    timing: Timing,
    confidence: Confidence,
    cooldown: Cooldown,
    topics: Topics,
    held: Vec<Held>,
    speaking: Option<Held>,
    next_remark_search: Time,
    now: Time,
}

#[derive(Debug)]
struct Held {
    candidate: Candidate,
    ready: bool,
    shelved: bool,
    /// Someone asked for it, so only timing applies.
    asked: bool,
    /// It has had the floor and lost it.
    begun: bool,
    last_reason: Option<Reason>,
}

enum Ruling {
    Speak(Reason),
    Wait(Reason),
    Shelve(Reason),
    Discard(Reason),
}

impl Gates {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn handle(&mut self, now: Time, event: Event) -> Vec<Action> {
        self.handle_all(now, [event])
    }

    /// For things that happen at once: a later one of them may cancel what an earlier one would allow.
    pub fn handle_all(&mut self, now: Time, events: impl IntoIterator<Item = Event>) -> Vec<Action> {
        self.now = self.now.max(now);
        let mut actions = Vec::new();
        events.into_iter().for_each(|event| self.apply(event, &mut actions));
        self.decide(&mut actions);
        actions
    }

    /// When the floor is free for a contribution of this kind, if nobody speaks before.
    pub fn lull(&self, kind: Kind) -> Option<Time> {
        self.timing.opens(kind)
    }

    /// The next moment at which time alone can change a decision.
    pub fn deadline(&self) -> Option<Time> {
        let moments = self.held.iter().filter(|held| !held.shelved).flat_map(|held| {
            [self.timing.opens(held.timed_as()), Some(self.cooldown.ends(held.candidate.kind)), Some(held.expires())]
        });
        moments.flatten().filter(|moment| *moment > self.now).min()
    }

    fn apply(&mut self, event: Event, actions: &mut Vec<Action>) {
        match event {
            Event::VoiceStarted => {
                self.timing.voice_started(self.now);
                actions.extend(self.speaking.as_ref().map(|held| Action::Yield(held.candidate.id)));
            }
            Event::VoiceStopped { since } => self.timing.voice_stopped(since),
            Event::Backlog(backlog) => self.timing.backlog(backlog),
            Event::Line { finished, embedding, substance } => {
                self.timing.line(finished);
                self.topics.line(&embedding, substance, self.now);
                if self.wants_remark() {
                    self.next_remark_search = self.now + BETWEEN_REMARK_SEARCHES;
                    actions.push(Action::WantRemark);
                }
            }
            Event::Offered(candidate) => self.hold(candidate, actions),
            Event::Ready(id) => self.with_held(id, |held, _| held.ready = true),
            Event::Released(id) => self.with_held(id, |held, now| {
                (held.asked, held.shelved, held.candidate.about) = (true, false, now);
            }),
            Event::Cancelled(id) => {
                if let Some(index) = self.held.iter().position(|held| held.candidate.id == id) {
                    let mut held = self.held.remove(index);
                    self.explain(&mut held, Reason::Settled, actions);
                }
            }
            Event::Dropped(id) => self.held.retain(|held| held.candidate.id != id),
            Event::SittingEnded => (self.relevance, self.topics) = Default::default(),
            Event::SpeechEnded { delivered } => self.speech_ended(delivered, actions),
            Event::Hushed { until } => self.cooldown.hush(until),
            Event::Feedback { kind, up } => self.confidence.feedback(kind, up),
            Event::Configured(settings) => self.settings = settings,
            Event::Tick => {}
        }
    }

    fn with_held(&mut self, id: Id, change: impl FnOnce(&mut Held, Time)) {
        if let Some(held) = self.held.iter_mut().find(|held| held.candidate.id == id) {
            change(held, self.now);
        }
    }

    fn hold(&mut self, candidate: Candidate, actions: &mut Vec<Action>) {
        if self.held.len() >= MAX_HELD {
            actions.push(Action::Discard(self.held.remove(0).candidate.id));
        }
        let asked = candidate.kind == Kind::Reply;
        self.held.push(Held { candidate, ready: false, shelved: false, asked, begun: false, last_reason: None });
    }

    fn speech_ended(&mut self, delivered: bool, actions: &mut Vec<Action>) {
        let Some(mut held) = self.speaking.take() else { return };
        self.timing.spoke_until(self.now);
        self.cooldown.spoke_until(self.now);
        if delivered {
            return;
        }
        self.explain(&mut held, Reason::Interrupted, actions);
        // One more try is polite; a second would be a fight for the floor.
        if held.begun {
            actions.push(Action::Discard(held.candidate.id));
        } else {
            self.held.push(Held { begun: true, ..held });
        }
    }

    fn wants_remark(&self) -> bool {
        let zest = self.settings.zest(0);
        let hold = Duration::from_secs_f32(TOPIC_HOLD.0 + (TOPIC_HOLD.1 - TOPIC_HOLD.0) * zest);
        let best = Candidate {
            id: 0,
            kind: Kind::Remark,
            about: self.now,
            fingerprint: 0,
            fit: 1.0,
            proven: true,
            eagerness: 0,
        };
        let scores = self.scores(&best, Kind::Remark);
        self.settings.mode == Mode::Ambient
            && self.settings.delivery(Kind::Remark) != Delivery::Off
            && self.now >= self.next_remark_search
            && self.topics.held_for(self.now) >= hold
            && scores.confidence >= scores.threshold
    }

    fn decide(&mut self, actions: &mut Vec<Action>) {
        let mut queue = std::mem::take(&mut self.held);
        let urgency = |held: &Held| priority::score(held.timed_as());
        queue.sort_by(|a, b| urgency(b).total_cmp(&urgency(a)).then(a.candidate.id.cmp(&b.candidate.id)));
        let mut reply_due = false;
        for mut held in queue {
            if held.shelved {
                self.held.push(held);
                continue;
            }
            let id = held.candidate.id;
            let ruling = self.rule(&held, reply_due);
            let (Ruling::Speak(reason) | Ruling::Wait(reason) | Ruling::Shelve(reason) | Ruling::Discard(reason)) =
                ruling;
            self.explain(&mut held, reason, actions);
            match ruling {
                Ruling::Speak(_) => {
                    if !held.begun {
                        self.relevance.note_said(&held.candidate);
                        self.topics.note_spoken(self.now);
                    }
                    actions.push(Action::Speak(id));
                    self.speaking = Some(held);
                }
                Ruling::Wait(_) => {
                    reply_due |= held.asked;
                    self.held.push(held);
                }
                Ruling::Shelve(_) if !held.begun => {
                    actions.push(Action::Shelve(id, reason));
                    self.held.push(Held { shelved: true, ..held });
                }
                Ruling::Shelve(_) | Ruling::Discard(_) => actions.push(Action::Discard(id)),
            }
        }
        self.held.sort_by_key(|held| held.candidate.id);
    }

    fn rule(&self, held: &Held, reply_due: bool) -> Ruling {
        let kind = held.candidate.kind;
        let veto = match self.settings.delivery(if held.asked { Kind::Reply } else { kind }) {
            Delivery::Off => Some(Ruling::Discard(Reason::SwitchedOff)),
            Delivery::Card => Some(Ruling::Shelve(Reason::CardsOnly)),
            Delivery::Spoken if !held.candidate.proven => Some(Ruling::Shelve(Reason::Unproven)),
            Delivery::Spoken if self.now >= held.expires() => Some(Ruling::Shelve(Reason::MomentPassed)),
            Delivery::Spoken => None,
        };
        let unprompted = if held.asked { None } else { self.rule_unprompted(held) };
        match (veto, unprompted) {
            (_, Some(ruling @ Ruling::Discard(_))) | (Some(ruling), _) | (_, Some(ruling)) => return ruling,
            (None, None) => {}
        }
        let objection = self.speaking.is_some().then_some(Reason::AlreadySpeaking);
        let objection = objection.or(self.timing.objection(held.timed_as(), self.now));
        match objection.or((!held.ready || reply_due && !held.asked).then_some(Reason::NotReady)) {
            Some(reason) => Ruling::Wait(reason),
            None => Ruling::Speak(if held.asked { Reason::Addressed } else { Reason::Lull }),
        }
    }

    /// What stands in the way of speaking without being asked.
    fn rule_unprompted(&self, held: &Held) -> Option<Ruling> {
        let candidate = &held.candidate;
        if self.settings.mode == Mode::Wake {
            return Some(Ruling::Discard(Reason::WakeMode));
        }
        if !held.begun && self.relevance.has_said(candidate) {
            return Some(Ruling::Discard(Reason::AlreadySaid));
        }
        if self.settings.talkativeness == 0 {
            return Some(Ruling::Shelve(Reason::CardsOnly));
        }
        if let Some(hushed) = self.cooldown.hushed(self.now) {
            return Some(Ruling::Shelve(hushed));
        }
        // Finishing its own sentence is not a new interjection.
        if held.begun {
            return None;
        }
        let cooled = self.cooldown.ends(candidate.kind);
        if self.now < cooled {
            return Some(Ruling::Wait(Reason::Cooldown { left: cooled - self.now }));
        }
        let scores = self.scores(candidate, candidate.kind);
        // A weak remark is not worth a card either: another search is seconds away.
        let ruling = if candidate.kind == Kind::Remark { Ruling::Discard } else { Ruling::Shelve };
        (scores.confidence < scores.threshold).then(|| ruling(Reason::BelowThreshold))
    }

    fn scores(&self, candidate: &Candidate, timed_as: Kind) -> Scores {
        let (kind, zest) = (candidate.kind, self.settings.zest(candidate.eagerness));
        let relevance = relevance::score(candidate, &self.topics, self.now);
        let priority = priority::score(kind);
        Scores {
            relevance,
            priority,
            timing: self.timing.score(timed_as, self.now),
            confidence: confidence::score(relevance, priority, self.cooldown.warmth(kind, zest, self.now)),
            threshold: self.confidence.threshold(kind, zest),
        }
    }

    /// Reports a reason once, not on every event for as long as it holds.
    fn explain(&self, held: &mut Held, reason: Reason, actions: &mut Vec<Action>) {
        if held.last_reason.replace(reason).is_none_or(|last| discriminant(&last) != discriminant(&reason)) {
            let Candidate { id, kind, .. } = held.candidate;
            let scores = self.scores(&held.candidate, held.timed_as());
            actions.push(Action::Explain(Decision { id, kind, reason, scores }));
        }
    }
}

impl Held {
    fn timed_as(&self) -> Kind {
        if self.asked { Kind::Reply } else { self.candidate.kind }
    }

    fn expires(&self) -> Time {
        self.candidate.about + priority::shelf_life(self.timed_as())
    }
}
