//! A model in a folder of the owner's, which is only ever read.

use std::path::{Path, PathBuf};

use crate::cache::{self, Shelf};
use crate::pack::Packer;
use crate::{Error, Model, Role, install};

pub struct Folder {
    pub shelf: Shelf,
    pub size: u64,
    role: Role,
    path: PathBuf,
    language: Option<String>,
    /// Set when the folder holds a publisher's safetensors rather than files ready to load.
    packer: Option<Packer>,
}

impl Folder {
    pub fn open(root: &Path, role: Role, path: PathBuf, language: Option<String>) -> Result<Self, Error> {
        let unusable = |cause: String| Error::Folder { role, dir: path.clone(), cause };
        let files = cache::files_in(&path).map_err(|error| unusable(error.to_string()))?;
        let ready = files.keys().any(|name| name.ends_with(".onnx") || name.ends_with(".gguf"));
        let packer = match (ready, files.contains_key("model.safetensors")) {
            (true, _) => None,
            (false, true) => Some(Packer::for_folder(&path).map_err(unusable)?),
            (false, false) => return Err(unusable("it has no .onnx, .gguf or model.safetensors file".to_owned())),
        };
        let stamps = files.iter().map(|(name, file)| format!("{name} {}", cache::stamp(file)));
        let fingerprint = cache::fingerprint(stamps.chain(packer.map(|packer| packer.version().to_owned())));
        let shelf = shelf(root, &path, fingerprint);
        Ok(Self { shelf, size: files.values().map(|file| file.len()).sum(), role, path, language, packer })
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn is_ready(&self) -> bool {
        self.packer.is_none() || self.shelf.installed_size().is_some()
    }

    /// Packs the folder if it needs that. Either way it gets a place in the cache, for its verdict and notes.
    pub fn install(&self) -> Result<Model, Error> {
        self.shelf.install(|staging| {
            self.packer.map_or(Ok(()), |packer| {
                install::ensure_room(&self.name(), staging, install::packed_size(self.size))?;
                install::pack(packer, &self.name(), &self.path, staging)
            })
        })?;
        Ok(Model {
            name: self.name(),
            dir: if self.packer.is_some() { self.shelf.dir() } else { self.path.clone() },
            languages: self.language.iter().cloned().collect(),
            fingerprint: self.shelf.fingerprint.clone(),
            ..Model::default()
        })
    }

    pub fn unusable(&self, cause: String) -> Error {
        Error::Folder { role: self.role, dir: self.path.clone(), cause }
    }
}

pub fn shelf(root: &Path, folder: &Path, fingerprint: String) -> Shelf {
    Shelf::new(root, &format!("folder-{}", cache::fingerprint([folder.display().to_string()])), fingerprint)
}
