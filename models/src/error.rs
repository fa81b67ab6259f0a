//! What can go wrong, each as one line with its cause and its fix.

use std::io;
use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Every candidate was refused or failed its check, or there is none for the language. Trying again will not help.
    #[error("no model can serve {request}: {reasons}; run `kibitz models --update`, or `kibitz models use` a folder")]
    NoCandidate { request: String, reasons: String },
    #[error("the hub refused {url} (HTTP {status})")]
    Refused { url: String, status: u16 },
    #[error("could not download {url}: {cause}; check the network and start again, the download resumes")]
    Download { url: String, cause: String },
    #[error("{file} arrived with the wrong checksum and was deleted; start again, and check any proxy or HF_ENDPOINT")]
    Checksum { file: String },
    #[error(
        "{name} needs {} in {} but {} is free; free some space or set KIBITZ_MODELS to a larger disk",
        DecimalBytes(*.needed), .dir.display(), DecimalBytes(*.free)
    )]
    NoSpace { name: String, dir: PathBuf, needed: u64, free: u64 },
    #[error("could not fetch {requirement}: {cause}; install python3 with pip, or put {file} beside the program")]
    Wheel { requirement: String, file: String, cause: String },
    #[error("could not pack {name}: {cause}; check the disk's free space, or choose another with `kibitz models use`")]
    Pack { name: String, cause: String },
    #[error("could not load {name}: {cause}; delete {} to install it afresh", .dir.display())]
    Load { name: String, dir: PathBuf, cause: String },
    #[error("{} cannot serve {role}: {cause}; fix it, or run `kibitz models reset {role}`", .dir.display())]
    Folder { role: crate::Role, dir: PathBuf, cause: String },
    #[error("`{choice}` is neither a folder nor a model for {request}; use a folder or one of: {known}")]
    UnknownChoice { choice: String, request: String, known: String },
    #[error("could not start ONNX Runtime from {}: {cause}; delete that file to fetch it afresh", .library.display())]
    Runtime { library: PathBuf, cause: String },
    #[error("could not open {}: {cause}", .path.display())]
    Session { path: PathBuf, cause: String },
    #[error("espeak-ng is missing, and voices need it; install it with your package manager")]
    NoEspeak,
    #[error("this account has no cache folder; set KIBITZ_MODELS to a folder for the models")]
    NoCacheFolder,
    #[error("could not use {}: {cause}; check its permissions and free space, or set KIBITZ_MODELS", .path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

/// For callers that can do without a model.
pub trait Optional<T> {
    /// `None` if no candidate can serve. Any other trouble stays an error.
    fn optional(self) -> Result<Option<T>, Error>;
}

impl<T> Optional<T> for Result<T, Error> {
    fn optional(self) -> Result<Option<T>, Error> {
        match self {
            Err(Error::NoCandidate { .. }) => Ok(None),
            other => other.map(Some),
        }
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Disk { path: path.to_owned(), cause })
    }
}

/// An error and its causes on one line.
pub(crate) fn one_line(error: &dyn std::error::Error) -> String {
    let chain: Vec<_> = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    chain.join(": ").split_whitespace().collect::<Vec<_>>().join(" ")
}
