//! Splits a paragraph into sentences.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::words::{self, WordSet};
use super::{Language, PerLanguage};

static RULES: PerLanguage<Rules> = PerLanguage::new("sentences.toml");

/// End marks, then what clings to them: closing quotes and brackets, and citations such as `[3]` or `:121–22`.
static ENDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([.!?…]+)(?:["'“”‘’«»)\]]|\[[^\[\]]{1,30}\]|:\d+(?:[–-]\d+)?)*\s+"#).expect("the pattern is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    leading: WordSet,
    trailing: WordSet,
    dotted_ordinals: bool,
}

/// The sentences of `text`, trimmed and in order. Line breaks count as spaces.
pub fn split(text: &str, language: Language) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for ending in ENDING.captures_iter(text) {
        let (Some(whole), Some(marks)) = (ending.get(0), ending.get(1)) else { continue };
        let last = text[start..marks.start()].rsplit(char::is_whitespace).next().unwrap_or_default();
        let next = text[whole.end()..].split(char::is_whitespace).next().unwrap_or_default();
        let is_list_number = last.len() == marks.start() - start && is_short_number(last);
        if could_open(next) && !is_list_number && (marks.as_str() != "." || full_stop_ends(last, next, language)) {
            sentences.push(text[start..whole.end()].trim());
            start = whole.end();
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Any capital will do, for the sake of "iPhone".
fn could_open(word: &str) -> bool {
    word.contains(char::is_uppercase) || !word.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_lowercase)
}

fn full_stop_ends(last: &str, next: &str, language: Language) -> bool {
    let rules = RULES.get(language);
    let last = last.rsplit(['(', '[', '"', '„', '“', '»', '/', '-', '–', '—']).next().unwrap_or(last);
    let lower = last.to_lowercase();
    if rules.leading.contains(&lower) {
        return false;
    }
    let is_ordinal = rules.dotted_ordinals && (is_short_number(last) || is_roman(last));
    let doubtful = is_ordinal || is_initials(last) || rules.trailing.contains(&lower);
    !doubtful || is_opening_word(next, language)
}

/// A small word has a capital only at the start of a sentence, unless it is an initial itself ("J. A. Smith").
fn is_opening_word(next: &str, language: Language) -> bool {
    words::split(next)
        .first()
        .is_some_and(|word| word.is_capitalised() && word.is_small(language) && !next[word.span.end..].starts_with('.'))
}

/// "J", "U.S" or "Ph.D".
fn is_initials(word: &str) -> bool {
    let longest = if word.contains('.') { 2 } else { 1 };
    word.split('.').all(|part| (1..=longest).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic))
}

/// "7", "100" or "24.12", but no year and no "3.000".
fn is_short_number(word: &str) -> bool {
    let longest = if word.contains('.') { 2 } else { 3 };
    word.split('.').all(|part| (1..=longest).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_roman(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| "IVX".contains(letter))
}

/// Whether the text ends as a sentence does, and does not break off.
pub fn is_finished(text: &str) -> bool {
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || "\"'”“’»«)".contains(c));
    text.ends_with(['.', '!', '?']) && !text.ends_with("..")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `marked` has a bar wherever a sentence ends.
    fn check(language: Language, marked: &str) {
        assert_eq!(split(&marked.replace('|', " "), language), marked.split('|').collect::<Vec<_>>());
    }

    #[test]
    fn english_abbreviations_initials_and_decimals_stay_inside() {
        for marked in [
            "Dr. Snow lived near St. James.|He drew a map.",
            "J. A. Smith joined the U.S. Navy in 1917.|It paid $3.50 a day.",
            "They moved to the U.S.|The farm was sold.",
            "It grew pears, plums, etc. and sold them.|Was it No. 5?|Yes!|1920 was better.",
            "The score was 7.|Fans left.|iPhones were not invented yet.",
            "1. Boil the water.|Wait... then pour.",
        ] {
            check(Language::ENGLISH, marked);
        }
    }

    #[test]
    fn quotes_and_citations_stay_with_their_sentence() {
        check(
            Language::ENGLISH,
            "She said \"Stop.\"|\"Why?\" he asked.[3][note 1]|Nobody knew.:12–14|(It rained.)|End",
        );
        check(Language::GERMAN, "Er rief: „Halt!“|Niemand hielt.");
    }

    #[test]
    fn german_ordinals_stay_inside() {
        for marked in [
            "Er starb am 7. Januar 1943.|Freunde kamen.",
            "Im 19. Jahrhundert wuchs sie auf ca. 3,5 Mio. Einwohner, z. B. durch Zuzug.|Dann nicht mehr.",
            "Heinrich IV. war König.|Ihm folgte Heinrich V.|Der blieb kinderlos.",
            "Es waren 3.000.|Viele blieben bis zum 24.12. Gäste.|Sie wurde 86.|Das ist alt.",
            "Rom wurde 753 v. Chr. gegründet.|So heißt es.",
        ] {
            check(Language::GERMAN, marked);
        }
    }

    #[test]
    fn nothing_but_white_space_is_ever_lost() {
        let pieces = ["a", "Ü", ".", "?", " ", "\n", "7", "[", "]", "“", "Dr", "…", ":", "\u{a0}"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let joined = split(&text, Language::GERMAN).concat();
            assert_eq!(joined.replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
        }
    }
}
