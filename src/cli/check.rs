//! `kibitz check`: the table's judge on typed claims.

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use super::printing::{as_text, cite};
use crate::home::Home;
use crate::knowledge::Cache;
use crate::language::Language;
use crate::sense::{Claim, Verdict};
use crate::table::protocol::Source;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Print one JSON verdict a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    library: super::LibraryOption,
}

#[derive(Serialize)]
struct Line {
    claim: String,
    verdict: Verdict,
    source: Option<Source>,
    /// How surely the claim is refuted, from 0 to 1.
    score: f32,
}

pub fn run(args: &Args) -> Result<()> {
    let faculties = args.library.open(&Home::from_env()?, Cache::Private)?;
    for text in super::input_lines() {
        let claim = Claim { text: text?, ..Claim::default() };
        let language = Language::detect(&claim.text).unwrap_or_else(|| faculties.usual_language());
        let finding = faculties.sense.inquiry(language).check(&claim)?;
        let source = finding.source.as_ref().map(Source::from);
        let line = Line { claim: claim.text, verdict: finding.verdict, source, score: finding.score };
        let printed = match args.json {
            true => serde_json::to_string(&line)?,
            false => {
                let source = line.source.iter().map(|source| format!("  {}", cite(source))).collect::<String>();
                as_text(&format!("{}: {}{source}", line.verdict, line.claim))
            }
        };
        writeln!(io::stdout(), "{printed}").context("cannot write the output; check that its disk has space")?;
    }
    Ok(())
}
