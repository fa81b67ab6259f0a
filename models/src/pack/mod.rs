//! Turns publishers' safetensors into the int8 ONNX or GGUF files that are run.

pub mod bert;
pub mod deberta;
mod encoder;
pub mod gguf;
pub mod graph;
mod onnx;
pub mod parakeet;
mod parakeet_encoder;
pub mod weights;

use std::path::Path;

use serde::Deserialize;

use crate::{BoxError, cache};

/// An extra output: each token three quarters of the way up the layers. Above that, a classifier forgets all but its task.
pub const STATES: &str = "states";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Packer {
    Bert,
    Deberta,
    Gguf,
    Parakeet,
}

impl Packer {
    /// Raise the number when a packer's output changes: every cache then packs that model again.
    pub fn version(self) -> &'static str {
        match self {
            Self::Bert => "bert 1",
            Self::Deberta => "deberta 2",
            Self::Gguf => "gguf 1",
            Self::Parakeet => "parakeet 2",
        }
    }

    /// Reads the publisher's files in `source`, and puts all that loading needs into the empty folder `out`.
    pub fn pack(self, source: &Path, out: &Path) -> Result<(), BoxError> {
        match self {
            Self::Bert => bert::pack(source, out),
            Self::Deberta => deberta::pack(source, out),
            Self::Gguf => gguf::pack(source, out),
            Self::Parakeet => parakeet::pack(source, out),
        }
    }

    /// The packer for the architecture that a folder's `config.json` names.
    pub fn for_folder(source: &Path) -> Result<Self, String> {
        let config: serde_json::Value = cache::read_json(&source.join("config.json")).unwrap_or_default();
        match config["model_type"].as_str().ok_or("it has no config.json with a model_type")? {
            "bert" | "roberta" | "xlm-roberta" => Ok(Self::Bert),
            "deberta-v2" => Ok(Self::Deberta),
            "llama" => Ok(Self::Gguf),
            "parakeet_tdt" => Ok(Self::Parakeet),
            other => Err(format!("there is no packer for `{other}` models")),
        }
    }
}
