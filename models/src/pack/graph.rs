//! A small builder of ONNX graphs, shared by the packers.
//!
//! Methods take `&self` so that calls nest like the formula they stand for:
//! `g.op("Mul", &[x, g.op("Sigmoid", &[x])])`.

use std::cell::{Ref, RefCell};
use std::path::Path;

use prost::Message;

pub use super::onnx::Element;
use super::onnx::{self, AttributeKind};
use super::weights::Tensor;
use crate::BoxError;

/// In the shape of an input or output: a size known only at run time.
pub const ANY: i64 = -1;

const RUNTIME_DOMAIN: &str = "com.microsoft";
const OPSET: i64 = 17;
const IR_VERSION: i64 = 8;
/// Keeps the scale of an all-zero row from being zero.
const TINY: f32 = 1e-12;

/// A tensor in the graph: an input, a constant or an operator's result.
#[derive(Clone, Copy, Debug)]
pub struct Value(usize);

impl Value {
    /// Stands for an optional operand that is left out.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub enum Attribute<'a> {
    Int(i64),
    Ints(&'a [i64]),
    Float(f32),
}

/// How a linear layer stores its weights and multiplies. Each is right on every CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Float,
    /// Weights of a good 7 bits (see `largest_pair`) with a scale per output, and one scale for all
    /// activations. The fastest, but ruined by outliers among the activations.
    Int7,
    /// As `Int7`, but inputs and weights are first rotated alike, which spreads an outlier over many
    /// inputs, and each token has its own scale. Nearly as fast. For an `x` of three dimensions.
    Int7Rotated,
    /// 8-bit weights and activations with a scale per this many inputs (a power of two from 16
    /// to 256), so that an outlier coarsens only its own block. On AVX2, long inputs take as long as in floats.
    Int8Blocks(usize),
}

pub struct Graph {
    proto: RefCell<onnx::Graph>,
    names: RefCell<Vec<String>>,
}

impl Default for Graph {
    fn default() -> Self {
        let proto = onnx::Graph { name: "kibitz".into(), ..Default::default() };
        Self { proto: RefCell::new(proto), names: RefCell::new(vec![String::new()]) }
    }
}

impl Graph {
    pub fn input(&self, name: &str, element: Element, shape: &[i64]) -> Value {
        self.proto.borrow_mut().inputs.push(onnx::Port::new(name, element, shape));
        self.named(name.into())
    }

    /// Makes the float tensor `value` an output.
    pub fn output(&self, name: &str, value: Value, shape: &[i64]) {
        self.node("Identity", &[value], &[], &[self.named(name.into())]);
        self.proto.borrow_mut().outputs.push(onnx::Port::new(name, Element::F32, shape));
    }

    pub fn save(self, path: &Path, metadata: &[(&str, &str)]) -> Result<(), BoxError> {
        let opset = |domain: &str, version| onnx::Opset { domain: domain.into(), version };
        let entry = |&(key, value): &(&str, &str)| onnx::Entry { key: key.into(), value: value.into() };
        let model = onnx::Model {
            ir_version: IR_VERSION,
            graph: Some(self.proto.into_inner()),
            opsets: vec![opset("", OPSET), opset(RUNTIME_DOMAIN, 1)],
            metadata: metadata.iter().map(entry).collect(),
        };
        std::fs::write(path, model.encode_to_vec())
            .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
    }

    pub fn constant(&self, tensor: &Tensor) -> Value {
        self.raw(Element::F32, &tensor.shape, tensor.data.iter().flat_map(|x| x.to_le_bytes()).collect())
    }

    pub fn scalar(&self, value: f32) -> Value {
        self.raw(Element::F32, &[], value.to_le_bytes().into())
    }

    /// A one-dimensional constant, as shapes, axes and bounds are given.
    pub fn ints(&self, values: &[i64]) -> Value {
        self.raw(Element::I64, &[values.len()], values.iter().flat_map(|x| x.to_le_bytes()).collect())
    }

    pub fn op(&self, operator: &str, operands: &[Value]) -> Value {
        self.op_with(operator, operands, &[])
    }

