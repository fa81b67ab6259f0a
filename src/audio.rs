//! Sample formats and rates, shared by hearing and speaking. All sound here is mono.

use anyhow::{Result, ensure};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

const FULL_SCALE: f32 = 32_768.0;

/// Samples from -1 to 1 as 16-bit integers. What is louder is clipped.
pub fn to_pcm(samples: &[f32]) -> Vec<i16> {
    samples.iter().map(|sample| (sample * FULL_SCALE).round() as i16).collect()
}

pub fn from_pcm(pcm: &[i16]) -> Vec<f32> {
    pcm.iter().map(|&sample| f32::from(sample) / FULL_SCALE).collect()
}

/// An odd last byte is left out.
pub fn from_le_bytes(bytes: &[u8]) -> Vec<i16> {
    bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

/// A whole clip at another rate, with the same length and timing.
pub fn resample(samples: &[f32], from: u32, to: u32) -> Result<Vec<f32>> {
    let mut resampler = Resampler::new(from, to)?;
    let mut resampled = resampler.push(samples)?;
    resampled.extend(resampler.finish()?);
    Ok(resampled)
}

/// Changes the rate of a stream that arrives in chunks of any size.
pub struct Resampler {
    /// `None` when the rates are equal.
    filter: Option<Fft<f32>>,
    from: u32,
    to: u32,
    waiting: Vec<f32>,
    /// Output samples still to drop, so that the filter does not shift the sound in time.
    delay: usize,
    taken: u64,
    given: u64,
}

impl Resampler {
    const CHUNK: usize = 1024;

    pub fn new(from: u32, to: u32) -> Result<Self> {
        for rate in [from, to] {
            // The filter's size grows with the rate, and a damaged header can claim any.
            ensure!((1_000..=768_000).contains(&rate), "the sample rate is {rate} Hz; use one from 1 to 768 kHz");
        }
        let filter = (from != to).then(|| Fft::new(from as usize, to as usize, Self::CHUNK, 1, FixedSync::Both));
        let filter = filter.transpose()?;
        let delay = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Ok(Self { filter, from, to, waiting: Vec::new(), delay, taken: 0, given: 0 })
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<f32>> {
        let Some(filter) = &mut self.filter else { return Ok(samples.to_vec()) };
        self.taken += samples.len() as u64;
        self.waiting.extend_from_slice(samples);
        let mut output = Vec::new();
        let chunks = self.waiting.chunks_exact(filter.input_frames_next());
        let used = self.waiting.len() - chunks.remainder().len();
        for chunk in chunks {
            output.extend(filter.process(&InterleavedSlice::new(chunk, 1, chunk.len())?, None)?.take_data());
        }
        self.waiting.drain(..used);
        self.delay -= output.drain(..self.delay.min(output.len())).len();
        self.given += output.len() as u64;
        Ok(output)
    }

    /// What is still in the filter at the end of the stream.
    pub fn finish(mut self) -> Result<Vec<f32>> {
        let total = (self.taken * u64::from(self.to)).div_ceil(u64::from(self.from));
        let missing = total.saturating_sub(self.given) as usize;
        let mut output = Vec::new();
        while output.len() < missing {
            output.extend(self.push(&[0.0; Self::CHUNK])?);
        }
        output.truncate(missing);
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hertz: f32, rate: u32) -> Vec<f32> {
        (0..rate / 2).map(|n| (std::f32::consts::TAU * hertz * n as f32 / rate as f32).sin()).collect()
    }

    #[test]
    fn pcm_survives_the_round_trip_and_loud_samples_clip() {
        let pcm = [i16::MIN, -1, 0, 1, i16::MAX];
        assert_eq!(to_pcm(&from_pcm(&pcm)), pcm);
        assert_eq!(to_pcm(&[2.0, -2.0, f32::NAN]), [i16::MAX, i16::MIN, 0]);
    }

    #[test]
    fn a_tone_keeps_its_pitch_length_and_timing() {
        for from in [8_000, 16_000, 22_050, 44_100, 48_000] {
            let resampled = resample(&tone(200.0, from), from, 16_000).unwrap();
            assert_eq!(resampled.len(), 8_000);
            let errors = resampled.iter().zip(tone(200.0, 16_000)).map(|(a, b)| (a - b).abs());
            assert!(errors.skip(200).take(7_600).all(|error| error < 0.06), "from {from} Hz");
        }
    }

    #[test]
    fn what_the_new_rate_cannot_hold_is_filtered_out() {
        let resampled = resample(&tone(10_000.0, 48_000), 48_000, 16_000).unwrap();
        assert!(resampled[200..7_800].iter().all(|sample| sample.abs() < 0.01));
    }

    #[test]
    fn chunk_sizes_make_no_difference() {
        let input = tone(300.0, 44_100);
        let mut resampler = Resampler::new(44_100, 16_000).unwrap();
        let mut streamed: Vec<f32> = input.chunks(333).flat_map(|chunk| resampler.push(chunk).unwrap()).collect();
        streamed.extend(resampler.finish().unwrap());
        assert_eq!(streamed, resample(&input, 44_100, 16_000).unwrap());
    }

    #[test]
    fn nothing_gives_nothing_and_absurd_rates_are_refused() {
        assert!(resample(&[], 44_100, 16_000).unwrap().is_empty());
        assert!(resample(&[0.0], 0, 16_000).is_err());
        assert!(resample(&[0.0], u32::MAX, 16_000).is_err());
    }
}
