//! Who and what a sentence mentions: the speakers, people they know, names and other subjects.

use std::ops::Range;

use super::lexicon::{self, bare};
use crate::language::words::{self, Word};
use crate::language::{Language, quantities};
use crate::sense::grammar;

const MAX_NAME_WORDS: usize = 4;
const MAX_PHRASE_WORDS: usize = 2;
const MIN_LETTERS: usize = 3;

/// Words that could be looked up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub text: String,
    /// Its place in the sentence, in words.
    pub at: Range<usize>,
    pub kind: TermKind,
    /// The word before it, in lower case.
    pub after: String,
    pub has_first_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TermKind {
    Everyday,
    Phrase,
    /// Its capital may only be that of a sentence or of a German noun.
    MaybeName,
    Name,
}

/// Places are counted in words.
#[derive(Debug, Default)]
pub(super) struct Mentions {
    pub terms: Vec<Term>,
    /// Where the first clause begins that speaks of "I", "we" or "you".
    pub speakers_from: Option<usize>,
    /// The last word for a relative, a colleague or the like.
    pub acquaintance: Option<usize>,
    /// The last first name that stands alone.
    pub first_name: Option<usize>,
    /// The first "he" or "she".
    pub person_pronoun: Option<usize>,
    pub is_intimate: bool,
}

impl Mentions {
    pub fn of(sentence: &str, language: Language) -> Self {
        let text = grammar::without_fillers(&without_impersonal(sentence, language), language);
        let (words, grammar, lexicon) = (words::split(&text), grammar::of(language), lexicon::of(language));
        let (people, names): (Vec<_>, Vec<_>) = (capitalised_runs(&text, &words, language).into_iter())
            .partition(|run| words[run.clone()].iter().all(lexicon::is_first_name) && run.len() == 1);
        let is_in_long_name = |at: usize| names.iter().any(|name| name.len() > 1 && name.contains(&at));
        let is_speaker = |word: &Word| {
            word.text != "US" && (grammar.speakers.contains(&word.lower) || grammar.listeners.contains(&word.lower))
        };
        let speakers_from = words.iter().find(|word| is_speaker(word)).map(|word| {
            let clause = grammar::clauses(&text, language).into_iter().find(|it| it.contains(&word.span.start));
            words.partition_point(|word| clause.as_ref().is_some_and(|clause| word.span.start < clause.start))
        });
        // "Luther's wife" and "his wife" are as public as Luther.
        let belongs_to_another = |at: usize| {
            let owner = at.checked_sub(1).map(|before| &words[before]);
            owner.is_some_and(|owner| lexicon.of_somebody.contains(&owner.lower))
                || owner.is_some_and(|owner| owner.lower.ends_with("'s")) && names.iter().any(|name| name.end == at)
        };
        let is_acquaintance = |at: &usize| {
            let word = bare(&words[*at]);
            lexicon.contacts.contains(word) || grammar.acquaintances.contains(word) && !belongs_to_another(*at)
        };
        let is_person = |word: &Word| [&grammar.person_pronouns, &lexicon.person_pronouns].iter().any(|it| it.contains(bare(word)));
        // "Doctor Who" is a title, and "Doctor Patel" is not.
        let is_title = |at: usize| is_in_long_name(at) && words.get(at + 1).is_some_and(|it| it.is_capitalised() && it.is_small(language));
        Self {
            speakers_from,
            acquaintance: (0..words.len()).rfind(is_acquaintance),
            first_name: people.last().map(|run| run.start),
            person_pronoun: words.iter().position(is_person),
            is_intimate: (0..words.len()).any(|at| lexicon::is_intimate(&words[at], language) && !is_title(at)),
            terms: terms(&text, &words, &names, language),
        }
    }

    /// Whether it mentions the speakers or somebody they know.
    pub fn is_personal(&self) -> bool {
        self.speakers_from.or(self.acquaintance).or(self.first_name).is_some()
    }
}

fn without_impersonal(sentence: &str, language: Language) -> String {
    let (words, mut kept, mut from) = (words::split(sentence), String::new(), 0);
    for (at, word) in words.iter().enumerate() {
        let phrases = lexicon::of(language).impersonal.iter();
        let length = phrases.filter_map(|phrase| grammar::begins_with(&words[at..], phrase)).max();
        if let Some(length) = length.filter(|_| word.span.start >= from) {
            kept.push_str(&sentence[from..word.span.start]);
            // The noun of "a dog" is still what the sentence is about.
            let last = &words[at + length - 1];
            let is_noun = grammar::of(language).acquaintances.contains(&last.lower);
            from = last.span.end;
            kept.extend(is_noun.then(|| format!("{}s", last.text)));
        }
    }
    kept + &sentence[from..]
}

