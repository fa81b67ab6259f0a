//! Fetches, packs, checks and caches the models that Kibitz runs, and the ONNX Runtime library.
//!
//! `models.toml` lists candidates per role in order of merit. [`Store::load`] returns the first that downloads and
//! passes its known-answer check. This crate knows nothing of what a model is for: callers bring a [`Loadable`].

mod cache;
mod error;
mod folder;
mod hub;
mod install;
mod manifest;
mod overrides;
pub mod pack;
mod progress;
mod runtime;
mod shared;
mod store;
#[cfg(test)]
mod tests;
mod wheel;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;

pub use error::{Error, Optional};
pub use runtime::{Threads, keep_runtime_offline, threads};
pub use shared::Shared;
pub use store::{Status, Store};

pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The job a model does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    VoiceActivity,
    Hearing,
    Embedding,
    Ranking,
    /// Marks the words of a passage that answer a question.
    Reading,
    Judge,
    /// Larger than the judge, and asked only about what that one suspects.
    SecondJudge,
    Wording,
    Voice,
}

impl Role {
    pub const ALL: [Self; 9] = [
        Self::VoiceActivity,
        Self::Hearing,
        Self::Embedding,
        Self::Ranking,
        Self::Reading,
        Self::Judge,
        Self::SecondJudge,
        Self::Wording,
        Self::Voice,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::VoiceActivity => "voice-activity",
            Self::Hearing => "hearing",
            Self::Embedding => "embedding",
            Self::Ranking => "ranking",
            Self::Reading => "reading",
            Self::Judge => "judge",
            Self::SecondJudge => "second-judge",
            Self::Wording => "wording",
            Self::Voice => "voice",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let role = Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name));
        role.ok_or_else(|| format!("unknown role `{name}`; use one of: {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// What a caller wants a model for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub role: Role,
    /// An ISO 639-1 code. Without one, every candidate of the role qualifies.
    pub language: Option<&'a str>,
    /// A candidate to try first, if it qualifies. The owner's override outranks it.
    pub prefer: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub fn new(role: Role) -> Self {
        Self { role, language: None, prefer: None }
    }

    pub fn language(self, code: &'a str) -> Self {
        Self { language: Some(code), ..self }
    }

    pub fn prefer(self, name: &'a str) -> Self {
        Self { prefer: Some(name), ..self }
    }
}

impl fmt::Display for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.language {
            Some(language) => write!(f, "{} ({language})", self.role),
            None => write!(f, "{}", self.role),
        }
    }
}

/// A model whose files are on disk.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub name: String,
    pub dir: PathBuf,
    /// Empty means any.
    pub languages: Vec<String>,
    /// A better candidate was refused or failed its check.
    pub fallback: bool,
    pub thresholds: BTreeMap<String, f32>,
    /// Changes whenever the files do, so that what was derived from them (vectors, say) can be told stale.
    pub fingerprint: String,
}

impl Model {
    pub fn speaks(&self, language: &str) -> bool {
        manifest::covers(&self.languages, language)
    }
}

/// Something that runs a model.
pub trait Loadable: Sized {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError>;

    /// The known-answer check, run once per install.
    fn check(&self) -> Result<(), BoxError>;
}
