//! A room that plays events into the gates, wakes them at their deadlines, and lets them speak.

use std::time::Duration;

use kibitz_gates::{Action, Candidate, Event, Gates, Id, Kind, Reason, Settings, Time};

const SPEECH: Duration = Duration::from_secs(4);

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    pub candidate: Candidate,
    pub start: Time,
    pub end: Time,
    pub over_a_voice: bool,
}

#[derive(Default)]
pub struct Room {
    gates: Gates,
    pub now: Time,
    pub actions: Vec<Action>,
    pub speeches: Vec<Speech>,
    offered: Vec<Candidate>,
    talking: bool,
    speaking: bool,
    /// Whether a wish for a remark is met with one.
    pub has_remarks: bool,
}

impl Room {
    pub fn new(settings: Settings) -> Self {
        Self { gates: Gates::new(settings), ..Self::default() }
    }

    pub fn send(&mut self, event: Event) {
        for action in self.gates.handle(self.now, event) {
            self.actions.push(action.clone());
            match action {
                Action::Speak(id) => {
                    let candidate = self.offered[id as usize].clone();
                    self.speeches.push(Speech {
                        candidate,
                        start: self.now,
                        end: self.now + SPEECH,
                        over_a_voice: self.talking,
                    });
                    self.speaking = true;
                }
                Action::Yield(_) => self.end_speech(false),
                Action::WantRemark if self.has_remarks => drop(self.offer(Kind::Remark)),
                _ => {}
            }
        }
    }

    fn end_speech(&mut self, delivered: bool) {
        self.speaking = false;
        self.speeches.last_mut().unwrap().end = self.now;
        self.send(Event::SpeechEnded { delivered });
    }

    pub fn wait(&mut self, length: f64) {
        let until = self.now + seconds(length);
        loop {
            let speech_end = self.speeches.last().filter(|_| self.speaking).map(|speech| speech.end);
            let Some(next) = speech_end.into_iter().chain(self.gates.deadline()).min().filter(|next| *next <= until)
            else {
                break;
            };
            self.now = next;
            if speech_end == Some(next) { self.end_speech(true) } else { self.send(Event::Tick) }
        }
        self.now = until;
    }

    pub fn say(&mut self, length: f64, finished: bool, topic: usize) {
        self.talking = true;
        self.send(Event::VoiceStarted);
        self.wait(length);
        self.talking = false;
        self.send(Event::Backlog(true));
        self.send(Event::VoiceStopped { since: self.now });
        let embedding = (0..4).map(|axis| f32::from(axis == topic)).collect();
        self.send(Event::Line { finished, embedding, substance: 1.0 });
        self.send(Event::Backlog(false));
    }

    pub fn talk(&mut self, length: f64) {
        self.say(length, true, 0);
    }

    pub fn offer(&mut self, kind: Kind) -> Id {
        self.offer_with(kind, |_| {})
    }

    pub fn offer_with(&mut self, kind: Kind, change: impl FnOnce(&mut Candidate)) -> Id {
        let id = self.offered.len() as Id;
        let mut candidate =
            Candidate { id, kind, about: self.now, fingerprint: 1000 + id, fit: 0.95, proven: true, eagerness: 0 };
        change(&mut candidate);
        self.offered.push(candidate.clone());
        self.send(Event::Offered(candidate));
        self.send(Event::Ready(id));
        id
    }

    pub fn spoken(&self) -> Vec<Id> {
        self.speeches.iter().map(|speech| speech.candidate.id).collect()
    }

    pub fn reasons(&self, id: Id) -> Vec<Reason> {
        let reason = |action: &Action| match action {
            Action::Explain(decision) if decision.id == id => Some(decision.reason),
            _ => None,
        };
        self.actions.iter().filter_map(reason).collect()
    }
}
