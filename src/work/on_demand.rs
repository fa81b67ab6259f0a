//! Things that are loaded once, when first needed, and then shared.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

pub struct OnDemand<K, T>(Mutex<HashMap<K, Arc<T>>>);

impl<K, T> Default for OnDemand<K, T> {
    fn default() -> Self {
        Self(Mutex::new(HashMap::new()))
    }
}

impl<K: Eq + Hash, T> OnDemand<K, T> {
    /// A failure is not remembered. The lock is not held while loading, so readers of other keys never wait.
    pub fn get(&self, key: K, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(loaded) = self.loaded(&key) {
            return Ok(loaded);
        }
        let loaded = Arc::new(load()?);
        Ok(Arc::clone(self.0.lock().entry(key).or_insert(loaded)))
    }

    pub fn loaded(&self, key: &K) -> Option<Arc<T>> {
        self.0.lock().get(key).cloned()
    }
}
