//! The order in which jobs run.

use std::collections::{BTreeMap, VecDeque};

use super::{Job, Priority};

/// Per priority. Hearing and speech are never refused, because a table counts on their results. They need no limit
/// here, as a table that is behind with them takes no more input.
const CAPACITY: usize = 256;

/// Most urgent first, and first come, first served within one priority.
pub struct Queue<T>(BTreeMap<Priority, VecDeque<Job<T>>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Queue<T> {
    /// False if there was no room, in which case the job is dropped.
    #[must_use]
    pub fn push(&mut self, job: Job<T>) -> bool {
        let jobs = self.0.entry(job.priority).or_default();
        jobs.retain(Job::is_wanted);
        let room = job.priority <= Priority::Speech || jobs.len() < CAPACITY;
        jobs.extend(room.then_some(job));
        room
    }

    /// Puts an unfinished job back at the head of its line.
    pub fn resume(&mut self, job: Job<T>) {
        self.0.entry(job.priority).or_default().push_front(job);
    }

    pub fn pop(&mut self) -> Option<Job<T>> {
        self.0.values_mut().find_map(|jobs| std::iter::from_fn(|| jobs.pop_front()).find(Job::is_wanted))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::work::{Step, Ticket};

    fn job(name: &'static str, priority: Priority, ticket: &Ticket) -> Job<&'static str> {
        Job::new(priority, ticket, move || Step::last(name, Duration::ZERO))
    }

    fn drain(queue: &mut Queue<&'static str>) -> Vec<&'static str> {
        std::iter::from_fn(|| queue.pop()?.step().output).collect()
    }

    #[test]
    fn hearing_gets_in_between_two_steps_of_background_work() {
        let (mut queue, ticket) = (Queue::default(), Ticket::default());
        assert!(queue.push(job("begun", Priority::Background, &ticket)));
        assert!(queue.push(job("later", Priority::Background, &ticket)));
        let begun = queue.pop().unwrap();
        assert!(queue.push(job("check", Priority::Check, &ticket)));
        assert!(queue.push(job("hear", Priority::Hearing, &ticket)));
        queue.resume(begun);
        assert_eq!(drain(&mut queue), ["hear", "check", "begun", "later"]);
    }

    #[test]
    fn what_a_table_counts_on_is_never_refused() {
        let (mut queue, ticket) = (Queue::default(), Ticket::default());
        for priority in [Priority::Hearing, Priority::Speech] {
            assert!((0..=CAPACITY).all(|_| queue.push(job("line", priority, &ticket))));
        }
    }

    #[test]
    fn a_full_line_refuses_until_its_jobs_are_cancelled() {
        let (mut queue, flood, ticket) = (Queue::default(), Ticket::default(), Ticket::default());
        assert!((0..CAPACITY).all(|_| queue.push(job("flood", Priority::Check, &flood))));
        assert!(!queue.push(job("refused", Priority::Check, &ticket)));
        assert!(queue.push(job("hear", Priority::Hearing, &ticket)));
        drop(flood);
        assert!(queue.push(job("check", Priority::Check, &ticket)));
        assert_eq!(drain(&mut queue), ["hear", "check"]);
    }
}
