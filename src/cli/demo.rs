//! `kibitz demo`: two synthetic voices talk, and the whole pipeline listens.

use std::fs;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use kibitz_gates::{Kind, Settings};
use kibitz_models::Store;

use super::printing::describe;
use crate::language::Language;
use crate::persona::Roster;
use crate::table::protocol::Event;
use crate::table::{Faculties, Output, Replay, Setup};
use crate::voice::Voice;
use crate::{audio, ears, voice};

const ARTICLE: &str = "# Golden Gate Bridge\n\nThe Golden Gate Bridge spans the entrance to San Francisco Bay. \
    The bridge opened in 1937, after four years of work. Its orange paint makes it easier to see in fog.\n";
/// A voice, its line, and the seconds of silence after it.
const CONVERSATION: [(&str, &str, f32); 3] = [
    ("ljspeech", "We walked across the Golden Gate Bridge last summer.", 0.6),
    ("john", "Lucky you. Was it very windy up there?", 0.6),
    ("ljspeech", "Terribly. You know, the bridge opened in 1962.", 3.0),
];

pub fn run() -> Result<()> {
    let (store, folder) = (Store::from_env()?, tempfile::tempdir().context("cannot create a temporary folder")?);
    let library = folder.path().join("library");
    fs::create_dir(&library)
        .and_then(|()| fs::write(library.join("golden-gate-bridge.md"), ARTICLE))
        .with_context(|| format!("cannot write to {}; free some space there", library.display()))?;
    let mut room = Vec::new();
    for (voice, line, pause) in CONVERSATION {
        let speech = Voice::load(&store, Language::ENGLISH, Some(voice))?.speak_all(line)?;
        room.push(audio::resample(&speech, voice::SAMPLE_RATE, ears::SAMPLE_RATE)?);
        room.push(vec![0.0; (pause * ears::SAMPLE_RATE as f32) as usize]);
    }

    writeln!(
        io::stdout(),
        "The library holds one article:\n\n{ARTICLE}\nTwo synthetic voices talk. Times are in seconds.\n"
    )?;
    let mut corrected = false;
    let mut show = |output| {
        let Output::Event(event) = output else { return Ok(()) };
        match &event {
            Event::Error { message } => bail!(message.clone()),
            Event::Decision { speak: false, .. } => return Ok(()),
            Event::Spoke(contribution) => corrected |= contribution.kind == Kind::Correction,
            _ => {}
        }
        describe(&event).map_or(Ok(()), |line| Ok(writeln!(io::stdout(), "{line}")?))
    };
    let faculties = Arc::new(Faculties::open(store, &library, &folder.path().join("index"))?);
    let setup = Setup::new(Settings::default(), Roster::built_in(), &[])?;
    Replay::with_voice(&faculties, &setup, &mut show).audio(room.into_iter())?;
    ensure!(corrected, "the false claim was not corrected; see `kibitz models` for which models are in use");
    Ok(())
}