    pub fn op_with(&self, operator: &str, operands: &[Value], attributes: &[(&str, Attribute)]) -> Value {
        let [result] = self.op_many(operator, operands, attributes);
        result
    }

    /// An operator with `N` results. ONNX Runtime's own operators are named `com.microsoft.Gelu`.
    pub fn op_many<const N: usize>(
        &self,
        operator: &str,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
    ) -> [Value; N] {
        let results = std::array::from_fn(|_| self.fresh());
        self.node(operator, operands, attributes, &results);
        results
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        self.op("Add", &[a, b])
    }

    pub fn mul(&self, a: Value, b: Value) -> Value {
        self.op("Mul", &[a, b])
    }

    /// In `shape`, 0 keeps a dimension and -1 takes what is left.
    pub fn reshape(&self, x: Value, shape: &[i64]) -> Value {
        self.op("Reshape", &[x, self.ints(shape)])
    }

    pub fn transpose(&self, x: Value, order: &[i64]) -> Value {
        self.op_with("Transpose", &[x], &[("perm", Attribute::Ints(order))])
    }

    pub fn concat(&self, parts: &[Value], axis: i64) -> Value {
        self.op_with("Concat", parts, &[("axis", Attribute::Int(axis))])
    }

    /// Cuts `x` into `N` equal parts.
    pub fn split<const N: usize>(&self, x: Value, axis: i64) -> [Value; N] {
        self.op_many("Split", &[x], &[("axis", Attribute::Int(axis))])
    }

    /// `start` and `end` hold one integer each.
    pub fn slice(&self, x: Value, axis: i64, start: Value, end: Value) -> Value {
        self.op("Slice", &[x, start, end, self.ints(&[axis])])
    }

    /// The size of one dimension, as a list of one integer.
    pub fn size(&self, x: Value, axis: i64) -> Value {
        self.op_with("Shape", &[x], &[("start", Attribute::Int(axis)), ("end", Attribute::Int(axis + 1))])
    }

    /// Normalises over the last dimension.
    pub fn layer_norm(&self, x: Value, weight: &Tensor, bias: &Tensor, epsilon: f32) -> Value {
        let operands = [x, self.constant(weight), self.constant(bias)];
        self.op_with("LayerNormalization", &operands, &[("epsilon", Attribute::Float(epsilon))])
    }

    /// A float convolution; `attributes` are ONNX's `strides`, `pads` and `group`.
    pub fn conv(&self, x: Value, weight: &Tensor, bias: Option<&Tensor>, attributes: &[(&str, Attribute)]) -> Value {
        self.op_with("Conv", &[x, self.constant(weight), self.optional(bias)], attributes)
    }

    /// `x · weightᵀ + bias`, with `weight` as PyTorch stores it: a row per output.
    pub fn linear(&self, x: Value, weight: &Tensor, bias: Option<&Tensor>, precision: Precision) -> Value {
        let (outputs, inputs) = (weight.rows(), weight.row_len());
        match precision {
            Precision::Float => self.biased(self.op("MatMul", &[x, self.constant(&weight.transposed())]), bias),
            Precision::Int7 => {
                let (levels, scales) = quantise(weight.data.chunks(inputs), inputs, largest_pair);
                let levels = super::weights::transpose(&levels, outputs, inputs);
                let levels = self.raw(Element::I8, &[inputs, outputs], levels);
                let operands = [x, levels, self.constant(&scales), Value::NONE, self.optional(bias)];
                self.op("com.microsoft.DynamicQuantizeMatMul", &operands)
            }
            Precision::Int7Rotated => {
                let rotation = hadamard(inputs);
                let runs = Tensor::new(&[weight.data.len() / rotation.rows(), rotation.rows()], weight.data.clone());
                let weight = Tensor::new(&[outputs, inputs], runs.projected(&rotation).data);
                let runs = self.reshape(x, &[0, -1, rotation.rows() as i64]);
                let x = self.reshape(self.op("MatMul", &[runs, self.constant(&rotation)]), &[0, -1, inputs as i64]);
                let peak = self.op_with("ReduceMax", &[self.op("Abs", &[x])], &[("axes", Attribute::Ints(&[2]))]);
                let scale = self.add(peak, self.scalar(TINY));
                let product = self.linear(self.op("Div", &[x, scale]), &weight, None, Precision::Int7);
                self.biased(self.mul(product, scale), bias)
            }
            Precision::Int8Blocks(block) => {
                let blocks = weight.data.chunks(inputs).flat_map(|row| row.chunks(block));
                let (mut levels, scales) = quantise(blocks, block, largest);
                // The operator reads unsigned levels, with zero at 128.
                levels.iter_mut().for_each(|level| *level ^= 0x80);
                let levels = self.raw(Element::U8, &[outputs, inputs.div_ceil(block), block], levels);
                let operands = [x, levels, self.constant(&scales), Value::NONE, Value::NONE, self.optional(bias)];
                let attributes =
                    [("K", inputs), ("N", outputs), ("bits", 8), ("block_size", block), ("accuracy_level", 4)]
                        .map(|(name, value)| (name, Attribute::Int(value as i64)));
                self.op_with("com.microsoft.MatMulNBits", &operands, &attributes)
            }
        }
    }

