//! Works out whom "he", "it" or "they" means, from the sentences before.

use std::cmp::Reverse;
use std::ops::Range;

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::Language;
use crate::language::words::{self, Word};

const CLEFT_WORDS: usize = 5;

#[derive(Debug, PartialEq)]
pub(super) enum Resolution {
    /// The sentence with the name in place of the pronoun.
    Named(String),
    /// It has no pronoun, or nothing before it fits.
    AsSaid,
    /// The pronoun means somebody the speakers know, so this source is not about them.
    SomeoneElse,
}

/// Resolves the first pronoun to a name in the most recent sentence of `before` that has a known one.
pub(super) fn resolve(
    sentence: &str,
    before: &[&str],
    is_known: impl Fn(&str) -> bool,
    language: Language,
) -> Resolution {
    let grammar = grammar::of(language);
    let words = words::split(sentence);
    let Some(pronoun) = first_pronoun(&words, language) else { return Resolution::AsSaid };
    let bare = without_clitic(pronoun);
    let is_person = grammar.person_pronouns.contains(bare);
    let said = Vocabulary::of(sentence, language);
    let earlier_in_sentence = &sentence[..pronoun.span.start];
    let is_own_name = |term: Range<usize>| grammar.capitals_mark_names && term.start > 0 || is_known(&sentence[term]);
    if grammar::terms(earlier_in_sentence, language).into_iter().any(is_own_name) {
        return Resolution::AsSaid;
    }
    for earlier in before.iter().copied().chain([earlier_in_sentence]).rev() {
        let names = grammar::terms(earlier, language).into_iter();
        let known = names.filter(|term| is_known(&earlier[term.clone()]) && !said.has_name(&earlier[term.clone()]));
        // A longer run is likelier to be a name, and of equals the first is likelier to be the subject.
        let name = known.min_by_key(|term| Reverse(earlier[term.clone()].split([' ', '-']).count().min(2)));
        let after_name = &earlier[name.as_ref().map_or(0, |name| name.end)..];
        if is_person && words::split(after_name).iter().any(|word| grammar.acquaintances.contains(without_clitic(word)))
        {
            return Resolution::SomeoneElse;
        }
        if let Some(name) = name {
            let ending = match pronoun.lower.split_once('\'') {
                Some((_, clitic)) => grammar.clitics.get(clitic).cloned().unwrap_or_else(|| format!("'{clitic}")),
                None if grammar.possessives.contains(bare) => grammar.possessive_ending.clone(),
                None => String::new(),
            };
            let rest = &sentence[pronoun.span.end..];
            return Resolution::Named(format!("{earlier_in_sentence}{}{ending}{rest}", &earlier[name]));
        }
    }
    Resolution::AsSaid
}

pub(super) fn has_pronoun(sentence: &str, language: Language) -> bool {
    first_pronoun(&words::split(sentence), language).is_some()
}

fn first_pronoun<'a>(words: &'a [Word<'a>], language: Language) -> Option<&'a Word<'a>> {
    (0..words.len()).find(|index| is_pronoun(&words[*index..], language)).map(|index| &words[index])
}

fn without_clitic<'a>(word: &'a Word) -> &'a str {
    word.lower.split('\'').next().unwrap_or_default()
}

fn is_pronoun(words: &[Word], language: Language) -> bool {
    let grammar = grammar::of(language);
    let Some((word, following)) = words.split_first() else { return false };
    let bare = without_clitic(word);
    let is_article = following.first().is_some_and(|next| {
        grammar.after_articles.contains(&next.lower)
            || next.text.starts_with(|c: char| c.is_ascii_digit())
            || !next.is_small(language) && following.iter().take(2).any(Word::is_capitalised)
    });
    // The "it" of "it was Marconi who ..." stands for nothing.
    let is_cleft = following.iter().take(CLEFT_WORDS).skip(2).any(|word| grammar.cleft_words.contains(&word.lower));
    grammar.person_pronouns.contains(bare)
        || grammar.thing_pronouns.contains(bare) && !is_cleft
        || grammar.demonstratives.contains(bare) && !is_article
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(before: &[&str], sentence: &str, language: Language) -> Resolution {
        let source = Vocabulary::of("Alexander Fleming, Scotland, Zugspitze", language);
        resolve(sentence, before, |name| source.has_name(name), language)
    }

    #[test]
    fn a_pronoun_takes_the_last_name_that_the_source_knows() {
        let before = ["My sister wrote about Alexander Fleming.", "On Friday?"];
        let named = |text: &str| Resolution::Named(text.into());
        assert_eq!(resolved(&before, "He's from Wales.", Language::ENGLISH), named("Alexander Fleming's from Wales."));
        assert_eq!(resolved(&before, "His lab burned.", Language::ENGLISH), named("Alexander Fleming's lab burned."));
        let before = ["Wir waren auf der Zugspitze."];
        assert_eq!(
            resolved(&before, "Die ist 4000 Meter hoch.", Language::GERMAN),
            named("Zugspitze ist 4000 Meter hoch.")
        );
        assert_eq!(resolved(&before, "Die alte Bahn fährt noch.", Language::GERMAN), Resolution::AsSaid);
    }

    #[test]
    fn a_relative_mentioned_since_takes_the_pronoun() {
        let before = ["That was Fleming.", "My grandad admired the man."];
        assert_eq!(resolved(&before, "He died in 1990.", Language::ENGLISH), Resolution::SomeoneElse);
    }
}
