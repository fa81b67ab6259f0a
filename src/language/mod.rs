//! Languages and the text helpers that every faculty shares.
//!
//! What is particular to a language lives in `languages/<code>/*.toml`, embedded at build time.

pub mod quantities;
pub mod sentences;
pub mod words;

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/languages");

/// A language that has a folder in `languages/`, named by its ISO 639-1 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Language(&'static str);

impl Language {
    pub const ENGLISH: Self = Self("en");
    pub const GERMAN: Self = Self("de");

    pub fn all() -> impl Iterator<Item = Self> {
        FILES.dirs().filter_map(|dir| dir.path().to_str()).map(Self)
    }

    pub fn code(self) -> &'static str {
        self.0
    }

    /// The language whose small words `text` uses most, or `None` when that is a tie.
    pub fn detect(text: &str) -> Option<Self> {
        let mut votes = LanguageVotes::default();
        votes.count(text);
        votes.leader()
    }
}

impl Default for Language {
    fn default() -> Self {
        Self::ENGLISH
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(code: &str) -> Result<Self, String> {
        Self::all().find(|known| known.0.eq_ignore_ascii_case(code)).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(Self::code).collect();
            format!("unknown language `{code}`; use one of: {}", known.join(", "))
        })
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Running evidence for the language of a conversation. Older turns fade, so a table can switch.
#[derive(Clone, Debug, Default)]
pub struct LanguageVotes(HashMap<Language, f32>);

impl LanguageVotes {
    const FADE_PER_TURN: f32 = 0.7;

    pub fn count(&mut self, text: &str) {
        let words = words::split(text);
        for language in Language::all() {
            let hits = words.iter().filter(|word| word.is_small(language)).count();
            let votes = self.0.entry(language).or_default();
            *votes = *votes * Self::FADE_PER_TURN + hits as f32;
        }
    }

    pub fn leader(&self) -> Option<Language> {
        let best = self.0.values().copied().fold(0.0, f32::max);
        let mut leaders = self.0.iter().filter(|(_, votes)| **votes == best);
        match (leaders.next(), leaders.next()) {
            (Some((language, _)), None) => Some(*language),
            _ => None,
        }
    }
}

/// One data file that every language folder has, parsed on first use.
pub struct PerLanguage<T> {
    file: &'static str,
    parsed: OnceLock<HashMap<Language, T>>,
}

impl<T: DeserializeOwned> PerLanguage<T> {
    pub const fn new(file: &'static str) -> Self {
        Self { file, parsed: OnceLock::new() }
    }

    /// # Panics
    /// If an embedded file is missing or malformed: a bug in the build, never in the input.
    pub fn get(&self, language: Language) -> &T {
        let parse = |language: Language| {
            let path = format!("{language}/{}", self.file);
            let text = FILES.get_file(&path).and_then(|file| file.contents_utf8());
            let text = text.unwrap_or_else(|| panic!("languages/{path} is missing"));
            (language, toml::from_str(text).unwrap_or_else(|error| panic!("languages/{path}: {error}")))
        };
        &self.parsed.get_or_init(|| Language::all().map(parse).collect())[&language]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_words_give_the_language_away() {
        assert_eq!(Language::detect("That was in the old town, wasn't it?"), Some(Language::ENGLISH));
        assert_eq!(Language::detect("Das Feature ist im Release nicht drin."), Some(Language::GERMAN));
        assert_eq!(Language::detect("Pizza!"), None);
    }

    #[test]
    fn one_foreign_line_does_not_switch_a_table_but_several_do() {
        let mut votes = LanguageVotes::default();
        votes.count("Wir haben das gestern noch mit ihm und der Chefin besprochen.");
        votes.count("Oh my god.");
        assert_eq!(votes.leader(), Some(Language::GERMAN));
        votes.count("Shall we do this in English, for the guests?");
        assert_eq!(votes.leader(), Some(Language::ENGLISH));
    }
}
