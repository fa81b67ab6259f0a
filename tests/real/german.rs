//! From German speech to a spoken German correction, and back to text.

use std::path::Path;

use kibitz::ears::{self, AudioFile, Recognizer};
use kibitz::language::Language;
use kibitz::persona::Roster;
use kibitz::table::protocol::Event;
use kibitz::table::{Output, Replay, Setup};
use kibitz::{audio, voice};
use kibitz_gates::Settings;
use kibitz_models::{Request, Role, Store};

use crate::scene::FACULTIES;

#[test]
fn a_spoken_german_question_gets_a_spoken_german_reply() {
    let question =
        AudioFile::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/audio/frage.ogg")).unwrap();
    let (mut spoken, mut speech) = (Vec::new(), Vec::new());
    let mut keep = |output| {
        match output {
            Output::Event(Event::Spoke(contribution)) => spoken.push(contribution.text),
            Output::Event(Event::Error { message }) => panic!("{message}"),
            Output::Event(_) => {}
            Output::Audio(samples) => speech.extend(audio::from_pcm(&samples)),
        }
        Ok(())
    };
    let setup = Setup::new(Settings::default(), Roster::built_in(), &[]).unwrap();
    Replay::with_voice(&FACULTIES, &setup, &mut keep).audio(question.map(Result::unwrap)).unwrap();
    assert!(spoken.len() == 1 && spoken[0].contains("2.962"), "{spoken:?}");

    let (recognizer, _) = Store::from_env().unwrap().load::<Recognizer>(Request::new(Role::Hearing)).unwrap();
    let heard =
        recognizer.transcribe(&audio::resample(&speech, voice::SAMPLE_RATE, ears::SAMPLE_RATE).unwrap()).unwrap().text;
    assert!(Language::detect(&heard) == Some(Language::GERMAN) && heard.contains("Deutschland"), "{heard}");
}
