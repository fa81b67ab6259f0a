//! The power spectrum of one frame.

use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use realfft::{RealFftPlanner, RealToComplex};

pub const FFT_SIZE: usize = 512;
pub const BINS: usize = FFT_SIZE / 2 + 1;

static FFT: LazyLock<Arc<dyn RealToComplex<f32>>> = LazyLock::new(|| RealFftPlanner::new().plan_fft_forward(FFT_SIZE));

/// A symmetric Hann window.
pub fn hann<const N: usize>() -> [f32; N] {
    std::array::from_fn(|n| (PI * n as f32 / (N - 1) as f32).sin().powi(2))
}

/// Of `samples` under `window`, padded to [`FFT_SIZE`].
pub fn power_spectrum(samples: &[f32], window: &[f32]) -> [f32; BINS] {
    let mut input = [0.0; FFT_SIZE];
    for ((slot, sample), weight) in input.iter_mut().zip(samples).zip(window) {
        *slot = sample * weight;
    }
    let mut output = [Default::default(); BINS];
    FFT.process(&mut input, &mut output).expect("both buffers have the planned size");
    output.map(|bin| bin.norm_sqr())
}
