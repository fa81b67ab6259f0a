//! The terms of the word index: stems, cut down to letters and digits.

use crate::language::{Language, words};

/// "14,000" and "14.000" are one term.
pub fn term(stem: &str) -> String {
    stem.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn of(text: &str, language: Language) -> Vec<String> {
    words::content_stems(text, language).iter().map(|stem| term(stem)).filter(|term| !term.is_empty()).collect()
}

/// The terms of a sentence as they are saved: its own, a line break, and those of its title and heading.
pub fn saved(own: &[String], above: &[String]) -> String {
    format!("{}\n{}", own.join(" "), above.join(" "))
}

/// The sentence's own among the [`saved`] terms.
pub fn own(saved: &str) -> impl Iterator<Item = &str> {
    saved.lines().take(1).flat_map(str::split_ascii_whitespace)
}
