//! Counts and lists what leaves the machine while people talk.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::interval::Hourly;
use crate::research::Through;
use crate::runs::{Replay, Runner};
use crate::{cues, files, talk};

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/talk
    set: String,
    /// Only these recordings, named without their extension
    #[arg(long, value_delimiter = ',', value_name = "NAME,NAME")]
    only: Vec<String>,
    #[command(flatten)]
    runner: Runner,
}

pub fn run(options: &Options) -> Result<()> {
    let mut replays = Vec::new();
    for (library, mut files) in talk::files_by_library(&options.data, &options.set)? {
        files.retain(|file| options.only.is_empty() || options.only.contains(&files::stem(file)));
        let replay = Replay { files, library: Some(library), through: Some(Through::Wikipedia), ..Replay::default() };
        replays.extend(Some(replay).filter(|replay| !replay.files.is_empty()));
    }
    ensure!(!replays.is_empty(), "no recording is selected; check --only");
    let replayed = options.runner.replay(&replays)?;

    let mut seconds = 0.0;
    for recording in &replayed {
        let name = files::stem(&recording.file);
        let cues = cues::read(&options.data.join("talk").join(&options.set).join(format!("{name}.vtt")))?;
        seconds += cues::duration(&cues);
        for (at, source, terms) in recording.queries() {
            let last_line = cues.iter().rfind(|cue| cue.end <= at).map_or("", |cue| &cue.text);
            println!("{name} {at:.1} s {source}: {terms}\n    after: {last_line}");
        }
    }
    let terms: Vec<_> = replayed.iter().flat_map(|recording| recording.queries().map(|(_, _, terms)| terms)).collect();
    let longest = terms.iter().map(|terms| terms.split_whitespace().count()).max().unwrap_or(0);
    println!("\n{}: {} recordings, 95% intervals in brackets", options.set, replayed.len());
    println!("  {:<24}{}", "queries", Hourly { count: terms.len(), hours: seconds / 3600.0 });
    println!("  {:<24}{}", "different ones", terms.iter().collect::<HashSet<_>>().len());
    println!("  {:<24}{longest}", "words in the longest");
    Ok(())
}
