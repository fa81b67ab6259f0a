//! An article of a library: a Markdown heading, then plain paragraphs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub struct Article {
    pub title: String,
    pub paragraphs: Vec<String>,
}

impl Article {
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        let title = lines.next().and_then(|line| line.strip_prefix("# "));
        let title = title.with_context(|| format!("{} does not start with `# TITLE`", path.display()))?;
        Ok(Self { title: title.trim().to_owned(), paragraphs: lines.map(str::to_owned).collect() })
    }

    pub fn read_folder(folder: &Path) -> Result<Vec<Self>> {
        let entries =
            fs::read_dir(folder).with_context(|| format!("cannot read {} (check the path)", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        ensure!(!paths.is_empty(), "{} holds no .md file", folder.display());
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    /// The last part of its address.
    pub fn path(&self) -> String {
        self.title.replace([' ', '/'], "_")
    }

    pub fn html(&self) -> String {
        let escape = |text: &String| text.replace('&', "&amp;").replace('<', "&lt;");
        let (title, paragraphs) = (escape(&self.title), self.paragraphs.iter().map(escape).collect::<Vec<_>>());
        let head = format!(r#"<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title></head>"#);
        format!("{head}<body><h1>{title}</h1>\n<p>{}</p></body></html>", paragraphs.join("</p>\n<p>"))
    }
}