    /// The rows of `table` that `ids` name. The table is stored in 8 bits with a scale per row.
    pub fn embedding(&self, table: &Tensor, ids: Value) -> Value {
        let width = table.row_len();
        let (levels, scales) = quantise(table.data.chunks(width), width, largest);
        let levels = self.op("Gather", &[self.raw(Element::I8, &table.shape, levels), ids]);
        let scales = self.op("Gather", &[self.constant(&Tensor::new(&[table.rows(), 1], scales.data)), ids]);
        self.mul(self.op_with("Cast", &[levels], &[("to", Attribute::Int(Element::F32 as i64))]), scales)
    }

    fn biased(&self, x: Value, bias: Option<&Tensor>) -> Value {
        bias.map_or(x, |bias| self.add(x, self.constant(bias)))
    }

    fn optional(&self, tensor: Option<&Tensor>) -> Value {
        tensor.map_or(Value::NONE, |tensor| self.constant(tensor))
    }

    fn raw(&self, element: Element, shape: &[usize], bytes: Vec<u8>) -> Value {
        let value = self.fresh();
        self.proto.borrow_mut().constants.push(onnx::Constant {
            shape: shape.iter().map(|&size| size as i64).collect(),
            element: element as i32,
            name: self.name(value).clone(),
            bytes,
        });
        value
    }

    fn node(&self, operator: &str, operands: &[Value], attributes: &[(&str, Attribute)], results: &[Value]) {
        let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", operator));
        let names = |values: &[Value]| values.iter().map(|&value| self.name(value).clone()).collect();
        self.proto.borrow_mut().nodes.push(onnx::Node {
            inputs: names(operands),
            outputs: names(results),
            operator: operator.into(),
            attributes: attributes.iter().map(|&(name, value)| value.encode(name)).collect(),
            domain: domain.into(),
        });
    }

    fn fresh(&self) -> Value {
        let number = self.names.borrow().len();
        self.named(format!("t{number}"))
    }

    fn named(&self, name: String) -> Value {
        let mut names = self.names.borrow_mut();
        names.push(name);
        Value(names.len() - 1)
    }

    fn name(&self, value: Value) -> Ref<'_, String> {
        Ref::map(self.names.borrow(), |names| &names[value.0])
    }
}

impl Attribute<'_> {
    fn encode(self, name: &str) -> onnx::Attribute {
        let of_kind =
            |kind: AttributeKind| onnx::Attribute { name: name.into(), kind: kind as i32, ..Default::default() };
        match self {
            Self::Int(int) => onnx::Attribute { int: Some(int), ..of_kind(AttributeKind::Int) },
            Self::Ints(ints) => onnx::Attribute { ints: ints.into(), ..of_kind(AttributeKind::Ints) },
            Self::Float(float) => onnx::Attribute { float: Some(float), ..of_kind(AttributeKind::Float) },
        }
    }
}

