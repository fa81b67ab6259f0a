//! Scores short labelled scenes, as transcripts or as audio.

mod arrival;
mod score;
pub mod set;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::score::{Outcome, score};
use self::set::{Label, Part, Scene, Selection};
use crate::events::{CORRECTION, Replayed};
use crate::files;
use crate::interval::Share;
use crate::research::Through;
use crate::runs::{Replay, Runner};

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/scenes, with its library in DATA/library
    set: String,
    #[command(flatten)]
    selection: Selection,
    /// Score the recordings that `speak` wrote to this folder
    #[arg(long, value_name = "DIR")]
    audio: Option<PathBuf>,
    #[arg(long, value_name = "0-100", value_parser = clap::value_parser!(u8).range(..=100))]
    talkativeness: Option<u8>,
    /// Start with an empty library, and put its articles behind this kind of server
    #[arg(long, value_enum)]
    through: Option<Through>,
    /// List the mistakes in held-out scenes too
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    runner: Runner,
}

struct Scored<'a> {
    label: &'a Label,
    replayed: &'a Replayed,
    outcome: Outcome<'a>,
}

pub fn run(options: &Options) -> Result<()> {
    let (folder, extension) = match &options.audio {
        Some(folder) => (folder.clone(), "wav"),
        None => (options.data.join("scenes").join(&options.set), "vtt"),
    };
    let scenes = set::read(&folder, &options.selection)?;
    let library = options.data.join("library").join(&options.set);
    let replayed = options.runner.replay(&[Replay {
        files: scenes.iter().map(|scene| folder.join(format!("{}.{extension}", scene.label.scene))).collect(),
        library: Some(library.clone()),
        through: options.through,
        talkativeness: options.talkativeness,
        mode: None,
    }])?;
    let scored: Vec<_> = pair(&scenes, &replayed)
        .map(|(scene, replayed)| Scored {
            label: &scene.label,
            replayed,
            outcome: score(scene, &replayed.interjections()),
        })
        .collect();

    for scene in scored.iter().filter(|scene| options.reveal || scene.label.is_in(Part::Tuning)) {
        print_mistakes(scene, options.audio.is_some());
    }
    for (part, name) in [(Part::Tuning, "tuning"), (Part::HeldOut, "held out"), (Part::All, "all")] {
        let in_part: Vec<_> = scored.iter().filter(|scene| scene.label.is_in(part)).collect();
        if part == options.selection.part || (1..scored.len()).contains(&in_part.len()) {
            println!("\n{}, {name}: {} scenes, 95% intervals in brackets", options.set, in_part.len());
            print_summary(&in_part);
            if options.through.is_some() {
                arrival::print_summary(&in_part, &library)?;
            }
        }
    }
    Ok(())
}

fn pair<'a>(scenes: &'a [Scene], replayed: &'a [Replayed]) -> impl Iterator<Item = (&'a Scene, &'a Replayed)> {
    scenes
        .iter()
        .filter_map(|scene| Some((scene, replayed.iter().find(|r| files::stem(&r.file) == scene.label.scene)?)))
}

fn print_mistakes(Scored { label, replayed, outcome }: &Scored, from_audio: bool) {
    let missed = label.expect.is_some() && !outcome.caught;
    let heading = match (missed, outcome.wrong.is_empty()) {
        (false, true) => return,
        (true, true) => "MISSED",
        (false, false) => "WRONG",
        (true, false) => "MISSED and WRONG",
    };
    println!("{heading} {} ({}), ends {:.1} s: {}", label.scene, label.kind, label.key_end, label.key_text);
    if from_audio {
        println!("    heard: {}", replayed.transcript(label.key_start, label.key_end));
    }
    if let Some(evidence) = &label.evidence {
        println!("    evidence: {evidence}");
    }
    if !label.accept.is_empty() {
        println!("    accept: {}", label.accept.join(" | "));
    }
    for line in replayed.reasoning() {
        println!("    {line}");
    }
    for (spoke, fault) in &outcome.wrong {
        println!("    wrong, {}: {spoke}", fault.describe());
    }
}

