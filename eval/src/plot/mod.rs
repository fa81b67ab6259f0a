//! Draws saved runs.

mod chart;

use std::path::PathBuf;

use anyhow::{Context, Result};

use self::chart::Line;
use crate::events::Replayed;
use crate::{files, runs, scenes, talk};

#[derive(clap::Args)]
pub struct Options {
    chart: Chart,
    /// The SVG file to write
    out: PathBuf,
    /// One line each. The data must still lie where the run found it
    #[arg(required = true, value_name = "NAME=SAVED_RUN")]
    lines: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Chart {
    /// Caught against wrong as a bar on confidence rises, from `scenes --save`
    Caught,
    /// Interjections an hour against talkativeness, from `talk --sweep --save`
    Talkativeness,
}

impl Chart {
    fn axis_titles(self) -> (&'static str, &'static str) {
        match self {
            Self::Caught => ("Wrong interjections", "Moments caught"),
            Self::Talkativeness => ("Talkativeness", "Interjections an hour"),
        }
    }

    fn points(self, replayed: Vec<Replayed>) -> Result<Vec<(f64, f64)>> {
        match self {
            Self::Caught => Ok(scenes::trade_off(&replayed)?
                .into_iter()
                .map(|(wrong, caught)| (wrong as f64, caught as f64))
                .collect()),
            Self::Talkativeness => talk::by_talkativeness(replayed)?
                .into_iter()
                .map(|(level, talks)| {
                    let level = level.context("the run states no talkativeness; make it with `talk --sweep`")?;
                    Ok((f64::from(level), talk::hourly(&talks).value()))
                })
                .collect(),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let line = |argument: &String| {
        let (name, path) = argument.split_once('=').with_context(|| format!("write {argument} as NAME=SAVED_RUN"))?;
        Ok(Line { name: name.to_owned(), points: options.chart.points(runs::load(path.as_ref())?)? })
    };
    let lines = options.lines.iter().map(line).collect::<Result<Vec<_>>>()?;
    let (x_title, y_title) = options.chart.axis_titles();
    files::write(&options.out, &chart::draw(x_title, y_title, &lines))
}
