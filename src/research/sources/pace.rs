//! When a server may be asked, as a function of the time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Trouble;

const WINDOW: Duration = Duration::from_secs(60);

/// So many requests in any minute.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub per_minute: usize,
    /// What a request beyond them is told, given the seconds to wait.
    pub exceeded: fn(u64) -> Trouble,
}

#[derive(Default)]
pub struct Pace {
    allowance: Option<Allowance>,
    sent: VecDeque<Instant>,
    /// The end of the pause that the server asked for, and why it did.
    pause: Option<(Instant, Trouble)>,
}

impl Pace {
    pub fn within(allowance: Allowance) -> Self {
        Self { allowance: Some(allowance), ..Self::default() }
    }

    /// Counts a request, or says why it has to wait.
    pub fn admit(&mut self, now: Instant) -> Result<(), Trouble> {
        let seconds_until = |end: Instant| (end - now).as_secs_f64().ceil() as u64;
        if let Some((end, mut trouble)) = self.pause.clone().filter(|(end, _)| now < *end) {
            if let Some(seconds) = trouble.seconds_mut() {
                *seconds = seconds_until(end);
            }
            return Err(trouble);
        }
        let Some(allowance) = self.allowance else { return Ok(()) };
        self.sent.retain(|&sent| now < sent + WINDOW);
        if let Some(&oldest) = self.sent.front().filter(|_| self.sent.len() >= allowance.per_minute) {
            return Err((allowance.exceeded)(seconds_until(oldest + WINDOW)));
        }
        self.sent.push_back(now);
        Ok(())
    }

    /// Pauses for as long as `trouble` asks, if it does.
    pub fn heed(&mut self, trouble: &Trouble, now: Instant) {
        if let Some(wait) = trouble.retry_after() {
            self.pause = Some((now + wait, trouble.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock() -> impl Fn(f64) -> Instant {
        let start = Instant::now();
        move |seconds| start + Duration::from_secs_f64(seconds)
    }

    #[test]
    fn no_minute_holds_more_than_the_allowance_and_refusals_do_not_count() {
        let at = clock();
        let mut pace = Pace::within(Allowance { per_minute: 2, exceeded: |seconds| Trouble::NeedsContact { seconds } });
        let wait = |seconds| Err(Trouble::NeedsContact { seconds });
        let outcomes = [0.0, 50.0, 51.0, 59.5, 60.0, 61.0, 110.0].map(|seconds| pace.admit(at(seconds)));
        assert_eq!(outcomes, [Ok(()), Ok(()), wait(9), wait(1), Ok(()), wait(49), Ok(())]);
    }

    #[test]
    fn a_pause_keeps_its_cause_and_counts_down() {
        let (at, mut pace) = (clock(), Pace::default());
        pace.heed(&Trouble::Timeout, at(0.0));
        assert_eq!(pace.admit(at(0.0)), Ok(()));
        pace.heed(&Trouble::Busy { seconds: 30 }, at(1.0));
        assert_eq!(pace.admit(at(11.0)), Err(Trouble::Busy { seconds: 20 }));
        assert_eq!(pace.admit(at(31.0)), Ok(()));
    }
}
