//! One copy of a model that serves several languages.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Loadable, Model, Optional, Request, Store};

/// The models of one role that are loaded, by name.
pub struct Shared<T>(Mutex<HashMap<String, Arc<(T, Model)>>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Loadable> Shared<T> {
    /// `None` if the role has no model for the request.
    pub fn load(&self, store: &Store, request: Request) -> Result<Option<Arc<(T, Model)>>, Error> {
        let loaded = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let chosen = store.status(request).optional()?;
        if let Some(model) = chosen.and_then(|status| loaded().get(&status.name).cloned()) {
            return Ok(Some(model));
        }
        let new = store.load::<T>(request).optional()?;
        Ok(new.map(|new| loaded().entry(new.1.name.clone()).or_insert(Arc::new(new)).clone()))
    }
}
