//! Holding back after it has spoken, or was asked to be quiet.

use std::time::Duration;

use crate::{Kind, Reason, Time};

const COOLDOWN: Duration = Duration::from_secs(60);
const FAST_TRACK_COOLDOWN: Duration = Duration::from_secs(12);
/// Seconds of warm-up at talkativeness 0 and at 100.
const WARM_UP: (f32, f32) = (200.0, 20.0);

#[derive(Debug, Default)]
pub(crate) struct Cooldown {
    last_spoke: Option<Time>,
    hushed_until: Time,
}

impl Cooldown {
    pub fn spoke_until(&mut self, now: Time) {
        self.last_spoke = Some(now);
    }

    pub fn hush(&mut self, until: Time) {
        self.hushed_until = until;
    }

    pub fn hushed(&self, now: Time) -> Option<Reason> {
        (now < self.hushed_until).then(|| Reason::Hushed { left: self.hushed_until - now })
    }

    pub fn ends(&self, kind: Kind) -> Time {
        let length = if kind.is_fast_track() { FAST_TRACK_COOLDOWN } else { COOLDOWN };
        self.last_spoke.map_or(Time::ZERO, |spoke| spoke + length)
    }

    /// Rises from 0 at the end of the cooldown to 1. Fast tracks are always warm.
    pub fn warmth(&self, kind: Kind, zest: f32, now: Time) -> f32 {
        if kind != Kind::Remark || self.last_spoke.is_none() {
            return 1.0;
        }
        let warm_up = WARM_UP.0 + (WARM_UP.1 - WARM_UP.0) * zest;
        (now.saturating_sub(self.ends(kind)).as_secs_f32() / warm_up).min(1.0)
    }
}
