//! Makes clauses fit together: no silence in front, one loudness, and a pause that suits the punctuation.

use super::SAMPLE_RATE;

const FRAME: usize = SAMPLE_RATE as usize / 100;
/// Frames under this share of the loudest one are silence: -36 dB keeps a soft "f" or "h".
const SILENCE: f32 = 0.016;
/// Frames over this share of the loudest one are what the ear takes for the loudness.
const VOICED: f32 = 0.1;
const TARGET_RMS: f32 = 0.12;
const MAX_PEAK: f32 = 0.97;

/// The clause as it is played. `text` is what it says.
pub fn finish(samples: &[f32], text: &str) -> Vec<f32> {
    let sound = trim(samples);
    if sound.is_empty() {
        return Vec::new();
    }
    let peak = sound.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
    let gain = (TARGET_RMS / loudness(sound)).min(MAX_PEAK / peak);
    // Half a frame of fade at each end, against clicks.
    let fade = |at: usize| (at.min(sound.len() - 1 - at) as f32 / (FRAME / 2) as f32).min(1.0);
    let mut clause: Vec<f32> = sound.iter().enumerate().map(|(at, sample)| sample * gain * fade(at)).collect();
    clause.resize(clause.len() + pause_ms(text) * SAMPLE_RATE as usize / 1000, 0.0);
    clause
}

/// From one frame before the first sound to two after the last.
pub fn trim(samples: &[f32]) -> &[f32] {
    let levels = frame_levels(samples);
    let floor = SILENCE * loudest(&levels);
    match (levels.iter().position(|level| *level > floor), levels.iter().rposition(|level| *level > floor)) {
        (Some(first), Some(last)) => &samples[first.saturating_sub(1) * FRAME..samples.len().min((last + 3) * FRAME)],
        _ => &[],
    }
}

fn pause_ms(text: &str) -> usize {
    match text.trim_end().chars().next_back() {
        Some('.' | '!' | '?') => 240,
        Some(':' | ';') => 180,
        Some(',') => 110,
        _ => 30,
    }
}

fn loudness(samples: &[f32]) -> f32 {
    let mut levels = frame_levels(samples);
    let floor = VOICED * loudest(&levels);
    levels.retain(|level| *level >= floor);
    rms(&levels)
}

fn frame_levels(samples: &[f32]) -> Vec<f32> {
    samples.chunks(FRAME).map(rms).collect()
}

fn loudest(levels: &[f32]) -> f32 {
    levels.iter().copied().fold(0.0, f32::max)
}

fn rms(values: &[f32]) -> f32 {
    (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn padded_tone(amplitude: f32) -> Vec<f32> {
        let tone = (0..20 * FRAME).map(|at| amplitude * (at as f32 * 0.1).sin()).collect();
        [vec![0.0; 30 * FRAME], tone, vec![0.0; 50 * FRAME]].concat()
    }

    #[test]
    fn soft_and_loud_clauses_come_out_alike_and_start_at_once() {
        for amplitude in [0.01, 0.9] {
            let clause = finish(&padded_tone(amplitude), "so");
            assert!((loudness(&clause) - TARGET_RMS).abs() < 0.005);
            assert!(rms(&clause[..2 * FRAME]) > 0.05);
        }
    }

    #[test]
    fn a_full_stop_rests_longer_than_a_comma() {
        let length = |text| finish(&padded_tone(0.5), text).len();
        assert!(length("so.") > length("so,") && length("so,") > length("so"));
    }

    #[test]
    fn silence_stays_empty() {
        assert!(finish(&[0.0; 999], "so.").is_empty() && finish(&[], "so.").is_empty());
    }
}
