//! Reduces a file of any known format to an [`Outline`].

mod dates;
pub mod html;
mod markdown;
mod outline;
mod plain;

use std::path::Path;

use anyhow::{Context, Result};

use crate::text_file;

pub use self::outline::Outline;

#[derive(Clone, Copy)]
pub enum Format {
    Markdown,
    Plain,
    Html,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Self::Markdown,
            "txt" => Self::Plain,
            "html" | "htm" => Self::Html,
            _ => return None,
        })
    }
}

/// Errors name the file and the cause.
pub fn read(path: &Path) -> Result<Outline> {
    let outline = match Format::of(path) {
        Some(Format::Markdown) => Ok(markdown::outline(&text_file::read(path)?)),
        Some(Format::Html) => html::outline(&text_file::read(path)?),
        Some(Format::Plain) | None => Ok(plain::outline(&text_file::read(path)?)),
    };
    outline.with_context(|| format!("cannot read {}", path.display()))
}
