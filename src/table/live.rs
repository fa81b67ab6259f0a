//! Drives tables in real time: one task each, with seats for the clients.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use super::jobs::{Outcome, Rendering};
use super::protocol::{Command, Event};
use super::{Faculties, Input, Output, Setup, Table, upkeep};
use crate::audio;
use crate::home::Home;
use crate::persona::Roster;
use crate::research::Preferences;
use crate::work::{Scheduler, Step};

/// The table of a client that names none. It never has to make room, so it keeps its settings.
pub const DEFAULT_TABLE: &str = "default";
const MAX_TABLES: usize = 16;
const MAX_SEATS: usize = 16;
/// Entries of at most 100 ms of sound.
const INBOX: usize = 64;
/// About 20 s of speech.
const OUTBOX: usize = 512;
/// A microphone that sends nothing for this long is muted or gone, and another may take over.
const STALLED: Duration = Duration::from_secs(1);
const PERSONA_CHECKS: Duration = Duration::from_secs(2);

/// All tables of one server.
#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    faculties: Arc<Faculties>,
    scheduler: Scheduler,
    setup: Setup,
    home: Home,
    roster: watch::Sender<Arc<Roster>>,
    library_changed: watch::Sender<()>,
    sources_changed: watch::Sender<()>,
    tables: Mutex<HashMap<String, Door>>,
}

/// The way to a table's task, which ends when its door and its seats are gone.
struct Door {
    inbox: mpsc::Sender<Message>,
    arrivals: mpsc::UnboundedSender<mpsc::Sender<Output>>,
    /// Every seat holds a clone.
    seats: Arc<()>,
    last_joined: Instant,
    /// A table that was only typed at, as by `kibitz ask`, is the first to make room.
    has_listened: Arc<AtomicBool>,
}

pub struct Seat {
    pub input: SeatInput,
    /// Starts with the table's state, and closes if the client falls behind.
    pub output: mpsc::Receiver<Output>,
}

pub struct SeatInput {
    host: Host,
    inbox: mpsc::Sender<Message>,
    /// Tells this seat's sound from that of the others.
    identity: Arc<()>,
    has_listened: Arc<AtomicBool>,
    _counted: Arc<()>,
}

enum Message {
    Audio(Weak<()>, Vec<i16>),
    Command(Command),
}

impl SeatInput {
    /// Waits while the table is behind.
    pub async fn audio(&self, samples: Vec<i16>) -> Result<()> {
        self.has_listened.store(true, Ordering::Relaxed);
        self.send(Message::Audio(Arc::downgrade(&self.identity), samples)).await
    }

    pub async fn command(&self, command: Command) -> Result<()> {
        match command {
            Command::Research(change) => self.host.change_sources(&change),
            command => self.send(Message::Command(command)).await,
        }
    }

    async fn send(&self, message: Message) -> Result<()> {
        self.inbox.send(message).await.map_err(|_| anyhow!("the table has ended; reconnect"))
    }
}

impl Host {
    /// Loads the models, which blocks. The library and the user's personas are watched for edits.
    pub fn open(faculties: Faculties, setup: Setup, home: Home) -> Result<Self> {
        faculties.prepare(&setup.roster, &setup.seated())?;
        let shared = Arc::new(Shared {
            faculties: Arc::new(faculties),
            scheduler: Scheduler::start().context("cannot start the models' thread")?,
            roster: watch::Sender::new(setup.roster.clone()),
            library_changed: watch::Sender::new(()),
            sources_changed: watch::Sender::new(()),
            setup,
            home,
            tables: Mutex::default(),
        });
        let library_changed = shared.library_changed.clone();
        upkeep::start(shared.faculties.clone(), shared.scheduler.clone(), move || library_changed.send_replace(()))?;
        let (roster, personas) = (shared.roster.clone(), shared.home.personas());
        std::thread::Builder::new().name("personas".into()).spawn(move || {
            loop {
                std::thread::sleep(PERSONA_CHECKS);
                let before = roster.borrow().clone();
                let after = before.reloaded(&personas);
                if after != *before {
                    after.problems.iter().for_each(|problem| eprintln!("kibitz: {problem}"));
                    roster.send_replace(Arc::new(after));
                }
            }
        })?;
        Ok(Self(shared))
    }

    pub fn join(&self, name: &str) -> Result<Seat> {
        let mut tables = self.0.tables.lock();
        tables.retain(|_, door| !door.inbox.is_closed());
        if !tables.contains_key(name) && tables.len() >= MAX_TABLES {
            let empty =
                tables.iter().filter(|(name, door)| *name != DEFAULT_TABLE && Arc::strong_count(&door.seats) == 1);
            let oldest = empty
                .min_by_key(|(_, door)| (door.has_listened.load(Ordering::Relaxed), door.last_joined))
                .map(|(name, _)| name.clone());
            tables.remove(&oldest.with_context(|| format!("all {MAX_TABLES} tables are taken; join one of them"))?);
        }
        let door = tables.entry(name.to_owned()).or_insert_with(|| self.open_table());
        ensure!(Arc::strong_count(&door.seats) <= MAX_SEATS, "all {MAX_SEATS} seats are taken; join another table");
        let (outbox, output) = mpsc::channel(OUTBOX);
        door.arrivals.send(outbox).map_err(|_| anyhow!("the table has ended; reconnect"))?;
        door.last_joined = Instant::now();
        let input = SeatInput {
            host: self.clone(),
            inbox: door.inbox.clone(),
            identity: Arc::default(),
            has_listened: door.has_listened.clone(),
            _counted: door.seats.clone(),
        };
        Ok(Seat { input, output })
    }

