//! Nearest neighbours, by Qdrant: embedded, or on a server. A store holds ids and vectors only, never text.

mod embedded;
mod server;
#[cfg(test)]
mod stand_in;
#[cfg(test)]
pub(super) mod tests;

use anyhow::Result;

use self::embedded::Embedded;
use self::server::Remote;
use super::location::Location;

pub use self::server::QdrantServer;

/// How many points a search through the graph keeps in view. More finds more of the truly nearest, and takes longer.
const SEARCH_BREADTH: usize = 256;

/// A sentence's id and its vector.
pub type Point = (u64, Vec<f32>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Every vector is compared, so results are repeatable.
    Exact,
    /// Through a graph, whose cost hardly grows with the store.
    Approximate,
}

pub trait VectorStore: Send + Sync {
    /// Once it returns, the points are found.
    fn upsert(&self, points: Vec<Point>) -> Result<()>;
    /// Ids that it does not have are passed over.
    fn remove(&self, ids: &[u64]) -> Result<()>;
    /// Ids with their cosines, the nearest first.
    fn nearest(&self, vector: &[f32], limit: usize, precision: Precision) -> Result<Vec<(u64, f32)>>;
    /// In ascending order.
    fn ids(&self) -> Result<Vec<u64>>;
    /// Those of `ids` that it has.
    fn get(&self, ids: &[u64]) -> Result<Vec<Point>>;
    /// Starts anew, even if it is damaged.
    fn clear(&mut self) -> Result<()>;
    /// Saves the points, frees the room of removed ones, and builds what searches of this precision need.
    fn tidy(&self, precision: Precision) -> Result<()>;
}

/// The store called `name`, which is created if it is missing.
pub fn open(
    server: Option<&QdrantServer>,
    location: &Location,
    name: &str,
    dimensions: usize,
) -> Result<Box<dyn VectorStore>> {
    Ok(match server {
        Some(server) => Box::new(Remote::open(server, name, dimensions)?),
        None => {
            let (dir, lock) = location.claim_shard(name)?;
            Box::new(Embedded::open(dir, lock, dimensions)?)
        }
    })
}
