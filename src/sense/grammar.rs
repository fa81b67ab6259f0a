//! The little grammar that judging needs: clauses, names, negation and fillers.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;

use crate::language::words::{self, Word, WordSet};
use crate::language::{Language, PerLanguage};

static GRAMMAR: PerLanguage<Grammar> = PerLanguage::new("grammar.toml");

/// A pronoun this early ("In 1785 he ...") cannot mean somebody in its own sentence.
const OPENING_WORDS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grammar {
    pub capitals_mark_names: bool,
    pub person_pronouns: WordSet,
    pub thing_pronouns: WordSet,
    pub possessives: WordSet,
    pub possessive_ending: String,
    pub clitics: HashMap<String, String>,
    pub cleft_words: WordSet,
    pub demonstratives: WordSet,
    pub after_articles: WordSet,
    pub back_references: WordSet,
    pub speakers: WordSet,
    own: WordSet,
    not_names: WordSet,
    auxiliaries: WordSet,
    pub listeners: WordSet,
    pub acquaintances: WordSet,
    negations: WordSet,
    negated_ending: Option<String>,
    conjunctions: WordSet,
    present: Vec<String>,
    fillers: Vec<String>,
    openers: WordSet,
    asks: Vec<Asks>,
    stand_ins: HashMap<String, String>,
}

#[derive(Deserialize)]
struct Asks {
    #[serde(rename = "for")]
    wanted: Wanted,
    phrases: Vec<String>,
}

/// What a question asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Wanted {
    Time,
    Amount,
    Name,
}

pub(crate) fn of(language: Language) -> &'static Grammar {
    GRAMMAR.get(language)
}

/// The number of words in `phrase`, if `words` begin with it.
pub(crate) fn begins_with(words: &[Word], phrase: &str) -> Option<usize> {
    let length = phrase.split(' ').count();
    words.get(..length)?.iter().map(|word| word.lower.as_str()).eq(phrase.split(' ')).then_some(length)
}

pub fn capitals_mark_names(language: Language) -> bool {
    of(language).capitals_mark_names
}

/// Whether yesterday's sources may be wrong about it.
pub fn is_about_the_present(text: &str, language: Language) -> bool {
    let words = words::split(text);
    let begins = |start| of(language).present.iter().any(|it| begins_with(&words[start..], it).is_some());
    (0..words.len()).any(begins)
}

pub(super) fn wanted(question: &str, language: Language) -> Option<Wanted> {
    let words = words::split(question);
    (0..words.len()).find_map(|start| {
        let fits = |asks: &&Asks| asks.phrases.iter().any(|phrase| begins_with(&words[start..], phrase).is_some());
        of(language).asks.iter().find(fits).map(|asks| asks.wanted)
    })
}

pub(super) fn is_negated(text: &str, language: Language) -> bool {
    let grammar = of(language);
    let ends_negated = |word: &Word| grammar.negated_ending.as_ref().is_some_and(|ending| word.lower.ends_with(ending));
    words::split(text).iter().any(|word| grammar.negations.contains(&word.lower) || ends_negated(word))
}

pub(crate) fn is_about_speakers(text: &str, language: Language) -> bool {
    words::split(text).iter().any(|word| of(language).speakers.contains(&word.lower))
}

/// Whether it mentions the speakers or people they know.
pub(super) fn is_personal(text: &str, language: Language) -> bool {
    is_about_speakers(text, language) || is_about_acquaintances(text, language)
}

pub(super) fn has_auxiliary(text: &str, language: Language) -> bool {
    let is_auxiliary = |word: &Word| of(language).auxiliaries.contains(&word.lower) || word.lower.ends_with("'s");
    words::split(text).iter().any(is_auxiliary)
}

/// "Our committee meets on Mondays": no source knows what the speakers call their own.
pub(super) fn is_about_own_things(text: &str, language: Language) -> bool {
    words::split(text).first().is_some_and(|word| of(language).own.contains(&word.lower))
}

/// Where the first question word stands, and what takes its place in a statement.
pub(super) fn question_word(question: &str, language: Language) -> Option<(Range<usize>, &'static str)> {
    let words = words::split(question);
    (0..words.len()).find_map(|start| {
        let fitting =
            of(language).stand_ins.iter().filter_map(|(phrase, it)| Some((begins_with(&words[start..], phrase)?, it)));
        fitting
            .max()
            .map(|(length, stand_in)| (words[start].span.start..words[start + length - 1].span.end, stand_in.as_str()))
    })
}

/// What a question takes for granted, as a statement: "who built it?" becomes "someone built it."
pub(super) fn presupposition(question: &str, language: Language) -> String {
    let mut statement = question.trim_end_matches('?').to_owned();
    if let Some((span, stand_in)) = question_word(question, language) {
        statement.replace_range(span, stand_in);
    }
    as_sentence(&statement)
}

pub(super) fn is_about_acquaintances(text: &str, language: Language) -> bool {
    words::split(text).iter().any(|word| of(language).acquaintances.contains(word.lower.trim_end_matches("'s")))
}

/// Whether a sentence of a source cannot be understood without the one before it.
pub(crate) fn leans_back(sentence: &str, language: Language) -> bool {
    let (grammar, words) = (of(language), words::split(sentence));
    words.first().is_some_and(|word| grammar.back_references.contains(&word.lower))
        || words.iter().take(OPENING_WORDS).any(|word| grammar.person_pronouns.contains(&word.lower))
}

