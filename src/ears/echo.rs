//! Tells the echo of our own speech from a person.
//!
//! The room is modelled as one delay and a gain per frequency band, fitted to the loudness of what was played and what
//! came back. Sound well above that prediction is a person. Nothing is subtracted, so a soft "stop" stays whole.

use std::array::from_fn;
use std::collections::VecDeque;
use std::sync::LazyLock;

use super::spectrum::{hann, power_spectrum};
use super::{FRAME, millis, sanitised};

/// Spectrum bins of 31.25 Hz: 190 Hz to 4 kHz, where small speakers work.
const BAND_EDGES: [usize; 17] = [6, 10, 14, 18, 22, 26, 31, 37, 44, 52, 61, 71, 82, 93, 104, 116, 128];
const BANDS: usize = BAND_EDGES.len() - 1;
/// Network, playback buffer, air and recording buffer together, in frames.
const DELAYS: usize = millis(700) / FRAME;
/// What reverberation leaves of an amplitude a frame later, in a room that rings for 0.7 s.
const RINGING: f32 = 0.73;
/// Frames after the last one played in which an echo can still be heard.
const TAIL: usize = DELAYS + millis(400) / FRAME;
/// The fit looks back about three seconds.
const MEMORY: f32 = 0.99;
/// How far above the prediction an amplitude must be: a real room is not one gain per band.
const MARGIN: f32 = 2.5;
/// A person is there when this many of the last eight frames are not explained...
const PROOF: u32 = 3;
/// ...and for this many frames after.
const HOLD: usize = millis(400) / FRAME;
const LONGEST_QUEUE: usize = millis(2_000);

static WINDOW: LazyLock<[f32; FRAME]> = LazyLock::new(hann);

/// An amplitude per band.
type Bands = [f32; BANDS];

#[derive(Default)]
pub struct EchoGuard {
    /// Sent but not yet played. The microphone's samples are its clock.
    queue: VecDeque<f32>,
    /// The room's steady noise.
    floor: Option<Bands>,
    /// Fitted afresh for each playback, as buffers change the delay.
    room: Option<Room>,
}

#[derive(Default)]
struct Room {
    /// What was played, with its ringing. Newest first.
    played: [Bands; DELAYS + 1],
    fits: [Fit; DELAYS],
    frames_since_playing: usize,
    /// One bit per recent frame.
    unexplained: u8,
    hold: usize,
}

/// Running sums of a least-squares fit of heard to played, for one delay.
#[derive(Default)]
struct Fit {
    product: Bands,
    played_squared: Bands,
}

impl EchoGuard {
    pub fn play(&mut self, samples: &[f32]) {
        self.queue.extend(samples.iter().copied().map(sanitised));
        self.queue.drain(..self.queue.len().saturating_sub(LONGEST_QUEUE));
    }

    pub fn stop(&mut self) {
        self.queue.clear();
    }

    /// Takes every frame from the microphone. True if we are speaking and there is no sign of anyone else.
    pub fn explains(&mut self, frame: &[f32; FRAME]) -> bool {
        let heard = bands(frame);
        let floor = self.floor.get_or_insert(heard);
        for (floor, heard) in floor.iter_mut().zip(heard) {
            *floor += (heard - *floor) * if heard < *floor { 0.1 } else { 0.002 };
        }
        let played: Vec<f32> = self.queue.drain(..FRAME.min(self.queue.len())).collect();
        if !played.is_empty() {
            self.room.get_or_insert_default().frames_since_playing = 0;
        }
        self.room.take_if(|room| room.frames_since_playing > TAIL);
        self.room.as_mut().is_some_and(|room| room.explains(&bands(&played), &heard, floor))
    }
}

impl Room {
    fn explains(&mut self, played: &Bands, heard: &Bands, floor: &Bands) -> bool {
        self.frames_since_playing += 1;
        self.played.rotate_right(1);
        self.played[0] = from_fn(|band| played[band].max(self.played[1][band] * RINGING));
        let echo = self.predict(&from_fn(|band| (heard[band] - floor[band]).max(0.0)));
        let is_extra = |band: &usize| heard[*band] > MARGIN * (echo[*band] + floor[*band]);
        let extra: f32 = (0..BANDS).filter(is_extra).map(|band| heard[band]).sum();
        self.unexplained = self.unexplained << 1 | u8::from(extra > 0.3 * heard.iter().sum::<f32>());
        self.hold = if self.unexplained.count_ones() >= PROOF { HOLD } else { self.hold.saturating_sub(1) };
        self.hold == 0
    }

