//! Drives a table on the clock of a recording.
//!
//! The jobs are real, but each step's result arrives at its start plus its modelled cost. So a replay is fast and
//! repeatable, and no quicker on the draw than a live table. Only the network takes the time that it really takes.

use std::sync::Arc;

use anyhow::Result;
use kibitz_gates::Time;

use super::hearing::length_of;
use super::jobs::{Outcome, Rendering};
use super::protocol::{Command, Event};
use super::trips::Trips;
use super::{Faculties, Input, Output, Setup, Table};
use crate::subtitles::Cue;
use crate::work::Queue;

/// 32 ms, about what a microphone sends at a time.
const CHUNK: usize = 512;

/// One fresh conversation.
pub struct Replay<'a> {
    table: Table,
    jobs: Queue<Outcome>,
    /// When the step that is under way ends, and its result.
    running: Option<(Time, Option<Outcome>)>,
    trips: Trips,
    /// Something has been said or shown.
    has_contributed: bool,
    now: Time,
    sink: &'a mut dyn FnMut(Output) -> Result<()>,
}

impl<'a> Replay<'a> {
    /// Its speech is silence of the right length.
    pub fn new(faculties: &Arc<Faculties>, setup: &Setup, sink: &'a mut dyn FnMut(Output) -> Result<()>) -> Self {
        Self::with(Table::new(faculties.clone(), setup, Rendering::Silent), sink)
    }

    pub fn with_voice(
        faculties: &Arc<Faculties>,
        setup: &Setup,
        sink: &'a mut dyn FnMut(Output) -> Result<()>,
    ) -> Self {
        Self::with(Table::new(faculties.clone(), setup, Rendering::Voice), sink)
    }

    fn with(table: Table, sink: &'a mut dyn FnMut(Output) -> Result<()>) -> Self {
        Self {
            table,
            jobs: Queue::default(),
            running: None,
            trips: Trips::default(),
            has_contributed: false,
            now: Time::ZERO,
            sink,
        }
    }

    /// Plays sound at 16 kHz.
    pub fn audio(mut self, chunks: impl Iterator<Item = Vec<f32>>) -> Result<()> {
        let mut position = 0;
        for chunk in chunks {
            for samples in chunk.chunks(CHUNK) {
                position += samples.len() as u64;
                self.feed(length_of(position), Input::Audio(samples.to_vec()))?;
            }
        }
        self.feed(self.now, Input::AudioEnded)?;
        self.finish()
    }

    /// Plays cues, sorted by their start. Each text arrives when its cue ends.
    pub fn cues(mut self, cues: Vec<Cue>) -> Result<()> {
        let mut inputs = Vec::new();
        let mut cues = cues.into_iter().peekable();
        while let Some(first) = cues.peek() {
            let mut until = first.start;
            inputs.push((until, Input::Voice(true)));
            while let Some(cue) = cues.next_if(|cue| cue.start <= until) {
                until = until.max(cue.end);
                inputs.push((cue.end, Input::Cue(cue)));
            }
            inputs.push((until, Input::Voice(false)));
        }
        inputs.sort_by_key(|(at, _)| *at);
        inputs.into_iter().try_for_each(|(at, input)| self.feed(at, input))?;
        self.finish()
    }

    /// Ends with the reply, whatever research is still under way.
    pub fn ask(mut self, text: String) -> Result<()> {
        self.handle(Input::Command(Command::Ask { text }))?;
        while !self.has_contributed && self.advance(self.table.next_action(), None)? {}
        Ok(())
    }

    fn feed(&mut self, at: Time, input: Input) -> Result<()> {
        while self.advance(self.table.deadline(), (!self.table.is_behind()).then_some(at))? {}
        self.now = self.now.max(at);
        self.handle(input)
    }

    /// The room stays silent after the recording, so what is waiting gets its lull.
    fn finish(mut self) -> Result<()> {
        while self.advance(self.table.next_action(), None)? {}
        Ok(())
    }

    /// Moves on to the end of the running step, the next report or `deadline`, if the first of them comes before `limit`.
    fn advance(&mut self, deadline: Option<Time>, limit: Option<Time>) -> Result<bool> {
        if self.running.is_none()
            && let Some(mut job) = self.jobs.pop()
        {
            let step = job.step();
            self.running = Some((self.now + step.cost, step.output));
            if !step.last {
                self.jobs.resume(job);
            }
        }
        let next = self.running.iter().map(|(ends, _)| *ends).chain(deadline).min();
        let report = self.trips.next(next.into_iter().chain(limit).min());
        let next = next.into_iter().chain(report).min().filter(|next| limit.is_none_or(|limit| *next < limit));
        let Some(next) = next else { return Ok(false) };
        self.now = self.now.max(next);
        let outcome = self.running.take_if(|(ends, _)| *ends <= next).and_then(|(_, outcome)| outcome);
        let outcome = outcome.or_else(|| self.trips.take(next));
        self.handle(outcome.map_or(Input::Tick, Input::Done))?;
        Ok(true)
    }

    fn handle(&mut self, input: Input) -> Result<()> {
        let (effects, mut refused) = (self.table.handle(self.now, input), false);
        effects.trips.into_iter().for_each(|trip| self.trips.start(trip, self.now));
        effects.jobs.into_iter().for_each(|job| refused |= !self.jobs.push(job));
        for output in effects.outputs {
            self.has_contributed |= matches!(output, Output::Event(Event::Card { .. } | Event::Spoke(_)));
            (self.sink)(output)?;
        }
        if refused { self.handle(Input::Refused) } else { Ok(()) }
    }
}
