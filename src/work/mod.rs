//! Cancellable jobs and the one scheduler that owns the cores.
//!
//! A job runs in short steps, so more urgent work gets in between two of them. Live, a thread takes the
//! steps ([`Scheduler`]); in a replay, the same [`Queue`] is stepped on a virtual clock.

mod on_demand;
mod queue;
mod scheduler;

use std::sync::{Arc, Weak};
use std::time::Duration;

pub use on_demand::OnDemand;
pub use queue::Queue;
pub use scheduler::Scheduler;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Hearing,
    /// What sound waits for: the next clause, and the reading of any line that might cancel it.
    Speech,
    Reply,
    Check,
    Background,
    /// Indexing the library, which may take hours.
    Upkeep,
}

/// What one step of a job produced.
pub struct Step<T> {
    pub output: Option<T>,
    /// What the step takes on the reference machine. A replay's clock advances by it.
    pub cost: Duration,
    pub last: bool,
}

impl<T> Step<T> {
    pub fn last(output: T, cost: Duration) -> Self {
        Self { output: Some(output), cost, last: true }
    }
}

/// Keeps jobs alive: once it is dropped, they take no further step.
#[derive(Debug, Default)]
pub struct Ticket(Arc<()>);

pub struct Job<T> {
    priority: Priority,
    ticket: Weak<()>,
    step: Box<dyn FnMut() -> Step<T> + Send>,
}

impl<T: 'static> Job<T> {
    pub fn new(priority: Priority, ticket: &Ticket, step: impl FnMut() -> Step<T> + Send + 'static) -> Self {
        Self { priority, ticket: Arc::downgrade(&ticket.0), step: Box::new(step) }
    }

    pub fn step(&mut self) -> Step<T> {
        (self.step)()
    }

    /// The same job, with each step passed through `wrap`.
    pub fn map<U>(self, mut wrap: impl FnMut(&mut dyn FnMut() -> Step<T>) -> Step<U> + Send + 'static) -> Job<U> {
        let Self { priority, ticket, mut step } = self;
        Job { priority, ticket, step: Box::new(move || wrap(&mut step)) }
    }
}

impl<T> Job<T> {
    fn is_wanted(&self) -> bool {
        self.ticket.strong_count() > 0
    }
}
