//! Hearing: from sound to voices, and from voices to words.
//!
//! A [`Listener`] takes one table's sound, from a microphone or an [`AudioFile`], and cuts it into [`Segment`]s.
//! The [`Recognizer`] turns a segment into a [`Transcript`]. The models are shared by all tables.

mod echo;
mod features;
mod file;
mod listener;
mod recognizer;
mod segmenter;
mod spectrum;
mod transcript;
mod transducer;
mod vad;
mod vocabulary;

pub use file::AudioFile;
pub use listener::Listener;
pub use recognizer::Recognizer;
pub use segmenter::{Segment, Sound};
pub use transcript::{Transcript, Word};
pub use vad::Vad;

/// All sound that ears take and give is mono at this rate.
pub const SAMPLE_RATE: u32 = 16_000;

/// Samples per decision on whether someone is talking: 32 ms, fixed by the voice activity model.
const FRAME: usize = 512;

const fn millis(duration: usize) -> usize {
    duration * SAMPLE_RATE as usize / 1000
}

/// Mean square.
fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

/// One sample that is not a number would stay in the models' state for good.
fn sanitised(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}

/// What is said in [`known_clip`].
const KNOWN_WORDS: &str = "that is what I think";

/// A second of synthetic speech for the models' known-answer checks.
fn known_clip() -> anyhow::Result<Vec<f32>> {
    AudioFile::decode(include_bytes!("known.ogg"))
}
