//! One table's stream of sound: joins the voice activity model, the echo guard and the segmenter.

use std::mem;
use std::sync::Arc;

use anyhow::Result;

use super::echo::EchoGuard;
use super::segmenter::{Segmenter, Sound};
use super::vad::{Vad, VadState};
use super::{FRAME, sanitised};

pub struct Listener {
    vad: Arc<Vad>,
    state: VadState,
    echo: EchoGuard,
    segmenter: Segmenter,
    /// Less than a frame, between calls.
    waiting: Vec<f32>,
}

impl Listener {
    pub fn new(vad: Arc<Vad>) -> Self {
        let (state, echo, segmenter) = Default::default();
        Self { vad, state, echo, segmenter, waiting: Vec::with_capacity(FRAME) }
    }

    /// Takes the next samples, in chunks of any size.
    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<Sound>> {
        let mut sounds = Vec::new();
        for &sample in samples {
            self.waiting.push(sanitised(sample));
            let Some(&frame) = self.waiting.first_chunk() else { continue };
            self.waiting.clear();
            let probability = self.vad.probability(&mut self.state, &frame)?;
            let probability = if self.echo.explains(&frame) { 0.0 } else { probability };
            sounds.extend(self.segmenter.push(&frame, probability));
        }
        Ok(sounds)
    }

    /// The file has ended or the microphone has gone: ends an open voice now. Pushing may go on afterwards.
    pub fn flush(&mut self) -> Vec<Sound> {
        (self.state, self.echo) = Default::default();
        self.segmenter.flush(&mem::take(&mut self.waiting))
    }

    /// How many samples it has taken.
    pub fn position(&self) -> u64 {
        self.segmenter.position() + self.waiting.len() as u64
    }

    /// Tells it what is being sent to the room's speaker, at most 200 ms ahead of playback, so that it does not take
    /// the echo for a person.
    pub fn playing(&mut self, samples: &[f32]) {
        self.echo.play(samples);
    }

    /// What has not been played yet never will be.
    pub fn stop_playing(&mut self) {
        self.echo.stop();
    }
}
