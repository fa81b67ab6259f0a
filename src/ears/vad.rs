//! Silero's voice activity model: how likely a frame is to be speech.

use anyhow::{Context, Result};
use kibitz_models::{BoxError, Loadable, Model, Store, Threads};
use ort::session::Session;
use ort::value::TensorRef;
use parking_lot::Mutex;

use super::{FRAME, SAMPLE_RATE, known_clip};

/// The model expects each frame after the end of the one before. Without that it misses far more speech.
const CONTEXT: usize = 64;
const MEMORY_SHAPE: [usize; 3] = [2, 1, 128];
/// The model misses a voice far from the microphone, so a stream whose peaks stay below this level is turned up...
const COMFORTABLE_PEAK: f32 = 0.1;
/// ...by at most this factor.
const HIGHEST_GAIN: f32 = 10.0;
/// A peak is half forgotten after four seconds.
const PEAK_DECAY: f32 = 0.995;

/// Shared by all tables: what it remembers of a stream is in that stream's [`VadState`].
pub struct Vad {
    session: Mutex<Session>,
}

pub struct VadState {
    window: [f32; CONTEXT + FRAME],
    memory: Vec<f32>,
    peak: f32,
}

impl Default for VadState {
    fn default() -> Self {
        Self { window: [0.0; CONTEXT + FRAME], memory: vec![0.0; MEMORY_SHAPE.iter().product()], peak: 0.0 }
    }
}

impl Vad {
    pub(super) fn probability(&self, state: &mut VadState, frame: &[f32; FRAME]) -> Result<f32> {
        state.window.copy_within(FRAME.., 0);
        state.peak = frame.iter().fold(state.peak * PEAK_DECAY, |peak, sample| peak.max(sample.abs()));
        let gain = (COMFORTABLE_PEAK / state.peak).clamp(1.0, HIGHEST_GAIN);
        state.window[CONTEXT..].copy_from_slice(&frame.map(|sample| sample * gain));
        let mut session = self.session.lock();
        let outputs = session.run(ort::inputs![
            "input" => TensorRef::from_array_view(([1, CONTEXT + FRAME], &state.window[..]))?,
            "state" => TensorRef::from_array_view((MEMORY_SHAPE, &state.memory[..]))?,
            "sr" => TensorRef::from_array_view(((), &[i64::from(SAMPLE_RATE)][..]))?,
        ])?;
        let output = |name| -> Result<&[f32]> {
            let value =
                outputs.get(name).context("the voice activity model is not Silero's; use version 5 or later")?;
            Ok(value.try_extract_tensor()?.1)
        };
        output("stateN")?.clone_into(&mut state.memory);
        Ok(output("output")?.first().copied().unwrap_or_default())
    }

    fn highest_probability(&self, samples: &[f32]) -> Result<f32> {
        let mut state = VadState::default();
        let (frames, _) = samples.as_chunks();
        frames.iter().try_fold(0.0, |highest, frame| Ok(self.probability(&mut state, frame)?.max(highest)))
    }
}

impl Loadable for Vad {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        Ok(Self { session: Mutex::new(store.session(&model.dir.join("silero_vad.onnx"), Threads::One)?) })
    }

    fn check(&self) -> Result<(), BoxError> {
        let speech = self.highest_probability(&known_clip()?)?;
        let silence = self.highest_probability(&[0.0; 10 * FRAME])?;
        if speech > 0.8 && silence < 0.2 {
            return Ok(());
        }
        Err(format!("it scores speech {speech:.2} and silence {silence:.2}").into())
    }
}
