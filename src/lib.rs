//! Kibitz, a guest at the table. `docs/architecture.md` is the map.

pub mod audio;
pub mod brain;
pub mod cli;
pub mod ears;
pub mod home;
pub mod knowledge;
pub mod language;
pub mod persona;
pub mod research;
pub mod sense;
pub mod server;
pub mod subtitles;
pub mod table;
pub mod text_file;
pub mod text_models;
pub mod voice;
pub mod work;
