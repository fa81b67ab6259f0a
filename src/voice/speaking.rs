//! What `languages/<code>/speaking.toml` holds. The English file explains each key.

use std::collections::HashMap;

use serde::Deserialize;

use super::numerals::Numerals;
use crate::language::PerLanguage;
use crate::language::words::WordSet;

pub static SPEAKING: PerLanguage<Speaking> = PerLanguage::new("speaking.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Speaking {
    pub decimal_mark: char,
    pub group_marks: String,
    pub ordinals_end_in_dot: bool,
    pub abbreviations: WordSet,
    pub conjunctions: WordSet,
    pub counted: WordSet,
    pub minus: String,
    pub range: String,
    pub marks: HashMap<char, String>,
    pub expansions: HashMap<String, String>,
    pub scales: Nouns,
    pub money_scales: Nouns,
    pub currencies: Nouns,
    pub units: Nouns,
    pub lists: HashMap<String, String>,
    pub patterns: Vec<Pattern>,
    pub numerals: Numerals,
}

/// A regular expression, and what is said for it.
#[derive(Deserialize)]
pub struct Pattern(pub String, pub String);

/// What follows a number: the whole phrase for one of it ("eine Stunde"), and the plural.
#[derive(Deserialize)]
pub struct Noun(pub String, pub String);

/// Nouns by their written forms, which a key lists with spaces between them.
#[derive(Deserialize)]
pub struct Nouns(HashMap<String, Noun>);

impl Nouns {
    pub fn get(&self, written: &str) -> Option<&Noun> {
        self.0.iter().find(|(forms, _)| forms.split(' ').any(|form| form == written)).map(|(_, noun)| noun)
    }

    pub fn written_forms(&self) -> impl Iterator<Item = &str> {
        self.0.keys().flat_map(|forms| forms.split(' '))
    }
}
