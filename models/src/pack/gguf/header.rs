//! The front of a GGUF file, version 3: settings, then where each tensor lies.

use super::blocks::Encoding;

const VERSION: u32 = 3;
const ALIGNMENT: u64 = 32;

#[derive(Default)]
pub struct Header {
    settings: Vec<u8>,
    setting_count: u64,
    tensors: Vec<u8>,
    tensor_count: u64,
    data_bytes: u64,
}

impl Header {
    pub fn put<T: Value>(&mut self, key: &str, value: T) {
        key.write(&mut self.settings);
        T::TYPE.write(&mut self.settings);
        value.write(&mut self.settings);
        self.setting_count += 1;
    }

    /// Announces the next tensor. Their data must follow the header in this order, each with its [`padding`].
    pub fn tensor(&mut self, name: &str, shape: &[usize], encoding: Encoding) -> Result<(), String> {
        let size = shape.split_last().and_then(|(row, outer)| {
            outer.iter().try_fold(encoding.row_bytes(*row)?, |bytes, count| bytes.checked_mul(*count))
        });
        let end = size.and_then(|size| self.data_bytes.checked_add(size as u64)?.checked_next_multiple_of(ALIGNMENT));
        let end = end.ok_or_else(|| format!("{name} has the shape {shape:?}, which {encoding:?} cannot hold"))?;

        name.write(&mut self.tensors);
        (shape.len() as u32).write(&mut self.tensors);
        // ggml lists the innermost dimension first.
        shape.iter().rev().for_each(|size| (*size as u64).write(&mut self.tensors));
        (encoding as u32).write(&mut self.tensors);
        self.data_bytes.write(&mut self.tensors);
        self.tensor_count += 1;
        self.data_bytes = end;
        Ok(())
    }

    pub fn finish(self) -> Vec<u8> {
        let mut bytes = b"GGUF".to_vec();
        VERSION.write(&mut bytes);
        self.tensor_count.write(&mut bytes);
        self.setting_count.write(&mut bytes);
        bytes.extend(self.settings);
        bytes.extend(self.tensors);
        bytes.resize(bytes.len() + padding(bytes.len() as u64), 0);
        bytes
    }
}

/// The zeros that follow `length` bytes.
pub fn padding(length: u64) -> usize {
    (length.next_multiple_of(ALIGNMENT) - length) as usize
}

pub trait Value {
    const TYPE: u32;

    fn write(&self, out: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($number:ty = $code:literal),*) => {$(
        impl Value for $number {
            const TYPE: u32 = $code;

            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }
        }
    )*};
}

numbers!(u32 = 4, i32 = 5, f32 = 6, u64 = 10);

impl Value for bool {
    const TYPE: u32 = 7;

    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Value for &str {
    const TYPE: u32 = 8;

    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        out.extend(self.as_bytes());
    }
}

impl<T: Value> Value for Vec<T> {
    const TYPE: u32 = 9;

    fn write(&self, out: &mut Vec<u8>) {
        T::TYPE.write(out);
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }
}
