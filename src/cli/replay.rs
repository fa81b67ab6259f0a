//! `kibitz replay`: recordings and transcripts, each as a fresh conversation.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::printing::describe;
use crate::ears::AudioFile;
use crate::home::Home;
use crate::knowledge::Cache;
use crate::subtitles::{self, Cue};
use crate::table::protocol::Event;
use crate::table::{Output, Replay};
use crate::text_file;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Print one JSON event a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: super::TableOptions,
    /// Audio (WAV, FLAC, MP3, Ogg Vorbis, M4A), WebVTT or SRT
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

enum Recording {
    Audio(Box<AudioFile>),
    Cues(Vec<Cue>),
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    event: &'a Event,
}

/// A bad file or a failed job is reported and fails the run, but the other files are still played.
pub fn run(args: &Args) -> Result<ExitCode> {
    let home = Home::from_env()?;
    let mut setup = args.table.setup(&home)?;
    setup.researcher = args.table.research.for_a_replay(home.research()?)?;
    super::research::ensure_allowed(&args.table.research, &setup.researcher)?;
    args.table.library.folder(&home)?;
    let (mut faculties, mut code) = (None, ExitCode::SUCCESS);
    for path in &args.files {
        let recording = match open(path) {
            Ok(recording) => recording,
            Err(error) => {
                code = super::complain(&error);
                continue;
            }
        };
        let faculties = match &faculties {
            Some(faculties) => faculties,
            None => faculties.insert(Arc::new(args.table.library.open(&home, Cache::Private)?)),
        };
        let file = path.to_string_lossy();
        if !args.json && args.files.len() > 1 {
            writeln!(io::stdout(), "{file}")?;
        }
        faculties.sense.library().forget_research()?;
        let mut errors = Vec::new();
        let mut print = |output| match output {
            Output::Event(Event::Error { message }) => {
                errors.push(anyhow!("{file}: {message}"));
                Ok(())
            }
            Output::Event(event) => print(&file, &event, args.json),
            Output::Audio(_) => Ok(()),
        };
        let replay = Replay::new(faculties, &setup, &mut print);
        match recording {
            Recording::Cues(cues) => replay.cues(cues)?,
            Recording::Audio(audio) => {
                let sound = audio.map_while(|chunk| chunk.map_err(|error| code = super::complain(&error)).ok());
                replay.audio(sound)?;
            }
        }
        // A broken model fails in the same way on every line.
        errors.dedup_by_key(|error| error.to_string());
        errors.iter().for_each(|error| code = super::complain(error));
    }
    Ok(code)
}

fn open(path: &Path) -> Result<Recording> {
    if !subtitles::looks_like_subtitles(path) {
        return Ok(Recording::Audio(Box::new(AudioFile::open(path)?)));
    }
    Ok(Recording::Cues(subtitles::parse(&text_file::read(path)?).with_context(|| path.display().to_string())?))
}

fn print(file: &str, event: &Event, json: bool) -> Result<()> {
    let Some(description) = describe(event) else { return Ok(()) };
    let line = if json { serde_json::to_string(&Line { file, event })? } else { description };
    writeln!(io::stdout(), "{line}").context("cannot write the output; check that its disk has space")
}
