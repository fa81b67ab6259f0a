//! Brings the catalog in step with the folder.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Embed;
use super::catalog::Catalog;
use super::document::Document;
use super::folder::{self, SourceFile};
use crate::text_file;

/// Sentences embedded between two steps of the progress bar.
const BATCH: usize = 32;

/// Returns a line for each file that was left out. Every file is saved by itself, so an interrupted run resumes.
pub fn run(catalog: &mut Catalog, folder: &Path, embedder: &dyn Embed) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let mut gone = catalog.stamps()?;
    let mut changed = Vec::new();
    for file in folder::scan(folder) {
        match file {
            Ok(file) if gone.remove(&file.name).as_ref() == Some(&file.stamp) => {}
            Ok(file) => changed.push(file),
            Err(error) => problems.push(format!("{error:#}")),
        }
    }
    for name in gone.keys() {
        catalog.remove(name)?;
    }

    // Nothing is drawn before its first step, nor when stderr is no terminal.
    let progress = ProgressBar::new(changed.iter().map(|file| file.bytes).sum())
        .with_style(ProgressStyle::with_template("Indexing the library {wide_bar} {percent}%, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);
    for file in &changed {
        match text_file::read(&file.path) {
            Ok(text) => index(catalog, file, &Document::parse(&file.path, &text), embedder, &progress)?,
            Err(error) => {
                problems.push(format!("{error:#}"));
                catalog.remove(&file.name)?;
            }
        }
    }
    Ok(problems)
}

fn index(
    catalog: &mut Catalog,
    file: &SourceFile,
    document: &Document,
    embedder: &dyn Embed,
    progress: &ProgressBar,
) -> Result<()> {
    let mut vectors: HashMap<String, Vec<f32>> = catalog.vectors_by_text(&file.name, &document.title)?;
    let texts = document.sentences.iter().map(|sentence| &sentence.text);
    let new: Vec<&String> = texts.filter(|text| !vectors.contains_key(*text)).collect();
    for batch in new.chunks(BATCH) {
        // "He died in 1943" is about nobody without its title.
        let titled: Vec<String> = batch.iter().map(|text| format!("{}: {text}", document.title)).collect();
        let embedded = embedder.embed_many(&titled.iter().map(String::as_str).collect::<Vec<_>>())?;
        vectors.extend(batch.iter().map(|&text| text.clone()).zip(embedded));
        progress.inc(file.bytes * batch.len() as u64 / new.len() as u64);
    }
    catalog.replace(file, document, &vectors)
}
