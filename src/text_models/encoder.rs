//! A tokenizer and the network that it feeds: the part that all text models share.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use kibitz_models::pack::STATES;
use kibitz_models::{Model, Store, Threads};
use ort::session::Session;
use ort::value::{DynValue, Tensor};
use parking_lot::Mutex;
use serde::Deserialize;
use tokenizers::Encoding;

use super::tokenizer::Tokenizer;

/// Enough for a paragraph and a claim.
pub const PAIR_TOKENS: usize = kibitz_models::pack::deberta::MAX_TOKENS;

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
}

/// The names of a classifier's outputs, by position.
pub fn labels(model: &Model) -> Result<BTreeMap<usize, String>> {
    let path = model.dir.join("config.json");
    let read = || anyhow::Ok(serde_json::from_slice::<Config>(&std::fs::read(&path)?)?.id2label);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// An output of a network: a row for the whole input, or one for each token.
pub struct Rows {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Rows {
    pub fn mean_of(&self, rows: Range<usize>) -> Vec<f32> {
        let mut mean = vec![0.0; self.width];
        for row in self.values.chunks(self.width).take(rows.end).skip(rows.start) {
            mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += value / rows.len() as f32);
        }
        mean
    }
}

pub struct Encoder {
    pub tokenizer: Tokenizer,
    session: Mutex<Session>,
}

impl Encoder {
    pub fn load(model: &Model, store: &Store, max_tokens: usize) -> Result<Self> {
        let tokenizer = Tokenizer::open(&model.dir.join("tokenizer.json"), max_tokens)?;
        let session = store.session(&model.dir.join("model.onnx"), Threads::Shared)?;
        Ok(Self { tokenizer, session: Mutex::new(session) })
    }

    pub fn single(&self, text: &str) -> Result<Rows> {
        self.run(&self.tokenizer.single(text)?)
    }

    pub fn pair(&self, first: &str, second: &str) -> Result<Rows> {
        self.run(&self.tokenizer.pair(first, second)?)
    }

    pub fn run(&self, tokens: &Encoding) -> Result<Rows> {
        Ok(self.run_with_states(tokens)?.0)
    }

    /// The first output, and the inner states if the network shows them.
    pub fn run_with_states(&self, tokens: &Encoding) -> Result<(Rows, Option<Rows>)> {
        let mut session = self.session.lock();
        let mut inputs = Vec::new();
        for name in session.inputs().iter().map(|input| input.name()) {
            inputs.push((name.to_owned(), Tensor::from_array(([1, tokens.len()], input(name, tokens)?))?));
        }
        let outputs = session.run(inputs).context("the text model failed")?;
        let (_, output) = outputs.iter().find(|(name, _)| *name != STATES).context("the text model has no output")?;
        Ok((rows(&output)?, outputs.get(STATES).map(rows).transpose()?))
    }
}

fn rows(output: &DynValue) -> Result<Rows> {
    let (shape, values) = output.try_extract_tensor::<f32>()?;
    ensure!(!values.is_empty() && values.iter().all(|x| x.is_finite()), "the text model gave no usable numbers");
    Ok(Rows { width: shape.last().map_or(1, |&width| width as usize), values: values.to_vec() })
}

fn input(name: &str, tokens: &Encoding) -> Result<Vec<i64>> {
    Ok(match (name, tokens.type_ids()) {
        ("input_ids", _) => tokens.ids().iter().map(|&id| id.into()).collect(),
        ("attention_mask", _) => vec![1; tokens.len()],
        ("token_type_ids", Some(segments)) => segments.iter().map(|&segment| segment.into()).collect(),
        ("token_type_ids", None) => vec![0; tokens.len()],
        _ => bail!("the model wants the input {name}; choose one that takes only tokens, their types and a mask"),
    })
}
