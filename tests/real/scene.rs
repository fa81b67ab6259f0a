//! Scripted conversations, played through a real table on virtual time.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use kibitz::persona::Roster;
use kibitz::subtitles::Cue;
use kibitz::table::protocol::{Contribution, Event};
use kibitz::table::{Faculties, Output, Replay, Setup};
use kibitz_gates::{Mode, Settings};
use kibitz_models::Store;

pub const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/library");

pub static FACULTIES: LazyLock<Arc<Faculties>> = LazyLock::new(|| {
    let index = Path::new(env!("CARGO_TARGET_TMPDIR")).join("index");
    Arc::new(Faculties::open(Store::from_env().unwrap(), Path::new(LIBRARY), &index).unwrap())
});

#[derive(Default)]
pub struct Scene {
    cues: Vec<Cue>,
    now: Duration,
    pub settings: Settings,
    pub personas: Vec<String>,
}

pub struct Played(pub Vec<Event>);

impl Scene {
    pub fn wake_mode(mut self) -> Self {
        self.settings.mode = Mode::Wake;
        self
    }

    /// The next line follows after 0.3 s, which is no lull.
    pub fn say(mut self, text: &str) -> Self {
        let end = self.now + Duration::from_millis(300) * text.split(' ').count() as u32;
        self.cues.push(Cue { start: self.now, end, speaker: None, text: text.to_owned() });
        self.now = end;
        self.wait(0.3)
    }

    pub fn wait(mut self, seconds: f64) -> Self {
        self.now += Duration::from_secs_f64(seconds);
        self
    }

    pub fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    pub fn play(&self) -> Played {
        let setup = Setup::new(self.settings.clone(), Roster::built_in(), &self.personas).unwrap();
        let mut events = Vec::new();
        let mut keep = |output| {
            match output {
                Output::Event(Event::Error { message }) => panic!("{message}"),
                Output::Event(event) => events.push(event),
                Output::Audio(_) => {}
            }
            Ok(())
        };
        Replay::new(&FACULTIES, &setup, &mut keep).cues(self.cues.clone()).unwrap();
        Played(events)
    }
}

impl Played {
    pub fn spoken(&self) -> Vec<&Contribution> {
        self.0.iter().filter_map(|event| if let Event::Spoke(spoke) = event { Some(spoke) } else { None }).collect()
    }

    pub fn cards(&self) -> Vec<&Contribution> {
        self.0
            .iter()
            .filter_map(|it| if let Event::Card { contribution, .. } = it { Some(contribution) } else { None })
            .collect()
    }

    pub fn count(&self, is_it: impl Fn(&Event) -> bool) -> usize {
        self.0.iter().filter(|event| is_it(event)).count()
    }

    /// It spoke exactly this often, each time with the kind and the words given.
    #[track_caller]
    pub fn assert_said(&self, expected: &[(&str, &str)]) {
        let spoken = self.spoken();
        let fits = |(said, (kind, words)): (&&Contribution, &(&str, &str))| {
            said.kind.to_string() == *kind && said.text.contains(words)
        };
        assert!(
            spoken.len() == expected.len() && spoken.iter().zip(expected).all(fits),
            "expected {expected:?}, got {spoken:#?}"
        );
    }
}
