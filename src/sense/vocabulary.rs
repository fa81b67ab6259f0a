//! Whether a text mentions a word, allowing for endings, compounds and spelling by ear.

use std::collections::{HashMap, HashSet};

use crate::language::Language;
use crate::language::words::{content_stems, sound_likeness, split};

/// Stems this long match inside a compound ("Weltkulturerbe", "Kulturerbe").
const COMPOUND_PART: usize = 5;
const SAME_NAME: f64 = 0.78;

pub(super) struct Vocabulary {
    stems: HashSet<String>,
    names: Vec<String>,
    language: Language,
}

impl Vocabulary {
    pub fn of(text: &str, language: Language) -> Self {
        let names = split(text).iter().filter(|word| word.is_capitalised()).map(|word| word.lower.clone()).collect();
        Self { stems: content_stems(text, language).into_iter().collect(), names, language }
    }

    pub fn has(&self, stem: &str) -> bool {
        let part_of = |part: &str, whole: &str| {
            part.len() >= COMPOUND_PART && part.starts_with(char::is_alphabetic) && whole.contains(part)
        };
        self.stems.contains(stem) || self.stems.iter().any(|own| part_of(own, stem) || part_of(stem, own))
    }

    /// How many of the content words of `text` it has, and how many there are.
    pub fn overlap(&self, text: &str) -> (usize, usize) {
        let stems = content_stems(text, self.language);
        (stems.iter().filter(|stem| self.has(stem)).count(), stems.len())
    }

    pub fn has_any(&self, text: &str) -> bool {
        self.overlap(text).0 > 0
    }

    /// How far the byte `at` of `text` lies from the words that it has. A word that `text` repeats counts once.
    pub fn distance_in(&self, text: &str, at: usize) -> usize {
        let mut nearest = HashMap::new();
        for word in split(text).iter().filter(|word| self.has_any(word.text)) {
            let distance = nearest.entry(word.stem(self.language)).or_insert(usize::MAX);
            *distance = word.span.start.abs_diff(at).min(*distance);
        }
        // The root lets one close word outweigh several far ones.
        nearest.values().map(|distance| distance.isqrt()).sum()
    }

    /// Whether it has the last word of `name` with a capital. Sources shorten "Marie Curie" to "Curie".
    pub fn has_capitalised(&self, name: &str) -> bool {
        let capitalised = Self::of(&self.names.join(" "), self.language);
        split(name).last().is_some_and(|last| self.has_name(last.text) && capitalised.has_any(name))
    }

    /// Whether it has every word of `name`, or something that sounds like it.
    pub fn has_name(&self, name: &str) -> bool {
        let sounds_known =
            |name: &str| self.names.iter().any(|own| sound_likeness(own, name, self.language) >= SAME_NAME);
        sounds_known(name)
            || split(name).iter().all(|word| self.has(&word.stem(self.language)) || sounds_known(word.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_garbled_name_is_known_and_another_name_is_not() {
        let source = Vocabulary::of("Rembrandt never saw Peterloo.", Language::ENGLISH);
        assert!(source.has_name("Rimbrand") && source.has_name("Peter Lou"));
        assert!(!source.has_name("Vermeer") && !source.has_name("Rembrandt Bugatti"));
    }

    #[test]
    fn compounds_match_their_parts_but_numbers_do_not() {
        let source = Vocabulary::of("Die Bergbahn hatte 1500000 Gäste.", Language::GERMAN);
        assert_eq!(source.overlap("die Zugspitzbergbahn mit 500000"), (1, 2));
    }
}
