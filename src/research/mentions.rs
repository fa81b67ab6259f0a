//! Who and what a sentence mentions: the speakers, people they know, names and other subjects.

use std::ops::Range;

use super::lexicon::{self, bare};
use crate::language::words::{self, Word};
use crate::language::{Language, quantities};
use crate::sense::grammar;

const MAX_NAME_WORDS: usize = 4;
const MAX_PHRASE_WORDS: usize = 2;
const MIN_LETTERS: usize = 3;
/// Shorter words are mostly common ones.
const TELLING_LETTERS: usize = 8;

/// Words that could be looked up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub text: String,
    /// Its place in the sentence, in words.
    pub at: Range<usize>,
    pub kind: TermKind,
    /// It follows "about".
    pub is_subject: bool,
    /// It follows "the", "in" or the like, and is nobody's name.
    pub is_thing: bool,
    pub has_first_name: bool,
}

impl Term {
    pub fn is_name(&self) -> bool {
        self.kind == TermKind::Name
    }

    pub fn is_long_name(&self) -> bool {
        self.is_name() && self.at.len() > 1
    }

    /// A name, or what may be one at the start of its sentence.
    pub fn may_be_name(&self) -> bool {
        self.kind > TermKind::Everyday && self.text.starts_with(char::is_uppercase)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TermKind {
    Everyday,
    /// One short word.
    Common,
    /// A long word, two words, or a word whose capital may be only that of its sentence.
    Telling,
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
    /// It opens with "they" or the like.
    pub opens_with_pronoun: bool,
    pub has_figure: bool,
    pub touches_private_life: bool,
    pub is_intimate: bool,
}

impl Mentions {
    pub fn of(sentence: &str, language: Language) -> Self {
        let text = grammar::without_fillers(&without_impersonal(sentence, language), language);
        let (words, grammar, lexicon) = (words::split(&text), grammar::of(language), lexicon::of(language));
        let (people, names): (Vec<_>, Vec<_>) = (capitalised_runs(&text, &words, language).into_iter())
            .partition(|run| is_first_name_alone(&words[run.clone()], language));
        // Typed questions often come without capitals, whatever the language.
        let is_uncased = !sentence.contains(char::is_uppercase);
        let is_uncased_first_name = |at: &usize| {
            let stands_alone = words.get(at + 1).is_none_or(|next| lexicon::is_plain(next, language));
            is_uncased && lexicon::is_first_name(&words[*at]) && stands_alone
        };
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
        let is_person =
            |word: &Word| [&grammar.person_pronouns, &lexicon.person_pronouns].iter().any(|it| it.contains(bare(word)));
        // "Doctor Who" is a title, and "Doctor Patel" is not.
        let is_title = |at: usize| {
            is_in_long_name(at) && words.get(at + 1).is_some_and(|it| it.is_capitalised() && it.is_small(language))
        };
        let is_article = words.iter().skip(1).take(2).any(Word::is_capitalised) && !grammar.capitals_mark_names;
        let figures: Vec<_> = quantities::find(&text, language).into_iter().map(|figure| figure.span).collect();
        let nouns_are_lower_case = grammar.capitals_mark_names || is_uncased;
        Self {
            speakers_from,
            opens_with_pronoun: words.first().is_some_and(|it| lexicon.opening_pronouns.contains(bare(it)))
                && !is_article,
            touches_private_life: words.iter().any(|word| lexicon::is_of_private_life(word, language)),
            has_figure: !figures.is_empty(),
            acquaintance: (0..words.len()).rfind(is_acquaintance),
            first_name: people.last().map(|run| run.start).or((0..words.len()).rfind(is_uncased_first_name)),
            person_pronoun: words.iter().position(is_person),
            is_intimate: (0..words.len()).any(|at| lexicon::is_intimate(&words[at], language) && !is_title(at)),
            terms: terms(&text, &words, &names, &figures, nouns_are_lower_case, language),
        }
    }

    /// Whether it mentions somebody whom the speakers may know.
    pub fn has_people(&self) -> bool {
        self.acquaintance.or(self.first_name).is_some()
            || self.is_personal() && self.terms.iter().any(|term| term.has_first_name && !term.is_subject)
    }

    /// Whether it mentions the speakers or somebody they know.
    pub fn is_personal(&self) -> bool {
        self.speakers_from.or(self.acquaintance).or(self.first_name).is_some()
    }
}

/// A German noun after it ("Sabines Auto") is no surname.
fn is_first_name_alone(run: &[Word], language: Language) -> bool {
    let owns = |name: &Word| lexicon::is_genitive_of_first_name(name) && !grammar::capitals_mark_names(language);
    run.first().is_some_and(|name| lexicon::is_first_name(name) && (run.len() == 1 || owns(name)))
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
    matches!(&text[words[at - 1].span.end..words[at].span.start], " " | "-" | "&")
        && !words[at - 1].lower.ends_with("'s")
}

/// Names, and in German also nouns.
fn capitalised_runs(text: &str, words: &[Word], language: Language) -> Vec<Range<usize>> {
    let links = &lexicon::of(language).links;
    let place = |byte: usize| words.partition_point(|word| word.span.start < byte);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for term in grammar::terms(text, language) {
        let mut run = place(term.start)..place(term.end);
        let has_idle_capital = |at: &usize| {
            (*at == 0 || !grammar::capitals_mark_names(language))
                && lexicon::is_plain(&words[*at], language)
                && !lexicon::is_first_name(&words[*at])
                && !lexicon::of(language).name_openers.contains(&words[*at].lower)
        };
        run.start += run.clone().take_while(has_idle_capital).count();
        let is_tail = |word: &Word| word.is_capitalised() && grammar::of(language).cleft_words.contains(bare(word));
        run.end += usize::from(words.get(run.end).is_some_and(is_tail) && is_joined(text, words, run.end));
        let is_linked = |last: &Range<usize>| {
            let link = text.get(words[last.end - 1].span.end..term.start).unwrap_or_default().trim_matches([' ', '-']);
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

fn terms(
    text: &str,
    words: &[Word],
    capitalised: &[Range<usize>],
    figures: &[Range<usize>],
    nouns_are_lower_case: bool,
    language: Language,
) -> Vec<Term> {
    let letters = |word: &Word| word.text.chars().count();
    let is_acronym = |word: &Word| letters(word) > 1 && word.text.chars().all(char::is_uppercase);
    let is_subject = |word: &Word| {
        !lexicon::is_plain(word, language)
            && (letters(word) >= MIN_LETTERS || is_acronym(word))
            && word.lower.trim_end_matches("'s").chars().all(char::is_alphabetic)
            && !figures.iter().any(|figure| figure.contains(&word.span.start))
    };
    let kind_of_noun = |word: &Word| match letters(word) {
        _ if lexicon::is_everyday(word, language) => TermKind::Everyday,
        ..TELLING_LETTERS => TermKind::Common,
        _ => TermKind::Telling,
    };
    let mut found = Vec::new();
    for run in capitalised.iter().filter(|run| run.len() <= MAX_NAME_WORDS) {
        let (first, all) = (&words[run.start], &words[run.clone()]);
        let is_spelled_out = all.iter().all(|word| letters(word) == 1) && text[first.span.end..].starts_with(' ');
        let is_compound = text[first.span.end..].starts_with('-');
        let is_marked = run.start.checked_sub(1).is_some_and(|before| {
            grammar::capitals_mark_names(language) || lexicon::of(language).before_a_name.contains(&words[before].lower)
        });
        let kind = match kind_of_noun(first) {
            _ if is_spelled_out || all.iter().any(|word| word.text.contains(char::is_numeric)) => continue,
            _ if run.len() > 1 && is_compound && !grammar::capitals_mark_names(language) => TermKind::Telling,
            _ if run.len() > 1 => TermKind::Name,
            _ if !is_subject(first) => continue,
            TermKind::Everyday => TermKind::Everyday,
            _ if is_marked || is_acronym(first) => TermKind::Name,
            _ if run.start == 0 => TermKind::Telling,
            kind => kind,
        };
        found.push((run.clone(), kind));
    }
    let is_free = |at: &usize| nouns_are_lower_case && !capitalised.iter().any(|run| run.contains(at));
    for at in (0..words.len()).filter(is_free).filter(|at| !words[*at].is_capitalised() && is_subject(&words[*at])) {
        let kind = kind_of_noun(&words[at]);
        let goes_on = |(run, _): &&mut (Range<usize>, TermKind)| {
            run.end == at
                && run.len() < MAX_PHRASE_WORDS
                && !words[run.start].is_capitalised()
                && is_joined(text, words, at)
        };
        match found.last_mut().filter(goes_on) {
            Some((run, last)) if kind.max(*last) == TermKind::Everyday => run.end += 1,
            Some(last) => *last = (last.0.start..at + 1, TermKind::Telling),
            None => found.push((at..at + 1, kind)),
        }
    }
    found.sort_by_key(|(at, _)| at.start);
    let term = |(at, kind): (Range<usize>, TermKind)| {
        let spelled = &text[words[at.start].span.start..words[at.end - 1].span.end];
        let before = at.start.checked_sub(1).map_or("", |before| &words[before].lower);
        let has_first_name = kind == TermKind::Name && lexicon::is_first_name(&words[at.start]);
        Term {
            text: spelled.trim_end_matches("'s").trim_end_matches("’s").to_owned(),
            is_subject: lexicon::of(language).before_a_subject.contains(before),
            is_thing: lexicon::of(language).before_a_thing.contains(before) && !has_first_name,
            has_first_name,
            at,
            kind,
        }
    };
    found.into_iter().map(term).collect()
}
