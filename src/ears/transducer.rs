//! Greedy decoding of a token-and-duration transducer (TDT) in sherpa-onnx's three-file layout.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kibitz_models::{Store, Threads};
use ort::session::{Session, SessionOutputs};
use ort::value::TensorRef;
use parking_lot::Mutex;

use super::features::{BANDS, Frame};
use super::vocabulary::{Choice, Vocabulary};

/// Feature frames per encoder step.
pub const SUBSAMPLING: usize = 8;
/// A model that keeps writing without moving on is moved on.
const MOST_TOKENS_PER_STEP: usize = 10;

pub struct Transducer {
    encoder: Mutex<Session>,
    decoder: Mutex<Session>,
    joiner: Mutex<Session>,
    state_shape: [usize; 3],
}

pub struct Emission {
    pub choice: Choice,
    pub steps: Range<usize>,
}

/// What the decoder makes of the tokens so far.
struct Prediction {
    output: Vec<f32>,
    hidden: Vec<f32>,
    cell: Vec<f32>,
}

impl Transducer {
    pub fn load(dir: &Path, store: &Store) -> Result<Self> {
        let encoder = store.session(&dir.join("encoder.onnx"), Threads::Shared)?;
        // These two run for a fraction of a millisecond: less than it takes to wake a second thread.
        let decoder = store.session(&dir.join("decoder.onnx"), Threads::One)?;
        let joiner = store.session(&dir.join("joiner.onnx"), Threads::One)?;
        let metadata = encoder.metadata()?;
        let size = |key: &str| {
            let size = metadata.custom(key).and_then(|value| value.parse().ok());
            size.with_context(|| format!("encoder.onnx has no `{key}`; use a NeMo transducer in sherpa-onnx's layout"))
        };
        let state_shape = [size("pred_rnn_layers")?, 1, size("pred_hidden")?];
        drop(metadata);
        Ok(Self { encoder: encoder.into(), decoder: decoder.into(), joiner: joiner.into(), state_shape })
    }

    pub fn run(&self, features: &[Frame], vocabulary: &Vocabulary, names: &[String]) -> Result<Vec<Emission>> {
        let encoded = self.encode(features)?;
        let blank = vocabulary.blank();
        let zeros = vec![0.0; self.state_shape.iter().product()];
        let mut prediction = self.predict(blank, &zeros, &zeros)?;
        let mut emissions: Vec<Emission> = Vec::new();
        let (mut step, mut word) = (0, String::new());
        while let Some(sound) = encoded.get(step) {
            let scores = self.join(sound, &prediction.output)?;
            let (tokens, durations) = scores
                .split_at_checked(blank + 1)
                .context("tokens.txt is not this model's; install the model again")?;
            let duration = (0..durations.len()).max_by(|&a, &b| durations[a].total_cmp(&durations[b])).unwrap_or(0);
            let rests = names.iter().filter(|_| !word.is_empty()).filter_map(|name| name.strip_prefix(&word));
            let Some(choice) = vocabulary.choose(tokens, &rests.collect::<Vec<_>>()) else {
                step += duration.max(1);
                continue;
            };
            let text = vocabulary.text(choice.id);
            word = text.strip_prefix(' ').map_or_else(|| word.clone() + text, str::to_owned);
            prediction = self.predict(choice.id, &prediction.hidden, &prediction.cell)?;
            emissions.push(Emission { choice, steps: step..step + duration.max(1) });
            let written_here = emissions.iter().rev().take_while(|emission| emission.steps.start == step).count();
            step += duration.max(usize::from(written_here >= MOST_TOKENS_PER_STEP));
        }
        Ok(emissions)
    }

    /// One vector per step.
    fn encode(&self, features: &[Frame]) -> Result<Vec<Vec<f32>>> {
        let by_band: Vec<f32> = (0..BANDS).flat_map(|band| features.iter().map(move |frame| frame[band])).collect();
        let mut encoder = self.encoder.lock();
        let outputs = encoder.run(ort::inputs![
            TensorRef::from_array_view(([1, BANDS, features.len()], &by_band[..]))?,
            TensorRef::from_array_view(([1], &[features.len() as i64][..]))?,
        ])?;
        let by_channel = floats(&outputs, 0)?;
        let steps = features.len().div_ceil(SUBSAMPLING);
        Ok((0..steps).map(|step| by_channel.iter().skip(step).step_by(steps).copied().collect()).collect())
    }

    fn predict(&self, token: usize, hidden: &[f32], cell: &[f32]) -> Result<Prediction> {
        let mut decoder = self.decoder.lock();
        let outputs = decoder.run(ort::inputs![
            TensorRef::from_array_view(([1, 1], &[token as i32][..]))?,
            TensorRef::from_array_view(([1], &[1_i32][..]))?,
            TensorRef::from_array_view((self.state_shape, hidden))?,
            TensorRef::from_array_view((self.state_shape, cell))?,
        ])?;
        Ok(Prediction { output: floats(&outputs, 0)?, hidden: floats(&outputs, 2)?, cell: floats(&outputs, 3)? })
    }

    /// Scores for each token, the blank, and each number of steps to move on.
    fn join(&self, sound: &[f32], prediction: &[f32]) -> Result<Vec<f32>> {
        let mut joiner = self.joiner.lock();
        let outputs = joiner.run(ort::inputs![
            TensorRef::from_array_view(([1, sound.len(), 1], sound))?,
            TensorRef::from_array_view(([1, prediction.len(), 1], prediction))?,
        ])?;
        floats(&outputs, 0)
    }
}

/// The layout fixes the order of inputs and outputs, not their names.
fn floats(outputs: &SessionOutputs<'_>, index: usize) -> Result<Vec<f32>> {
    ensure!(index < outputs.len(), "the model lacks an output; use a NeMo transducer in sherpa-onnx's layout");
    Ok(outputs[index].try_extract_tensor::<f32>()?.1.to_vec())
}
