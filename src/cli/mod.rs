//! The command line: a thin edge over the faculties and the table.

mod ask;
mod check;
mod demo;
mod models;
mod printing;
mod replay;
mod research;
mod say;
mod serve;
mod wake_test;

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use kibitz_gates::{Mode, Preset, Settings};
use kibitz_models::Store;

use crate::home::Home;
use crate::knowledge::{Cache, Options, QdrantServer};
use crate::persona::Roster;
use crate::table::{Faculties, Setup};
use crate::{knowledge, text_file};

const MAX_LINE_BYTES: u64 = 16 << 10;

#[derive(Parser)]
#[command(name = "kibitz", version, about = "A guest at the table that corrects false facts, with their source")]
pub enum Cli {
    /// Serve the dashboard and listen to the room
    Serve(serve::Args),
    /// Play recordings or transcripts through a table, and print what it hears and says
    Replay(replay::Args),
    /// Judge claims from stdin, one a line, against the library
    Check(check::Args),
    /// Ask a question
    Ask(ask::Args),
    /// Play a short built-in conversation through the whole pipeline
    Demo,
    /// List, fetch or choose the models
    Models(models::Args),
    /// Speak a text into a WAV file
    Say(say::Args),
    /// Try how well a name is heard
    WakeTest(wake_test::Args),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Replay(args) => return replay::run(&args),
            Self::Serve(args) => serve::run(args),
            Self::Check(args) => check::run(&args),
            Self::Ask(args) => ask::run(&args),
            Self::Demo => demo::run(),
            Self::Models(args) => models::run(args),
            Self::Say(args) => say::run(args),
            Self::WakeTest(args) => wake_test::run(&args),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints the error with its causes as one line.
pub fn complain(error: &anyhow::Error) -> ExitCode {
    eprintln!("kibitz: {}", format!("{error:#}").replace('\n', " "));
    ExitCode::FAILURE
}

#[derive(clap::Args, Debug)]
struct LibraryOption {
    /// Folder of documents: Markdown, text, HTML, PDF, DOCX [default: `library` in the data folder]
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    /// Keep the vectors on this Qdrant server (its gRPC address); a key goes in KIBITZ_QDRANT_KEY
    #[arg(long, value_name = "URL", env = "KIBITZ_QDRANT_URL", hide_env_values = true)]
    qdrant: Option<String>,
}

impl LibraryOption {
    /// Its absolute path. This fails at once for a missing folder, before any model is fetched.
    fn folder(&self, home: &Home) -> Result<PathBuf> {
        knowledge::resolve(&self.library.clone().unwrap_or_else(|| home.library()))
    }

    fn open_unindexed(&self, home: &Home, cache: Cache) -> Result<Faculties> {
        let key = std::env::var("KIBITZ_QDRANT_KEY").ok().filter(|key| !key.is_empty());
        let url = self.qdrant.as_deref().filter(|url| !url.is_empty());
        let qdrant = url.map(|url| QdrantServer::new(url, key.as_deref())).transpose()?;
        let options = Options { qdrant, cache, ..Options::default() };
        Faculties::open_unindexed(Store::from_env()?, &self.folder(home)?, &home.index(), options)
    }

    fn open(&self, home: &Home, cache: Cache) -> Result<Faculties> {
        let faculties = self.open_unindexed(home, cache)?;
        faculties.sense.library().catch_up().finish()?;
        faculties.problems().iter().for_each(|problem| eprintln!("kibitz: left out: {problem}"));
        Ok(faculties)
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ModeOption {
    /// Follow the talk, and speak up when it is worth it
    Ambient,
    /// Speak only when called by name
    Wake,
}

#[derive(clap::Args, Debug)]
struct TableOptions {
    #[command(flatten)]
    library: LibraryOption,
    #[command(flatten)]
    research: research::Options,
    #[arg(long, value_enum, default_value_t = ModeOption::Ambient)]
    mode: ModeOption,
    /// 0 shows cards and never speaks unprompted
    #[arg(long, value_name = "0-100", default_value_t = Settings::DEFAULT_TALKATIVENESS)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(Settings::MAX_TALKATIVENESS)))]
    talkativeness: u8,
    /// Keep empathy to cards
    #[arg(long)]
    office: bool,
    /// Who sits at the table; up to four [default: Sherlock]
    #[arg(long = "persona", value_name = "NAME", value_delimiter = ',')]
    personas: Vec<String>,
}

impl TableOptions {
    fn setup(&self, home: &Home) -> Result<Setup> {
        let mode = match self.mode {
            ModeOption::Ambient => Mode::Ambient,
            ModeOption::Wake => Mode::Wake,
        };
        let kinds = if self.office { Preset::Office } else { Preset::Home }.kinds();
        Setup::new(Settings { mode, talkativeness: self.talkativeness, kinds }, roster(home), &self.personas)
    }
}

fn roster(home: &Home) -> Roster {
    let roster = Roster::built_in().reloaded(&home.personas());
    roster.problems.iter().for_each(|problem| eprintln!("kibitz: {problem}"));
    roster
}

/// The lines of stdin that are not blank, each as soon as it is there.
fn input_lines() -> impl Iterator<Item = Result<String>> {
    let mut input = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(io::stdin()));
    let lines = (1..).map_while(move |number: u64| {
        let mut line = Vec::new();
        let read = io::Read::take(&mut input, MAX_LINE_BYTES + 1).read_until(b'\n', &mut line);
        let decode = |length: usize| {
            ensure!(length as u64 <= MAX_LINE_BYTES, "line {number} is longer than 16 KiB; give one sentence a line");
            ensure!(!line.contains(&0), "line {number} does not look like text; save it as UTF-8");
            Ok(text_file::decode(&line).trim().to_owned())
        };
        (!matches!(read, Ok(0))).then(|| read.context("cannot read stdin").and_then(decode))
    });
    lines.filter(|line| !line.as_ref().is_ok_and(String::is_empty))
}
