//! The owner's own choices: one small file per role and language, so that none needs a lock.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Request, Role, cache};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Name(String),
    Folder(PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Override {
    pub language: Option<String>,
    pub choice: Choice,
}

fn dir(root: &Path, role: Role) -> PathBuf {
    root.join("overrides").join(role.name())
}

fn path(root: &Path, request: Request) -> PathBuf {
    let language = request.language.unwrap_or("any").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    dir(root, request.role).join(format!("{language}.json"))
}

pub fn set(root: &Path, request: Request, choice: Choice) -> Result<(), Error> {
    cache::write_json(&path(root, request), &Override { language: request.language.map(str::to_owned), choice })
}

/// Without a language, clears the whole role.
pub fn clear(root: &Path, request: Request) -> Result<(), Error> {
    let languages = all(root, request.role).into_iter().map(|it| it.language);
    let mut doomed = languages.filter(|language| request.language.is_none() || language.as_deref() == request.language);
    doomed
        .try_for_each(|language| cache::remove_file(&path(root, Request { language: language.as_deref(), ..request })))
}

/// The overrides that bear on `request`, the one for exactly its language first.
pub fn matching(root: &Path, request: Request) -> Vec<Override> {
    let mut found = all(root, request.role);
    found.retain(|it| it.language.as_deref().zip(request.language).is_none_or(|(set, asked)| set == asked));
    found.sort_by_key(|it| it.language.as_deref() != request.language);
    found
}

fn all(root: &Path, role: Role) -> Vec<Override> {
    let dir = dir(root, role);
    let names = cache::files_in(&dir).unwrap_or_default().into_keys().filter(|name| name.ends_with(".json"));
    names.filter_map(|name| cache::read_json(&dir.join(name))).collect()
}
