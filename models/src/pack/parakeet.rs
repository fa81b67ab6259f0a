//! Packs NVIDIA's Parakeet TDT into sherpa-onnx's files: `encoder.onnx`, `decoder.onnx`, `joiner.onnx`, `tokens.txt`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use prost::Message;
use serde::Deserialize;

use super::encoder::{read_config, require};
use super::graph::{Element, Graph, Precision};
use super::onnx;
use super::parakeet_encoder::{self, Sizes};
use super::weights::Weights;
use crate::BoxError;

/// The decoder and joiner take one vector at a time, where the finer precision costs next to nothing.
const PRECISION: Precision = Precision::Int8Blocks(128);
/// ONNX's number for that element type.
const INT32: i32 = 6;

#[derive(Deserialize)]
struct Config {
    encoder_config: Sizes,
    /// The blank comes after all tokens.
    blank_token_id: usize,
    decoder_hidden_size: usize,
    num_decoder_layers: usize,
    durations: Vec<usize>,
}

pub fn pack(source: &Path, out: &Path) -> Result<(), BoxError> {
    let config: Config = read_config(source)?;
    require(config.durations.iter().copied().eq(0..config.durations.len()), "the durations 0, 1, 2 and so on")?;
    let weights = Weights::open(&source.join("model.safetensors"))?;
    let tokenizer =
        fs::read(source.join("tokenizer.json")).map_err(|error| format!("cannot read tokenizer.json: {error}"))?;
    fs::write(out.join("tokens.txt"), token_list(&tokenizer, config.blank_token_id)?)
        .map_err(|error| format!("cannot write to {}: {error}", out.display()))?;
    decoder(&config, &weights)?.save(&out.join("decoder.onnx"), &[])?;
    declare(&out.join("decoder.onnx"), &["targets", "target_length", "output_length"], INT32)?;
    joiner(&config, &weights)?.save(&out.join("joiner.onnx"), &[])?;
    let metadata = [
        ("model_type", "EncDecRNNTBPEModel"),
        ("version", "2"),
        // sherpa-onnx knows a model with durations by the "tdt" in its address.
        ("url", "https://huggingface.co/nvidia/parakeet-tdt-0.6b-v3"),
        ("normalize_type", "per_feature"),
        ("subsampling_factor", "8"),
        ("feat_dim", &config.encoder_config.num_mel_bins.to_string()),
        ("vocab_size", &config.blank_token_id.to_string()),
        ("pred_rnn_layers", &config.num_decoder_layers.to_string()),
        ("pred_hidden", &config.decoder_hidden_size.to_string()),
    ];
    parakeet_encoder::build(&config.encoder_config, &weights)?.save(&out.join("encoder.onnx"), &metadata)?;
    declare(&out.join("encoder.onnx"), &["encoded_lengths"], Element::I64 as i32)
}

