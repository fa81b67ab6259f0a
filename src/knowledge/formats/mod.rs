//! Reduces a file of any known format to an [`Outline`].

mod dates;
mod docx;
pub mod html;
mod markdown;
mod outline;
mod pdf;
mod plain;

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::text_file;

pub use self::outline::Outline;

/// The largest PDF or Word file, in mebibytes. Most of such a file is pictures.
const MAX_BINARY_MIB: u64 = 64;
const MAX_TEXT_BYTES: usize = (text_file::MAX_MIB << 20) as usize;
const TOO_MUCH_TEXT: &str = "it holds more text than a text file may; split it up";

#[derive(Clone, Copy)]
pub enum Format {
    Markdown,
    Plain,
    Html,
    Pdf,
    Docx,
    /// Its owner would expect it to be read, and is told that it is not.
    OtherDocument,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Self::Markdown,
            "txt" => Self::Plain,
            "html" | "htm" => Self::Html,
            "pdf" => Self::Pdf,
            "docx" => Self::Docx,
            "doc" | "odt" | "rtf" | "pages" | "epub" => Self::OtherDocument,
            _ => return None,
        })
    }
}

/// Errors name the file and the cause.
pub fn read(path: &Path) -> Result<Outline> {
    let outline = match Format::of(path) {
        Some(Format::Markdown) => Ok(markdown::outline(&text_file::read(path)?)),
        Some(Format::Plain) => Ok(plain::outline(&text_file::read(path)?)),
        Some(Format::Html) => html::outline(&text_file::read(path)?),
        Some(Format::Pdf) => pdf::outline(&text_file::read_bytes(path, MAX_BINARY_MIB)?),
        Some(Format::Docx) => docx::outline(&text_file::read_bytes(path, MAX_BINARY_MIB)?),
        Some(Format::OtherDocument) | None => Err(anyhow!("its format is not supported; save it as DOCX or PDF")),
    };
    outline.with_context(|| format!("cannot read {}", path.display()))
}
