//! Reading and writing text files, with errors that name the file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {} (check the path)", path.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {} (check that its folder exists)", path.display()))
}

pub fn read_json_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    parse_json_lines(&read(path)?).with_context(|| path.display().to_string())
}

pub fn parse_json_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| serde_json::from_str(line).with_context(|| format!("line {number}"))).collect()
}

pub fn to_json_lines<T: Serialize>(items: &[T]) -> Result<String> {
    items.iter().map(|item| Ok(serde_json::to_string(item)? + "\n")).collect()
}

/// The file's name without its folder and extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
