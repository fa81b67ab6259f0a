//! What the table is talking about, tracked by embedding.

use std::time::Duration;

use crate::Time;

const MAX_TOPICS: usize = 16;
/// A line of substance at least this close to a topic's centre belongs to it.
const SAME_TOPIC: f32 = 0.3;
/// Chatter below this neither opens a topic nor changes it.
const SUBSTANTIAL: f32 = 0.5;
const SMOOTHING: f32 = 0.25;
const HALF_LIFE: Duration = Duration::from_secs(120);
/// A topic that rested this long starts afresh when it comes back.
const STALE_AFTER: Duration = Duration::from_secs(90);
const REPETITION_PENALTY: f32 = 0.7;

#[derive(Debug)]
struct Topic {
    /// The sum of its lines' embeddings.
    centre: Vec<f32>,
    /// How much substance its lines have, smoothed.
    interest: f32,
    since: Time,
    last_line: Time,
    times_spoken: i32,
}

/// The current topic is the last.
#[derive(Debug, Default)]
pub(crate) struct Topics(Vec<Topic>);

impl Topics {
    pub fn line(&mut self, embedding: &[f32], substance: f32, now: Time) {
        if substance.is_nan() || substance < SUBSTANTIAL {
            return;
        }
        let closest = self.0.iter().map(|topic| cosine(&topic.centre, embedding)).enumerate();
        let closest = closest.filter(|(_, closeness)| *closeness >= SAME_TOPIC).max_by(|a, b| a.1.total_cmp(&b.1));
        let mut topic = match closest {
            Some((index, _)) => self.0.remove(index),
            None => {
                Topic { centre: vec![0.0; embedding.len()], interest: 0.0, since: now, last_line: now, times_spoken: 0 }
            }
        };
        if now.saturating_sub(topic.last_line) > STALE_AFTER {
            topic.since = now;
        }
        topic.centre.iter_mut().zip(embedding).for_each(|(sum, value)| *sum += value);
        let faded = topic.interest(now);
        topic.interest = faded + SMOOTHING * (substance.min(1.0) - faded);
        topic.last_line = now;
        if self.0.len() == MAX_TOPICS {
            self.0.remove(0);
        }
        self.0.push(topic);
    }

    /// A passing aside does not end a topic: the liveliest one is what the table is on.
    fn leading(&self, now: Time) -> Option<usize> {
        (0..self.0.len()).max_by(|a, b| self.0[*a].interest(now).total_cmp(&self.0[*b].interest(now)))
    }

    fn current(&self) -> Option<&Topic> {
        self.0.get(self.leading(self.0.last()?.last_line)?)
    }

    pub fn interest(&self, now: Time) -> f32 {
        self.current().map_or(0.0, |topic| topic.interest(now))
    }

    pub fn held_for(&self, now: Time) -> Duration {
        self.current().map_or(Duration::ZERO, |topic| now.saturating_sub(topic.since))
    }

    /// Falls each time it speaks on the current topic.
    pub fn novelty(&self) -> f32 {
        self.current().map_or(1.0, |topic| REPETITION_PENALTY.powi(topic.times_spoken))
    }

    pub fn note_spoken(&mut self, now: Time) {
        if let Some(index) = self.leading(now) {
            self.0[index].times_spoken += 1;
        }
    }
}

impl Topic {
    fn interest(&self, now: Time) -> f32 {
        self.interest * 0.5f32.powf(now.saturating_sub(self.last_line).div_duration_f32(HALF_LIFE))
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::EPSILON)
}
