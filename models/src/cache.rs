//! One model's place in the cache.
//!
//! ```text
//! NAME/lock           held while installing
//! NAME/download/      files on their way, kept across starts so that they resume
//! NAME/staging/       the packer's output
//! NAME/FINGERPRINT/   the model: appears by one rename, so it is whole or absent
//! NAME/verdict.json   how the last attempt ended
//! ```

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{At, Error};
use crate::progress;

/// File sizes at install time. Cache cleaners delete single files, which this shows at the cost of a few `stat`s.
const RECEIPT: &str = "receipt.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Refused(String),
    /// Binds only the build that found it: another may well run what this one could not.
    Failed {
        cause: String,
        build: String,
    },
}

pub struct Shelf {
    pub name: String,
    pub fingerprint: String,
    home: PathBuf,
}

impl Shelf {
    pub fn new(root: &Path, name: &str, fingerprint: String) -> Self {
        Self { name: name.to_owned(), fingerprint, home: root.join(name) }
    }

    pub fn dir(&self) -> PathBuf {
        self.home.join(&self.fingerprint)
    }

    pub fn download_dir(&self) -> PathBuf {
        self.home.join("download")
    }

    /// The size on disk, if the model is installed and whole.
    pub fn installed_size(&self) -> Option<u64> {
        let dir = self.dir();
        let sizes: BTreeMap<String, u64> = read_json(&dir.join(RECEIPT))?;
        let whole = sizes.iter().all(|(name, size)| fs::metadata(dir.join(name)).is_ok_and(|it| it.len() == *size));
        whole.then(|| sizes.values().sum())
    }

    /// Runs `fill` on an empty folder and makes that the model, unless it is installed already.
    pub fn install(&self, fill: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
        if self.installed_size().is_some() {
            return Ok(());
        }
        let _lock = self.lock()?;
        if self.installed_size().is_some() {
            return Ok(());
        }
        let staging = self.home.join("staging");
        remove_dir(&staging)?;
        fs::create_dir(&staging).at(&staging)?;
        if let Err(error) = fill(&staging) {
            remove_dir(&staging)?;
            return Err(error);
        }
        let mut sizes = BTreeMap::new();
        for (name, metadata) in files_in(&staging).at(&staging)? {
            let path = staging.join(&name);
            File::options().append(true).open(&path).and_then(|file| file.sync_all()).at(&path)?;
            sizes.insert(name, metadata.len());
        }
        write_json(&staging.join(RECEIPT), &sizes)?;
        remove_file(&self.verdict_path())?;
        remove_dir(&self.dir())?;
        fs::rename(&staging, self.dir()).at(&staging)?;
        self.sweep();
        Ok(())
    }

    /// Deletes the originals and older versions. What is still in use elsewhere may refuse, and does no harm.
    fn sweep(&self) {
        let entries = fs::read_dir(&self.home).into_iter().flatten().flatten().map(|entry| entry.path());
        for stale in entries.filter(|path| path.is_dir() && *path != self.dir()) {
            if let Err(error) = remove_dir(&stale) {
                tracing::debug!(%error, "stale model files stay");
            }
        }
    }

    /// The system releases this lock when its process dies, so none is ever left over.
    fn lock(&self) -> Result<File, Error> {
        fs::create_dir_all(&self.home).at(&self.home)?;
        let path = self.home.join("lock");
        let file = File::options().create(true).write(true).truncate(false).open(&path).at(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                progress::say(format_args!("Waiting for another start that is installing {}", self.name));
                file.lock().at(&path)?;
            }
            Err(TryLockError::Error(error)) => return Err(error).at(&path),
        }
        Ok(file)
    }

    fn verdict_path(&self) -> PathBuf {
        self.home.join("verdict.json")
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let (fingerprint, verdict): (String, Verdict) = read_json(&self.verdict_path())?;
        let other_build = matches!(&verdict, Verdict::Failed { build, .. } if *build != this_build());
        (fingerprint == self.fingerprint && !other_build).then_some(verdict)
    }

    pub fn record(&self, verdict: &Verdict) -> Result<(), Error> {
        write_json(&self.verdict_path(), &(&self.fingerprint, verdict))
    }
}

impl Verdict {
    pub fn failed(cause: String) -> Self {
        Self::Failed { cause, build: this_build() }
    }

    /// Why the model is passed over, if it is.
    pub fn objection(&self) -> Option<String> {
        match self {
            Self::Passed => None,
            Self::Refused(cause) => Some(cause.clone()),
            Self::Failed { cause, .. } => Some(format!("failed its check ({cause})")),
        }
    }
}

fn this_build() -> String {
    std::env::current_exe().and_then(fs::metadata).map(|program| stamp(&program)).unwrap_or_default()
}

/// Changes when a file does, without reading it.
pub fn stamp(file: &fs::Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{} {}", file.len(), modified.as_nanos())
}

/// The files directly in `dir`, through links, by name.
pub fn files_in(dir: &Path) -> io::Result<BTreeMap<String, fs::Metadata>> {
    let file = |entry: fs::DirEntry| {
        let metadata = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
        Some((entry.file_name().into_string().ok()?, metadata))
    };
    Ok(fs::read_dir(dir)?.flatten().filter_map(file).collect())
}

pub fn fingerprint(parts: impl IntoIterator<Item = String>) -> String {
    hex(&Sha256::digest(parts.into_iter().collect::<Vec<_>>().join("\n"))[..6])
}

pub fn sha256(path: &Path) -> Result<String, Error> {
    let (mut file, mut hasher, mut buffer) = (File::open(path).at(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer).at(path)? {
            0 => return Ok(hex(&hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A missing or damaged record is no record: each can be made again.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Replaces `path` in one step, so that readers need no lock.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let write = || {
        let dir = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(dir)?;
        // `make_in` keeps the usual permissions, for a cache that one account fills and another reads.
        let mut file = tempfile::Builder::new().make_in(dir, |path| File::create_new(path))?;
        file.write_all(&serde_json::to_vec(value)?)?;
        file.persist(path)?;
        Ok(())
    };
    write().at(path)
}

pub fn remove_file(path: &Path) -> Result<(), Error> {
    unless_absent(fs::remove_file(path)).at(path)
}

fn remove_dir(path: &Path) -> Result<(), Error> {
    unless_absent(fs::remove_dir_all(path)).at(path)
}

fn unless_absent(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
