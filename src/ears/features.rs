//! The log-mel features that NeMo's recognisers are trained on.

use std::sync::LazyLock;

use super::spectrum::{BINS, FFT_SIZE, hann, power_spectrum};
use super::{SAMPLE_RATE, millis};

pub const BANDS: usize = 128;
pub const HOP: usize = millis(10);
const WINDOW: usize = millis(25);
const PRE_EMPHASIS: f32 = 0.97;
const LOG_GUARD: f32 = 1.0 / (1 << 24) as f32;
const DEVIATION_GUARD: f32 = 1e-5;

pub type Frame = [f32; BANDS];

/// Per band, the spectrum bins under its triangle and their weights.
static FILTERS: LazyLock<[Vec<(usize, f32)>; BANDS]> = LazyLock::new(|| std::array::from_fn(filter));

/// One frame per 10 ms, each band standardised over the clip.
pub fn log_mel(samples: &[f32]) -> Vec<Frame> {
    let mut padded = vec![0.0; WINDOW / 2];
    padded.extend(samples.first());
    padded.extend(samples.windows(2).map(|pair| pair[1] - PRE_EMPHASIS * pair[0]));
    padded.extend([0.0; WINDOW / 2]);
    let window = hann::<WINDOW>();
    let frame = |samples: &[f32]| -> Frame {
        let spectrum = power_spectrum(samples, &window);
        let power =
            |filter: &Vec<(usize, f32)>| filter.iter().map(|&(bin, weight)| spectrum[bin] * weight).sum::<f32>();
        FILTERS.each_ref().map(|filter| (power(filter) + LOG_GUARD).ln())
    };
    let mut frames: Vec<Frame> = padded.windows(WINDOW).step_by(HOP).take(samples.len() / HOP).map(frame).collect();
    standardise(&mut frames);
    frames
}

fn standardise(frames: &mut [Frame]) {
    let count = frames.len() as f64;
    for band in 0..BANDS {
        let mean = (frames.iter().map(|frame| f64::from(frame[band])).sum::<f64>() / count) as f32;
        let squares: f32 = frames.iter().map(|frame| (frame[band] - mean).powi(2)).sum();
        let deviation = (squares / (count as f32 - 1.0).max(1.0)).sqrt() + DEVIATION_GUARD;
        for frame in frames.iter_mut() {
            frame[band] = (frame[band] - mean) / deviation;
        }
    }
}

/// A triangle of unit area.
fn filter(band: usize) -> Vec<(usize, f32)> {
    let [low, centre, high] = [band, band + 1, band + 2].map(edge_hertz);
    let weight = |bin: usize| {
        let hertz = bin as f32 * SAMPLE_RATE as f32 / FFT_SIZE as f32;
        ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre)) * 2.0 / (high - low)
    };
    (0..BINS).map(|bin| (bin, weight(bin))).filter(|(_, weight)| *weight > 0.0).collect()
}

/// Edges are evenly spaced on Slaney's mel scale, which is linear up to 1 kHz and logarithmic above.
fn edge_hertz(edge: usize) -> f32 {
    const KNEE_HERTZ: f32 = 1_000.0;
    const KNEE_MEL: f32 = 15.0;
    let log_step = 6.4_f32.ln() / 27.0;
    let highest = KNEE_MEL + (SAMPLE_RATE as f32 / 2.0 / KNEE_HERTZ).ln() / log_step;
    let mel = highest * edge as f32 / (BANDS + 1) as f32;
    if mel < KNEE_MEL { KNEE_HERTZ * mel / KNEE_MEL } else { KNEE_HERTZ * ((mel - KNEE_MEL) * log_step).exp() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bands_span_the_spectrum_and_none_is_empty() {
        assert_eq!(edge_hertz(0), 0.0);
        assert!((edge_hertz(BANDS + 1) - 8_000.0).abs() < 0.1);
        assert!(FILTERS.iter().all(|filter| !filter.is_empty()));
    }

    #[test]
    fn a_tone_shows_in_its_band_while_it_lasts() {
        let mut random = fastrand::Rng::with_seed(1);
        let step = std::f32::consts::TAU * edge_hertz(61) / SAMPLE_RATE as f32;
        let tone = |n: usize| if (4_000..8_000).contains(&n) { 0.1 * (step * n as f32).sin() } else { 0.0 };
        let frames = log_mel(&(0..16_000).map(|n| tone(n) + 0.01 * (random.f32() - 0.5)).collect::<Vec<_>>());
        assert_eq!(frames.len(), 100);
        let loud: Vec<usize> = (0..100).filter(|&index| frames[index][60] > 1.0).collect();
        assert_eq!(loud, (25..=50).collect::<Vec<_>>());
        assert!(frames[30..45].iter().map(|frame| frame[100]).sum::<f32>().abs() < 10.0);
    }

    #[test]
    fn silence_and_tiny_clips_give_finite_features() {
        for length in [0, 1, HOP, 10 * HOP] {
            let frames = log_mel(&vec![0.0; length]);
            assert_eq!(frames.len(), length / HOP);
            assert!(frames.as_flattened().iter().all(|value| value.abs() < 1e-3));
        }
    }
}