/// A symmetric rotation for runs of up to 64 of a layer's `inputs`, which mixes them in equal parts.
fn hadamard(inputs: usize) -> Tensor {
    let size = 1_usize << inputs.trailing_zeros().min(6);
    let sign = |index: usize| if ((index / size) & (index % size)).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
    Tensor::new(&[size, size], (0..size * size).map(sign).collect()).scaled((size as f32).sqrt().recip())
}

/// Rounds each group to signed levels such that its `extent` becomes 127, padded with zeros to `width`.
/// Returns the levels as two's-complement bytes, and a scale per group.
fn quantise<'a>(groups: impl Iterator<Item = &'a [f32]>, width: usize, extent: fn(&[f32]) -> f32) -> (Vec<u8>, Tensor) {
    let (mut levels, mut scales) = (Vec::new(), Vec::new());
    for group in groups {
        let scale = (extent(group) / 127.0).max(TINY);
        levels.extend(group.iter().map(|x| (x / scale).round_ties_even() as i8 as u8));
        scales.push(scale);
        levels.resize(scales.len() * width, 0);
    }
    (levels, Tensor::new(&[scales.len()], scales))
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(0.0, |largest, x| largest.max(x.abs()))
}

/// Without VNNI, x86 adds the u8 x i8 products of two neighbouring inputs in 16 bits, which saturates
/// and silently ruins the result unless the two weights together stay within 128 levels.
fn largest_pair(weights: &[f32]) -> f32 {
    weights.chunks(2).fold(largest(weights), |largest, pair| largest.max(pair.iter().sum::<f32>().abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_restore_the_weights_within_half_a_step() {
        let weights = [0.5, -2.0, 0.013, 1.999, 0.0, 0.0, 0.0, 0.0, 1e-3, -4e-3];
        let (levels, scales) = quantise(weights.chunks(4), 4, largest);
        assert_eq!(levels[10..], [0, 0], "the short last group is padded");
        for (index, weight) in weights.iter().enumerate() {
            let (level, scale) = (levels[index] as i8, scales.data[index / 4]);
            assert!((f32::from(level) * scale - weight).abs() <= scale / 2.0);
        }
    }

    #[test]
    fn no_pair_of_products_overflows_16_bits() {
        let weights: Vec<f32> = (0..4096).map(|x| ((x * x) as f32).sin()).collect();
        let (levels, _) = quantise(weights.chunks(8), 8, largest_pair);
        for pair in levels.chunks(2) {
            let sum: i32 = pair.iter().map(|&level| 255 * i32::from(level as i8)).sum();
            assert!(i16::try_from(sum).is_ok(), "{pair:?}");
        }
    }

    #[test]
    fn rotating_twice_changes_nothing() {
        for inputs in [7, 24, 768] {
            let rotation = hadamard(inputs);
            assert!(inputs.is_multiple_of(rotation.rows()));
            for (index, x) in rotation.projected(&rotation).data.iter().enumerate() {
                assert!((x - f32::from(index.is_multiple_of(rotation.rows() + 1))).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn a_saved_graph_keeps_domains_and_gaps_among_operands() {
        let g = Graph::default();
        let x = g.input("x", Element::F32, &[ANY, 2]);
        let weight = Tensor::new(&[3, 2], vec![1.0, 0.0, 0.0, -1.0, 2.0, 2.0]);
        let bias = Tensor::new(&[3], vec![0.0; 3]);
        g.output("y", g.linear(x, &weight, Some(&bias), Precision::Int7), &[ANY, 3]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.onnx");
        g.save(&path, &[]).unwrap();

        let graph = onnx::Model::decode(&*std::fs::read(path).unwrap()).unwrap().graph.unwrap();
        let product = &graph.nodes[0];
        assert_eq!((&*product.domain, &*product.operator), (RUNTIME_DOMAIN, "DynamicQuantizeMatMul"));
        assert_eq!((&*product.inputs[0], &*product.inputs[3]), ("x", ""));
        assert_eq!(graph.constants[0].bytes, [127, 0, 64, 0, -127_i8 as u8, 64]);
        assert_eq!(graph.nodes[1].outputs, ["y"]);
    }
}