    /// Learns from this frame, and returns the echo expected in it at the delay that fits best.
    fn predict(&mut self, heard: &Bands) -> Bands {
        for (fit, played) in self.fits.iter_mut().zip(&self.played) {
            fit.product = from_fn(|band| fit.product[band] * MEMORY + played[band] * heard[band]);
            fit.played_squared = from_fn(|band| fit.played_squared[band] * MEMORY + played[band].powi(2));
        }
        let best = (0..DELAYS).max_by(|&a, &b| self.fits[a].merit().total_cmp(&self.fits[b].merit())).unwrap_or(0);
        // The true delay lies between frames.
        let near = &self.played[best.saturating_sub(1)..=best + 1];
        from_fn(|band| self.fits[best].gain(band) * near.iter().map(|played| played[band]).fold(0.0, f32::max))
    }
}

impl Fit {
    fn gain(&self, band: usize) -> f32 {
        self.product[band] / (self.played_squared[band] + 1e-9)
    }

    /// How much of the heard power it accounts for.
    fn merit(&self) -> f32 {
        (0..BANDS).map(|band| self.gain(band) * self.product[band]).sum()
    }
}

fn bands(frame: &[f32]) -> Bands {
    let spectrum = power_spectrum(frame, &*WINDOW);
    from_fn(|band| spectrum[BAND_EDGES[band]..BAND_EDGES[band + 1]].iter().sum::<f32>().sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ears::AudioFile;

    const LEAD_IN: usize = 32 * FRAME;

    fn ours() -> Vec<f32> {
        AudioFile::decode(include_bytes!("../../tests/fixtures/audio/bridge.ogg")).unwrap()
    }

    fn person() -> Vec<f32> {
        AudioFile::decode(include_bytes!("../../tests/fixtures/audio/wait.ogg")).unwrap()
    }

    /// Noise, and from `LEAD_IN + delay` on our voice with reflections that die away within half a second.
    fn microphone(played: &[f32], delay: usize, gain: f32) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(delay as u64);
        let mut sound: Vec<f32> =
            (0..LEAD_IN + played.len() + millis(2_000)).map(|_| 0.01 * (random.f32() - 0.5)).collect();
        mix(&mut sound[LEAD_IN + delay..], played, gain);
        for _ in 0..60 {
            let late = random.usize(50..millis(400));
            let strength = 0.8 * (random.f32() - 0.5) * (-(late as f32) / millis(75) as f32).exp();
            mix(&mut sound[LEAD_IN + delay + late..], played, gain * strength);
        }
        sound
    }

    fn mix(sound: &mut [f32], other: &[f32], gain: f32) {
        sound.iter_mut().zip(other).for_each(|(sample, other)| *sample += gain * other);
    }

    /// The first position from `LEAD_IN` on that the guard does not put down to the echo.
    fn first_unexplained(played: &[f32], microphone: &[f32]) -> usize {
        let mut guard = EchoGuard::default();
        let mut frames = microphone.as_chunks().0.iter();
        frames.by_ref().take(LEAD_IN / FRAME).for_each(|frame| assert!(!guard.explains(frame)));
        let (ahead, rest) = played.split_at(millis(150));
        guard.play(ahead);
        let mut chunks = rest.chunks(FRAME);
        let explained = frames.take_while(|frame| {
            guard.play(chunks.next().unwrap_or_default());
            guard.explains(frame)
        });
        LEAD_IN + explained.count() * FRAME
    }

    #[test]
    fn our_echo_is_explained_to_its_end_and_then_the_guard_stands_down() {
        for played in [ours(), person()] {
            for (delay, gain) in [(50, 1.0), (130, 0.1), (275, 0.5), (400, 1.5), (600, 0.3)] {
                let first = first_unexplained(&played, &microphone(&played, millis(delay), gain));
                let end = LEAD_IN + played.len();
                assert!((end + millis(delay)..end + millis(1_300)).contains(&first), "{delay} ms: {first} of {end}");
            }
        }
    }

    #[test]
    fn a_person_is_noticed_over_the_echo_or_without_one() {
        let (played, person) = (ours(), person());
        // An echo as loud as the person hides them, until the speech ends.
        for gain in [0.0, 0.3] {
            // Someone who starts just as we do is at first taken for part of the room.
            for (after, patience) in [(0, 1_500), (700, 600), (1_500, 600), (2_600, 600)] {
                let start = LEAD_IN + millis(after);
                let mut sound = microphone(&played, millis(180), gain);
                mix(&mut sound[start..], &person, 1.0);
                let first = first_unexplained(&played, &sound);
                assert!((start..start + millis(patience)).contains(&first), "echo at {gain}: {first}, from {start}");
            }
        }
    }
}
