//! Word errors, after removing the differences that cannot be heard.

use std::sync::LazyLock;

use regex::Regex;
use text2num::{Language, replace_numbers_in_text};

use crate::interval::Share;

pub const NORMALISATION: &str = "lower case, no punctuation, hyphens as spaces, numbers from 2 up as digits, \
                                 mr/mrs/dr spelt out, ß as ss";
/// Below this, a lone number word is as often an article or a pronoun ("ein", "one").
const SMALLEST_NUMBER: f64 = 2.0;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d{1,3}(?:[.,]\d{3})+\b|\w+(?:'\w+)*").expect("the pattern is valid"));

pub struct Spelling {
    numbers: Language,
    abbreviations: &'static [(&'static str, &'static str)],
}

impl Spelling {
    pub fn of(language: &str) -> Option<Self> {
        let abbreviations: &[_] = match language {
            "en" => &[("mr", "mister"), ("mrs", "missus"), ("dr", "doctor")],
            "de" => &[("dr", "doktor")],
            _ => &[],
        };
        Some(Self { numbers: text2num::get_interpreter_for(language)?, abbreviations })
    }

    /// Substitutions, deletions and insertions, out of the reference's words.
    pub fn errors(&self, reference: &str, heard: &str) -> Share {
        let (reference, heard) = (self.words(reference), self.words(heard));
        Share { hits: strsim::generic_levenshtein(&reference, &heard), total: reference.len() }
    }

    fn words(&self, text: &str) -> Vec<String> {
        let text = text.to_lowercase().replace('’', "'");
        let spelt_out = WORD.find_iter(&text).map(|word| {
            let long = self.abbreviations.iter().find(|(short, _)| *short == word.as_str());
            long.map_or(word.as_str(), |(_, long)| long).replace(['.', ','], "")
        });
        let text = replace_numbers_in_text(&spelt_out.collect::<Vec<_>>().join(" "), &self.numbers, SMALLEST_NUMBER);
        // German ordinals come back with a dot, which the other side has lost as punctuation.
        text.split_whitespace().map(|word| word.trim_end_matches('.').replace('ß', "ss")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(language: &str, reference: &str, heard: &str) -> usize {
        Spelling::of(language).unwrap().errors(reference, heard).hits
    }

    #[test]
    fn spelling_that_sounds_the_same_is_no_error() {
        assert_eq!(errors("en", "mister gray's well known cat is forty three", "Mr. Gray’s well-known cat is 43."), 0);
        assert_eq!(errors("en", "two thousand five hundred sheep", "2,500 sheep!"), 0);
        assert_eq!(errors("de", "Dreißig Füße am dritten Mai – sieben Stück.", "30 Füsse am 3. Mai, 7 Stück"), 0);
    }

    #[test]
    fn substitutions_deletions_and_insertions_each_count_once() {
        let english = Spelling::of("en").unwrap();
        assert_eq!(english.errors("the soup is far too hot", "a soup is too hot now"), Share { hits: 3, total: 6 });
        assert_eq!(english.errors("the soup", ""), Share { hits: 2, total: 2 });
    }

    #[test]
    fn real_differences_survive() {
        assert_eq!(errors("en", "we're at forty three", "were at 44"), 2);
        assert_eq!(errors("de", "eine Tasse", "ein Tasse"), 1);
    }
}
