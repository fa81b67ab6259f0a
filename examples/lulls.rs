//! How often somebody would start talking just as Kibitz does, had it a correction ready at every silence.
//!
//! Real talk gives too few interjections to tell, so this asks the gates at each silence of some transcripts.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use kibitz::language::sentences;
use kibitz::{subtitles, text_file};
use kibitz_gates::{Event, Gates, Kind, Settings};

const COLLISION: Duration = Duration::from_millis(500);
const FIXED_WAIT: Duration = Duration::from_millis(700);

#[derive(Parser)]
struct Args {
    /// WebVTT or SRT
    #[arg(required = true)]
    transcripts: Vec<PathBuf>,
}

fn main() -> Result<()> {
    // For each silence that was taken, how long it went on.
    let (mut by_gates, mut by_fixed_wait) = (Vec::new(), Vec::new());
    for path in Args::parse().transcripts {
        let mut gates = Gates::new(Settings::default());
        let mut last: Option<subtitles::Cue> = None;
        for cue in subtitles::parse(&text_file::read(&path)?)? {
            if let Some(last) = last.as_ref().filter(|last| last.end < cue.start) {
                let finished = sentences::is_finished(&last.text);
                let line = Event::Line { finished, embedding: Vec::new(), substance: 0.0 };
                gates.handle_all(last.end, [line, Event::VoiceStopped { since: last.end }]);
                by_gates.extend(gates.lull(Kind::Correction).and_then(|lull| cue.start.checked_sub(lull)));
                by_fixed_wait.extend(cue.start.checked_sub(last.end + FIXED_WAIT));
            }
            gates.handle(cue.start, Event::VoiceStarted);
            last = last.filter(|last| last.end > cue.end).or(Some(cue));
        }
    }
    for (name, rests) in [("the gates", by_gates), ("a fixed 0.7 s wait", by_fixed_wait)] {
        let collided = rests.iter().filter(|rest| **rest <= COLLISION).count();
        println!("{name}: {collided} of {} collide, {:.1}%", rests.len(), 100.0 * collided as f64 / rests.len() as f64);
    }
    Ok(())
}
