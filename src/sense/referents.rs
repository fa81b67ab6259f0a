//! Works out whom "he", "it" or "they" means, from the sentences before.

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::Language;
use crate::language::words::{self, Word};

#[derive(Debug, PartialEq)]
pub(super) enum Resolution {
    /// The sentence with the name in place of the pronoun.
    Named(String),
    /// It has no pronoun, or nothing before it fits.
    AsSaid,
    /// The pronoun means somebody the speakers know, so this source is not about them.
    SomeoneElse,
}

/// Resolves the first pronoun to the most recent name in `before` that the source also mentions.
pub(super) fn resolve(sentence: &str, before: &[String], source: &Vocabulary, language: Language) -> Resolution {
    let grammar = grammar::of(language);
    let words = words::split(sentence);
    let Some(pronoun) = (0..words.len()).find(|index| is_pronoun(&words[*index..], language)).map(|index| &words[index])
    else {
        return Resolution::AsSaid;
    };
    let bare = without_clitic(pronoun);
    let is_person = grammar.person_pronouns.contains(bare);
    let said = Vocabulary::of(sentence, language);
    let earlier_in_sentence = &sentence[..pronoun.span.start];
    if grammar::terms(earlier_in_sentence, language).into_iter().any(|term| source.has_name(&sentence[term])) {
        return Resolution::AsSaid;
    }
    for earlier in before.iter().map(String::as_str).chain([earlier_in_sentence]).rev() {
        let known = |name: &&str| source.has_name(name) && !said.has_name(name);
        let name = grammar::terms(earlier, language).into_iter().rev().find(|term| known(&&earlier[term.clone()]));
        let after_name = &earlier[name.as_ref().map_or(0, |name| name.end)..];
        if is_person && words::split(after_name).iter().any(|word| grammar.acquaintances.contains(without_clitic(word))) {
            return Resolution::SomeoneElse;
        }
        if let Some(name) = name {
            let ending = if grammar.possessives.contains(bare) { grammar.possessive_ending.as_str() } else { "" };
            let clitic = pronoun.text.find(['\'', '’']).unwrap_or(pronoun.text.len());
            let rest = &sentence[pronoun.span.start + clitic..];
            return Resolution::Named(format!("{earlier_in_sentence}{}{ending}{rest}", &earlier[name]));
        }
    }
    Resolution::AsSaid
}

fn without_clitic<'a>(word: &'a Word) -> &'a str {
    word.lower.split('\'').next().unwrap_or_default()
}

fn is_pronoun(words: &[Word], language: Language) -> bool {
    let grammar = grammar::of(language);
    let Some((word, following)) = words.split_first() else { return false };
    let bare = without_clitic(word);
    let is_article = following.first().is_some_and(|next| !next.is_small(language))
        && following.iter().take(2).any(Word::is_capitalised);
    grammar.person_pronouns.contains(bare)
        || grammar.thing_pronouns.contains(bare)
        || grammar.demonstratives.contains(bare) && !is_article
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(before: &[&str], sentence: &str, language: Language) -> Resolution {
        let before: Vec<_> = before.iter().map(|&line| line.to_owned()).collect();
        resolve(sentence, &before, &Vocabulary::of("Alexander Fleming, Scotland, Zugspitze", language), language)
    }

    #[test]
    fn a_pronoun_takes_the_last_name_that_the_source_knows() {
        let before = ["My sister wrote about Alexander Fleming.", "On Friday?"];
        let named = |text: &str| Resolution::Named(text.into());
        assert_eq!(resolved(&before, "He's from Wales.", Language::ENGLISH), named("Alexander Fleming's from Wales."));
        assert_eq!(resolved(&before, "His lab burned.", Language::ENGLISH), named("Alexander Fleming's lab burned."));
        let before = ["Wir waren auf der Zugspitze."];
        assert_eq!(resolved(&before, "Die ist 4000 Meter hoch.", Language::GERMAN), named("Zugspitze ist 4000 Meter hoch."));
        assert_eq!(resolved(&before, "Die alte Bahn fährt noch.", Language::GERMAN), Resolution::AsSaid);
    }

    #[test]
    fn a_relative_mentioned_since_takes_the_pronoun() {
        let before = ["That was Fleming.", "My grandad admired the man."];
        assert_eq!(resolved(&before, "He died in 1990.", Language::ENGLISH), Resolution::SomeoneElse);
    }
}
