//! Where results come from: the product, or a saved run.
//!
//! A saved replay is the product's output as it was printed. Before the output of each process stands one
//! `{"replay":{...}}` line that lists its files, since a file in which nothing happens may leave no event.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::events::{Event, Replayed};
use crate::files;
use crate::product::Product;
use crate::research::{Served, Through};

const HEADER_KEY: &str = "replay";

#[derive(clap::Args)]
pub struct Runner {
    #[command(flatten)]
    pub product: Product,
    /// Keep the product's raw output in this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Score a saved run again, without running any model
    #[arg(long, value_name = "FILE", conflicts_with = "save")]
    load: Option<PathBuf>,
}

/// One `kibitz replay` process.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Replay {
    pub files: Vec<PathBuf>,
    pub library: Option<PathBuf>,
    pub mode: Option<String>,
    pub talkativeness: Option<u8>,
    /// Leaves the product's own library empty, and has it find `library`'s articles on such a server.
    pub through: Option<Through>,
}

impl Runner {
    /// The saved output, or else what `produce` returns.
    pub fn output(&self, produce: impl FnOnce() -> Result<String>) -> Result<String> {
        if let Some(path) = &self.load {
            return files::read(path);
        }
        let Some(path) = &self.save else { return produce() };
        // A mistyped folder should fail now, not after the models have run.
        let folder_exists = path::absolute(path)?.parent().is_some_and(Path::is_dir);
        ensure!(folder_exists, "cannot save to {}: create its folder first", path.display());
        let output = produce()?;
        files::write(path, &output)?;
        Ok(output)
    }

    /// The events of each file. Of a saved run, only the files that `replays` ask for.
    pub fn replay(&self, replays: &[Replay]) -> Result<Vec<Replayed>> {
        let output = self.output(|| replays.iter().map(|replay| replay.run(&self.product)).collect())?;
        let mut replayed = parse(&output).context("this is not the output of a replay")?;
        replayed.retain(|file| replays.iter().any(|replay| replay.asks_for(file)));
        ensure!(!replayed.is_empty(), "the saved run holds none of these files; pass the options it was made with");
        Ok(replayed)
    }
}

impl Replay {
    fn run(&self, product: &Product) -> Result<String> {
        // Absolute, so that a saved run can be plotted from any folder.
        let files = self.files.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
        let served =
            self.through.zip(self.library.as_ref()).map(|(through, library)| Served::start(through, library, 0));
        let served = served.transpose()?;
        // New each time, so that nothing comes from the research cache of an earlier run.
        let (home, empty_library) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let library = if served.is_some() { Some(empty_library.path()) } else { self.library.as_deref() };
        let options: [(&str, Option<OsString>); 3] = [
            ("--library", library.map(Into::into)),
            ("--mode", self.mode.as_ref().map(Into::into)),
            ("--talkativeness", self.talkativeness.map(|level| level.to_string().into())),
        ];
        let mut arguments = vec![OsString::from("--json")];
        arguments.extend(options.into_iter().filter_map(|(name, value)| Some([name.into(), value?])).flatten());
        arguments.extend(served.iter().flat_map(Served::arguments).map(Into::into));
        arguments.extend(files.iter().map(Into::into));
        let header = serde_json::to_value(Self { files, ..self.clone() })?;
        let output = product.run_in(served.is_some().then(|| home.path()), "replay", &arguments, "")?;
        Ok(format!("{}\n{}\n", json!({ HEADER_KEY: header }), output.trim_end()))
    }

    /// Compares the set's folder and the file's name only, so the data may have moved since the run.
    fn asks_for(&self, replayed: &Replayed) -> bool {
        let same_file = |file: &PathBuf| file.iter().rev().take(2).eq(replayed.file.iter().rev().take(2));
        self.talkativeness.is_none_or(|level| replayed.talkativeness == Some(level)) && self.files.iter().any(same_file)
    }
}

pub fn load(path: &Path) -> Result<Vec<Replayed>> {
    parse(&files::read(path)?).with_context(|| format!("{} is not a replay kept with --save", path.display()))
}

fn parse(output: &str) -> Result<Vec<Replayed>> {
    let mut replayed = Vec::new();
    for line in files::parse_json_lines::<Value>(output)? {
        if let Some(header) = line.get(HEADER_KEY) {
            let Replay { files, talkativeness, .. } = Replay::deserialize(header)?;
            replayed.extend(files.into_iter().map(|file| Replayed { file, talkativeness, events: Vec::new() }));
        } else {
            let file = line["file"].as_str().context("an event names no file")?;
            let owner = replayed.iter_mut().rfind(|replayed| replayed.file == Path::new(file));
            let owner = owner.with_context(|| format!("{file} was not part of the run"))?;
            owner.events.push(Event::deserialize(&line).with_context(|| format!("bad event {line}"))?);
        }
    }
    Ok(replayed)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SWEEP: &str = r#"{"replay":{"files":["/data/en/a.vtt","/data/en/b.vtt"],"talkativeness":20}}
{"file":"/data/en/a.vtt","type":"voice","at":1.0,"active":true}
{"replay":{"files":["/data/en/a.vtt"],"talkativeness":70}}
{"file":"/data/en/a.vtt","type":"spoke","id":1,"at":4.0,"kind":"remark","text":"Well."}
"#;

    #[test]
    fn events_go_to_the_process_that_printed_them_and_quiet_files_are_kept() {
        let replayed = parse(SWEEP).unwrap();
        let counts: Vec<_> = replayed.iter().map(|file| (file.talkativeness, file.interjections().len())).collect();
        assert_eq!(counts, [(Some(20), 0), (Some(20), 0), (Some(70), 1)]);
    }

    #[test]
    fn a_saved_file_matches_after_a_move_but_not_in_another_set_or_at_another_level() {
        let saved = &parse(SWEEP).unwrap()[0];
        let asks = |file: &str, talkativeness| {
            Replay { files: vec![file.into()], talkativeness, ..Replay::default() }.asks_for(saved)
        };
        assert!(asks("moved/en/a.vtt", None) && asks("moved/en/a.vtt", Some(20)));
        assert!(!asks("/data/de/a.vtt", None) && !asks("/data/en/a.wav", None) && !asks("/data/en/a.vtt", Some(70)));
    }

    #[test]
    fn a_malformed_spoke_event_is_an_error_and_not_silence() {
        assert!(parse(&SWEEP.replace(r#""at":4.0,"#, "")).is_err());
        assert!(parse("not json").is_err());
    }
}
