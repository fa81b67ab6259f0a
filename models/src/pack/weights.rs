//! A publisher's weights: a safetensors file, mapped and read one tensor at a time as floats.

use std::fs::File;
use std::path::Path;

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use crate::BoxError;

/// Floats in row-major order. A "row" is everything under one index of the first dimension.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub data: Vec<f32>,
}

impl Tensor {
    pub fn new(shape: &[usize], data: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), data.len(), "data does not fill the shape {shape:?}");
        Self { shape: shape.into(), data }
    }

    /// The rows of all `parts`, which have the same row length, one after the other.
    pub fn stacked(parts: &[Self]) -> Self {
        let mut shape = parts[0].shape.clone();
        shape[0] = parts.iter().map(Self::rows).sum();
        Self::new(&shape, parts.iter().flat_map(|part| &part.data).copied().collect())
    }

    pub fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    pub fn row_len(&self) -> usize {
        self.shape.iter().skip(1).product()
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.data[index * self.row_len()..][..self.row_len()]
    }

    pub fn scaled(mut self, factor: f32) -> Self {
        self.data.iter_mut().for_each(|x| *x *= factor);
        self
    }

    /// The matrix with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        let (rows, columns) = (self.rows(), self.row_len());
        Self::new(&[columns, rows], transpose(&self.data, rows, columns))
    }

    /// `self · weightᵀ`: what a linear layer without bias makes of each row.
    pub fn projected(&self, weight: &Self) -> Self {
        let products = (0..self.rows())
            .flat_map(|row| (0..weight.rows()).map(move |output| dot(self.row(row), weight.row(output))));
        Self::new(&[self.rows(), weight.rows()], products.collect())
    }
}

pub fn transpose<T: Copy + Default>(matrix: &[T], rows: usize, columns: usize) -> Vec<T> {
    // A band of rows at a time, so that what is read stays in the cache.
    const BAND: usize = 8;
    let mut transposed = vec![T::default(); matrix.len()];
    for first in (0..rows).step_by(BAND) {
        for column in 0..columns {
            for row in first..rows.min(first + BAND) {
                transposed[column * rows + row] = matrix[row * columns + column];
            }
        }
    }
    transposed
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions.
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

pub struct Weights {
    file: Mmap,
    index: Metadata,
}

impl Weights {
    /// Opens a safetensors file.
    pub fn open(path: &Path) -> Result<Self, BoxError> {
        let open = || -> Result<Self, BoxError> {
            // SAFETY: a download is complete before it is packed, and nothing writes to it again.
            let file = unsafe { Mmap::map(&File::open(path)?)? };
            let (_, index) = SafeTensors::read_metadata(&file)?;
            Ok(Self { file, index })
        };
        open().map_err(|error| format!("cannot read the weights in {}: {error}", path.display()).into())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.index.info(name).is_some()
    }

    pub fn get(&self, name: &str) -> Result<Tensor, BoxError> {
        let info = self.index.info(name).ok_or_else(|| format!("the weights have no tensor {name}"))?;
        // `read_metadata` has checked that the tensors exactly fill the end of the file.
        let tensors = &self.file[self.file.len() - self.index.data_len()..];
        let bytes = &tensors[info.data_offsets.0..info.data_offsets.1];
        let data = match info.dtype {
            Dtype::F32 => floats(bytes, f32::from_le_bytes),
            Dtype::F16 => floats(bytes, |x| f16::from_le_bytes(x).to_f32()),
            Dtype::BF16 => floats(bytes, |x| bf16::from_le_bytes(x).to_f32()),
            other => return Err(format!("tensor {name} holds {other:?}, not floats").into()),
        };
        Ok(Tensor::new(&info.shape, data))
    }

    /// Like [`Self::get`], for a tensor whose shape the model's configuration dictates.
    pub fn shaped(&self, name: &str, shape: &[usize]) -> Result<Tensor, BoxError> {
        let tensor = self.get(name)?;
        if tensor.shape != shape {
            return Err(format!("tensor {name} has the shape {:?}, not {shape:?}", tensor.shape).into());
        }
        Ok(tensor)
    }
}

fn floats<const WIDTH: usize>(bytes: &[u8], decode: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&x| decode(x)).collect()
}

#[cfg(test)]
mod tests {
    use safetensors::tensor::TensorView;

    use super::*;

    #[test]
    fn every_float_width_reads_alike_and_damage_is_an_error() {
        let values = [1.5_f32, -0.25];
        let single = values.map(f32::to_le_bytes).concat();
        let half = values.map(|x| f16::from_f32(x).to_le_bytes()).concat();
        let brain = values.map(|x| bf16::from_f32(x).to_le_bytes()).concat();
        let tensors = [
            ("a", Dtype::F32, &single),
            ("b", Dtype::F16, &half),
            ("c", Dtype::BF16, &brain),
            ("ids", Dtype::I32, &single),
        ]
        .map(|(name, dtype, bytes)| (name, TensorView::new(dtype, vec![2], bytes).unwrap()));
        let file = safetensors::serialize(tensors, None).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (whole, cut) = (folder.path().join("whole"), folder.path().join("cut"));
        std::fs::write(&whole, &file).unwrap();
        std::fs::write(&cut, &file[..file.len() - 1]).unwrap();

        let weights = Weights::open(&whole).unwrap();
        for name in ["a", "b", "c"] {
            assert_eq!(weights.shaped(name, &[2]).unwrap().data, values);
        }
        assert!(weights.get("ids").is_err());
        assert!(weights.get("absent").is_err());
        assert!(weights.shaped("a", &[1, 2]).is_err());
        assert!(Weights::open(&cut).is_err());
    }

    #[test]
    fn projecting_the_identity_transposes() {
        let (rows, columns) = (11, 37);
        let matrix = Tensor::new(&[rows, columns], (0..rows * columns).map(|x| x as f32).collect());
        let ones = (0..columns * columns).map(|x| f32::from(x % (columns + 1) == 0));
        let identity = Tensor::new(&[columns, columns], ones.collect());
        assert_eq!(identity.projected(&matrix), matrix.transposed());
        assert_eq!(matrix.transposed().row(1)[..2], [1.0, 38.0]);
    }
}
