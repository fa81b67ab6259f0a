//! Sound files as mono samples at one rate.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

pub const RATE: usize = 16_000;
const FRAME: usize = RATE / 100;
/// Frames 40 dB below the loudest count as silence.
const SILENT_POWER_RATIO: f32 = 1e-4;

pub fn seconds(samples: usize) -> f64 {
    samples as f64 / RATE as f64
}

pub fn samples(seconds: f64) -> usize {
    (seconds * RATE as f64).round() as usize
}

/// The mean square.
pub fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32
}

/// Without the silence at either end, which would lengthen the scene's gaps.
pub fn trim(samples: &[f32]) -> &[f32] {
    let powers: Vec<f32> = samples.chunks(FRAME).map(power).collect();
    let floor = powers.iter().copied().fold(0.0, f32::max) * SILENT_POWER_RATIO;
    let first = powers.iter().position(|&power| power > floor).unwrap_or(0);
    let end = powers.iter().rposition(|&power| power > floor).map_or(0, |last| last + 1);
    &samples[first * FRAME..samples.len().min(end * FRAME)]
}

pub fn read(path: &Path) -> Result<Vec<f32>> {
    decode(path).with_context(|| format!("cannot read the sound in {}", path.display()))
}

fn decode(path: &Path) -> Result<Vec<f32>> {
    let stream = MediaSourceStream::new(Box::new(File::open(path)?), Default::default());
    let mut format =
        symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?;
    let track = format.default_track(TrackType::Audio).context("it has no audio track")?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).context("its codec is unknown")?;
    let (track_id, rate) = (track.id, codec.sample_rate.context("its sample rate is unknown")? as usize);
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;

    let (mut mono, mut interleaved) = (Vec::new(), Vec::<f32>::new());
    while let Some(packet) = format.next_packet()? {
        if packet.track_id == track_id {
            let decoded = decoder.decode(&packet)?;
            let channels = decoded.num_planes().max(1);
            decoded.copy_to_vec_interleaved(&mut interleaved);
            mono.extend(interleaved.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32));
        }
    }
    ensure!(!mono.is_empty(), "it is empty");
    if rate == RATE {
        return Ok(mono);
    }
    let mut resampler = Fft::<f32>::new(rate, RATE, 1024, 1, FixedSync::Input)?;
    Ok(resampler.process_all(&InterleavedSlice::new(&mono, 1, mono.len())?, mono.len(), None)?.take_data())
}

/// Writes 16-bit WAV, turned down if it would clip.
pub fn write(path: &Path, samples: &[f32]) -> Result<()> {
    let scale = f32::from(i16::MAX) / samples.iter().map(|sample| sample.abs()).fold(1.0, f32::max);
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let written = hound::WavWriter::create(path, spec).and_then(|mut writer| {
        samples.iter().try_for_each(|sample| writer.write_sample((sample * scale).round() as i16))?;
        writer.finalize()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stereo_file_at_another_rate_keeps_its_length_and_level() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: 22_050,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut writer = hound::WavWriter::create(file.path(), spec).unwrap();
        (0..2 * 22_050).for_each(|index| writer.write_sample(0.5 * ((index / 2) as f32 * 0.1).sin()).unwrap());
        writer.finalize().unwrap();
        let tone = read(file.path()).unwrap();
        assert!(tone.len().abs_diff(RATE) <= 1);
        assert!((power(&tone) - 0.125).abs() < 0.005);
    }

    #[test]
    fn a_sound_that_is_too_loud_is_turned_down_and_not_clipped() {
        let file = tempfile::NamedTempFile::new().unwrap();
        write(file.path(), &[2.0, -1.0]).unwrap();
        let samples = read(file.path()).unwrap();
        assert!((samples[0] - 1.0).abs() < 1e-3 && (samples[1] + 0.5).abs() < 1e-3);
    }

    #[test]
    fn trimming_keeps_pauses_inside() {
        let sound = [[1e-4; FRAME], [0.5; FRAME], [0.0; FRAME], [0.1; FRAME], [0.0; FRAME]].concat();
        assert_eq!(trim(&sound), &sound[FRAME..4 * FRAME]);
        assert!(trim(&[0.0; FRAME]).is_empty());
    }
}
