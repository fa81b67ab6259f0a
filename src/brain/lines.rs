//! Speaking from templates and the source's own words.

use serde::Deserialize;

use super::prompts::Prompts;
use crate::language::{Language, PerLanguage};

/// No contribution is longer.
pub const MAX_WORDS: usize = 45;
/// With the value already said, a longer quote is left to the card.
const QUOTE_AFTER_VALUE: usize = 20;
const TITLE_WORDS: usize = 7;
const MIN_RECALLED: usize = 10;

static LINES: PerLanguage<Lines> = PerLanguage::new("lines.toml");

/// A source as it is named aloud.
#[derive(Clone, Copy, Debug)]
pub struct Cited<'a> {
    pub title: &'a str,
    pub quote: &'a str,
}

/// The value that was said, and the source's.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub wrong: &'a str,
    pub right: &'a str,
}

/// Ways to say one thing.
#[derive(Deserialize)]
pub struct Variants(Vec<String>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lines {
    correction_with_value: Variants,
    correction_value_only: Variants,
    correction: Variants,
    pub confirmation: Variants,
    pub answer: Variants,
    pub reply: Variants,
    pub remark: Variants,
    pub source: Variants,
    pub empathy: Variants,
    pub decision: Variants,
    recalled: Variants,
    somebody: Variants,
    pub recalled_and_supported: Variants,
    pub recalled_and_refuted: Variants,
    pub not_recalled: Variants,
    pub attention: Variants,
    pub unsourced: Variants,
    pub no_answer: Variants,
    pub no_source: Variants,
    pub cannot_tell: Variants,
    pub nothing_held: Variants,
    pub retracted: Variants,
    pub hushed: Variants,
    pub resumed: Variants,
    pub welcome: Variants,
    pub fallbacks: Fallbacks,
    pub(super) prompts: Prompts,
}

/// What the screen says when a lesser model stands in. `{name}` is the model's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fallbacks {
    pub judge: String,
    pub voice: String,
    pub wording: String,
    pub no_wording: String,
}

pub(super) fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

fn first_words(text: &str, limit: usize) -> String {
    text.split_whitespace().take(limit).collect::<Vec<_>>().join(" ")
}

/// Fills `{name}` slots in one pass, so braces in a value stay text.
pub(super) fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or(("", piece));
        text.extend(slots.iter().filter(|(slot, _)| *slot == name).map(|(_, value)| *value).chain([rest]));
    }
    text
}

impl Variants {
    /// The variant for the `turn`-th time.
    pub fn say(&self, turn: u64) -> &str {
        self.0.iter().cycle().nth((turn % self.0.len().max(1) as u64) as usize).map_or("", String::as_str)
    }

    pub fn cite(&self, turn: u64, source: Cited) -> String {
        self.fill(turn, source, Value { wrong: "", right: "" })
    }

    fn fill(&self, turn: u64, source: Cited, Value { wrong, right }: Value) -> String {
        let title = first_words(source.title, TITLE_WORDS);
        let slots = [("title", title.as_str()), ("quote", source.quote), ("wrong", wrong), ("right", right)];
        first_words(&fill(self.say(turn), &slots), MAX_WORDS)
    }
}

impl Lines {
    pub fn of(language: Language) -> &'static Self {
        LINES.get(language)
    }

    pub fn correct(&self, turn: u64, source: Cited, value: Option<Value>) -> String {
        match value {
            Some(value) if word_count(source.quote) <= QUOTE_AFTER_VALUE => {
                self.correction_with_value.fill(turn, source, value)
            }
            Some(value) => self.correction_value_only.fill(turn, source, value),
            None => self.correction.cite(turn, source),
        }
    }

    /// Who said what, and then the `comment`. As many of `said` as fit, and at least the beginning of the first.
    pub fn recall(&self, said: &[(Option<&str>, &str)], comment: &str) -> String {
        let attribute = |speaker: Option<&str>, quote: &str| {
            self.recalled.cite(0, Cited { title: speaker.unwrap_or(self.somebody.say(0)), quote })
        };
        let mut parts: Vec<String> = Vec::new();
        for (speaker, quote) in said {
            let used = word_count(&parts.join(" ")) + word_count(&attribute(*speaker, ""));
            let room =
                MAX_WORDS.saturating_sub(used + word_count(comment)).max(MIN_RECALLED * usize::from(parts.is_empty()));
            match word_count(quote) <= room {
                true => parts.push(attribute(*speaker, quote)),
                false if parts.is_empty() => parts.push(attribute(*speaker, &format!("{}…", first_words(quote, room)))),
                false => break,
            }
        }
        first_words(&format!("{} {comment}", parts.join(" ")), MAX_WORDS)
    }

    /// `text` with one of a persona's own `openers` before it, if that fits.
    pub fn in_character(text: String, openers: &[String], turn: u64) -> String {
        let opener = Variants(openers.to_vec());
        let opened = format!("{} {text}", opener.say(turn));
        if word_count(&opened) <= MAX_WORDS { opened.trim_start().to_owned() } else { text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_correction_gives_the_value_and_the_source_within_the_limit() {
        let long = format!("{} 1889.", "word ".repeat(29));
        for language in Language::all() {
            for (turn, quote) in (0..6).zip(["It opened in 1889.", &long].into_iter().cycle()) {
                for value in [None, Some(Value { wrong: "1925", right: "1889" })] {
                    let text = Lines::of(language).correct(turn, Cited { title: "Eiffel Tower", quote }, value);
                    assert!(text.contains("1889") && text.contains("Eiffel Tower") && !text.contains('{'), "{text}");
                    assert!(word_count(&text) <= MAX_WORDS, "{text}");
                }
            }
        }
    }

    #[test]
    fn recalled_talk_is_attributed_and_keeps_to_the_limit() {
        let (lines, long) = (Lines::of(Language::ENGLISH), "word ".repeat(MAX_WORDS));
        let said = [(Some("A"), "It has a pool."), (None, "Book it."), (None, &long)];
        assert_eq!(lines.recall(&said, ""), "A said: “It has a pool.” Someone said: “Book it.”");
        let cut = lines.recall(&said[2..], "But no.");
        assert!(cut.ends_with("word…” But no.") && word_count(&cut) <= MAX_WORDS, "{cut}");
    }

    #[test]
    fn braces_in_a_document_stay_text() {
        assert_eq!(fill("{title}: {quote}", &[("title", "{quote}"), ("quote", "x")]), "{quote}: x");
    }

    #[test]
    fn an_opener_gives_way_to_the_word_limit() {
        let openers = ["A small point.".to_owned()];
        assert_eq!(Lines::in_character("No.".into(), &openers, 3), "A small point. No.");
        assert_eq!(Lines::in_character("No.".into(), &[], 3), "No.");
        let full = "word ".repeat(MAX_WORDS);
        assert_eq!(Lines::in_character(full.clone(), &openers, 3), full);
    }
}
