//! The folder for settings and data.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::ProjectDirs;

use crate::research::Preferences;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// While this lives, other commands on the same data folder can find the server.
pub struct Announcement {
    _lock: File,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct RunningServer {
    pub port: u16,
    /// Absolute, as text: it is only ever compared.
    pub library: String,
}

impl Home {
    /// `KIBITZ_HOME`, or the platform's usual place. It is created, private to the user, if it is missing.
    pub fn from_env() -> Result<Self> {
        let chosen = std::env::var_os("KIBITZ_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = || ProjectDirs::from("", "", "kibitz").map(|dirs| dirs.data_local_dir().to_owned());
        let home = Self(chosen.or_else(usual).context("this user has no home folder; set KIBITZ_HOME")?);
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(home.library()).with_context(|| home.unwritable())?;
        Ok(home)
    }

    /// The library that is used when none is named.
    pub fn library(&self) -> PathBuf {
        self.0.join("library")
    }

    pub fn personas(&self) -> PathBuf {
        self.0.join("personas")
    }

    pub fn index(&self) -> PathBuf {
        self.0.join("index")
    }

    /// What the owner has allowed and set up in the dashboard.
    pub fn research(&self) -> Result<Preferences> {
        let path = self.0.join("research.json");
        let fix = || format!("cannot read {}; delete it to be asked again", path.display());
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Preferences::default()),
            // The parser's own message might quote the key.
            read => serde_json::from_slice(&read.with_context(fix)?).ok().with_context(fix),
        }
    }

    pub fn save_research(&self, preferences: &Preferences) -> Result<()> {
        self.write(&self.0.join("research.json"), &serde_json::to_string_pretty(preferences)?)
    }

    /// `KIBITZ_TOKEN`, or one that is generated once and kept.
    pub fn token(&self) -> Result<String> {
        if let Some(token) = std::env::var("KIBITZ_TOKEN").ok().filter(|token| !token.trim().is_empty()) {
            return Ok(token.trim().to_owned());
        }
        let path = self.0.join("token");
        match fs::read_to_string(&path) {
            Ok(token) if !token.trim().is_empty() => return Ok(token.trim().to_owned()),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error)
                    .with_context(|| format!("cannot read {}; delete it to get a new token", path.display()));
            }
            _ => {}
        }
        let mut secret = [0u8; 16];
        getrandom::fill(&mut secret).context("the system gives no random numbers; set KIBITZ_TOKEN")?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        self.write(&path, &token)?;
        Ok(token)
    }

    /// Records a server. `None` if another has done so and still runs.
    pub fn announce(&self, server: &RunningServer) -> Result<Option<Announcement>> {
        let lock = self.server_lock()?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        self.write(&self.0.join("server.json"), &serde_json::to_string(server)?)?;
        Ok(Some(Announcement { _lock: lock }))
    }

    /// The server that runs on this folder. The lock tells a live one from a leftover file.
    pub fn server(&self) -> Option<RunningServer> {
        let running = matches!(self.server_lock().ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
        serde_json::from_slice(&fs::read(self.0.join("server.json")).ok().filter(|_| running)?).ok()
    }

    fn server_lock(&self) -> Result<File> {
        File::create(self.0.join("server.lock")).with_context(|| self.unwritable())
    }

    /// Whole or not at all, and readable by the user alone.
    fn write(&self, path: &Path, text: &str) -> Result<()> {
        let write = || -> std::io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        write().with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write to {}; free some space or point KIBITZ_HOME at a writable folder", self.0.display())
    }
}
