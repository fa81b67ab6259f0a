//! The files of a library folder.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 3] = ["md", "markdown", "txt"];

pub struct SourceFile {
    pub path: PathBuf,
    /// Relative to the folder, with forward slashes.
    pub name: String,
    pub bytes: u64,
    /// Size and time of change: a file with the same stamp is not read again.
    pub stamp: String,
}

/// The one path that all spellings of `folder` share.
pub fn resolve(folder: &Path) -> Result<PathBuf> {
    folder.read_dir().and_then(|_| folder.canonicalize()).map_err(|error| {
        anyhow!("cannot open the library {}: {error}; give --library a folder of .md or .txt files", folder.display())
    })
}

/// The documents in and below `folder` by name, with an error for each entry that cannot be looked at.
pub fn scan(folder: &Path) -> impl Iterator<Item = Result<SourceFile>> {
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| !is_hidden(entry)).filter_map(move |entry| match entry {
        Ok(entry) => is_document(&entry).then(|| source_file(folder, &entry)),
        Err(error) => Some(Err(anyhow!("{error}"))),
    })
}

fn is_document(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_file() && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn source_file(folder: &Path, entry: &DirEntry) -> Result<SourceFile> {
    let path = entry.path();
    let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_else(|before| before.duration());
    let parts: Vec<_> = path.strip_prefix(folder)?.iter().map(|part| part.to_string_lossy()).collect();
    Ok(SourceFile {
        path: path.to_owned(),
        name: parts.join("/"),
        bytes: metadata.len(),
        stamp: format!("{} {}", metadata.len(), changed.as_nanos()),
    })
}
