//! The third gate: is the floor free? Nothing skips it.

use std::time::Duration;

use crate::pauses::Pauses;
use crate::{Kind, Reason, Time};

const AFTER_UNFINISHED: Duration = Duration::from_millis(800);
/// People get the first chance to answer, comfort and decide.
const COURTESY: Duration = Duration::from_millis(600);
const LONGEST_WAIT: Duration = Duration::from_millis(2400);

#[derive(Debug, Default)]
pub(crate) struct Timing {
    talking: bool,
    silent_since: Option<Time>,
    /// When its own last speech ended.
    spoke_until: Time,
    unfinished: bool,
    backlog: bool,
    pauses: Pauses,
}

impl Timing {
    pub fn voice_started(&mut self, now: Time) {
        // A gap that Kibitz filled is not one of the table's own pauses.
        if let Some(since) = self.silent_since.filter(|since| !self.talking && self.spoke_until <= *since) {
            self.pauses.observe(now.saturating_sub(since));
        }
        self.talking = true;
    }

    pub fn voice_stopped(&mut self, since: Time) {
        self.talking = false;
        self.silent_since = Some(since);
    }

    pub fn spoke_until(&mut self, now: Time) {
        self.spoke_until = now;
    }

    pub fn line(&mut self, finished: bool) {
        self.unfinished = !finished;
    }

    pub fn backlog(&mut self, backlog: bool) {
        self.backlog = backlog;
    }

    fn wait(&self, kind: Kind) -> Duration {
        let usual = match kind {
            Kind::Reply => Duration::ZERO,
            Kind::Correction => self.pauses.lull(),
            _ => self.pauses.lull() + COURTESY,
        };
        (usual + if self.unfinished { AFTER_UNFINISHED } else { Duration::ZERO }).min(LONGEST_WAIT)
    }

    /// When the silence will have lasted long enough, if nobody breaks it.
    pub fn opens(&self, kind: Kind) -> Option<Time> {
        (!self.talking).then(|| self.silent_since.map_or(Time::ZERO, |since| since + self.wait(kind)))
    }

    pub fn objection(&self, kind: Kind, now: Time) -> Option<Reason> {
        match self.opens(kind) {
            None => Some(Reason::SomeoneTalking),
            Some(opens) if now < opens => Some(Reason::WaitingForLull),
            Some(_) => self.backlog.then_some(Reason::StillListening),
        }
    }

    /// The share of the needed silence that has passed.
    pub fn score(&self, kind: Kind, now: Time) -> f32 {
        match self.opens(kind) {
            None => 0.0,
            Some(opens) if now < opens => (1.0 - (opens - now).div_duration_f32(self.wait(kind))).max(0.0),
            Some(_) => 1.0,
        }
    }
}
