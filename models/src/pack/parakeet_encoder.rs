//! Parakeet's FastConformer encoder, for one clip at a time.
//!
//! Against a plain export: pointwise convolutions are matrix products, query, key and value are one product, constant
//! factors and batch norms are folded into weights, and the projected positions are computed here instead of per clip.

use serde::Deserialize;

use super::encoder::require;
use super::graph::Attribute::{Int, Ints};
use super::graph::{ANY, Element, Graph, Precision, Value};
use super::weights::{Tensor, Weights};
use crate::BoxError;

/// Steps of 80 ms that the position tables cover: 32 s.
const LONGEST: usize = 400;
const EPSILON: f32 = 1e-5;
const PRECISION: Precision = Precision::Int7Rotated;

#[derive(Deserialize)]
pub struct Sizes {
    pub hidden_size: usize,
    pub num_mel_bins: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    conv_kernel_size: usize,
    subsampling_conv_channels: usize,
    subsampling_factor: usize,
    attention_bias: bool,
    convolution_bias: bool,
    scale_input: bool,
}

pub fn build(sizes: &Sizes, weights: &Weights) -> Result<Graph, BoxError> {
    require(sizes.subsampling_factor == 8, "eightfold subsampling")?;
    require(!(sizes.attention_bias || sizes.convolution_bias || sizes.scale_input), "no biases and unscaled input")?;
    require(
        sizes.hidden_size > 0 && sizes.hidden_size.is_multiple_of(sizes.num_attention_heads),
        "heads of equal size",
    )?;
    let g = Graph::default();
    let features = g.input("audio_signal", Element::F32, &[1, sizes.num_mel_bins as i64, ANY]);
    // The layout asks for it, but a batch of one has no padding to mask.
    g.input("length", Element::I64, &[1]);

    let mut x = subsample(&g, features, sizes, weights)?;
    let steps = g.size(x, 1);
    let distances = distance_table(sizes.hidden_size);
    for index in 0..sizes.num_hidden_layers {
        x = Layer { g: &g, sizes, weights, index, steps, distances: &distances }.apply(x)?;
    }
    g.output("outputs", g.transpose(x, &[0, 2, 1]), &[1, sizes.hidden_size as i64, ANY]);
    g.output("encoded_lengths", steps, &[1]);
    Ok(g)
}

/// From `[1, bands, frames]` to `[1, steps, hidden]`, by three convolutions that each halve both axes.
fn subsample(g: &Graph, features: Value, sizes: &Sizes, weights: &Weights) -> Result<Value, BoxError> {
    let channels = sizes.subsampling_conv_channels;
    let parameters = |name: &str, shape: &[usize]| -> Result<_, BoxError> {
        let part = |part, shape| weights.shaped(&format!("encoder.subsampling.{name}.{part}"), shape);
        Ok((part("weight", shape)?, part("bias", &shape[..1])?))
    };
    let halve = |x, name, groups: usize| -> Result<_, BoxError> {
        let (weight, bias) = parameters(name, &[channels, 1, 3, 3])?;
        let attributes = [("strides", Ints(&[2, 2])), ("pads", Ints(&[1; 4])), ("group", Int(groups as i64))];
        Ok(g.conv(x, &weight, Some(&bias), &attributes))
    };
    let image = g.op("Unsqueeze", &[g.transpose(features, &[0, 2, 1]), g.ints(&[1])]);
    let mut x = g.op("Relu", &[halve(image, "layers.0", 1)?]);
    for (depthwise, pointwise) in [("layers.2", "layers.3"), ("layers.5", "layers.6")] {
        let (weight, bias) = parameters(pointwise, &[channels, channels, 1, 1])?;
        x = g.op("Relu", &[g.conv(halve(x, depthwise, channels)?, &weight, Some(&bias), &[])]);
    }
    let (weight, bias) = parameters("linear", &[sizes.hidden_size, channels * sizes.num_mel_bins.div_ceil(8)])?;
    Ok(g.linear(g.reshape(g.transpose(x, &[0, 2, 1, 3]), &[0, 0, -1]), &weight, Some(&bias), PRECISION))
}

