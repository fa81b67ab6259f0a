//! Keeps a server's library in step with its folder, in the time that the tables leave.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::Faculties;
use crate::knowledge::{CatchUp, Progress, STEP, Stage};
use crate::work::{Job, Priority, Scheduler, Step, Ticket};

/// A small library is worth this wait at the start: without it, the first claims would go unchecked.
const HEAD_START: Duration = Duration::from_secs(20);
/// About what can be indexed in that time.
const FEW_FILES: usize = 500;
const FEW_SENTENCES: usize = 2500;
/// Researched articles expire without any file changing.
const ROUNDS: Duration = Duration::from_secs(3600);
const BETWEEN_NEWS: Duration = Duration::from_secs(1);

/// Returns once a small library is indexed, and at once for a large one. `changed` is called as the work goes on.
pub(super) fn start(
    faculties: Arc<Faculties>,
    scheduler: Scheduler,
    changed: impl Fn() + Clone + Send + 'static,
) -> Result<()> {
    let library = faculties.sense.library().clone();
    let (signal, signals) = mpsc::sync_channel(1);
    let on_change = signal.clone();
    let watch = library.watch(move || on_change.try_send(()).unwrap_or_default());
    let watch = watch.inspect_err(|error| eprintln!("kibitz: {error:#}; changes in the library may take an hour"));

    let (mut catch_up, began) = (library.catch_up(), Instant::now());
    let is_large = |Progress { stage, total, .. }| match stage {
        Stage::Reading => total > FEW_FILES,
        Stage::Embedding => total > FEW_SENTENCES,
        _ => false,
    };
    let mut progress = catch_up.step()?;
    while !progress.is_finished() && !is_large(progress) && began.elapsed() < HEAD_START {
        progress = catch_up.step()?;
    }
    if !progress.is_finished() {
        eprintln!("The library is being indexed in the background. The dashboard shows how far it has come.");
    }
    faculties.note_indexing(Ok(progress));

    std::thread::Builder::new().name("upkeep".into()).spawn(move || {
        let _kept = (watch, signal);
        loop {
            // The next round replaces this one, and goes on where it stopped.
            let ticket = Ticket::default();
            let _ = scheduler.submit(job(&ticket, catch_up, faculties.clone(), changed.clone()));
            let _ = signals.recv_timeout(ROUNDS);
            if let Err(error) = library.expire(SystemTime::now()) {
                faculties.note_indexing(Err(error));
            }
            catch_up = library.catch_up();
        }
    })?;
    Ok(())
}

fn job(
    ticket: &Ticket,
    mut catch_up: CatchUp,
    faculties: Arc<Faculties>,
    changed: impl Fn() + Send + 'static,
) -> Job<()> {
    let mut told = Instant::now();
    Job::new(Priority::Upkeep, ticket, move || {
        let progress = catch_up.step();
        let last = progress.as_ref().map_or(true, Progress::is_finished);
        faculties.note_indexing(progress);
        if last {
            faculties.problems().iter().for_each(|problem| eprintln!("kibitz: left out: {problem}"));
        }
        if last || told.elapsed() >= BETWEEN_NEWS {
            told = Instant::now();
            changed();
        }
        Step { output: None, cost: STEP, last }
    })
}
