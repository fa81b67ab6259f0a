//! Research: fetches articles on what the table talks about. `docs/research.md` says what leaves, and when.
//!
//! `terms` picks the words that may leave, `agenda` orders the errands, and `researcher` runs them on the `sources`.

mod agenda;
mod lexicon;
mod mentions;
mod preferences;
mod researcher;
pub mod sources;
mod terms;

pub use self::agenda::{Agenda, Errand, SourceKind, Task};
pub use self::preferences::{Preferences, Secret};
pub use self::researcher::{Report, Researcher};
pub use self::terms::{Occasion, Said, calls_for_discretion, queries};
