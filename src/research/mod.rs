//! The background researcher.

pub mod sources;
