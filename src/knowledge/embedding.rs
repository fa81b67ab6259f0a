//! The embedding model, as indexing uses it.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::location;
use crate::text_models::Embedder;

/// What indexing needs of an embedding model.
pub trait Embed: Send + Sync {
    fn dimensions(&self) -> usize;
    /// A vector of unit length.
    fn embed(&self, text: &str) -> Result<Vec<f32>>;
}

impl Embed for Embedder {
    fn dimensions(&self) -> usize {
        Embedder::dimensions(self)
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        Embedder::embed(self, text)
    }
}

pub(super) struct Model {
    /// Tells this model's vectors from another's.
    pub key: String,
    pub dimensions: usize,
    /// How many embeddings it keeps in RAM, to give them again.
    pub remembers: usize,
    embedder: Arc<dyn Embed>,
    remembered: Mutex<HashMap<String, Vec<f32>>>,
}

impl Model {
    pub fn new(embedder: Arc<dyn Embed>, name: &str) -> Self {
        let dimensions = embedder.dimensions();
        let key = location::digest(format!("{dimensions} {name}").as_bytes());
        Self { key, dimensions, remembers: 0, embedder, remembered: Mutex::default() }
    }

    pub fn embed(&self, text: String) -> Result<Vec<f32>> {
        if let Some(vector) = self.remembered.lock().get(&text) {
            return Ok(vector.clone());
        }
        let vector = self.embedder.embed(&text)?;
        ensure!(vector.len() == self.dimensions, "the embedding model gave a vector of another size than it states");
        let mut remembered = self.remembered.lock();
        if remembered.len() < self.remembers {
            remembered.insert(text, vector.clone());
        }
        Ok(vector)
    }
}
