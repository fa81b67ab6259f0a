//! One conversation: drives the gates and carries out what they decide.
//!
//! A [`Table`] has no clock, thread or socket. It takes an [`Input`] with the time and returns [`Effects`]: what to
//! tell the room, jobs for the models, and trips to the network. `live` drives it in real time and `replay` on a
//! recording's clock.

mod addressed;
mod conversation;
mod draft;
mod errands;
mod faculties;
mod hearing;
mod jobs;
mod live;
mod mouth;
mod overheard;
pub mod protocol;
mod recall;
mod replay;
mod research;
mod responses;
mod settings;
mod speaking;
mod trips;
mod upkeep;

use std::collections::BTreeMap;
use std::sync::Arc;

use kibitz_gates::{Event as GateEvent, Gates, Id, Mode, Time};

use self::addressed::Exchanges;
use self::conversation::Conversation;
use self::draft::Draft;
use self::errands::Errands;
pub use self::faculties::Faculties;
use self::hearing::Hearing;
use self::jobs::{Outcome, Trip, Workshop};
pub use self::live::{DEFAULT_TABLE, Host, Seat, SeatInput};
use self::mouth::Mouth;
use self::protocol::{Command, Event};
pub use self::replay::Replay;
use self::research::Wait;
pub use self::settings::Setup;
use crate::language::{Language, LanguageVotes};
use crate::persona::{Persona, Roster};
use crate::research::Researcher;
use crate::subtitles::Cue;
use crate::work::{Job, Ticket};

/// With this many lines still to transcribe or read, a driver holds back further input.
const MAX_BACKLOG: usize = 8;

enum Input {
    /// The next samples at 16 kHz. The last of them sounded just now.
    Audio(Vec<f32>),
    AudioEnded,
    /// For transcripts, which come without sound.
    Voice(bool),
    Cue(Cue),
    Command(Command),
    Roster(Arc<Roster>),
    LibraryChanged,
    SourcesChanged,
    Done(Outcome),
    /// There was no room for one of its jobs.
    Refused,
    Tick,
}

#[derive(Clone, Debug)]
pub enum Output {
    Event(Event),
    /// Speech at [`crate::voice::SAMPLE_RATE`].
    Audio(Vec<i16>),
}

#[derive(Default)]
struct Effects {
    outputs: Vec<Output>,
    jobs: Vec<Job<Outcome>>,
    trips: Vec<Trip>,
}

struct Table {
    workshop: Workshop,
    roster: Arc<Roster>,
    /// Never empty.
    seated: Vec<Arc<Persona>>,
    /// How close the talk is to each seated persona's topics, smoothed.
    affinities: Vec<f32>,
    gates: Gates,
    /// Events that arise while the gates' actions are carried out wait here for their turn.
    for_gates: Vec<GateEvent>,
    hearing: Hearing,
    votes: LanguageVotes,
    conversation: Conversation,
    exchanges: Exchanges,
    researcher: Arc<Researcher>,
    errands: Errands,
    waits: Vec<Wait>,
    drafts: BTreeMap<Id, Draft>,
    mouth: Mouth,
    /// Lines being transcribed or read.
    backlog: usize,
    ticket: Ticket,
    last_id: Id,
    now: Time,
    /// When it last changed between ambient and wake mode.
    mode_since: Time,
    effects: Effects,
}

impl Table {
    fn new(faculties: Arc<Faculties>, setup: &Setup, rendering: jobs::Rendering) -> Self {
        Self {
            workshop: Workshop::new(faculties, rendering),
            roster: setup.roster.clone(),
            seated: setup.seated(),
            affinities: Vec::new(),
            gates: Gates::new(setup.settings.clone()),
            for_gates: Vec::new(),
            hearing: Hearing::default(),
            votes: LanguageVotes::default(),
            conversation: Conversation::default(),
            exchanges: Exchanges::default(),
            researcher: setup.researcher.clone(),
            errands: Errands::default(),
            waits: Vec::new(),
            drafts: BTreeMap::new(),
            mouth: Mouth::default(),
            backlog: 0,
            ticket: Ticket::default(),
            last_id: 0,
            now: Time::ZERO,
            mode_since: Time::ZERO,
            effects: Effects::default(),
        }
    }

