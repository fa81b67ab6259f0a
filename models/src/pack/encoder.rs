//! What BERT and DeBERTa have in common: their configuration, and a stack of layers that each
//! attend, feed forward and normalise. Graphs take one sequence at a time, so there are no masks.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::STATES;
use super::graph::{ANY, Attribute, Element, Graph, Precision, Value};
use super::weights::{Tensor, Weights};
use crate::BoxError;

/// Without the rotation, outliers among DeBERTa's activations overturn three verdicts in ten.
const PRECISION: Precision = Precision::Int7Rotated;

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub num_attention_heads: usize,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    num_hidden_layers: usize,
    intermediate_size: usize,
    hidden_act: String,
}

pub fn read_config<T: DeserializeOwned>(source: &Path) -> Result<T, BoxError> {
    let path = source.join("config.json");
    let read = || -> Result<T, BoxError> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
    read().map_err(|error| format!("cannot read {}: {error}", path.display()).into())
}

pub fn require(supported: bool, what: &str) -> Result<(), BoxError> {
    if supported { Ok(()) } else { Err(format!("only models with {what} can be packed; use an ONNX export").into()) }
}

/// The weight and bias of a linear layer.
pub struct Dense {
    pub weight: Tensor,
    pub bias: Tensor,
}

/// One layer's attention, as far as the architectures differ in it.
pub trait Attention {
    /// The names of the query, key and value projections.
    const PROJECTIONS: [&str; 3];
    /// How many products are summed into a score; scores are scaled to make up for it.
    const TERMS: usize;
    /// Whether the graph also yields [`STATES`].
    const SHOWS_STATES: bool = false;

    /// Adds what depends on position to `scores`, `[heads, tokens, tokens]`.
    fn with_positions(&self, _encoder: &Encoder, scores: Value, _query: Heads, _key: Heads) -> Value {
        scores
    }
}

/// The result of a projection, `[heads, tokens, head size]`, and the layer that made it.
pub struct Heads<'a> {
    pub value: Value,
    pub projection: &'a Dense,
}

/// Which tokens the last layer has to produce.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    AllTokens,
    FirstToken,
}

pub struct Encoder {
    pub graph: Graph,
    pub config: Config,
    pub weights: Weights,
    /// `[1, tokens]`.
    pub ids: Value,
    /// What the names of the encoder's tensors start with, such as `roberta.`.
    prefix: String,
}

impl Encoder {
    /// `family` is the prefix that a model with a head gives its encoder's tensors.
    pub fn open(source: &Path, family: &str) -> Result<Self, BoxError> {
        let config: Config = read_config(source)?;
        require(config.hidden_act == "gelu", "the activation gelu")?;
        let sizes = [config.hidden_size, config.intermediate_size, config.num_hidden_layers, config.vocab_size];
        require(!sizes.contains(&0), "sizes above zero")?;
        require(config.hidden_size.is_multiple_of(config.num_attention_heads), "heads of equal size")?;
        let weights = Weights::open(&source.join("model.safetensors"))?;
        let bare = weights.contains("embeddings.word_embeddings.weight");
        let prefix = if bare { String::new() } else { format!("{family}.") };
        let graph = Graph::default();
        let ids = graph.input("input_ids", Element::I64, &[1, ANY]);
        Ok(Self { graph, config, weights, ids, prefix })
    }

    /// The full name of one of the encoder's tensors.
    pub fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// The embedding table `name`, which has `rows` rows.
    pub fn table(&self, name: &str, rows: usize) -> Result<Tensor, BoxError> {
        self.weights.shaped(&self.name(&format!("{name}.weight")), &[rows, self.config.hidden_size])
    }

    pub fn words(&self) -> Result<Value, BoxError> {
        Ok(self.graph.embedding(&self.table("embeddings.word_embeddings", self.config.vocab_size)?, self.ids))
    }

    /// The weight and bias of the normalisation `name`.
    pub fn norm_parameters(&self, name: &str) -> Result<[Tensor; 2], BoxError> {
        let part =
            |part| self.weights.shaped(&self.name(&format!("{name}.LayerNorm.{part}")), &[self.config.hidden_size]);
        Ok([part("weight")?, part("bias")?])
    }

    /// Normalises `embeddings`, `[1, tokens, hidden]`, and runs them through all layers.
    pub fn layers<A: Attention>(&self, embeddings: Value, attention: &A, keep: Keep) -> Result<Value, BoxError> {
        let g = &self.graph;
        let [weight, bias] = self.norm_parameters("embeddings")?;
        let mut x = g.layer_norm(embeddings, &weight, &bias, self.config.layer_norm_eps);
        for index in 0..self.config.num_hidden_layers {
            let layer = format!("encoder.layer.{index}");
            let mut attended = self.attend(x, &layer, attention)?;
            if keep == Keep::FirstToken && index + 1 == self.config.num_hidden_layers {
                [x, attended] = [x, attended].map(|tokens| g.slice(tokens, 1, g.ints(&[0]), g.ints(&[1])));
            }
            x = self.residual(x, attended, self.config.hidden_size, &format!("{layer}.attention.output"))?;
            x = self.feed_forward(x, &layer)?;
            if A::SHOWS_STATES && index + 1 == self.config.num_hidden_layers * 3 / 4 {
                g.output(STATES, x, &[1, ANY, self.config.hidden_size as i64]);
            }
        }
        Ok(x)
    }

