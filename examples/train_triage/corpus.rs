//! Labelled lines: the project's own in `training/`, and samples of public data sets.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use kibitz::language::Language;
use kibitz::sense::triage::{HEADS, PerHead};
use serde::Deserialize;

/// Public lines are written rather than spoken, and loosely labelled for this purpose.
const PUBLIC_WEIGHT: f32 = 0.5;
const TROUBLED: [&str; 6] = ["sadness", "grief", "disappointment", "fear", "nervousness", "remorse"];

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub language: Language,
    /// `None` where the source does not say: that head learns nothing from the line.
    pub labels: PerHead<Option<bool>>,
    pub weight: f32,
}

impl Line {
    pub fn is_small_talk(&self) -> bool {
        self.labels.iter().all(|label| *label == Some(false))
    }
}

pub fn labels(yes: &[&str], unknown: &[&str]) -> PerHead<Option<bool>> {
    HEADS.map(|head| if yes.contains(&head) { Some(true) } else { (!unknown.contains(&head)).then_some(false) })
}

/// The lines of every language in `training/`.
pub fn own(folder: &Path) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for language in Language::all() {
        let path = folder.join(format!("triage/{language}.tsv"));
        for (index, row) in read(&path)?.lines().enumerate() {
            lines.push(own_line(row, language).with_context(|| format!("{}:{}", path.display(), index + 1))?);
        }
        let weighed = read(&folder.join(format!("weighing/{language}.tsv")))?;
        lines.extend(weighed.lines().filter_map(|row| weighed_line(row, language)));
    }
    Ok(lines)
}

/// The judge's examples are claims and questions as people really put them.
fn weighed_line(row: &str, language: Language) -> Option<Line> {
    let [label, _, text, _] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
    let labels = match label {
        "true" | "false" => labels(&["claim"], &["objection"]),
        "answered" => labels(&["factual_question"], &[]),
        _ => chatter(),
    };
    Some(Line { text: text.to_owned(), language, labels, weight: 1.0 })
}

/// Known only to be no call for empathy or a decision.
fn chatter() -> PerHead<Option<bool>> {
    HEADS.map(|head| ["distress", "decision"].contains(&head).then_some(false))
}

fn own_line(row: &str, language: Language) -> Result<Line> {
    let (names, text) = row.split_once('\t').context("no tab; write the labels, a tab, then the line")?;
    if names == "chatter" {
        return Ok(Line { text: text.to_owned(), language, labels: chatter(), weight: 1.0 });
    }
    let yes: Vec<_> = names.split(',').filter(|name| *name != "-").collect();
    ensure!(yes.iter().all(|name| HEADS.contains(name)), "unknown label in `{names}`; use {}", HEADS.join(", "));
    let unknown: &[&str] = match yes[..] {
        // A quoted myth is worded like a claim, and "so which one?" like any question to the table.
        ["not_asserted"] => &["claim"],
        ["decision" | "comfort" | "objection" | "shrug"] if text.contains('?') => &["personal_question"],
        _ => &[],
    };
    Ok(Line { text: text.to_owned(), language, labels: labels(&yes, unknown), weight: 1.0 })
}

#[derive(Deserialize)]
struct Record {
    text: String,
    #[serde(default)]
    lang: Language,
    #[serde(default)]
    emotions: Vec<String>,
}

pub fn public(folder: &Path, rng: &mut Rng) -> Result<Vec<Line>> {
    let questions = ["factual_question", "personal_question"];
    let comment = ["claim", "not_asserted", questions[0], questions[1], "comfort", "objection", "shrug"];
    let sources = [
        ("claims", 900, labels(&["claim"], &[])),
        ("dialogue-claims", 135, labels(&["claim"], &["objection", "shrug", "personal_question"])),
        ("questions", 600, labels(&["factual_question"], &[])),
        ("commands", 250, labels(&[], &questions)),
        ("emotions", 900, labels(&[], &comment)),
    ];
    let mut lines = Vec::new();
    for (name, count, labels) in sources {
        let path = folder.join(format!("{name}.jsonl"));
        let records: Result<Vec<Record>, _> = read(&path)?.lines().map(serde_json::from_str).collect();
        let mut records = records.with_context(|| format!("{} is not JSON lines with a `text`", path.display()))?;
        // A sad comment on the web is seldom the writer's own trouble, but too near it to count against.
        records.retain(|record| !record.emotions.iter().any(|emotion| TROUBLED.contains(&emotion.as_str())));
        rng.shuffle(&mut records);
        let line = |record: Record| Line { text: record.text, language: record.lang, labels, weight: PUBLIC_WEIGHT };
        lines.extend(records.into_iter().take(count).map(line));
    }
    Ok(lines)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
