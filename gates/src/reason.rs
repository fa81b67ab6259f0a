//! Why it speaks or stays quiet.

use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Lull,
    Addressed,
    SomeoneTalking,
    WaitingForLull,
    StillListening,
    AlreadySpeaking,
    NotReady,
    Cooldown { left: Duration },
    Hushed { left: Duration },
    BelowThreshold,
    MomentPassed,
    Interrupted,
    Settled,
    AlreadySaid,
    Unproven,
    CardsOnly,
    SwitchedOff,
    WakeMode,
}

impl Reason {
    pub fn speaks(self) -> bool {
        matches!(self, Self::Lull | Self::Addressed)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = |left: &Duration| left.as_secs_f32().ceil();
        f.write_str(if self.speaks() { "speaks: " } else { "quiet: " })?;
        f.write_str(match self {
            Self::Lull => "a lull",
            Self::Addressed => "it was asked",
            Self::SomeoneTalking => "someone is talking",
            Self::WaitingForLull => "waiting for a lull",
            Self::StillListening => "still taking in the last line",
            Self::AlreadySpeaking => "it is saying something else",
            Self::NotReady => "still finding the words",
            Self::Cooldown { left } => return write!(f, "cooldown, {} s left", seconds(left)),
            Self::Hushed { left } => return write!(f, "asked to be quiet, {} s left", seconds(left)),
            Self::BelowThreshold => "not worth the interruption",
            Self::MomentPassed => "the moment has passed",
            Self::Interrupted => "someone else took the floor",
            Self::Settled => "the table settled it",
            Self::AlreadySaid => "it has said that already",
            Self::Unproven => "this judge has not proved precise enough to speak",
            Self::CardsOnly => "set to cards only",
            Self::SwitchedOff => "this kind is switched off",
            Self::WakeMode => "in wake mode it speaks only when addressed",
        })
    }
}
