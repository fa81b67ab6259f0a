//! How a table starts, and the commands that change it.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use kibitz_gates::{Event as GateEvent, Settings};

use super::Table;
use super::protocol::{Command, Event, SettingsChange, State};
use crate::persona::{Persona, Roster};
use crate::research::Researcher;

const MAX_PERSONAS: usize = 4;
/// A question has to fit into the language model's window with the exchanges before it.
const MAX_QUESTION_CHARACTERS: usize = 600;

/// What every new table starts with.
#[derive(Clone)]
pub struct Setup {
    pub settings: Settings,
    pub roster: Arc<Roster>,
    /// At first one that has no source.
    pub researcher: Arc<Researcher>,
    personas: Vec<String>,
}

impl Setup {
    /// Without `personas`, the default one is seated.
    pub fn new(settings: Settings, roster: Roster, personas: &[String]) -> Result<Self> {
        let personas = seat(&roster, personas)?.iter().map(|persona| persona.id.clone()).collect();
        Ok(Self { settings, roster: Arc::new(roster), researcher: Arc::default(), personas })
    }

    pub fn seated(&self) -> Vec<Arc<Persona>> {
        still_seated(&self.roster, self.personas.iter())
    }
}

fn seat(roster: &Roster, names: &[String]) -> Result<Vec<Arc<Persona>>> {
    ensure!(names.len() <= MAX_PERSONAS, "a table seats at most {MAX_PERSONAS} personas; name fewer");
    let mut seated = Vec::new();
    for name in names {
        let persona = roster.find(name)?;
        if !seated.contains(persona) {
            seated.push(persona.clone());
        }
    }
    Ok(seated)
}

/// Those of `ids` that the roster has, or else its default persona.
fn still_seated<'a>(roster: &Roster, ids: impl Iterator<Item = &'a String>) -> Vec<Arc<Persona>> {
    let seated: Vec<_> = ids.filter_map(|id| roster.all().find(|persona| persona.id == *id)).cloned().collect();
    if seated.is_empty() { vec![roster.default_persona().clone()] } else { seated }
}

impl Table {
    pub(super) fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Settings(change) => self.configure(change)?,
            Command::Research(_) => bail!("only a server can change the sources"),
            Command::Feedback { id, up } => {
                let kind = self.drafts.get(&id).map(|draft| draft.content.kind);
                self.for_gates.extend(kind.map(|kind| GateEvent::Feedback { kind, up }));
            }
            Command::Ask { text } => {
                ensure!(text.contains(char::is_alphanumeric), "the question has no words; type some");
                let length = text.chars().count();
                ensure!(
                    length <= MAX_QUESTION_CHARACTERS,
                    "the question has {length} characters; use at most {MAX_QUESTION_CHARACTERS}"
                );
                self.take_typed(&text);
            }
            Command::Stop => self.stop(),
        }
        Ok(())
    }

    fn configure(
        &mut self,
        SettingsChange { mode, talkativeness, preset, kinds, personas }: SettingsChange,
    ) -> Result<()> {
        let current = self.gates.settings();
        let mut settings = Settings {
            mode: mode.unwrap_or(current.mode),
            talkativeness: talkativeness.unwrap_or(current.talkativeness),
            kinds: preset.map_or_else(|| current.kinds.clone(), |preset| preset.kinds()),
        };
        settings.kinds.extend(kinds);
        ensure!(settings.talkativeness <= Settings::MAX_TALKATIVENESS, "talkativeness goes from 0 to 100");
        if let Some(names) = personas {
            ensure!(!names.is_empty(), "a table needs a persona; name one of: {}", self.roster.names().join(", "));
            (self.seated, self.affinities) = (seat(&self.roster, &names)?, Vec::new());
        }
        if settings.mode != self.mode() {
            self.mode_since = self.now;
        }
        self.for_gates.push(GateEvent::Configured(settings));
        self.run_gates();
        self.emit(Event::State(self.state()));
        Ok(())
    }

    pub(super) fn change_roster(&mut self, roster: Arc<Roster>) {
        for problem in
            roster.problems.iter().filter(|problem| !self.roster.problems.contains(problem)).collect::<Vec<_>>()
        {
            self.emit(Event::Error { message: problem.clone() });
        }
        self.seated = still_seated(&roster, self.seated.iter().map(|persona| &persona.id));
        self.roster = roster;
        self.emit(Event::State(self.state()));
    }

    pub(super) fn state(&self) -> Box<State> {
        let Settings { mode, talkativeness, kinds } = self.gates.settings().clone();
        let (faculties, language) = (&self.workshop.faculties, self.language());
        Box::new(State {
            mode,
            talkativeness,
            kinds,
            language,
            personas: self.seated.iter().map(|persona| persona.name.clone()).collect(),
            available_personas: self.roster.names(),
            library_documents: faculties.sense.library().documents(),
            library_progress: faculties.indexing_progress(),
            library_problems: faculties.problems(),
            research: self.research_state(),
            fallbacks: faculties.fallbacks(&self.speaker(Some(0)), language),
        })
    }
}
