//! A Piper voice: phoneme ids in, a waveform out.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use kibitz_models::{BoxError, Loadable, Model, Store, Threads};
use ort::session::Session;
use ort::value::Tensor;
use parking_lot::Mutex;
use serde::Deserialize;

use super::{espeak, level};

const START: char = '^';
const PAD: char = '_';
const END: char = '$';
/// About a minute of speech. Memory grows with the square of the length.
const MAX_PHONEMES: usize = 1_000;

pub struct Piper {
    session: Mutex<Session>,
    config: Config,
}

#[derive(Deserialize)]
struct Config {
    audio: Audio,
    espeak: Espeak,
    inference: Inference,
    num_speakers: u32,
    phoneme_id_map: HashMap<String, Vec<i64>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

impl Piper {
    pub fn sample_rate(&self) -> u32 {
        self.config.audio.sample_rate
    }

    pub fn speak(&self, text: &str) -> Result<Vec<f32>> {
        let phonemes = espeak::phonemes(text, &self.config.espeak.voice)?;
        ensure!(phonemes.chars().count() <= MAX_PHONEMES, "this clause is too long to speak; split it");
        let ids = phoneme_ids(&phonemes, &self.config.phoneme_id_map);
        let Inference { noise_scale, length_scale, noise_w } = self.config.inference;
        let mut inputs = ort::inputs![
            "input_lengths" => Tensor::from_array(([1], vec![ids.len() as i64]))?,
            "input" => Tensor::from_array(([1, ids.len()], ids))?,
            "scales" => Tensor::from_array(([3], vec![noise_scale, length_scale, noise_w]))?,
        ];
        if self.config.num_speakers > 1 {
            inputs.extend(ort::inputs!["sid" => Tensor::from_array(([1], vec![0_i64]))?]);
        }
        let mut session = self.session.lock();
        let outputs = session.run(inputs).context("the voice failed")?;
        Ok(outputs[0].try_extract_tensor::<f32>()?.1.to_vec())
    }
}

impl Loadable for Piper {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        let path = model.dir.join("voice.onnx.json");
        let named = |error: &dyn std::error::Error| format!("{}: {error}", path.display());
        let json = std::fs::read(&path).map_err(|error| named(&error))?;
        let config = serde_json::from_slice(&json).map_err(|error| named(&error))?;
        Ok(Self { session: Mutex::new(store.session(&model.dir.join("voice.onnx"), Threads::Shared)?), config })
    }

    /// Its output is random by design, so the known answer is how long counting to five takes.
    fn check(&self) -> Result<(), BoxError> {
        let samples = self.speak("1 2 3 4 5.")?;
        let seconds = level::trim(&samples).len() as f32 / self.sample_rate() as f32;
        if samples.iter().all(|sample| sample.is_finite()) && (0.7..5.0).contains(&seconds) {
            return Ok(());
        }
        Err(format!("counting to five gave {seconds:.1} s of sound").into())
    }
}

/// Piper was trained with a pad after every symbol. Symbols that a voice lacks are left out.
fn phoneme_ids(phonemes: &str, map: &HashMap<String, Vec<i64>>) -> Vec<i64> {
    let ids = |symbol: char| map.get(&symbol.to_string()).map_or(&[][..], Vec::as_slice);
    // Piper decomposes its phonemes, and this is the one composed letter in espeak-ng's IPA.
    let phonemes = phonemes.replace('ç', "c\u{327}");
    let known = std::iter::once(START).chain(phonemes.chars()).map(ids).filter(|ids| !ids.is_empty());
    known.flat_map(|symbol| [symbol, ids(PAD)]).chain([ids(END)]).flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_framed_and_padded_and_unknown_ones_dropped() {
        let map =
            ["_", "^", "$", "a", "."].iter().zip(0..).map(|(symbol, id)| (symbol.to_string(), vec![id])).collect();
        assert_eq!(phoneme_ids("aʘ.", &map), [1, 0, 3, 0, 4, 0, 2]);
    }
}
