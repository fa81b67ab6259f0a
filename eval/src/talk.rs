//! Counts and lists the interjections in long talk that has no labels.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cues::{self, Cue};
use crate::events::{CORRECTION, Replayed, Spoke};
use crate::files;
use crate::interval::{Hourly, Share};
use crate::runs::{Replay, Runner};

/// A person who starts this soon after an interjection began had no time to hear it: the two collide.
const COLLISION_SECONDS: f64 = 0.5;
const FIXED_WAIT_SECONDS: f64 = 0.7;
const TURNS_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/talk. The library is the one named like the set, or else like each file
    set: String,
    #[arg(long, value_name = "0-100", value_parser = clap::value_parser!(u8).range(..=100))]
    talkativeness: Option<u8>,
    /// Replay at each of these levels of talkativeness
    #[arg(long, value_delimiter = ',', value_name = "0,40,100", conflicts_with = "talkativeness")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=100))]
    sweep: Vec<u8>,
    #[command(flatten)]
    runner: Runner,
}

pub struct Talk {
    cues: Vec<Cue>,
    replayed: Replayed,
}

pub fn run(options: &Options) -> Result<()> {
    let levels = match &options.sweep[..] {
        [] => vec![options.talkativeness],
        sweep => sweep.iter().copied().map(Some).collect(),
    };
    let mut replays = Vec::new();
    for (library, files) in files_by_library(&options.data, &options.set)? {
        let replay = Replay { files, library: Some(library), ..Replay::default() };
        replays.extend(levels.iter().map(|&talkativeness| Replay { talkativeness, ..replay.clone() }));
    }
    let mut replayed = options.runner.replay(&replays)?;
    for file in &mut replayed {
        // A saved run may name a place that the data has left.
        file.file = options.data.join("talk").join(&options.set).join(file.file.file_name().unwrap_or_default());
    }
    let by_level = by_talkativeness(replayed)?;
    let name = |level: &Option<u8>| level.map_or("default talkativeness".into(), |n| format!("talkativeness {n}"));
    for (level, talks) in &by_level {
        talks.iter().for_each(print_interjections);
        println!("{}, {}: {} recordings, 95% intervals in brackets", options.set, name(level), talks.len());
        print_summary(talks);
    }
    if by_level.len() > 1 {
        for (level, talks) in &by_level {
            println!("{:<20}{}", name(level), hourly(talks));
        }
    }
    Ok(())
}

pub fn files_by_library(data: &Path, set: &str) -> Result<BTreeMap<PathBuf, Vec<PathBuf>>> {
    let (folder, libraries) = (data.join("talk").join(set), data.join("library"));
    let entries =
        fs::read_dir(&folder).with_context(|| format!("cannot read {} (check the path)", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "vtt"));
    ensure!(!paths.is_empty(), "{} holds no .vtt file; name another set", folder.display());
    paths.sort();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for path in paths {
        let name = if libraries.join(set).is_dir() { set.to_owned() } else { files::stem(&path) };
        groups.entry(libraries.join(name)).or_default().push(path);
    }
    Ok(groups)
}

pub fn by_talkativeness(replayed: Vec<Replayed>) -> Result<BTreeMap<Option<u8>, Vec<Talk>>> {
    let mut levels = BTreeMap::<_, Vec<_>>::new();
    for replayed in replayed {
        levels.entry(replayed.talkativeness).or_default().push(Talk { cues: cues::read(&replayed.file)?, replayed });
    }
    Ok(levels)
}

pub fn hourly(talks: &[Talk]) -> Hourly {
    let seconds: f64 = talks.iter().map(|talk| cues::duration(&talk.cues)).sum();
    Hourly { count: interjections(talks).count(), hours: seconds / 3600.0 }
}

fn interjections(talks: &[Talk]) -> impl Iterator<Item = (&[Cue], &Spoke)> {
    talks.iter().flat_map(|talk| talk.replayed.interjections().into_iter().map(|spoke| (&talk.cues[..], spoke)))
}

fn print_interjections(Talk { cues, replayed }: &Talk) {
    for spoke in replayed.interjections() {
        println!("{}", files::stem(&replayed.file));
        let before = &cues[..cues.partition_point(|cue| cue.start <= spoke.at)];
        for cue in &before[before.len().saturating_sub(TURNS_SHOWN)..] {
            println!("    {:.1}-{:.1} s {}: {}", cue.start, cue.end, cue.speaker, cue.text);
        }
        println!("  > {spoke}\n");
    }
}

fn print_summary(talks: &[Talk]) {
    let row = |name: &str, value: String| println!("  {name:<30}{value}");
    let mut by_kind = BTreeMap::from([(CORRECTION, 0)]);
    for (_, spoke) in interjections(talks) {
        *by_kind.entry(&spoke.kind).or_default() += 1;
    }
    let all = hourly(talks);
    row("interjections", all.to_string());
    for (kind, count) in by_kind {
        row(&format!("  {kind}"), Hourly { count, ..all }.to_string());
    }
    let per_file =
        |talk: &Talk| format!("{} {}", files::stem(&talk.replayed.file), talk.replayed.interjections().len());
    row("in each recording", talks.iter().map(per_file).collect::<Vec<_>>().join(", "));

    let over_voice: Share = interjections(talks).map(|(cues, spoke)| cues::someone_talks(cues, spoke.at)).collect();
    let collided: Share = interjections(talks).map(|(cues, spoke)| collides(cues, spoke.at)).collect();
    let fixed: Share = talks.iter().flat_map(|talk| fixed_wait_collisions(&talk.cues)).collect();
    row("begun over a voice", over_voice.to_string());
    row(&format!("someone starts within {COLLISION_SECONDS} s"), collided.to_string());
    row(&format!("  with a fixed {FIXED_WAIT_SECONDS} s wait"), fixed.to_string());
    println!(
        "    (over all silences of {FIXED_WAIT_SECONDS} s or more in these recordings, not at the same moments)\n"
    );
}

fn collides(cues: &[Cue], at: f64) -> bool {
    cues.iter().any(|cue| (0.0..=COLLISION_SECONDS).contains(&cues::to_millisecond(cue.start - at)))
}

/// For each silence that outlasts the fixed wait, whether speaking at the wait's end would collide.
fn fixed_wait_collisions(cues: &[Cue]) -> Vec<bool> {
    let mut collisions = Vec::new();
    let mut quiet_since = cues.first().map_or(0.0, |cue| cue.end);
    for cue in cues {
        if cues::to_millisecond(cue.start - quiet_since) >= FIXED_WAIT_SECONDS {
            collisions.push(collides(cues, quiet_since + FIXED_WAIT_SECONDS));
        }
        quiet_since = quiet_since.max(cue.end);
    }
    collisions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_start_within_half_a_second_collides() {
        let cues = cues::timed(&[(0.0, 2.0), (5.0, 6.0)]);
        assert_eq!([4.4, 4.5, 4.9, 5.2].map(|at| collides(&cues, at)), [false, true, true, false]);
    }

    #[test]
    fn the_fixed_wait_counts_silences_of_the_whole_table() {
        // Late start, an overlapped short turn, then silences of 0.3, 1.0, 0.7 and 3.0 s.
        let cues = cues::timed(&[(5.0, 10.0), (6.0, 7.0), (10.3, 11.0), (12.0, 13.0), (13.7, 14.0), (17.0, 18.0)]);
        assert_eq!(fixed_wait_collisions(&cues), [true, true, false]);
    }
}