/// Sines and cosines of each distance between steps, from `LONGEST - 1` down to its negative.
fn distance_table(width: usize) -> Tensor {
    let rows = 2 * LONGEST - 1;
    let cell = |index: usize| {
        let (row, column) = (index / width, index % width);
        let angle = ((LONGEST - 1) as f64 - row as f64) * 1e4_f64.powf(-((column / 2 * 2) as f64) / width as f64);
        (if column.is_multiple_of(2) { angle.sin() } else { angle.cos() }) as f32
    };
    Tensor::new(&[rows, width], (0..rows * width).map(cell).collect())
}

struct Layer<'a> {
    g: &'a Graph,
    sizes: &'a Sizes,
    weights: &'a Weights,
    index: usize,
    steps: Value,
    distances: &'a Tensor,
}

impl Layer<'_> {
    fn apply(&self, x: Value) -> Result<Value, BoxError> {
        let g = self.g;
        let x = g.add(x, self.feed_forward(self.norm(x, "norm_feed_forward1")?, "feed_forward1")?);
        let x = g.add(x, self.attend(self.norm(x, "norm_self_att")?)?);
        let x = g.add(x, self.convolve(self.norm(x, "norm_conv")?)?);
        let x = g.add(x, self.feed_forward(self.norm(x, "norm_feed_forward2")?, "feed_forward2")?);
        self.norm(x, "norm_out")
    }

    fn feed_forward(&self, x: Value, name: &str) -> Result<Value, BoxError> {
        let (g, hidden, wide) = (self.g, self.sizes.hidden_size, self.sizes.intermediate_size);
        let widen = self.tensor(&format!("{name}.linear1.weight"), &[wide, hidden])?;
        // A layer has two of these, and each counts half.
        let narrow = self.tensor(&format!("{name}.linear2.weight"), &[hidden, wide])?.scaled(0.5);
        let x = g.linear(x, &widen, None, PRECISION);
        Ok(g.linear(self.gated(x, x), &narrow, None, PRECISION))
    }

    fn attend(&self, x: Value) -> Result<Value, BoxError> {
        let (g, hidden, heads) = (self.g, self.sizes.hidden_size, self.sizes.num_attention_heads);
        let size = hidden / heads;
        let scale = (size as f32).sqrt().recip();
        let projection = |name| self.tensor(&format!("self_attn.{name}_proj.weight"), &[hidden, hidden]);
        let fused = Tensor::stacked(&[projection("q")?.scaled(scale), projection("k")?, projection("v")?]);
        let projected = g.reshape(g.linear(x, &fused, None, PRECISION), &[-1, 3 * heads as i64, size as i64]);
        let [query, key, value] = g.split(g.transpose(projected, &[1, 0, 2]), 0);
        let query_with = |name| -> Result<_, BoxError> {
            let bias = self.tensor(name, &[heads, size])?.scaled(scale);
            Ok(g.add(query, g.constant(&Tensor::new(&[heads, 1, size], bias.data))))
        };

        let table = projection("relative_k")?.projected(self.distances);
        let table = g.constant(&Tensor::new(&[heads, size, self.distances.rows()], table.data));
        let first = g.op("Sub", &[g.ints(&[LONGEST as i64]), self.steps]);
        let end = g.add(g.ints(&[LONGEST as i64 - 1]), self.steps);
        let by_distance = g.op("MatMul", &[query_with("self_attn.bias_v")?, g.slice(table, 2, first, end)]);
        let by_content = g.op("MatMul", &[query_with("self_attn.bias_u")?, g.transpose(key, &[0, 2, 1])]);

        let shares = g.op("Softmax", &[g.add(by_content, self.by_key(by_distance))]);
        let attended = g.reshape(g.transpose(g.op("MatMul", &[shares, value]), &[1, 0, 2]), &[1, -1, hidden as i64]);
        Ok(g.linear(attended, &projection("o")?, None, PRECISION))
    }

    /// Turns scores per distance, `[heads, steps, 2 * steps - 1]`, into scores per key. With a column of padding,
    /// reading the same memory in shorter rows shifts each row by one against the row before.
    fn by_key(&self, scores: Value) -> Value {
        let (g, steps) = (self.g, self.steps);
        let (keep, rest) = (g.ints(&[0]), g.ints(&[-1]));
        let reshape = |x, shape: &[Value]| g.op("Reshape", &[x, g.concat(shape, 0)]);
        let padded = g.op("Pad", &[scores, g.ints(&[0, 0, 1, 0, 0, 0])]);
        let shifted = g.slice(reshape(padded, &[keep, rest, steps]), 1, g.ints(&[1]), g.ints(&[i64::MAX]));
        g.slice(reshape(shifted, &[keep, steps, rest]), 2, g.ints(&[0]), steps)
    }

    fn convolve(&self, x: Value) -> Result<Value, BoxError> {
        let (g, hidden) = (self.g, self.sizes.hidden_size);
        let widen = self.tensor("conv.pointwise_conv1.weight", &[2 * hidden, hidden, 1])?;
        let [signal, gate] = g.split(g.linear(x, &widen, None, PRECISION), 2);
        // The runtime's fast depthwise kernel is the two-dimensional one.
        let image = g.reshape(g.transpose(self.gated(signal, gate), &[0, 2, 1]), &[0, 0, 1, -1]);
        let (weight, bias) = self.depthwise_with_norm()?;
        let pad = self.sizes.conv_kernel_size as i64 / 2;
        let x =
            g.conv(image, &weight, Some(&bias), &[("group", Int(hidden as i64)), ("pads", Ints(&[0, pad, 0, pad]))]);
        let x = g.transpose(g.reshape(x, &[0, 0, -1]), &[0, 2, 1]);
        let mix = self.tensor("conv.pointwise_conv2.weight", &[hidden, hidden, 1])?;
        Ok(g.linear(self.gated(x, x), &mix, None, PRECISION))
    }

    /// The weight and bias of the depthwise convolution, with the batch norm after it folded in.
    fn depthwise_with_norm(&self) -> Result<(Tensor, Tensor), BoxError> {
        let (hidden, kernel) = (self.sizes.hidden_size, self.sizes.conv_kernel_size);
        let norm = |part| self.tensor(&format!("conv.norm.{part}"), &[hidden]);
        let (gain, mean, variance) = (norm("weight")?, norm("running_mean")?, norm("running_var")?);
        let mut bias = norm("bias")?;
        let mut weight = self.tensor("conv.depthwise_conv.weight", &[hidden, 1, kernel])?.data;
        for (channel, taps) in weight.chunks_mut(kernel.max(1)).enumerate() {
            let factor = gain.data[channel] / (variance.data[channel] + EPSILON).sqrt();
            taps.iter_mut().for_each(|tap| *tap *= factor);
            bias.data[channel] -= mean.data[channel] * factor;
        }
        Ok((Tensor::new(&[hidden, 1, 1, kernel], weight), bias))
    }

    /// With `x` as its own gate, this is SiLU.
    fn gated(&self, x: Value, gate: Value) -> Value {
        self.g.mul(x, self.g.op("Sigmoid", &[gate]))
    }

    fn norm(&self, x: Value, name: &str) -> Result<Value, BoxError> {
        let part = |part| self.tensor(&format!("{name}.{part}"), &[self.sizes.hidden_size]);
        Ok(self.g.layer_norm(x, &part("weight")?, &part("bias")?, EPSILON))
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, BoxError> {
        self.weights.shaped(&format!("encoder.layers.{}.{name}", self.index), shape)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_table_runs_downwards_through_zero() {
        let table = distance_table(4);
        assert_eq!(table.row(LONGEST - 1), [0.0, 1.0, 0.0, 1.0]);
        let one = [1_f32.sin(), 1_f32.cos(), 0.01_f32.sin(), 0.01_f32.cos()];
        assert!(table.row(LONGEST - 2).iter().zip(one).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
