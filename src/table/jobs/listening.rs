//! The job that turns a segment of sound into an utterance.

use std::time::Duration;

use kibitz_gates::Time;

use super::{Outcome, Workshop};
use crate::ears::{Segment, Transcript};
use crate::table::hearing::{Utterance, length_of};
use crate::table::protocol::{HeardWord, seconds};
use crate::work::{Job, Priority, Step, Ticket};

const COST_PER_CLIP: Duration = Duration::from_millis(60);
const COST_PER_SECOND: f64 = 0.05;

impl Workshop {
    /// `start` is when the segment's first sample sounded.
    pub fn transcribe(&self, ticket: &Ticket, segment: Segment, start: Time, names: Vec<String>) -> Job<Outcome> {
        let faculties = self.faculties.clone();
        Job::new(Priority::Hearing, ticket, move || {
            let transcript = faculties
                .recognizer()
                .and_then(|ears| ears.transcribe_after(&segment.lead_in, &segment.samples, &names));
            let cost = COST_PER_CLIP
                + length_of((segment.lead_in.len() + segment.samples.len()) as u64).mul_f64(COST_PER_SECOND);
            Step::last(Outcome::Transcribed(transcript.map(|transcript| utterance(transcript, &segment, start))), cost)
        })
    }
}

fn utterance(Transcript { text, words }: Transcript, segment: &Segment, start: Time) -> Option<Utterance> {
    let at_second = |second: f32| seconds(start + Duration::try_from_secs_f32(second).unwrap_or_default());
    let at_sample = |sample: u64| start + length_of(sample.saturating_sub(segment.start));
    let words: Vec<_> = (words.into_iter())
        .map(|it| HeardWord {
            start: at_second(it.start),
            end: at_second(it.end),
            text: it.text,
            confidence: it.confidence,
        })
        .collect();
    let (start, end) = (at_sample(segment.speech.start), at_sample(segment.speech.end));
    (!words.is_empty()).then_some(Utterance { start, end, speaker: None, text, words })
}