    /// Only what is changed here is saved, and not what the command line has set for this run.
    fn change_sources(&self, change: &Preferences) -> Result<()> {
        let Shared { setup, home, sources_changed, .. } = &*self.0;
        setup.researcher.change(change, || home.save_research(&home.research()?.changed_by(change)))?;
        sources_changed.send_replace(());
        Ok(())
    }

    fn open_table(&self) -> Door {
        let (inbox, messages) = mpsc::channel(INBOX);
        let (arrivals, arrived) = mpsc::unbounded_channel();
        // No longer than the table's jobs and trips, which are bounded.
        let (results, done) = mpsc::unbounded_channel();
        let mut roster = self.0.roster.subscribe();
        let mut setup = self.0.setup.clone();
        setup.roster = roster.borrow_and_update().clone();
        let task = Task {
            table: Table::new(self.0.faculties.clone(), &setup, Rendering::Voice),
            scheduler: self.0.scheduler.clone(),
            results,
            library_changed: self.0.library_changed.subscribe(),
            sources_changed: self.0.sources_changed.subscribe(),
            opened: Instant::now(),
            seats: Vec::new(),
            microphone: None,
        };
        tokio::spawn(task.run(messages, arrived, done, roster));
        Door { inbox, arrivals, seats: Arc::default(), last_joined: Instant::now(), has_listened: Arc::default() }
    }
}

struct Task {
    table: Table,
    scheduler: Scheduler,
    results: mpsc::UnboundedSender<Outcome>,
    library_changed: watch::Receiver<()>,
    sources_changed: watch::Receiver<()>,
    opened: Instant,
    seats: Vec<mpsc::Sender<Output>>,
    /// The seat whose sound is heard, and when it last sent some. Two streams mixed would be noise.
    microphone: Option<(Weak<()>, Instant)>,
}

impl Task {
    async fn run(
        mut self,
        mut messages: mpsc::Receiver<Message>,
        mut arrived: mpsc::UnboundedReceiver<mpsc::Sender<Output>>,
        mut done: mpsc::UnboundedReceiver<Outcome>,
        mut roster: watch::Receiver<Arc<Roster>>,
    ) {
        loop {
            let listening = !self.table.is_behind();
            let stalls = self.microphone.as_ref().filter(|_| listening).map(|(_, sent)| *sent + STALLED);
            let deadline = self.table.deadline().map(|deadline| self.opened + deadline);
            tokio::select! {
                biased;
                Some(seat) = arrived.recv() => self.seat(seat),
                Ok(()) = self.sources_changed.changed() => self.handle(Input::SourcesChanged),
                Ok(()) = self.library_changed.changed() => self.handle(Input::LibraryChanged),
                Some(outcome) = done.recv() => self.handle(Input::Done(outcome)),
                message = messages.recv(), if listening => match message {
                    Some(Message::Audio(seat, samples)) => self.hear(seat, &samples),
                    Some(Message::Command(command)) => self.handle(Input::Command(command)),
                    None => return self.close(),
                },
                () = until(deadline) => self.handle(Input::Tick),
                () = until(stalls) => {
                    self.microphone = None;
                    self.handle(Input::AudioEnded);
                }
                Ok(()) = roster.changed() => {
                    let roster = roster.borrow_and_update().clone();
                    self.handle(Input::Roster(roster));
                }
            }
        }
    }

    fn seat(&mut self, seat: mpsc::Sender<Output>) {
        // The list of queries tells the time, which stands still at a table without input.
        self.handle(Input::Tick);
        let greeting = [Event::State(self.table.state()), self.table.queries()];
        if greeting.into_iter().all(|event| seat.try_send(Output::Event(event)).is_ok()) {
            self.seats.retain(|seat| !seat.is_closed());
            self.seats.push(seat);
        }
    }

    fn hear(&mut self, seat: Weak<()>, samples: &[i16]) {
        if self.microphone.as_ref().is_some_and(|(current, _)| !current.ptr_eq(&seat)) {
            if self
                .microphone
                .take_if(|(current, sent)| current.strong_count() == 0 || sent.elapsed() > STALLED)
                .is_none()
            {
                return;
            }
            self.handle(Input::AudioEnded);
        }
        self.microphone = Some((seat, Instant::now()));
        self.handle(Input::Audio(audio::from_pcm(samples)));
    }

    fn handle(&mut self, input: Input) {
        let (effects, mut refused) = (self.table.handle(self.opened.elapsed(), input), false);
        for trip in effects.trips {
            let results = self.results.clone();
            // The table may be gone by then.
            trip.start(move |outcome| drop(results.send(outcome)));
        }
        for job in effects.jobs {
            let results = self.results.clone();
            let job = job.map(move |step| {
                let Step { output, cost, last } = step();
                let table_is_gone = output.is_some_and(|outcome| results.send(outcome).is_err());
                Step { output: None, cost, last: last || table_is_gone }
            });
            refused |= !self.scheduler.submit(job);
        }
        for output in effects.outputs {
            self.seats.retain(|seat| seat.try_send(output.clone()).is_ok());
        }
        if refused {
            self.handle(Input::Refused);
        }
    }

    fn close(self) {
        let workshop = self.table.workshop;
        tokio::task::spawn_blocking(move || workshop.forget(&Default::default()).step().last);
    }
}

async fn until(moment: Option<Instant>) {
    match moment {
        Some(moment) => sleep_until(moment).await,
        None => std::future::pending().await,
    }
}
