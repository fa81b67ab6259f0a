//! Measures Kibitz on a folder of evaluation data, through its command line only.

mod audio;
mod claims;
mod cues;
mod events;
mod files;
mod interval;
mod plot;
mod product;
mod queries;
mod research;
mod runs;
mod scenes;
mod speak;
mod talk;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "kibitz-eval", version, about = "Measures Kibitz on a folder of evaluation data")]
enum Command {
    /// Score short labelled scenes: moments caught, wrong interjections, silences kept
    Scenes(scenes::Options),
    /// Speak scenes into a noisy, echoing room, for `scenes --audio`
    Speak(speak::Options),
    /// Count and list the interjections in long, unlabelled talk
    Talk(talk::Options),
    /// Count and list the queries that long talk sends to Wikipedia
    Queries(queries::Options),
    /// Serve the articles on loopback as Wikipedia or Kiwix would, until it is stopped
    Serve(research::Options),
    /// Score the verdicts on labelled claims
    Claims(claims::Options),
    /// Measure the word error rate, or list what is heard in noise
    Audio(audio::Options),
    /// Draw saved runs as SVG
    Plot(plot::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Scenes(options) => scenes::run(&options),
        Command::Speak(options) => speak::run(&options),
        Command::Talk(options) => talk::run(&options),
        Command::Queries(options) => queries::run(&options),
        Command::Serve(options) => research::run(&options),
        Command::Claims(options) => claims::run(&options),
        Command::Audio(options) => audio::run(&options),
        Command::Plot(options) => plot::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("kibitz-eval: {error:#}");
            ExitCode::FAILURE
        }
    }
}