    fn handle(&mut self, now: Time, input: Input) -> Effects {
        self.now = self.now.max(now);
        self.forget_what_is_due();
        if let Err(error) = self.apply(input) {
            self.complain(&error);
        }
        self.run_gates();
        self.research();
        std::mem::take(&mut self.effects)
    }

    fn apply(&mut self, input: Input) -> anyhow::Result<()> {
        match input {
            Input::Audio(samples) => self.listen(&samples)?,
            Input::AudioEnded => self.stop_listening(),
            Input::Voice(active) => self.voice(active, self.now),
            Input::Cue(cue) => self.hear(cue.into()),
            Input::Command(command) => self.obey(command)?,
            Input::Roster(roster) => self.change_roster(roster),
            Input::LibraryChanged => self.emit(Event::State(self.state())),
            Input::SourcesChanged => {
                self.start_research_afresh();
                self.emit(Event::State(self.state()));
            }
            Input::Done(outcome) => self.take(outcome)?,
            Input::Refused => {
                self.abandon_research();
                anyhow::bail!("too much work is waiting, so some was dropped; use fewer tables");
            }
            Input::Tick => {}
        }
        Ok(())
    }

    fn complain(&mut self, error: &anyhow::Error) {
        self.emit(Event::Error { message: format!("{error:#}") });
    }

    fn take(&mut self, outcome: Outcome) -> anyhow::Result<()> {
        match outcome {
            Outcome::Transcribed(utterance) => {
                self.backlog -= 1;
                utterance?.into_iter().for_each(|utterance| self.hear(utterance));
            }
            Outcome::Read { turn, reading } => {
                self.backlog -= 1;
                self.take_reading(turn, reading?);
                self.follow_names(turn);
            }
            Outcome::Found { place, found } => {
                if self.accepts_finding(place, &found) {
                    self.take_finding(place, found);
                }
            }
            Outcome::LookedUp { id, found } => self.take_looked_up(id, found),
            Outcome::Recalled { id, recalled } => self.take_recalled(id, recalled),
            Outcome::Reported { id, errand, report } => self.take_report(id, errand, report),
            Outcome::Indexed { id, skimmed_for, rest } => self.take_indexed(id, skimmed_for, rest),
            Outcome::Responded { id, settles } => self.take_response(id, settles),
            Outcome::Written { id, clauses, complete } => self.extend_draft(id, clauses, complete),
            Outcome::Worded { id, clauses, first } => self.reword(id, clauses, first),
            Outcome::Rendered { id, sound } => self.take_sound(id, sound),
            Outcome::Failed { id, error } => {
                // Before the draft goes, so that nobody takes what there is of it for a whole reply.
                self.complain(&error);
                id.into_iter().for_each(|id| self.drop_draft(id));
            }
        }
        Ok(())
    }

    /// The next moment at which time alone changes what the room sees or hears.
    fn next_action(&self) -> Option<Time> {
        let research = [self.errands.agenda.deadline(self.now), self.next_due_wait()];
        [self.gates.deadline(), self.mouth_deadline()].into_iter().chain(research).flatten().min()
    }

    /// When [`Input::Tick`] is due.
    fn deadline(&self) -> Option<Time> {
        let wait_ends = self.waits.iter().map(|wait| wait.until).min();
        [self.next_action(), self.conversation.next_expiry(self.mode()), wait_ends].into_iter().flatten().min()
    }

    fn is_behind(&self) -> bool {
        self.backlog >= MAX_BACKLOG
    }

    fn forget_what_is_due(&mut self) {
        if self.conversation.expire(self.now, self.mode()) {
            self.exchanges = Exchanges::default();
            self.drafts_that(Draft::is_open).into_iter().for_each(|id| self.drop_draft(id));
            self.drafts.clear();
            self.forget_research();
            self.for_gates.push(GateEvent::SittingEnded);
            self.start(self.workshop.forget(&self.ticket));
        }
    }

    fn mode(&self) -> Mode {
        self.gates.settings().mode
    }

    fn language(&self) -> Language {
        self.votes.leader().unwrap_or_else(|| self.workshop.faculties.usual_language())
    }

    fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn emit(&mut self, event: Event) {
        self.effects.outputs.push(Output::Event(event));
    }

    fn start(&mut self, job: Job<Outcome>) {
        self.effects.jobs.push(job);
    }
}
