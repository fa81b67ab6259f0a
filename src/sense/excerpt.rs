//! Shortens a source's sentence to what can be said aloud, in its own words.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::Language;

/// Leaves room for an opener and the title within the 45 words of a contribution.
pub(super) const MAX_WORDS: usize = 30;

/// In a sentence this short, what stands in brackets is often its point.
const KEPT_WHOLE: usize = 16;
const GLOSS_WORDS: usize = 4;

static ASIDE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s*(\([^()]*\)|\[[^\[\]]*\])").expect("a valid pattern"));

fn length(text: &str) -> usize {
    text.split_whitespace().count()
}

pub(super) fn without_asides(sentence: &str) -> Cow<'_, str> {
    ASIDE.replace_all(sentence, "")
}

/// The run of clauses that holds `key` and has most in common with what was `said`.
pub(super) fn excerpt(sentence: &str, said: &str, key: Option<&str>, language: Language) -> String {
    let said = Vocabulary::of(said, language);
    let has_key = |text: &str| key.is_some_and(|key| text.contains(key));
    // "Nissan (then Datsun)": a short aside on a word that was said may be what is wanted.
    let needed = |aside: Match| {
        let annotated = sentence[..aside.start()].split_whitespace().next_back().unwrap_or_default();
        let is_gloss = key.is_none() && aside.as_str().ends_with(')') && length(aside.as_str()) <= GLOSS_WORDS;
        has_key(aside.as_str()) || said.overlap(aside.as_str()).0 > 1 || is_gloss && said.has_any(annotated)
    };
    if length(sentence) <= KEPT_WHOLE && !sentence.contains('[') {
        return grammar::as_sentence(sentence);
    }
    let text =
        ASIDE.replace_all(
            sentence,
            |aside: &Captures| if aside.get(0).is_some_and(needed) { aside[0].to_owned() } else { String::new() },
        );
    if length(&text) <= MAX_WORDS {
        return grammar::as_sentence(&text);
    }
    let merit = |run: &&str| (has_key(run), said.overlap(run).0);
    let clauses = grammar::clauses(&text, language);
    let runs = (0..clauses.len()).flat_map(|first| {
        let (text, start) = (&text, clauses[first].start);
        clauses[first..]
            .iter()
            .map(move |last| &text[start..last.end])
            .take_while(|run| length(run) <= MAX_WORDS)
            .last()
    });
    let runs: Vec<&str> = runs.collect();
    let words: Vec<&str> = text.split_whitespace().collect();
    let windows: Vec<String> = words.windows(MAX_WORDS).map(|window| window.join(" ")).collect();
    // Of equals the earliest wins, as it is likeliest to have its subject; whole clauses come before bare windows.
    let by_clause = runs.into_iter().rev().max_by_key(merit).filter(|run| has_key(run) || !has_key(&text));
    grammar::as_sentence(by_clause.or(windows.iter().map(String::as_str).rev().max_by_key(merit)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;

    #[test]
    fn asides_go_unless_they_hold_the_value() {
        let sentence = "Fleming (1881–1955) was a doctor.[3]";
        assert_eq!(excerpt(sentence, "He was a vet", None, EN), "Fleming was a doctor.");
        assert_eq!(excerpt(sentence, "He died in 1970", Some("1955"), EN), "Fleming (1881–1955) was a doctor.");
    }

    #[test]
    fn a_long_sentence_keeps_the_value_with_or_without_commas() {
        let padding = "very ".repeat(28);
        for sentence in
            [format!("It is {padding}old, and the tower opened in 1889."), format!("It is {padding}old as of 1889.")]
        {
            let short = excerpt(&sentence, "The tower opened in 1925", Some("1889"), EN);
            assert!(short.contains("1889") && length(&short) <= MAX_WORDS, "{short}");
        }
    }
}
