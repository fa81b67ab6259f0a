//! The contents of `languages/<code>/quantities.toml`, which explains the fields.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::tokens::{self, Token};
use super::{Bound, Unit};
use crate::language::PerLanguage;

pub static VOCABULARY: PerLanguage<Vocabulary> = PerLanguage::new("quantities.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    #[serde(deserialize_with = "interpreter")]
    number_words: text2num::Language,
    pub decimal_mark: char,
    pub group_mark: char,
    pub dotted_ordinals: bool,
    pub articles: Phrases,
    pub and: Phrases,
    pub point: Phrases,
    pub zero: Phrases,
    pub and_a_half: Phrases,
    pub minus: Phrases,
    pub endings: Vec<String>,
    pub ordinal_endings: Phrases,
    pub before_ordinal: Phrases,
    pub possessive_endings: Vec<String>,
    pub before_one: Phrases,
    pub idioms: Phrases,
    pub vague: Phrases,
    pub to: Phrases,
    pub between: Phrases,
    pub of: Phrases,
    pub out_of: Phrases,
    pub every: Phrases,
    pub year_cues: Phrases,
    pub certain_year_cues: Phrases,
    pub short_year_cues: Phrases,
    pub not_after_short_year: Phrases,
    pub date_links: Phrases,
    pub name_free_prefixes: Phrases,
    pub decade_endings: Phrases,
    pub age_cues: Phrases,
    pub century: Phrases,
    pub before_common_era: Phrases,
    pub common_era: Phrases,
    pub months: Vec<Phrases>,
    pub doubtful_months: Phrases,
    pub nouns: Nouns,
    pub hedges: Meanings<Bound>,
    pub trailing_hedges: Meanings<Bound>,
    pub year_bounds: Meanings<Bound>,
    pub scales: Meanings<f64>,
    pub money_scales: Meanings<f64>,
    pub other_numbers: Meanings<f64>,
    pub factors: Meanings<f64>,
    pub fractions: Meanings<f64>,
    pub decades: Meanings<f64>,
    pub signs: Meanings<Unit>,
    pub units: Meanings<Unit>,
}

impl Vocabulary {
    /// The value of one number word, and whether it is an ordinal.
    pub fn number_word(&self, lower: &str) -> Option<(f64, bool)> {
        // text2num would take "hundreds" and "ones" for their singulars.
        if self.nouns.is_plural(lower) {
            return None;
        }
        let written = text2num::text2digits(lower, &self.number_words).ok()?;
        let digits = written.trim_end_matches(|c: char| !c.is_ascii_digit());
        Some((digits.parse().ok()?, digits.len() < written.len()))
    }
}

fn interpreter<'de, D: Deserializer<'de>>(deserializer: D) -> Result<text2num::Language, D::Error> {
    let code = String::deserialize(deserializer)?;
    text2num::get_interpreter_for(&code).ok_or_else(|| D::Error::custom(format!("text2num does not know `{code}`")))
}

/// How to tell a noun that can follow a number: by its capital, or else by its plural.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nouns {
    pub capitalised: bool,
    plural_endings: Vec<String>,
    singular_endings: Vec<String>,
    plurals: Phrases,
}

impl Nouns {
    pub fn is_plural(&self, lower: &str) -> bool {
        let ends_in = |endings: &[String]| endings.iter().any(|ending| lower.ends_with(ending));
        self.plurals.0.phrases.contains_key(lower) || ends_in(&self.plural_endings) && !ends_in(&self.singular_endings)
    }
}

/// Phrases and what each stands for. In a data file: a table from the meaning to its phrases.
pub struct Meanings<T> {
    /// By their tokens, with spaces between them.
    phrases: HashMap<String, T>,
    most_tokens: usize,
}

impl<T: Copy> Meanings<T> {
    fn new<'a>(lists: impl IntoIterator<Item = (T, &'a str)>) -> Self {
        let mut meanings = Self { phrases: HashMap::new(), most_tokens: 0 };
        for (meaning, list) in lists {
            for phrase in list.split(',').map(tokens::split).filter(|phrase| !phrase.is_empty()) {
                meanings.most_tokens = meanings.most_tokens.max(phrase.len());
                meanings.phrases.insert(key(&phrase), meaning);
            }
        }
        meanings
    }

    /// The longest phrase that begins at `start`, and the position after it.
    pub fn at(&self, tokens: &[Token], start: usize) -> Option<(T, usize)> {
        (start + 1..=start + self.most_tokens).rev().find_map(|end| Some((self.get(tokens.get(start..end)?)?, end)))
    }

    /// The longest phrase that ends just before `end`.
    pub fn before(&self, tokens: &[Token], end: usize) -> Option<T> {
        (end.saturating_sub(self.most_tokens)..end).find_map(|start| self.get(tokens.get(start..end)?))
    }

    fn get(&self, phrase: &[Token]) -> Option<T> {
        self.phrases.get(&key(phrase)).copied()
    }
}

fn key(phrase: &[Token]) -> String {
    phrase.iter().map(|token| token.lower.as_str()).collect::<Vec<_>>().join(" ")
}

impl<'de, T: Copy + FromStr<Err: Display>> Deserialize<'de> for Meanings<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = BTreeMap::<String, String>::deserialize(deserializer)?;
        let lists = table.iter().map(|(meaning, list)| Ok((meaning.parse().map_err(D::Error::custom)?, list.as_str())));
        Ok(Self::new(lists.collect::<Result<Vec<_>, D::Error>>()?))
    }
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "about" => Ok(Self::About),
            "at-least" => Ok(Self::AtLeast),
            "at-most" => Ok(Self::AtMost),
            _ => Err(format!("unknown hedge `{name}`")),
        }
    }
}

/// Phrases that all mean the same. In a data file: one string with commas between them.
pub struct Phrases(Meanings<()>);

impl Phrases {
    /// The position after the longest phrase that begins at `start`.
    pub fn at(&self, tokens: &[Token], start: usize) -> Option<usize> {
        self.0.at(tokens, start).map(|((), end)| end)
    }

    /// The position after the phrase at `start`, or `start` if there is none.
    pub fn skip(&self, tokens: &[Token], start: usize) -> usize {
        self.at(tokens, start).unwrap_or(start)
    }

    pub fn precedes(&self, tokens: &[Token], end: usize) -> bool {
        self.0.before(tokens, end).is_some()
    }
}

impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Meanings::new([((), String::deserialize(deserializer)?.as_str())])))
    }
}
