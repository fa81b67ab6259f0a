//! What to search for and read, and when. A state machine of events and time, without I/O.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use kibitz_gates::{Id, Time};

use super::sources::{Lead, Trouble};
use crate::language::Language;

const MAX_QUEUED: usize = 48;
/// Errands that are done are remembered, so that they are not run again.
const MAX_ENTRIES: usize = 1024;
/// Per source. Wikipedia allows no more.
pub(super) const AT_ONCE: usize = 3;
/// By then the talk has moved on from a name that nothing waits for.
const STALE: Duration = Duration::from_secs(30);
const REMEMBERED: Duration = Duration::from_secs(3600);
pub(super) const STAYS_FRESH: Duration = Duration::from_secs(5 * 60);
/// After a failure that names no pause. It doubles with each further one.
const BACK_OFF: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(300));
const TRIES: u32 = 3;
const MAX_LEADS: usize = 5;

/// In the order in which they are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceKind {
    Kiwix,
    Wikipedia,
    Searxng,
    Brave,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Errand {
    pub source: SourceKind,
    pub task: Task,
    /// It is about the present, so nothing older than a few minutes will do.
    pub fresh: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    Search { terms: String, language: Language },
    Read(Lead),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Queued,
    Out,
    Done(Time),
    /// Given up, so that the next lead takes its place.
    Failed(Time),
}

struct Entry<W> {
    errand: Errand,
    stage: Stage,
    wanted: Time,
    /// The claims and questions that wait for it.
    waiters: Vec<W>,
    failures: u32,
    /// For a search: what it found, and how many of those are to be read.
    leads: Vec<Lead>,
    depth: usize,
}

#[derive(Default)]
struct Rest {
    until: Time,
    failures: u32,
}

/// `W` tells apart those who wait.
pub struct Agenda<W> {
    entries: BTreeMap<Id, Entry<W>>,
    rests: BTreeMap<SourceKind, Rest>,
    last_id: Id,
}

impl<W> Default for Agenda<W> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), rests: BTreeMap::new(), last_id: 0 }
    }
}

impl Errand {
    fn is_same_as(&self, other: &Self) -> bool {
        self.fresh == other.fresh
            && match (&self.task, &other.task) {
                (Task::Read(own), Task::Read(lead)) => own.address == lead.address,
                (Task::Search { terms: own, language: own_language }, Task::Search { terms, language }) => {
                    self.source == other.source
                        && own_language == language
                        && own.to_lowercase() == terms.to_lowercase()
                }
                _ => false,
            }
    }
}

impl<W> Entry<W> {
    fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Queued | Stage::Out)
    }

    fn has_expired(&self, now: Time) -> bool {
        match self.stage {
            Stage::Queued => self.waiters.is_empty() && self.wanted + STALE <= now,
            Stage::Out => false,
            Stage::Done(at) if !self.errand.fresh => at + REMEMBERED <= now,
            Stage::Done(at) | Stage::Failed(at) => at + STAYS_FRESH <= now,
        }
    }

    /// What somebody waits for comes first, then what is half done, then the newest.
    fn urgency(&self) -> (bool, bool, Time) {
        (!self.waiters.is_empty(), matches!(self.errand.task, Task::Read(_)), self.wanted)
    }
}

impl<W: Copy + PartialEq> Agenda<W> {
    /// Asks for a search, and for its best `depth` leads to be read. With a waiter, it jumps the queue.
    pub fn want(&mut self, now: Time, search: Errand, depth: usize, waiter: Option<W>) {
        self.entries.retain(|_, entry| !entry.has_expired(now));
        let id = self.enter(now, search, waiter.as_slice());
        self.entries.entry(id).and_modify(|entry| entry.depth = entry.depth.max(depth));
        self.follow_leads(now, id);
        self.make_room();
    }

    /// The errands to run now. Each must be answered with [`Self::done`] or [`Self::failed`].
    pub fn due(&mut self, now: Time) -> Vec<(Id, Errand)> {
        self.entries.retain(|_, entry| !entry.has_expired(now));
        std::iter::from_fn(|| self.take_next(now)).collect()
    }