/// The text without hedges, hesitations and the words that only open a turn.
pub(crate) fn without_fillers(text: &str, language: Language) -> String {
    let (grammar, words) = (of(language), words::split(text));
    let (mut kept, mut from, mut index) = (String::new(), 0, 0);
    let mut at_start = true;
    while let Some(word) = words.get(index) {
        let filler = grammar.fillers.iter().filter_map(|filler| begins_with(&words[index..], filler)).max();
        let Some(length) = filler.or((at_start && grammar.openers.contains(&word.lower)).then_some(1)) else {
            (index, at_start) = (index + 1, false);
            continue;
        };
        index += length;
        kept.push_str(&text[from..word.span.start]);
        let rest = &text[words[index - 1].span.end..];
        // A filler between commas takes one of them along.
        let set_off = at_start || kept.trim_end().ends_with(',');
        from = text.len() - if set_off { rest.trim_start_matches([',', ' ']) } else { rest.trim_start() }.len();
    }
    (kept + &text[from..]).replace(" ,", ",").replace(" .", ".").replace(",.", ".").trim().to_owned()
}

/// Byte ranges of the stretches between commas, dashes and conjunctions.
pub(crate) fn clauses(text: &str, language: Language) -> Vec<Range<usize>> {
    let words = words::split(text);
    let mut starts = vec![0];
    for pair in words.windows(2) {
        let between = &text[pair[0].span.end..pair[1].span.start];
        let marked = [", ", "; ", ": ", " – ", "—", " - "].iter().any(|mark| between.contains(mark));
        if marked || of(language).conjunctions.contains(&pair[1].lower) {
            starts.push(pair[0].span.end + between.rfind(' ').map_or(between.len(), |space| space + 1));
        }
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(start, end)| *start..end).collect()
}

/// A stretch of clauses as a sentence of its own.
pub(super) fn as_sentence(clauses: &str) -> String {
    let mut letters = clauses.trim_matches(|c: char| c.is_whitespace() || ",;:–—-".contains(c)).chars();
    let mut sentence: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    if !sentence.trim_end_matches(['"', '”', '“', ')']).ends_with(['.', '!', '?']) {
        sentence.push('.');
    }
    sentence
}

/// Byte ranges of the runs of capitalised words: names, and in German also nouns.
pub(crate) fn terms(text: &str, language: Language) -> Vec<Range<usize>> {
    let mut terms: Vec<Range<usize>> = Vec::new();
    for word in words::split(text)
        .iter()
        .filter(|word| word.is_capitalised() && (!word.is_small(language) || text[..word.span.start].ends_with('&')))
    {
        if of(language).not_names.contains(&word.lower) {
            continue;
        }
        let bare = word.text.strip_suffix("'s").or(word.text.strip_suffix("’s")).unwrap_or(word.text);
        let end = word.span.start + bare.len();
        match terms.last_mut() {
            Some(term) if matches!(&text[term.end..word.span.start], " " | "-" | "&") => term.end = end,
            _ => terms.push(word.span.start..end),
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;
    const DE: Language = Language::GERMAN;

    fn pieces(text: &str, ranges: Vec<Range<usize>>) -> Vec<&str> {
        ranges.into_iter().map(|range| text[range].trim()).collect()
    }

    #[test]
    fn hedges_and_hesitations_go_and_the_claim_stays() {
        assert_eq!(without_fillers("Well, I think it opened in, uh, 1925, actually.", EN), "it opened in, 1925.");
        assert_eq!(without_fillers("Also der ist ja glaub ich 300 Meter hoch.", DE), "der ist 300 Meter hoch.");
        assert_eq!(without_fillers("The well is so deep.", EN), "The well is so deep.");
        assert_eq!(without_fillers("Uh, um", EN), "");
    }

    #[test]
    fn clauses_break_at_commas_and_conjunctions_but_not_inside_numbers() {
        let text = "It has 1,665 steps, \"so they say\" and I felt each.";
        assert_eq!(pieces(text, clauses(text, EN)), ["It has 1,665 steps,", "\"so they say\"", "and I felt each."]);
    }

    #[test]
    fn terms_are_runs_of_capitals_without_the_possessive() {
        let text = "That was Gustave Eiffel's firm in Paris, France.";
        assert_eq!(pieces(text, terms(text, EN)), ["Gustave Eiffel", "Paris", "France"]);
    }

    #[test]
    fn a_question_takes_something_for_granted() {
        assert_eq!(presupposition("Who built the tower?", EN), "Someone built the tower.");
        assert_eq!(presupposition("What year did it open?", EN), "In some year it open.");
        assert_eq!(presupposition("Wie viele Herzen hat er?", DE), "Einige Herzen hat er.");
    }

    #[test]
    fn the_first_question_word_says_what_is_wanted() {
        assert_eq!(wanted("How old was he when he died?", EN), Some(Wanted::Amount));
        assert_eq!(wanted("Seit wann steht der Turm?", DE), Some(Wanted::Time));
        assert_eq!(wanted("What is it made of?", EN), None);
    }
}
