//! The files of a library folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use super::formats::Format;

#[derive(Clone, PartialEq)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Relative to the folder, with forward slashes.
    pub name: String,
    /// Size, time of change and permissions: a file with the same stamp is not read again.
    pub stamp: String,
}

/// Why something in the folder was left out.
#[derive(Clone, PartialEq)]
pub struct Problem {
    /// It is tried again once it has changed.
    pub file: Option<SourceFile>,
    pub message: String,
}

/// The one path that all spellings of `folder` share.
pub fn resolve(folder: &Path) -> Result<PathBuf> {
    folder.read_dir().and_then(|_| folder.canonicalize()).map_err(|error| {
        anyhow!("cannot open the library {}: {error}; give --library a folder of documents", folder.display())
    })
}

/// The documents in and below `folder` by name, with an error for each entry that cannot be looked at.
pub fn scan(folder: &Path) -> impl Iterator<Item = Result<SourceFile>> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())).filter_map(move |entry| {
        match entry {
            Ok(entry) => is_document(&entry).then(|| source_file(folder, &entry)),
            Err(error) => Some(Err(anyhow!("{error}"))),
        }
    })
}

/// Word keeps a `~$` file beside each document that is open.
pub fn is_hidden(name: &OsStr) -> bool {
    [".", "~$"].iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

fn is_document(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && Format::of(entry.path()).is_some()
}

fn source_file(folder: &Path, entry: &DirEntry) -> Result<SourceFile> {
    let path = entry.path();
    let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_else(|before| before.duration());
    let parts: Vec<_> = path.strip_prefix(folder)?.iter().map(|part| part.to_string_lossy()).collect();
    Ok(SourceFile {
        path: path.to_owned(),
        name: parts.join("/"),
        stamp: format!("{} {} {:?}", metadata.len(), changed.as_nanos(), metadata.permissions()),
    })
}
