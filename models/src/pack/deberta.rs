//! Packs DeBERTa-v3 classifiers, whose attention also scores each token against its distance to the other.

use std::path::Path;

use serde::Deserialize;

use super::encoder::{Attention, Dense, Encoder, Heads, Keep, read_config, require};
use super::graph::Value;
use super::weights::{Tensor, transpose};
use crate::BoxError;

/// The longest sequence that the graph takes. The tables of distances grow with it.
pub const MAX_TOKENS: usize = 256;

#[derive(Deserialize)]
struct Config {
    relative_attention: bool,
    position_biased_input: bool,
    share_att_key: bool,
    pos_att_type: Terms,
    position_buckets: usize,
    max_relative_positions: i64,
    norm_rel_ebd: String,
    pooler_hidden_act: String,
    #[serde(default)]
    conv_kernel_size: usize,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Terms {
    List(Vec<String>),
    Joined(String),
}

impl Terms {
    fn contains(&self, term: &str) -> bool {
        match self {
            Self::List(terms) => terms.iter().any(|listed| listed == term),
            Self::Joined(terms) => terms.contains(term),
        }
    }
}

pub fn pack(source: &Path, out: &Path) -> Result<(), BoxError> {
    let config: Config = read_config(source)?;
    require(config.relative_attention && !config.position_biased_input, "relative positions alone")?;
    require(config.pos_att_type.contains("c2p") && config.pos_att_type.contains("p2c"), "c2p and p2c attention")?;
    require(config.share_att_key && config.norm_rel_ebd == "layer_norm", "shared, normalised position keys")?;
    require(config.position_buckets >= 2, "position buckets")?;
    require(config.conv_kernel_size == 0, "no convolution")?;
    require(config.pooler_hidden_act == "gelu", "the activation gelu")?;
    let encoder = Encoder::open(source, "deberta")?;
    require(encoder.config.type_vocab_size == 0, "no segment embeddings")?;

    let attention = Disentangled::new(&encoder, &config)?;
    let first = encoder.layers(encoder.words()?, &attention, Keep::FirstToken)?;
    encoder.classify(first, "pooler.dense", "com.microsoft.Gelu", "classifier")?;
    encoder.save(source, out)
}

struct Disentangled {
    /// The embedding of `query position - key position`, from `-MAX_TOKENS` to `MAX_TOKENS`.
    distances: Tensor,
    /// The length of the sequence, known at run time.
    tokens: Value,
    /// The columns of a table of distances that a sequence of that length needs.
    window: [Value; 2],
    /// `[heads, tokens, -1]`.
    square: Value,
}

impl Attention for Disentangled {
    const PROJECTIONS: [&str; 3] = ["query_proj", "key_proj", "value_proj"];
    const TERMS: usize = 3;
    const SHOWS_STATES: bool = true;

    fn with_positions(&self, encoder: &Encoder, scores: Value, query: Heads, key: Heads) -> Value {
        let (g, rows) = (&encoder.graph, 0..self.distances.rows());
        // Seen from a query, a later key is at a negative distance; seen from a key, a later query at a positive one.
        let by_query = self.against(encoder, query.value, key.projection, rows.clone().rev());
        let by_key = self.against(encoder, key.value, query.projection, rows);
        g.add(g.add(scores, by_query), g.transpose(by_key, &[0, 2, 1]))
    }
}

impl Disentangled {
    fn new(encoder: &Encoder, config: &Config) -> Result<Self, BoxError> {
        let (g, buckets) = (&encoder.graph, config.position_buckets as i64);
        let farthest = match config.max_relative_positions {
            ..1 => encoder.config.max_position_embeddings as i64,
            given => given,
        };
        let table = encoder.table("encoder.rel_embeddings", 2 * config.position_buckets)?;
        let [weight, bias] = encoder.norm_parameters("encoder")?;
        let reach = MAX_TOKENS as i64;
        let distances = (-reach..=reach).flat_map(|distance| {
            let row = (bucket(distance, buckets, farthest) + buckets).clamp(0, 2 * buckets - 1);
            normalised(table.row(row as usize), &weight, &bias, encoder.config.layer_norm_eps)
        });
        let distances = Tensor::new(&[2 * MAX_TOKENS + 1, table.row_len()], distances.collect());

        let (tokens, middle) = (g.size(encoder.ids, 1), g.ints(&[reach]));
        let window = [g.op("Sub", &[middle, tokens]), g.add(middle, tokens)];
        let square = g.concat(&[g.ints(&[0]), tokens, g.ints(&[-1])], 0);
        Ok(Self { distances, tokens, window, square })
    }

