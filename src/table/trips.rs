//! Puts the real time of the network on a replay's clock.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use kibitz_gates::{Id, Time};

use super::jobs::{Outcome, Trip};
use crate::research::Report;

type Arrival = (Time, Outcome);

/// A report arrives as long after its trip began as it really took.
pub(super) struct Trips {
    /// When each one that is still out began, on either clock.
    out: Vec<(Id, Time, Instant)>,
    /// In order of time.
    arrived: Vec<Arrival>,
    channel: (Sender<Arrival>, Receiver<Arrival>),
}

impl Default for Trips {
    fn default() -> Self {
        Self { out: Vec::new(), arrived: Vec::new(), channel: channel() }
    }
}

impl Trips {
    pub fn start(&mut self, trip: Trip, now: Time) {
        let (sender, began) = (self.channel.0.clone(), Instant::now());
        self.out.push((trip.id, now, began));
        // Nobody is left to tell once the replay has ended.
        trip.start(move |outcome| drop(sender.send((now + began.elapsed(), outcome))));
    }

    /// When the next report arrives. Blocks until it is certain that no earlier one will before `horizon`.
    pub fn next(&mut self, horizon: Option<Time>) -> Option<Time> {
        loop {
            let first = self.arrived.first().map(|(at, _)| *at);
            let horizon = first.into_iter().chain(horizon).min();
            let report = match (self.out.is_empty(), horizon) {
                (true, _) => None,
                (false, None) => self.channel.1.recv().ok(),
                (false, Some(horizon)) => {
                    let left =
                        |(_, start, began): &(Id, Time, Instant)| horizon.saturating_sub(*start + began.elapsed());
                    self.channel.1.recv_timeout(self.out.iter().map(left).max().unwrap_or_default()).ok()
                }
            };
            let Some((at, outcome)) = report else { return first };
            if let Outcome::Reported { id, report, .. } = &outcome {
                self.out.retain(|(out, ..)| out != id || matches!(report, Report::Sent));
            }
            self.arrived.insert(self.arrived.partition_point(|(earlier, _)| *earlier <= at), (at, outcome));
        }
    }

    pub fn take(&mut self, now: Time) -> Option<Outcome> {
        self.arrived.first().is_some_and(|(at, _)| *at <= now).then(|| self.arrived.remove(0).1)
    }
}
