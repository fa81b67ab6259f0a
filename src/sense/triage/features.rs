//! What the heads see of a line. The embedding knows the subject but hardly sees "our", "I thought" or a
//! question mark, so words count too. Any change here needs the weights trained again.

use std::collections::{BTreeMap, BTreeSet};

use crate::language::words::{self, Word, WordSet};
use crate::language::{Language, PerLanguage};

/// Named classes of words, so that what is learnt about "niece" also holds for "Schwager".
static CLASSES: PerLanguage<BTreeMap<String, WordSet>> = PerLanguage::new("triage.toml");

const MAX_WORDS: usize = 80;
/// A line of more words than this has its words scaled down, or rambling alone would add up to certainty.
const FULL_WEIGHT_WORDS: f32 = 8.0;
const WORD_VALUE: f32 = 0.6;
const PAIR_VALUE: f32 = 0.5;
const EMBEDDING_LENGTH: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub key: u32,
    pub value: f32,
}

impl Feature {
    /// The key is FNV-1a, which unlike the standard hasher is the same in every build.
    fn new(parts: &[&str], value: f32) -> Self {
        let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
        let key = bytes.fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Self { key, value }
    }
}

pub fn of_embedding(embedding: &[f32]) -> impl Iterator<Item = Feature> {
    let feature = |(index, value): (usize, &f32)| Feature::new(&["axis", &index.to_string()], value * EMBEDDING_LENGTH);
    embedding.iter().enumerate().map(feature)
}

/// Each feature once; none for a line without words.
pub fn of_words(text: &str) -> Vec<Feature> {
    let mut words = words::split(text);
    words.truncate(MAX_WORDS);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return Vec::new() };
    let damping = (FULL_WEIGHT_WORDS / words.len() as f32).sqrt().min(1.0);
    let mut features = vec![
        Feature::new(&["bias"], 2.0),
        Feature::new(&["length", &(words.len() * words.len()).ilog2().to_string()], 1.0),
        Feature::new(&["first", &first.lower], WORD_VALUE),
        Feature::new(&["last", &last.lower], WORD_VALUE),
    ];
    for word in &words {
        features.push(Feature::new(&["word", &word.lower], WORD_VALUE * damping));
    }
    for pair in words.windows(2) {
        features.push(Feature::new(&["words", &pair[0].lower, &pair[1].lower], WORD_VALUE * damping));
    }
    // Pairs let a linear head tell "my ... died" from "he died in 1921".
    let traits: Vec<_> = traits(text, &words).into_iter().collect();
    for (index, one) in traits.iter().enumerate() {
        features.push(Feature::new(&["trait", one], 1.0));
        features
            .extend(traits[..index].iter().map(|other| Feature::new(&["traits", other, one], PAIR_VALUE * damping)));
    }
    features.sort_by_key(|feature| feature.key);
    features.dedup_by_key(|feature| feature.key);
    features
}

/// The word classes in a line, and marks of its shape. None of them names a language.
fn traits(text: &str, words: &[Word]) -> BTreeSet<&'static str> {
    let languages: Vec<_> = Language::detect(text).map_or_else(|| Language::all().collect(), |language| vec![language]);
    let mut traits = BTreeSet::new();
    for (class, members) in languages.iter().flat_map(|language| CLASSES.get(*language)) {
        if words.iter().any(|word| members.contains(&word.lower)) {
            traits.insert(class.as_str());
        }
    }
    let is_year = |word: &Word| word.text.parse().is_ok_and(|year: u16| (1000..2100).contains(&year));
    let shapes = [
        ("question mark", text.contains('?')),
        ("ends asking", text.trim_end().ends_with('?')),
        ("short", words.len() <= 4),
        ("year", words.iter().any(is_year)),
        ("number", words.iter().any(|word| word.text.starts_with(|c: char| c.is_ascii_digit()))),
        ("name", has_name(text, words, &languages)),
    ];
    traits.extend(shapes.into_iter().filter_map(|(shape, present)| present.then_some(shape)));
    traits
}

/// Whether a word is capitalised within a sentence. In German that is any noun, which still means substance.
fn has_name(text: &str, words: &[Word], languages: &[Language]) -> bool {
    words.windows(2).any(|pair| {
        let opens_sentence = text[pair[0].span.end..pair[1].span.start].contains(['.', '?', '!']);
        pair[1].is_capitalised() && !opens_sentence && !languages.iter().any(|language| pair[1].is_small(*language))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traits_of(text: &str) -> BTreeSet<&'static str> {
        traits(text, &words::split(text))
    }

    #[test]
    fn languages_share_their_classes_but_not_their_words() {
        let classes = |language| CLASSES.get(language).keys().collect::<Vec<_>>();
        assert!(Language::all().all(|language| classes(language) == classes(Language::ENGLISH)));
        assert!(traits_of("They all die in the end.").contains("loss"));
        assert!(!traits_of("Das ist die mit der Brille.").contains("loss"));
    }

    #[test]
    fn a_capital_that_opens_a_sentence_is_not_a_name() {
        assert!(traits_of("It was built in Leeds.").contains("name"));
        assert!(!traits_of("Lovely. Soup is what I wanted.").contains("name"));
    }

    #[test]
    fn an_endless_line_has_a_bounded_number_of_features() {
        let line: String = (0..5000).map(|number| format!("wörd{number} ")).collect();
        assert!(of_words(&line).len() < 3 * MAX_WORDS);
    }
}
