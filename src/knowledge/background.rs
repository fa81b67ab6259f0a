//! Work that cannot be cut into steps runs on a thread, and each step waits a little for it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use anyhow::{Result, bail};

use super::STEP;

pub struct Background<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Background<T> {
    /// The work runs to its end even if the result is dropped.
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().name("library".into()).spawn(move || drop(sender.send(work())))?;
        Ok(Self(receiver))
    }

    /// `None` while it is still at work.
    pub fn wait_a_step(&self) -> Result<Option<T>> {
        match self.0.recv_timeout(STEP) {
            Ok(result) => result.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!("the indexing thread has crashed"),
        }
    }
}
