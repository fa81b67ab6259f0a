//! The terms of the word index: stems, cut down to letters and digits.

use crate::language::{Language, words};

/// "14,000" and "14.000" are one term.
pub fn term(stem: &str) -> String {
    stem.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn of(text: &str, language: Language) -> Vec<String> {
    words::content_stems(text, language).iter().map(|stem| term(stem)).filter(|term| !term.is_empty()).collect()
}

/// An FTS5 query for any of these terms or phrases of terms. In quotes, a spoken "near" or "not" is no operator.
pub fn any_of(phrases: impl IntoIterator<Item = String>) -> String {
    let quoted = phrases.into_iter().filter(|phrase| !phrase.is_empty()).map(|phrase| format!("\"{phrase}\""));
    quoted.collect::<Vec<_>>().join(" OR ")
}
