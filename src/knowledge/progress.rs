//! How far indexing has come.

use std::time::Duration;

/// About what one step of indexing takes on the reference machine.
pub const STEP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Copying vectors from the catalog to a store that lacks them. Counts sentences.
    Restoring,
    /// Counts files.
    Reading,
    /// Counts sentences. It takes by far the longest.
    Embedding,
    /// Everything is searchable, and the store is saving its files or building its graph.
    Tidying,
    Finished,
}

/// The state after a step. `done` and `total` count within the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Progress {
    pub stage: Stage,
    pub done: usize,
    pub total: usize,
}

impl Progress {
    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Finished
    }
}
