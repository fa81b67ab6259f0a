//! Scripted and random conversations through the real state machine, on virtual time.

mod properties;
mod room;
mod scripts;