fn print_summary(scenes: &[&Scored]) {
    let (moments, silent): (Vec<&Scored>, Vec<&Scored>) = scenes.iter().partition(|scene| scene.label.expect.is_some());
    let (corrections, others): (Vec<&Scored>, Vec<&Scored>) =
        moments.iter().partition(|scene| scene.label.expect.as_deref() == Some(CORRECTION));
    let caught = |scene: &Scored| scene.outcome.caught;
    let no_wrong = |scene: &Scored| scene.outcome.wrong.is_empty();
    print_share("corrections caught", &corrections, caught);
    print_share("other moments caught", &others, caught);
    print_share("silent scenes kept", &silent, no_wrong);

    let wrong: Vec<_> = scenes.iter().flat_map(|scene| &scene.outcome.wrong).collect();
    let wrong_corrections = wrong.iter().filter(|(spoke, _)| spoke.kind == CORRECTION).count();
    let right = moments.iter().filter(|scene| caught(scene)).count();
    println!("  {:<24}{}, of which {wrong_corrections} corrections", "wrong", wrong.len());
    println!("  {:<24}{}", "scenes with a wrong one", scenes.iter().map(|scene| !no_wrong(scene)).collect::<Share>());
    println!("  {:<24}{}", "right when it speaks", Share { hits: right, total: right + wrong.len() });
}

fn print_share(name: &str, scenes: &[&Scored], succeeded: impl Fn(&Scored) -> bool) {
    println!("  {name:<24}{}", scenes.iter().map(|scene| succeeded(scene)).collect::<Share>());
    let mut by_kind = BTreeMap::<&str, Vec<bool>>::new();
    for scene in scenes {
        by_kind.entry(&scene.label.kind).or_default().push(succeeded(scene));
    }
    if by_kind.len() > 1 {
        for (kind, results) in by_kind {
            println!("    {kind:<22}{}", results.into_iter().collect::<Share>());
        }
    }
}

/// (wrong, caught) as a bar on the confidence of what was spoken rises. The labels lie beside the replayed files.
pub fn trade_off(replayed: &[Replayed]) -> Result<Vec<(usize, usize)>> {
    let folder = replayed.first().map(|first| first.file.as_path()).and_then(Path::parent);
    let scenes = set::read(folder.context("the saved run is empty")?, &Selection::default())?;
    Ok(raise_bar(&pair(&scenes, replayed).collect::<Vec<_>>()))
}

fn raise_bar(scenes: &[(&Scene, &Replayed)]) -> Vec<(usize, usize)> {
    let confidences = |(_, file): &(_, &Replayed)| -> Vec<f64> {
        file.interjections().into_iter().filter_map(|spoke| file.confidence(spoke)).collect()
    };
    let mut bars: Vec<f64> = scenes.iter().flat_map(confidences).chain([f64::INFINITY]).collect();
    bars.sort_by(f64::total_cmp);
    let at_bar = |bar: f64| {
        scenes.iter().fold((0, 0), |(wrong, caught), (scene, file)| {
            let mut spoken = file.interjections();
            // What was spoken without a score did not pass through the gate, so no bar stops it.
            spoken.retain(|spoke| file.confidence(spoke).is_none_or(|confidence| confidence >= bar));
            let outcome = score(scene, &spoken);
            (wrong + outcome.wrong.len(), caught + usize::from(outcome.caught))
        })
    };
    let mut points: Vec<_> = bars.into_iter().map(at_bar).collect();
    points.dedup();
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answered(expect: Option<&str>, confidence: f64) -> (Scene, Replayed) {
        let events = format!(
            r#"{{"type":"decision","id":1,"at":2,"kind":"answer","speak":true,"reason":"","scores":{{"confidence":{confidence}}}}}
               {{"type":"spoke","id":1,"at":2,"kind":"answer","text":"Oslo."}}"#
        );
        let label = Label { expect: expect.map(Into::into), ..Label::default() };
        let events = files::parse_json_lines(&events).unwrap();
        (Scene { label, cues: Vec::new() }, Replayed { file: PathBuf::new(), talkativeness: None, events })
    }

    #[test]
    fn a_rising_bar_drops_the_least_confident_interjection_first() {
        let scenes = [answered(Some("answer"), 0.9), answered(None, 0.7), answered(Some("answer"), 0.6)];
        let pairs: Vec<_> = scenes.iter().map(|(scene, replayed)| (scene, replayed)).collect();
        assert_eq!(raise_bar(&pairs), [(1, 2), (1, 1), (0, 1), (0, 0)]);
    }
}