/// Whether nothing but a space or a hyphen stands between the word at `at` and the one before.
fn is_joined(text: &str, words: &[Word], at: usize) -> bool {
    matches!(&text[words[at - 1].span.end..words[at].span.start], " " | "-" | "&") && !words[at - 1].lower.ends_with("'s")
}

/// Names, and in German also nouns.
fn capitalised_runs(text: &str, words: &[Word], language: Language) -> Vec<Range<usize>> {
    let links = &lexicon::of(language).links;
    let place = |byte: usize| words.partition_point(|word| word.span.start < byte);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for term in grammar::terms(text, language) {
        let mut run = place(term.start)..place(term.end);
        if run.start == 0 && lexicon::is_plain(&words[0], language) && !lexicon::is_first_name(&words[0]) {
            run.start = 1;
        }
        let is_tail = |word: &Word| word.is_capitalised() && grammar::of(language).cleft_words.contains(bare(word));
        run.end += usize::from(words.get(run.end).is_some_and(is_tail) && is_joined(text, words, run.end));
        let is_linked = |last: &Range<usize>| {
            let link = text[words[last.end - 1].span.end..term.start].trim();
            links.iter().any(|it| it == link) && run.end - last.start <= MAX_NAME_WORDS
        };
        match runs.last_mut() {
            Some(last) if is_linked(last) => last.end = run.end,
            _ if run.is_empty() => {}
            _ => runs.push(run),
        }
    }
    runs
}

fn terms(text: &str, words: &[Word], names: &[Range<usize>], language: Language) -> Vec<Term> {
    let capitals_mark_names = grammar::capitals_mark_names(language);
    let figures = quantities::find(text, language);
    let is_subject = |word: &Word| {
        !lexicon::is_plain(word, language)
            && (word.text.chars().count() >= MIN_LETTERS || word.text.chars().all(char::is_uppercase) && word.text.len() > 1)
            && word.text.chars().all(|letter| letter.is_alphabetic() || matches!(letter, '\'' | '’'))
            && !figures.iter().any(|figure| figure.number_span.contains(&word.span.start))
    };
    let is_everyday = |at: &Range<usize>| words[at.clone()].iter().all(|word| lexicon::is_everyday(word, language));
    let mut found = Vec::new();
    for name in names.iter().filter(|name| name.len() <= MAX_NAME_WORDS) {
        let has_digits = words[name.clone()].iter().any(|word| word.text.contains(char::is_numeric));
        let kind = match name.len() {
            _ if has_digits => continue,
            1 if !is_subject(&words[name.start]) => continue,
            1 if is_everyday(name) => TermKind::Everyday,
            1 if name.start == 0 || !capitals_mark_names => TermKind::MaybeName,
            _ => TermKind::Name,
        };
        found.push((name.clone(), kind));
    }
    // Typed questions often come without capitals, whatever the language.
    if capitals_mark_names || !text.chars().skip(1).any(char::is_uppercase) {
        for at in (0..words.len()).filter(|at| !words[*at].is_capitalised() && is_subject(&words[*at])) {
            let kind = if is_everyday(&(at..at + 1)) { TermKind::Everyday } else { TermKind::Phrase };
            let goes_on = |(run, kind): &&mut (Range<usize>, TermKind)| {
                *kind <= TermKind::Phrase && run.end == at && run.len() < MAX_PHRASE_WORDS && is_joined(text, words, at)
            };
            match found.last_mut().filter(goes_on) {
                Some(last) => *last = (last.0.start..at + 1, kind.max(last.1)),
                None => found.push((at..at + 1, kind)),
            }
        }
    }
    found.sort_by_key(|(at, _)| at.start);
    let term = |(at, kind): (Range<usize>, TermKind)| {
        let spelled = &text[words[at.start].span.start..words[at.end - 1].span.end];
        Term {
            text: spelled.trim_end_matches("'s").trim_end_matches("’s").to_owned(),
            after: at.start.checked_sub(1).map(|before| words[before].lower.clone()).unwrap_or_default(),
            has_first_name: kind == TermKind::Name && lexicon::is_first_name(&words[at.start]),
            at,
            kind,
        }
    };
    found.into_iter().map(term).collect()
}
