//! Decides whether, when and why Kibitz speaks.
//!
//! [`Gates`] is a synchronous state machine: give it each [`Event`] with the time, carry out the
//! [`Action`]s it returns, and call it again no later than its [`Gates::deadline`]. It has no clock,
//! model or I/O and never sees a word, so the same events always give the same decisions.
//!
//! A contribution is spoken when it passes four gates: relevance (has it anything to add?), priority
//! (how much does it matter?), timing (is the floor free?) and confidence (is all that together enough?).

pub mod arbiter;
mod confidence;
mod cooldown;
mod events;
mod machine;
mod pauses;
mod priority;
mod reason;
mod relevance;
mod settings;
mod timing;
mod topics;

pub use events::{Action, Candidate, Decision, Event, Id, Kind, Scores};
pub use machine::Gates;
pub use reason::Reason;
pub use settings::{Delivery, Mode, Preset, Settings};

/// Time since the table opened.
pub type Time = std::time::Duration;
