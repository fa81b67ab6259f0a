//! The folder of one collection, and how processes share it.
//!
//! It holds one catalog for all processes and a vector shard for each that runs at the same time, because Qdrant Edge
//! wants its files to itself. Locks are the system's, so a crash leaves none behind.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

const MAX_PROCESSES: usize = 64;
const SHARD_LOCK: &str = "in-use.lock";

/// Held until it is dropped.
pub type Lock = File;

pub struct Location(PathBuf);

impl Location {
    /// Waits for others who are opening this collection, and holds them off until the lock is dropped.
    pub fn enter(dir: PathBuf) -> Result<(Self, Lock)> {
        let opening = create_private(&dir.join("vectors"))
            .and_then(|()| lock_file(&dir.join("open.lock")))
            .context("check that the folder is writable and has space")?;
        opening.lock()?;
        Ok((Self(dir), opening))
    }

    pub fn catalog(&self) -> PathBuf {
        self.0.join("catalog.sqlite")
    }

    /// Keeps other processes from removing the vectors of this embedding model.
    pub fn use_model(&self, model: &str) -> Result<Lock> {
        let lock = lock_file(&self.model_lock(model))?;
        lock.lock_shared()?;
        Ok(lock)
    }

    pub fn is_model_in_use(&self, model: &str) -> Result<bool> {
        Ok(try_lock(&self.model_lock(model))?.is_none())
    }

    /// Processes take turns at embedding, so that none repeats another's work. `None` while it is another's turn.
    pub fn take_turn(&self) -> Result<Option<Lock>> {
        try_lock(&self.0.join("embed.lock"))
    }

    /// A folder for a shard called `name` that no other process uses. Unused shards of other names are removed.
    pub fn claim_shard(&self, name: &str) -> Result<(PathBuf, Lock)> {
        let shards = self.0.join("vectors");
        for entry in shards.read_dir()? {
            let entry = entry?;
            let is_other = entry.file_type()?.is_dir() && !entry.file_name().to_string_lossy().starts_with(name);
            if is_other && try_lock(&entry.path().join(SHARD_LOCK))?.is_some() {
                fs::remove_dir_all(entry.path())?;
            }
        }
        for number in 0..MAX_PROCESSES {
            let dir = shards.join(format!("{name}-{number}"));
            create_private(&dir)?;
            if let Some(lock) = try_lock(&dir.join(SHARD_LOCK))? {
                return Ok((dir.join("shard"), lock));
            }
        }
        bail!("{MAX_PROCESSES} processes have this library open; end some of them")
    }

    fn model_lock(&self, model: &str) -> PathBuf {
        self.0.join(format!("model-{model}.lock"))
    }
}

/// The index holds the library's text, so only its owner may enter.
fn create_private(dir: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

fn try_lock(path: &Path) -> Result<Option<Lock>> {
    let lock = lock_file(path)?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn lock_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
