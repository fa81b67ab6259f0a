//! The check on a language model's correction, as far as code can make it.

use super::lines::{Cited, Lines, MAX_WORDS, Value, fill, word_count};
use crate::language::quantities::{self, Agreement};
use crate::language::{Language, sentences, words};

/// What `wording` states, without its attribution, for the judge to check against the source.
///
/// `None` unless it is short, names the source, gives the right value, and has no number or name of its own.
pub fn stated_fact(wording: &str, source: Cited, value: Option<Value>, language: Language) -> Option<String> {
    let attributions =
        Lines::of(language).prompts.attributions.iter().map(|text| fill(text, &[("title", source.title)]));
    let attribution = attributions.into_iter().find(|attribution| wording.contains(attribution))?;
    let fact = wording.replacen(&attribution, "", 1).trim().to_owned();
    let evidence = format!("{} {}", source.title, source.quote);
    let stated = quantities::find(&evidence, language);
    let is_stated = |said| stated.iter().any(|stated| quantities::compare(said, stated) == Some(Agreement::Agrees));
    let known = words::content_stems(&evidence, language);
    let is_foreign =
        |word: &words::Word| word.is_capitalised() && !word.is_small(language) && !known.contains(&word.stem(language));
    let sound = word_count(wording) <= MAX_WORDS
        && sentences::split(wording, language).len() <= 2
        && wording.ends_with('.')
        && value.is_none_or(|value| fact.contains(value.right))
        && quantities::find(&fact, language).iter().all(is_stated)
        && !words::split(&fact).iter().skip(1).any(is_foreign);
    sound.then_some(fact)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fact(wording: &str) -> Option<String> {
        let source = Cited { title: "Eiffel Tower", quote: "It was completed in 1889." };
        stated_fact(wording, source, Some(Value { wrong: "1925", right: "1889" }), Language::ENGLISH)
    }

    #[test]
    fn a_faithful_wording_passes() {
        let fact = fact("The tower was finished in 1889, according to the article on Eiffel Tower.");
        assert_eq!(fact.as_deref(), Some("The tower was finished in 1889."));
    }

    #[test]
    fn a_wording_that_drops_or_adds_something_fails() {
        for wording in [
            "The tower was finished in 1889.",
            "The tower was finished in 1898, according to the article on Eiffel Tower.",
            "The tower was finished in 1889 after 26 months, according to the article on Eiffel Tower.",
            "The tower was finished in 1889 by Napoleon, according to the article on Eiffel Tower.",
            "According to the article on Eiffel Tower, it was finished in 1889 and",
        ] {
            assert_eq!(fact(wording), None, "{wording}");
        }
    }
}
