//! A synthetic dining room, heard from a phone on its table.

use anyhow::Result;
use fastrand::Rng;
use realfft::RealFftPlanner;

use super::sound::{self, power};

/// The time in which the echo fades by 60 dB.
pub const RT60_SECONDS: f64 = 0.4;
/// In 60 m³ with that RT60, the echo is as loud as the voice 1 m in front of a talker; the phone lies at 0.7 m.
pub const DIRECT_TO_REVERBERANT_DB: f32 = 3.0;
const FIRST_REFLECTION_SECONDS: f64 = 0.004;
/// -26 dB of full scale, the usual level of test speech.
const SPEECH_POWER: f32 = 0.0025;

fn power_ratio(decibels: f32) -> f32 {
    10_f32.powf(decibels / 10.0)
}

/// The impulse response from one seat: the direct sound, then noise that fades exponentially. Its energy is 1.
pub fn response(random: &mut Rng) -> Vec<f32> {
    let length = sound::samples(RT60_SECONDS);
    let mut response = vec![0.0; length];
    for (index, sample) in response.iter_mut().enumerate().skip(sound::samples(FIRST_REFLECTION_SECONDS)) {
        *sample = (random.f32() - 0.5) * power_ratio(-60.0 * index as f32 / length as f32).sqrt();
    }
    let echo_energy = 1.0 / (1.0 + power_ratio(DIRECT_TO_REVERBERANT_DB));
    response = at_power(&response, echo_energy / length as f32);
    response[0] = (1.0 - echo_energy).sqrt();
    response
}

/// A line as it reaches the phone, its echo included. All voices arrive at the same level.
pub fn say(line: &[f32], response: &[f32]) -> Result<Vec<f32>> {
    let mut heard = convolve(line, response)?;
    let gain = gain(power(&heard[..line.len()]), SPEECH_POWER);
    heard.iter_mut().for_each(|sample| *sample *= gain);
    Ok(heard)
}

/// `length` samples of `noise`, looped from a random point, `snr_db` below the level of a voice while it talks.
pub fn background(noise: &[f32], length: usize, snr_db: f32, random: &mut Rng) -> Vec<f32> {
    let looped: Vec<f32> = noise.iter().copied().cycle().skip(random.usize(..=noise.len())).take(length).collect();
    at_power(&looped, SPEECH_POWER / power_ratio(snr_db))
}

fn gain(from_power: f32, to_power: f32) -> f32 {
    if from_power > 0.0 { (to_power / from_power).sqrt() } else { 0.0 }
}

fn at_power(samples: &[f32], target: f32) -> Vec<f32> {
    let gain = gain(power(samples), target);
    samples.iter().map(|sample| sample * gain).collect()
}

fn convolve(signal: &[f32], response: &[f32]) -> Result<Vec<f32>> {
    let length = signal.len() + response.len() - 1;
    let size = length.next_power_of_two();
    let mut planner = RealFftPlanner::<f32>::new();
    let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
    let spectrum = |samples: &[f32]| {
        let (mut padded, mut spectrum) = (samples.to_vec(), forward.make_output_vec());
        padded.resize(size, 0.0);
        forward.process(&mut padded, &mut spectrum).map(|()| spectrum)
    };
    let mut product: Vec<_> =
        spectrum(signal)?.iter().zip(spectrum(response)?).map(|(a, b)| a * b / size as f32).collect();
    let mut result = inverse.make_output_vec();
    inverse.process(&mut product, &mut result)?;
    result.truncate(length);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decibels(a: &[f32], b: &[f32]) -> f32 {
        let energy = |samples: &[f32]| power(samples) * samples.len() as f32;
        10.0 * (energy(a) / energy(b)).log10()
    }

    #[test]
    fn the_response_has_the_stated_decay_and_direct_share() {
        let response = response(&mut Rng::with_seed(1));
        assert!((decibels(&response[..1], &response[1..]) - DIRECT_TO_REVERBERANT_DB).abs() < 0.01);
        // The energy still to come falls by 30 dB in half of the RT60.
        let (early, late) = (sound::samples(0.02), sound::samples(0.02 + RT60_SECONDS / 2.0));
        assert!((decibels(&response[early..], &response[late..]) - 30.0).abs() < 1.0);
    }

    #[test]
    fn a_seed_gives_one_seat() {
        let seat = |seed| response(&mut Rng::with_seed(seed));
        assert_eq!(seat(1), seat(1));
        assert_ne!(seat(1), seat(2));
    }

    #[test]
    fn convolution_matches_the_sum_by_hand() {
        let result = convolve(&[1.0, 2.0, 3.0], &[1.0, 0.0, -0.5]).unwrap();
        assert_eq!(result.len(), 5);
        assert!(result.iter().zip([1.0, 2.0, 2.5, -1.0, -1.5]).all(|(got, expected)| (got - expected).abs() < 1e-5));
    }

    #[test]
    fn noise_lies_the_stated_ratio_below_speech_whatever_their_levels_were() {
        let mut random = Rng::with_seed(1);
        let line: Vec<f32> = (0..8000).map(|index| 0.9 * (index as f32 * 0.2).sin()).collect();
        let heard = say(&line, &response(&mut random)).unwrap();
        let noise = background(&[0.001, -0.002, 0.003], line.len(), 15.0, &mut random);
        assert!((decibels(&heard[..line.len()], &noise) - 15.0).abs() < 0.01);
    }
}
