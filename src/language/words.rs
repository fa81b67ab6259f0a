//! Words: where they are, their stems, and whether two sound alike.

use std::collections::HashSet;
use std::ops::Range;

use deunicode::deunicode;
use rphonetic::{Cologne, DoubleMetaphone, Encoder};
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Deserializer};
use unicode_segmentation::UnicodeSegmentation;

use super::{Language, PerLanguage};

static WORDS: PerLanguage<Words> = PerLanguage::new("words.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    stemmer: Algorithm,
    phonetics: Phonetics,
    small: WordSet,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Phonetics {
    DoubleMetaphone,
    Cologne,
}

/// Lower-case words, written in a data file as one string with spaces between them.
#[derive(Debug, Default)]
pub struct WordSet(HashSet<String>);

impl WordSet {
    pub fn contains(&self, lower: &str) -> bool {
        self.0.contains(lower)
    }
}

impl<'de> Deserialize<'de> for WordSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(String::deserialize(deserializer)?.split_whitespace().map(str::to_owned).collect()))
    }
}

/// One word of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    /// Lower case, with a plain apostrophe.
    pub lower: String,
    /// Byte range in the text.
    pub span: Range<usize>,
}

impl Word<'_> {
    /// Articles, pronouns, auxiliaries and fillers: words that say nothing about the subject.
    pub fn is_small(&self, language: Language) -> bool {
        WORDS.get(language).small.contains(&self.lower)
    }

    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    /// The word without its ending or accents.
    pub fn stem(&self, language: Language) -> String {
        deunicode(&Stemmer::create(WORDS.get(language).stemmer).stem(&self.lower))
    }
}

pub fn split(text: &str) -> Vec<Word<'_>> {
    text.unicode_word_indices()
        .map(|(start, text)| Word {
            text,
            lower: text.to_lowercase().replace('’', "'"),
            span: start..start + text.len(),
        })
        .collect()
}

/// The stems of all words but the small ones, in order.
pub fn content_stems(text: &str, language: Language) -> Vec<String> {
    split(text).iter().filter(|word| !word.is_small(language)).map(|word| word.stem(language)).collect()
}

/// How alike two names are to the ear, from 0 to 1, whatever their word breaks ("Peter Lou", "Peterloo").
pub fn sound_likeness(a: &str, b: &str, language: Language) -> f64 {
    let letters =
        |name: &str| -> String { deunicode(name).to_lowercase().chars().filter(char::is_ascii_alphabetic).collect() };
    let (a, b) = (letters(a), letters(b));
    if a.is_empty() || b.is_empty() {
        return 0.0;
    }
    let code = |letters: &str| match WORDS.get(language).phonetics {
        Phonetics::DoubleMetaphone => DoubleMetaphone::new(None).encode(letters),
        Phonetics::Cologne => Cologne.encode(letters),
    };
    // Phonetic codes drop the vowels, so the spelling keeps a say: "Paris" is not "Peruse".
    0.6 * strsim::normalized_levenshtein(&code(&a), &code(&b)) + 0.4 * strsim::normalized_levenshtein(&a, &b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_ignore_endings_accents_and_small_words() {
        assert_eq!(content_stems("The café’s bridges", Language::ENGLISH), ["cafe", "bridg"]);
        assert_eq!(content_stems("mit den Brücken", Language::GERMAN), content_stems("Brücke", Language::GERMAN));
    }

    #[test]
    fn garbled_names_sound_like_their_originals_and_others_do_not() {
        let likeness = |a, b| sound_likeness(a, b, Language::ENGLISH);
        assert!(likeness("Peter Lou", "Peterloo") > 0.85);
        assert!(likeness("Rimbrand", "Rembrandt") > 0.8);
        assert!(likeness("Edison", "Marconi") < 0.5);
        assert_eq!(likeness("1984", "1984"), 0.0);
    }
}