/// Sets the element type of some inputs and outputs of a saved graph. The layout dictates integer types that
/// [`Graph`] does not declare.
fn declare(path: &Path, ports: &[&str], element: i32) -> Result<(), BoxError> {
    let mut model = onnx::Model::decode(&*fs::read(path)?)?;
    let all = model.graph.iter_mut().flat_map(|graph| graph.inputs.iter_mut().chain(&mut graph.outputs));
    let named = all.filter(|port| ports.contains(&port.name.as_str()));
    named.filter_map(|port| port.kind.as_mut()?.tensor.as_mut()).for_each(|tensor| tensor.element = element);
    fs::write(path, model.encode_to_vec()).map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// One step of the LSTM that predicts from the tokens so far.
fn decoder(config: &Config, weights: &Weights) -> Result<Graph, BoxError> {
    let (g, width) = (Graph::default(), config.decoder_hidden_size);
    let state_shape = [config.num_decoder_layers as i64, 1, width as i64];
    let token = g.input("targets", Element::I64, &[1, 1]);
    let length = g.input("target_length", Element::I64, &[1]);
    let states = ["hidden", "cell"].map(|name| g.input(name, Element::F32, &state_shape));

    let mut x = g.embedding(&weights.shaped("decoder.embedding.weight", &[config.blank_token_id + 1, width])?, token);
    let (mut hiddens, mut cells) = (Vec::new(), Vec::new());
    for layer in 0..config.num_decoder_layers as i64 {
        let [hidden, cell] = states.map(|state| g.slice(state, 0, g.ints(&[layer]), g.ints(&[layer + 1])));
        let project = |x, part: &str| -> Result<_, BoxError> {
            let weight = weights.shaped(&format!("decoder.lstm.weight_{part}_l{layer}"), &[4 * width, width])?;
            let bias = weights.shaped(&format!("decoder.lstm.bias_{part}_l{layer}"), &[4 * width])?;
            Ok(g.linear(x, &weight, Some(&bias), PRECISION))
        };
        let [input, forget, update, output] = g.split(g.add(project(x, "ih")?, project(hidden, "hh")?), 2);
        let gated = |gate, x| g.mul(g.op("Sigmoid", &[gate]), x);
        let cell = g.add(gated(forget, cell), gated(input, g.op("Tanh", &[update])));
        x = gated(output, g.op("Tanh", &[cell]));
        hiddens.push(x);
        cells.push(cell);
    }
    g.output("outputs", g.transpose(x, &[0, 2, 1]), &[1, width as i64, 1]);
    g.output("output_length", length, &[1]);
    g.output("next_hidden", g.concat(&hiddens, 0), &state_shape);
    g.output("next_cell", g.concat(&cells, 0), &state_shape);
    Ok(g)
}

/// Scores each token, the blank and each duration, from one step of the encoder and one of the decoder.
fn joiner(config: &Config, weights: &Weights) -> Result<Graph, BoxError> {
    let (g, width) = (Graph::default(), config.decoder_hidden_size);
    let linear = |x, name: &str, outputs, inputs| -> Result<_, BoxError> {
        let weight = weights.shaped(&format!("{name}.weight"), &[outputs, inputs])?;
        let bias = weights.shaped(&format!("{name}.bias"), &[outputs])?;
        Ok(g.linear(x, &weight, Some(&bias), PRECISION))
    };
    let projected = |input, name, inputs: usize| {
        linear(g.reshape(g.input(input, Element::F32, &[1, inputs as i64, 1]), &[1, -1]), name, width, inputs)
    };
    let sound = projected("encoder_outputs", "encoder_projector", config.encoder_config.hidden_size)?;
    let prediction = projected("decoder_outputs", "decoder.decoder_projector", width)?;
    let count = config.blank_token_id + 1 + config.durations.len();
    let scores = linear(g.op("Relu", &[g.add(sound, prediction)]), "joint.head", count, width)?;
    let shape = [1, 1, 1, count as i64];
    g.output("outputs", g.reshape(scores, &shape), &shape);
    Ok(g)
}

/// A token and its id on each line, in order, from a `tokenizer.json`.
fn token_list(tokenizer: &[u8], blank: usize) -> Result<String, BoxError> {
    #[derive(Deserialize)]
    struct Tokenizer {
        model: Model,
    }
    #[derive(Deserialize)]
    struct Model {
        vocab: HashMap<String, usize>,
    }
    let tokenizer: Tokenizer = serde_json::from_slice(tokenizer).map_err(|error| format!("tokenizer.json: {error}"))?;
    let mut tokens: HashMap<usize, &str> = tokenizer.model.vocab.iter().map(|(token, &id)| (id, &**token)).collect();
    tokens.insert(blank, "<blk>");
    let line =
        |id| Ok(format!("{} {id}\n", tokens.get(&id).ok_or_else(|| format!("tokenizer.json has no token {id}"))?));
    (0..=blank).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_listed_by_id_with_the_blank_last_and_a_gap_is_an_error() {
        let tokenizer = r#"{"model": {"vocab": {"▁b": 1, "a": 0}}}"#.as_bytes();
        assert_eq!(token_list(tokenizer, 2).unwrap(), "a 0\n▁b 1\n<blk> 2\n");
        assert_eq!(token_list(tokenizer, 3).unwrap_err().to_string(), "tokenizer.json has no token 2");
    }
}
