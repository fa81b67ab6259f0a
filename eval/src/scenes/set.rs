//! A folder of scenes: `NNN.vtt` for each, and `labels.jsonl`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::cues::{self, Cue};
use crate::files;

const LABELS: &str = "labels.jsonl";

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Label {
    pub scene: String,
    pub kind: String,
    /// The kind of the one thing to say; `None` in a silent scene.
    pub expect: Option<String>,
    pub key_start: f64,
    pub key_end: f64,
    pub key_text: String,
    /// What is said must hold one of these, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// The file in the library that holds the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub article: Option<String>,
}

pub struct Scene {
    pub label: Label,
    pub cues: Vec<Cue>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Part {
    #[default]
    All,
    Tuning,
    HeldOut,
}

#[derive(Default, clap::Args)]
pub struct Selection {
    /// Scenes whose number is divisible by 3 are held out of tuning
    #[arg(long, value_enum, default_value_t)]
    pub part: Part,
    /// Only these scenes
    #[arg(long, value_delimiter = ',', value_name = "002,017")]
    only: Vec<u32>,
}

impl Label {
    pub fn number(&self) -> Option<u32> {
        self.scene.parse().ok()
    }

    pub fn is_in(&self, part: Part) -> bool {
        let held_out = self.number().is_some_and(|number| number.is_multiple_of(3));
        part == Part::All || held_out == (part == Part::HeldOut)
    }
}

impl Selection {
    fn includes(&self, label: &Label) -> bool {
        label.is_in(self.part) && (self.only.is_empty() || label.number().is_some_and(|n| self.only.contains(&n)))
    }
}

pub fn read(folder: &Path, selection: &Selection) -> Result<Vec<Scene>> {
    let mut labels: Vec<Label> = files::read_json_lines(&folder.join(LABELS))?;
    labels.retain(|label| selection.includes(label));
    ensure!(!labels.is_empty(), "no scene in {} is selected; check --part and --only", folder.display());
    let scene = |label: Label| Ok(Scene { cues: cues::read(&folder.join(format!("{}.vtt", label.scene)))?, label });
    labels.into_iter().map(scene).collect()
}

pub fn write(folder: &Path, scenes: &[Scene]) -> Result<()> {
    for scene in scenes {
        files::write(&folder.join(format!("{}.vtt", scene.label.scene)), &cues::to_vtt(&scene.cues))?;
    }
    let labels: Vec<_> = scenes.iter().map(|scene| &scene.label).collect();
    files::write(&folder.join(LABELS), &files::to_json_lines(&labels)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_third_scene_is_held_out() {
        let selected = |part, only: &[u32]| -> Vec<u32> {
            let selection = Selection { part, only: only.to_vec() };
            let label = |number| Label { scene: format!("{number:03}"), ..Label::default() };
            (1..=6).filter(|&number| selection.includes(&label(number))).collect()
        };
        assert_eq!(selected(Part::HeldOut, &[]), [3, 6]);
        assert_eq!(selected(Part::Tuning, &[]), [1, 2, 4, 5]);
        assert_eq!(selected(Part::All, &[2, 3]), [2, 3]);
        assert_eq!(selected(Part::Tuning, &[2, 3]), [2]);
    }
}
