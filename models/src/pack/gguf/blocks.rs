//! ggml's number formats. A quantised block is a 16-bit scale and 32 small integers.

use half::f16;

const BLOCK: usize = 32;

/// The values are ggml's type codes.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    F32 = 0,
    Q4_0 = 2,
    Q8_0 = 8,
}

impl Encoding {
    /// `None` when a row is no whole number of blocks.
    pub fn row_bytes(self, values: usize) -> Option<usize> {
        let blocks = values.is_multiple_of(BLOCK).then_some(values / BLOCK);
        match self {
            Self::F32 => values.checked_mul(4),
            Self::Q4_0 => Some(blocks? * (2 + BLOCK / 2)),
            Self::Q8_0 => Some(blocks? * (2 + BLOCK)),
        }
    }

    pub fn encode(self, row: &[f32], out: &mut Vec<u8>) {
        let blocks = row.as_chunks::<BLOCK>().0.iter();
        match self {
            Self::F32 => out.extend(row.iter().flat_map(|value| value.to_le_bytes())),
            Self::Q4_0 => blocks.for_each(|block| {
                // The levels run from -8 to 7, so the scale's sign puts the extreme value on the longer side.
                let levels = levels(block, extreme(block) / -8.0, out).map(|level| (level.min(7) + 8) as u8);
                let (low, high) = levels.split_at(BLOCK / 2);
                out.extend(low.iter().zip(high).map(|(low, high)| low | high << 4));
            }),
            Self::Q8_0 => blocks.for_each(|block| {
                let levels = levels(block, extreme(block).abs() / 127.0, out);
                out.extend(levels.map(i8::cast_unsigned));
            }),
        }
    }
}

fn extreme(block: &[f32]) -> f32 {
    block.iter().fold(0.0, |most, &value| if value.abs() > most.abs() { value } else { most })
}

/// Writes the scale, and returns the block in multiples of it.
fn levels(block: &[f32; BLOCK], scale: f32, out: &mut Vec<u8>) -> [i8; BLOCK] {
    out.extend(f16::from_f32(scale).to_le_bytes());
    let inverse = if scale.is_normal() { scale.recip() } else { 0.0 };
    block.map(|value| (value * inverse).round_ties_even() as i8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(encoding: Encoding, block: &[f32]) -> (f32, Vec<f32>) {
        let mut bytes = Vec::new();
        encoding.encode(block, &mut bytes);
        assert_eq!(Some(bytes.len()), encoding.row_bytes(BLOCK));
        let scale = f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
        let level = |i: usize| match encoding {
            Encoding::Q4_0 => f32::from(bytes[2 + i % 16] >> (i / 16 * 4) & 15) - 8.0,
            _ => f32::from(bytes[2 + i].cast_signed()),
        };
        (scale.abs(), (0..BLOCK).map(|i| level(i) * scale).collect())
    }

    #[test]
    fn values_come_back_within_a_step_and_most_within_half() {
        for (encoding, seed) in [Encoding::Q4_0, Encoding::Q8_0].into_iter().cycle().zip(0..40_u16) {
            let block: Vec<_> = (0..32_u16).map(|i| f32::from(i * i + seed * 7).sin() * f32::from(i)).collect();
            let (step, decoded) = round_trip(encoding, &block);
            let errors: Vec<_> = block.iter().zip(decoded).map(|(a, b)| (a - b).abs() / step).collect();
            assert!(errors.iter().all(|error| *error < 1.01), "{encoding:?} {errors:?}");
            assert!(errors.iter().filter(|error| **error > 0.57).count() <= 2, "{encoding:?} {errors:?}");
        }
    }

    #[test]
    fn zeros_stay_zeros() {
        assert_eq!(round_trip(Encoding::Q4_0, &[0.0; BLOCK]).1, [0.0; BLOCK]);
    }
}
