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
    let runs = runs_of_clauses(&text, language);
    let words: Vec<&str> = text.split_whitespace().collect();
    let windows: Vec<String> = words.windows(MAX_WORDS).map(|window| window.join(" ")).collect();
    // Of equals the earliest wins, as it is likeliest to have its subject; whole clauses come before bare windows.
    let by_clause = runs.into_iter().rev().max_by_key(merit).filter(|run| has_key(run) || !has_key(&text));
    grammar::as_sentence(by_clause.or(windows.iter().map(String::as_str).rev().max_by_key(merit)).unwrap_or_default())
}

/// The end of a sentence that is too long to quote whole.
pub(super) fn ending(sentence: &str, language: Language) -> Option<String> {
    let text = without_asides(sentence);
    let words: Vec<&str> = text.split_whitespace().collect();
    let last_words = words[words.len().checked_sub(MAX_WORDS + 1)? + 1..].join(" ");
    let by_clause = runs_of_clauses(&text, language).into_iter().find(|run| text.ends_with(run));
    Some(grammar::as_sentence(by_clause.unwrap_or(&last_words)))
}

/// From each clause on, as many as can be said.
fn runs_of_clauses(text: &str, language: Language) -> Vec<&str> {
    let clauses = grammar::clauses(text, language);
    let longest = |first: usize| {
        let runs = clauses[first..].iter().map(|last| &text[clauses[first].start..last.end]);
        runs.take_while(|run| length(run) <= MAX_WORDS).last()
    };
    (0..clauses.len()).filter_map(longest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;

    #[test]
    fn only_a_long_sentence_has_an_ending_of_its_own() {
        let sentence = format!("It is {}old, and it was modelled on Pisa.", "very ".repeat(28));
        assert_eq!(ending(&sentence, EN).unwrap(), "And it was modelled on Pisa.");
        assert_eq!(ending("It leans.", EN), None);
    }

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
