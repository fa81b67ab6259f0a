//! Cuts text into runs of digits, words and single symbols.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Digits in groups with spaces ("17 786 419"), other digits, a word, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let grouped = r"[1-9][0-9]{0,2}(?:[ \u{a0}\u{2009}\u{202f}][0-9]{3})+(?:[.,][0-9]+)?(?-u:\b)";
    // The digit that ends a name ("GPT-3 175") starts no group.
    Regex::new(&format!(r"\p{{Lu}}{{2,}}-[0-9]+(?:\.[0-9]+)?|{grouped}|[0-9]+(?:[.,][0-9]+)*|\p{{L}}[\p{{L}}\p{{M}}²³]*(?:['’]\p{{L}}+)*|\S"))
        .expect("the pattern is valid")
});

#[derive(Clone, Debug)]
pub struct Token {
    pub lower: String,
    pub span: Range<usize>,
    /// No space parts it from the token before, though a hyphen may.
    pub attached: bool,
    /// An apostrophe stands before it: "'97", "'ne".
    pub elided: bool,
}

impl Token {
    pub fn is_digits(&self) -> bool {
        self.lower.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_word(&self) -> bool {
        self.lower.starts_with(char::is_alphabetic)
    }
}

/// Apostrophes and the hyphens inside compounds ("forty-three", "300-foot") are no tokens of their own.
pub fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut end = None;
    let (mut attached_before_mark, mut elided) = (None, false);
    for found in TOKEN.find_iter(text) {
        let attached = end == Some(found.start());
        end = Some(found.end());
        let (before, after) = (text[..found.start()].chars().next_back(), text[found.end()..].chars().next());
        let is_apostrophe = matches!(found.as_str(), "'" | "’" | "‘") && after.is_some_and(char::is_alphanumeric);
        let is_hyphen = matches!(found.as_str(), "-" | "‑")
            && before.zip(after).is_some_and(|(before, after)| {
                before.is_alphanumeric() && after.is_alphanumeric() && !(before.is_numeric() && after.is_numeric())
            });
        if is_apostrophe || is_hyphen {
            (attached_before_mark, elided) = (Some(attached), is_apostrophe);
            continue;
        }
        tokens.push(Token {
            lower: found.as_str().to_lowercase().replace('’', "'"),
            span: found.range(),
            attached: attached_before_mark.take().unwrap_or(attached),
            elided: std::mem::take(&mut elided),
        });
    }
    tokens
}