    /// `[heads, tokens, tokens]`: at `[i, j]`, token `i` of `content` times the projected distance that
    /// `order` puts `j - i` places after its middle. The projection does not depend on the input and is done here.
    fn against(
        &self,
        encoder: &Encoder,
        content: Value,
        projection: &Dense,
        order: impl Iterator<Item = usize>,
    ) -> Value {
        let (g, hidden, heads) = (&encoder.graph, encoder.config.hidden_size, encoder.config.num_attention_heads);
        let projected = self.distances.projected(&projection.weight);
        let table: Vec<f32> = order
            .flat_map(|row| projected.row(row).iter().zip(&projection.bias.data).map(|(x, bias)| x + bias))
            .collect();
        let table =
            Tensor::new(&[heads, hidden / heads, projected.rows()], transpose(&table, projected.rows(), hidden));
        let products = g.op("MatMul", &[content, g.slice(g.constant(&table), 2, self.window[0], self.window[1])]);

        // Rows are 2n long and row i is wanted from column n - i. Dropping the first n numbers and
        // rereading the rest in rows of 2n - 1 shifts each row by just that, without a gather.
        let shifted = g.slice(g.reshape(products, &[0, -1]), 1, self.tokens, g.ints(&[i64::MAX]));
        g.slice(g.op("Reshape", &[shifted, self.square]), 2, g.ints(&[0]), self.tokens)
    }
}

/// Near distances have a bucket each; far ones share buckets that widen logarithmically.
fn bucket(distance: i64, buckets: i64, farthest: i64) -> i64 {
    let exact = buckets / 2;
    if distance.abs() <= exact {
        return distance;
    }
    let log = |distance: i64| (distance as f64 / exact as f64).ln();
    let beyond = (log(distance.abs()) / log(farthest - 1) * (exact - 1) as f64).ceil();
    distance.signum() * (exact + beyond.min(buckets as f64) as i64)
}

fn normalised(row: &[f32], weight: &Tensor, bias: &Tensor, epsilon: f32) -> Vec<f32> {
    let mean = row.iter().sum::<f32>() / row.len() as f32;
    let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / row.len() as f32;
    let standard = row.iter().map(|x| (x - mean) / (variance + epsilon).sqrt());
    standard.zip(&weight.data).zip(&bias.data).map(|((x, weight), bias)| x * weight + bias).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_are_exact_nearby_and_end_at_the_farthest_distance() {
        let bucket = |distance| bucket(distance, 256, 512);
        assert!((-128..=128).all(|distance| bucket(distance) == distance));
        assert!((128..511).all(|distance| matches!(bucket(distance + 1) - bucket(distance), 0 | 1)));
        assert_eq!([bucket(256), bucket(511), bucket(-511)], [192, 255, -255]);
    }

    #[test]
    fn a_variant_that_would_be_packed_wrongly_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let config = serde_json::json!({
            "relative_attention": true, "position_biased_input": false, "share_att_key": true,
            "pos_att_type": "p2c|c2p", "position_buckets": 256, "max_relative_positions": -1,
            "norm_rel_ebd": "layer_norm", "pooler_hidden_act": "gelu", "conv_kernel_size": 3,
        });
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let error = pack(folder.path(), folder.path()).unwrap_err();
        assert!(error.to_string().contains("convolution"), "{error}");
    }
}