    /// `leads` are what a search found.
    pub fn done(&mut self, now: Time, id: Id, mut leads: Vec<Lead>) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        leads.truncate(MAX_LEADS);
        (entry.stage, entry.leads) = (Stage::Done(now), leads);
        self.rests.entry(entry.errand.source).or_default().failures = 0;
        self.follow_leads(now, id);
        self.make_room();
    }

    pub fn failed(&mut self, now: Time, id: Id, trouble: &Trouble) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        let is_local = trouble.is_about_one_page() || matches!(trouble, Trouble::NoBook { .. });
        entry.failures += 1;
        entry.stage = if is_local || entry.failures >= TRIES { Stage::Failed(now) } else { Stage::Queued };
        if !is_local {
            let rest = self.rests.entry(entry.errand.source).or_default();
            // Errands that were out together fail together, and count once.
            rest.failures += u32::from(rest.until <= now);
            let back_off = BACK_OFF.0.saturating_mul(2u32.saturating_pow(rest.failures.saturating_sub(1)));
            rest.until = rest.until.max(now + trouble.retry_after().unwrap_or(back_off.min(BACK_OFF.1)));
        }
        if let Task::Read(lead) = entry.errand.task.clone() {
            let searches = self.entries.iter().filter(|(_, search)| search.leads.contains(&lead));
            searches.map(|(id, _)| *id).collect::<Vec<_>>().into_iter().for_each(|id| self.follow_leads(now, id));
        }
    }

    /// What only `waiter` wanted is not fetched any more.
    pub fn release(&mut self, waiter: W) {
        self.entries.retain(|_, entry| {
            let was_waited_for = entry.waiters.contains(&waiter);
            entry.waiters.retain(|it| *it != waiter);
            !(was_waited_for && entry.waiters.is_empty() && entry.stage == Stage::Queued)
        });
    }

    /// Drops what nobody waits for.
    pub fn drop_topics(&mut self) {
        self.entries.retain(|_, entry| entry.stage != Stage::Queued || !entry.waiters.is_empty());
    }

    /// Lets the errand be run again, because what it brought has been lost.
    pub fn forget(&mut self, id: Id) {
        self.entries.remove(&id);
    }

    /// Forgets all errands and pauses. Late answers to them are ignored.
    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }

    pub fn waiters(&self, id: Id) -> &[W] {
        self.entries.get(&id).map_or(&[], |entry| &entry.waiters)
    }

    /// Whether anything may still arrive for `waiter` before `until`.
    pub fn may_bring(&self, waiter: W, until: Time) -> bool {
        let is_in_time = |entry: &Entry<W>| entry.stage == Stage::Out || self.rests_until(entry) < until;
        self.entries.values().any(|entry| entry.is_open() && entry.waiters.contains(&waiter) && is_in_time(entry))
    }

    /// When a source that has work waiting ends its pause.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let queued = self.entries.values().filter(|entry| entry.stage == Stage::Queued);
        queued.map(|entry| self.rests_until(entry)).filter(|until| *until > now).min()
    }

    fn rests_until(&self, entry: &Entry<W>) -> Time {
        self.rests.get(&entry.errand.source).map_or(Time::ZERO, |rest| rest.until)
    }

    fn enter(&mut self, now: Time, errand: Errand, waiters: &[W]) -> Id {
        let known = self.entries.iter().find(|(_, entry)| entry.errand.is_same_as(&errand)).map(|(id, _)| *id);
        let id = known.unwrap_or(self.last_id + 1);
        self.last_id = self.last_id.max(id);
        let entry = self.entries.entry(id).or_insert_with(|| Entry {
            errand,
            stage: Stage::Queued,
            wanted: now,
            waiters: Vec::new(),
            failures: 0,
            leads: Vec::new(),
            depth: 0,
        });
        entry.wanted = now;
        for waiter in waiters {
            entry.waiters.extend((!entry.waiters.contains(waiter)).then_some(*waiter));
        }
        id
    }

    fn follow_leads(&mut self, now: Time, search: Id) {
        let Some(Entry { errand, leads, depth, waiters, .. }) = self.entries.get(&search) else { return };
        let reads = leads.iter().map(|lead| Errand { task: Task::Read(lead.clone()), ..errand.clone() });
        let has_failed = |read: &Errand| {
            self.entries.values().any(|entry| matches!(entry.stage, Stage::Failed(_)) && entry.errand.is_same_as(read))
        };
        let reads: Vec<_> = reads.filter(|read| !has_failed(read)).take(*depth).collect();
        let waiters = waiters.clone();
        for read in reads {
            self.enter(now, read, &waiters);
        }
    }

    fn take_next(&mut self, now: Time) -> Option<(Id, Errand)> {
        let out =
            |source| self.entries.values().filter(|it| it.stage == Stage::Out && it.errand.source == source).count();
        // One place is kept free for what somebody may soon wait for.
        let may_go = |entry: &Entry<W>| {
            entry.stage == Stage::Queued
                && self.rests_until(entry) <= now
                && out(entry.errand.source) + usize::from(entry.waiters.is_empty()) < AT_ONCE
        };
        let ready = self.entries.iter().filter(|(_, entry)| may_go(entry));
        let id = *ready.max_by_key(|(id, entry)| (entry.urgency(), Reverse(**id)))?.0;
        let entry = self.entries.get_mut(&id)?;
        entry.stage = Stage::Out;
        Some((id, entry.errand.clone()))
    }

    fn make_room(&mut self) {
        self.keep_at_most(MAX_QUEUED, |entry| entry.stage == Stage::Queued);
        self.keep_at_most(MAX_ENTRIES, |entry| !entry.is_open());
    }

    fn keep_at_most(&mut self, limit: usize, counts: impl Fn(&Entry<W>) -> bool) {
        let counted = self.entries.iter().filter(|(_, entry)| counts(entry));
        let mut ranked: Vec<_> = counted.map(|(id, entry)| (Reverse(entry.urgency()), *id)).collect();
        ranked.sort();
        for (_, id) in ranked.into_iter().skip(limit) {
            self.entries.remove(&id);
        }
    }
}

#[cfg(test)]
mod tests;
