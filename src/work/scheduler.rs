//! The thread that runs the jobs of all live tables. Each model spreads one step over the cores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::{Job, Queue};

#[derive(Clone)]
pub struct Scheduler(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue<()>>,
    arrived: Condvar,
}

impl Scheduler {
    /// Starts the thread, which lives as long as the process.
    pub fn start() -> std::io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let worker = Arc::clone(&shared);
        std::thread::Builder::new().name("scheduler".into()).spawn(move || worker.run())?;
        Ok(Self(shared))
    }

    /// False if the queue was full.
    #[must_use]
    pub fn submit(&self, job: Job<()>) -> bool {
        let accepted = self.0.queue.lock().push(job);
        self.0.arrived.notify_one();
        accepted
    }
}

impl Shared {
    fn run(&self) {
        loop {
            let mut job = self.next();
            // A server that has lost this thread would look healthy and never hear again.
            let step = catch_unwind(AssertUnwindSafe(|| job.step())).unwrap_or_else(|_| std::process::exit(1));
            if !step.last {
                self.queue.lock().resume(job);
            }
        }
    }

    fn next(&self) -> Job<()> {
        let mut queue = self.queue.lock();
        loop {
            match queue.pop() {
                Some(job) => return job,
                None => self.arrived.wait(&mut queue),
            }
        }
    }
}