    /// Ends the graph with a classifier on `first`, the first token: `pooler`, `activation`, `classifier`.
    pub fn classify(&self, first: Value, pooler: &str, activation: &str, classifier: &str) -> Result<(), BoxError> {
        let (g, hidden) = (&self.graph, self.config.hidden_size);
        let labels = self.weights.get(&format!("{classifier}.bias"))?.rows();
        let apply = |x, dense: Dense| g.linear(x, &dense.weight, Some(&dense.bias), Precision::Float);
        let pooled = g.op(activation, &[apply(g.reshape(first, &[1, -1]), self.dense(pooler, hidden, hidden)?)]);
        g.output("logits", apply(pooled, self.dense(classifier, labels, hidden)?), &[1, labels as i64]);
        Ok(())
    }

    /// Ends the graph with two scores for each of `tokens`: that an answer starts there, and that it ends there.
    pub fn mark_spans(&self, tokens: Value) -> Result<(), BoxError> {
        let Dense { weight, bias } = self.dense("qa_outputs", 2, self.config.hidden_size)?;
        self.graph.output("logits", self.graph.linear(tokens, &weight, Some(&bias), Precision::Float), &[1, ANY, 2]);
        Ok(())
    }

    /// Writes the folder in the layout of an ordinary ONNX export.
    pub fn save(self, source: &Path, out: &Path) -> Result<(), BoxError> {
        for file in ["config.json", "tokenizer.json"] {
            std::fs::copy(source.join(file), out.join(file)).map_err(|error| format!("cannot copy {file}: {error}"))?;
        }
        self.graph.save(&out.join("model.onnx"), &[])
    }

    fn attend<A: Attention>(&self, x: Value, layer: &str, attention: &A) -> Result<Value, BoxError> {
        let (g, hidden, heads) = (&self.graph, self.config.hidden_size, self.config.num_attention_heads);
        let [query, key, value] = A::PROJECTIONS
            .map(|name| self.dense(&self.name(&format!("{layer}.attention.self.{name}")), hidden, hidden));
        let (query, key, value) = (query?, key?, value?);
        let scale = ((hidden / heads * A::TERMS) as f32).sqrt().recip();
        let query = Dense { weight: query.weight.scaled(scale), bias: query.bias.scaled(scale) };

        let weight = Tensor::stacked(&[query.weight.clone(), key.weight.clone(), value.weight]);
        let bias = Tensor::stacked(&[query.bias.clone(), key.bias.clone(), value.bias]);
        let projected = g.linear(x, &weight, Some(&bias), PRECISION);
        let by_head = g.transpose(g.reshape(projected, &[-1, 3 * heads as i64, (hidden / heads) as i64]), &[1, 0, 2]);
        let [q, k, v] = g.split(by_head, 0);

        let scores = g.op_with("com.microsoft.FusedMatMul", &[q, k], &[("transB", Attribute::Int(1))]);
        let scores = attention.with_positions(
            self,
            scores,
            Heads { value: q, projection: &query },
            Heads { value: k, projection: &key },
        );
        let attended = g.op("MatMul", &[g.op("Softmax", &[scores]), v]);
        Ok(g.reshape(g.transpose(attended, &[1, 0, 2]), &[1, -1, hidden as i64]))
    }

    fn feed_forward(&self, x: Value, layer: &str) -> Result<Value, BoxError> {
        let (g, wide) = (&self.graph, self.config.intermediate_size);
        let widen = self.dense(&self.name(&format!("{layer}.intermediate.dense")), wide, self.config.hidden_size)?;
        let widened = g.linear(x, &widen.weight, Some(&widen.bias), PRECISION);
        self.residual(x, g.op("com.microsoft.Gelu", &[widened]), wide, &format!("{layer}.output"))
    }

    /// Projects `branch`, which is `width` wide, adds it to `x` and normalises.
    fn residual(&self, x: Value, branch: Value, width: usize, name: &str) -> Result<Value, BoxError> {
        let g = &self.graph;
        let dense = self.dense(&self.name(&format!("{name}.dense")), self.config.hidden_size, width)?;
        let branch = g.linear(branch, &dense.weight, Some(&dense.bias), PRECISION);
        let [weight, bias] = self.norm_parameters(name)?;
        Ok(g.layer_norm(g.add(x, branch), &weight, &bias, self.config.layer_norm_eps))
    }

    fn dense(&self, name: &str, outputs: usize, inputs: usize) -> Result<Dense, BoxError> {
        Ok(Dense {
            weight: self.weights.shaped(&format!("{name}.weight"), &[outputs, inputs])?,
            bias: self.weights.shaped(&format!("{name}.bias"), &[outputs])?,
        })
    }
}
