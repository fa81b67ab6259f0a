//! Measures how often a search has a scene's evidence among its first three hits.
//!
//!     cargo run --release --example bench_evidence -- DATA

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Parser;
use kibitz::knowledge::{Library, Passage, Query};
use kibitz::language::Language;
use kibitz::text_models::Embedder;
use kibitz::{subtitles, text_file};
use kibitz_models::{Request, Role, Store};
use serde::Deserialize;

const TOP: usize = 3;

#[derive(Parser)]
struct Args {
    /// Folder with `scenes/<code>/` for each language
    data: PathBuf,
    /// Folder with `<code>/` for each language [default: `library` in the data]
    #[arg(long)]
    libraries: Option<PathBuf>,
    /// Where the libraries are indexed
    #[arg(long, default_value = "target/bench-index")]
    index: PathBuf,
    /// Show what was found instead, but not for the scenes that are held out
    #[arg(long)]
    misses: bool,
}

#[derive(Deserialize)]
struct Label {
    scene: String,
    key_start: f64,
    key_text: String,
    evidence: Option<String>,
}

impl Label {
    fn is_held_out(&self) -> bool {
        self.scene.parse::<u32>().is_ok_and(|number| number % 3 == 0)
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (embedder, model) = Store::from_env()?.load::<Embedder>(Request::new(Role::Embedding))?;
    let (embedder, model) = (Arc::new(embedder), format!("{}-{}", model.name, model.fingerprint));
    let libraries = args.libraries.unwrap_or_else(|| args.data.join("library"));
    for language in Language::all() {
        let library = Library::open(&libraries.join(language.code()), &args.index, embedder.clone(), &model)?;
        let scenes = args.data.join("scenes").join(language.code());
        // Whether each scene is held out, and whether its evidence was found.
        let mut results = Vec::new();
        for label in labels(&scenes)? {
            let Some(evidence) = &label.evidence else { continue };
            let before = turns_before(&scenes, &label)?;
            let context: Vec<&str> = before.iter().map(String::as_str).collect();
            let (text, embedding) = (label.key_text.as_str(), &embedder.embed(&label.key_text)?);
            let hits = library.search(&Query { text, embedding, context: &context, language }, TOP)?;
            let is_found = hits.iter().any(|hit| holds(&hit.passage, evidence));
            results.push((label.is_held_out(), is_found));
            if args.misses && !is_found && !label.is_held_out() {
                println!("{language}/{}: {} | {text}\n  wanted: {evidence}", label.scene, before.join(" | "));
                hits.iter().for_each(|hit| println!("  {:.2} {}: {}", hit.score, hit.passage.title, hit.passage.text));
            }
        }
        let share = |counts: fn(bool) -> bool| {
            let all = results.iter().filter(|(is_held_out, _)| counts(*is_held_out));
            let (found, all) = (all.clone().filter(|(_, is_found)| *is_found).count(), all.count());
            format!("{found}/{all} ({:.1}%)", 100.0 * found as f64 / all.max(1) as f64)
        };
        println!("{language}: all {}, tuning {}, held out {}", share(|_| true), share(|it| !it), share(|it| it));
    }
    Ok(())
}

fn labels(scenes: &Path) -> Result<Vec<Label>> {
    let path = scenes.join("labels.jsonl");
    let read = || fs::read_to_string(&path)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect::<Result<_>>();
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn turns_before(scenes: &Path, label: &Label) -> Result<Vec<String>> {
    let cues = subtitles::parse(&text_file::read(&scenes.join(format!("{}.vtt", label.scene)))?)?;
    // The labels' times are rounded.
    Ok(cues.into_iter().filter(|cue| cue.start.as_secs_f64() + 0.01 < label.key_start).map(|cue| cue.text).collect())
}

/// The evidence is quoted as a part of one sentence, or runs over several. Then at least a third of it has to be there.
fn holds(passage: &Passage, evidence: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let (text, evidence) = (letters(&passage.text), letters(evidence));
    let is_enough = |part: &str| 3 * part.len() >= evidence.len();
    let mut cuts = evidence.char_indices().map(|(at, _)| evidence.split_at(at));
    text.contains(&evidence)
        || is_enough(&text) && evidence.contains(&text)
        || cuts.any(|(start, end)| is_enough(start) && text.ends_with(start) || is_enough(end) && text.starts_with(end))
}
