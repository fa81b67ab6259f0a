//! Where an index lives, and how processes share it.
//!
//! `<root>/<library>/<recipe>/` holds one catalog for all processes and a vector shard for each that runs at the same
//! time, because Qdrant Edge wants its files to itself. Locks are the system's, so a crash leaves none behind.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

/// Raise this when the schema changes, or how documents become sentences and terms.
const FORMAT: u32 = 1;
const MAX_PROCESSES: usize = 64;
const IN_USE: &str = "in-use.lock";

pub struct Location {
    dir: PathBuf,
    shard: usize,
    _in_use: File,
    _shard_lock: File,
}

impl Location {
    /// Waits for other updates of this library, and holds them off until the file it returns is dropped.
    pub fn claim(root: &Path, folder: &Path, embedder_name: &str, dimensions: usize) -> Result<(Self, File)> {
        let library = root.join(digest(folder.as_os_str().as_encoded_bytes()));
        create_private(&library)?;
        let update_lock = lock_file(&library.join("update.lock"))?;
        update_lock.lock()?;

        let dir = library.join(digest(format!("{FORMAT} {dimensions} {embedder_name}").as_bytes()));
        create_private(&dir)?;
        let in_use = lock_file(&dir.join(IN_USE))?;
        in_use.lock_shared()?;
        remove_unused(&library, &dir)?;

        for shard in 0..MAX_PROCESSES {
            let lock = lock_file(&dir.join(format!("vectors-{shard}.lock")))?;
            match lock.try_lock() {
                Ok(()) => return Ok((Self { dir, shard, _in_use: in_use, _shard_lock: lock }, update_lock)),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        bail!("{MAX_PROCESSES} processes have this library open; end some of them")
    }

    pub fn catalog(&self) -> PathBuf {
        self.dir.join("catalog.sqlite")
    }

    pub fn vectors(&self) -> PathBuf {
        self.dir.join(format!("vectors-{}", self.shard))
    }
}

/// Removes the indexes made with another embedder or format, unless a process still has them open.
fn remove_unused(library: &Path, current: &Path) -> Result<()> {
    for entry in library.read_dir()? {
        let dir = entry?.path();
        if dir != current && dir.is_dir() && lock_file(&dir.join(IN_USE))?.try_lock().is_ok() {
            fs::remove_dir_all(dir)?;
        }
    }
    Ok(())
}

/// The index holds the library's text, so only its owner may enter.
fn create_private(dir: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

fn lock_file(path: &Path) -> std::io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
