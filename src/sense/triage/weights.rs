//! The heads' weights and their file: the embedder's name on one line, then for each feature its key
//! (four bytes, little-endian) and one signed byte per head.

use std::collections::BTreeMap;

use super::features::Feature;
use super::{HEADS, PerHead};

/// What one unit of a stored byte is worth, in log-odds.
const STEP: f32 = 1.0 / 20.0;
const RECORD_BYTES: usize = size_of::<u32>() + HEADS.len();

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    /// The model whose embeddings these weights read. Empty when they read words alone.
    pub embedder: String,
    pub by_feature: BTreeMap<u32, PerHead<f32>>,
}

impl Weights {
    pub fn probabilities(&self, features: &[Feature]) -> PerHead<f32> {
        let known = features.iter().filter_map(|feature| Some((self.by_feature.get(&feature.key)?, feature.value)));
        probabilities(known)
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let name_end = bytes.iter().position(|byte| *byte == b'\n')?;
        let (records, []) = bytes[name_end + 1..].as_chunks::<RECORD_BYTES>() else { return None };
        let by_feature = records.iter().map(|&[a, b, c, d, steps @ ..]| {
            (u32::from_le_bytes([a, b, c, d]), steps.map(|step| f32::from(step as i8) * STEP))
        });
        Some(Self { embedder: str::from_utf8(&bytes[..name_end]).ok()?.to_owned(), by_feature: by_feature.collect() })
    }

    /// Features whose weights all round to zero are left out.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = format!("{}\n", self.embedder).into_bytes();
        for (key, weights) in &self.by_feature {
            let steps = weights.map(|weight| (weight / STEP).round() as i8 as u8);
            if steps.iter().any(|step| *step != 0) {
                bytes.extend(key.to_le_bytes());
                bytes.extend(steps);
            }
        }
        bytes
    }
}

/// Each head's logistic function of a sum of weights, each times its feature's value.
pub fn probabilities<'a>(terms: impl Iterator<Item = (&'a PerHead<f32>, f32)>) -> PerHead<f32> {
    let mut sums = [0.0_f32; HEADS.len()];
    for (weights, value) in terms {
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum += weight * value;
        }
    }
    sums.map(|sum| 1.0 / (1.0 + (-sum).exp()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(by_feature: &[(u32, f32)]) -> Weights {
        let by_feature = by_feature.iter().map(|&(key, weight)| (key, [weight; HEADS.len()])).collect();
        Weights { embedder: "model".into(), by_feature }
    }

    #[test]
    fn the_file_keeps_weights_to_the_nearest_step_and_drops_empty_features() {
        let stored = Weights::decode(&weights(&[(7, -1.01), (8, 0.01), (u32::MAX, 900.0)]).encode());
        assert_eq!(stored, Some(weights(&[(7, -1.0), (u32::MAX, 127.0 * STEP)])));
    }

    #[test]
    fn a_cut_file_is_refused() {
        let bytes = weights(&[(7, 1.0)]).encode();
        assert_eq!(Weights::decode(&bytes[..bytes.len() - 1]), None);
        assert_eq!(Weights::decode(b""), None);
    }
}
