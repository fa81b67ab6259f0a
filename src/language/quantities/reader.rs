//! Walks over the tokens of a text and tries each way of reading a quantity.

use std::ops::Range;

use super::tokens::{self, Token};
use super::vocabulary::{VOCABULARY, Vocabulary};
use super::{Bound, Kind, Quantity};
use crate::language::Language;
use crate::language::words::Word;

/// Positions are indices into `tokens`. One past the end is valid and finds nothing.
pub struct Reader<'a> {
    pub text: &'a str,
    pub language: Language,
    pub words: &'static Vocabulary,
    pub tokens: Vec<Token>,
}

/// A quantity and the position after it.
pub type Found = (Quantity, usize);

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        let words = VOCABULARY.get(language);
        let tokens = tokens::split(text).into_iter().flat_map(|token| split_ending(token, text, words)).collect();
        Self { text, language, words, tokens }
    }

    pub fn quantities(&self) -> Vec<Quantity> {
        let mut quantities = Vec::new();
        let mut at = 0;
        while at < self.tokens.len() {
            if let Some((parts, end)) = self.numeric_date(at) {
                quantities.extend(parts);
                at = end;
            } else if let Some(end) = self.no_quantity(at) {
                at = end;
            } else if let Some((mut quantity, end)) = self.quantity(at) {
                quantity.bound = self.bound(quantity.kind, at, end);
                quantities.push(quantity);
                at = end;
            } else {
                at = self.numeral(at).map_or(at + 1, |numeral| numeral.end);
            }
        }
        quantities
    }

    fn quantity(&self, at: usize) -> Option<Found> {
        self.month(at)
            .or_else(|| self.decade(at))
            .or_else(|| self.fraction(at))
            .or_else(|| self.ratio(at))
            .or_else(|| self.factor(at))
            .or_else(|| self.amount(at))
    }

    /// Skips idioms, citation marks, times of day and digits in names.
    fn no_quantity(&self, at: usize) -> Option<usize> {
        if let Some(end) = self.words.idioms.at(&self.tokens, at) {
            return Some(end);
        }
        if self.is(at, "[") {
            return (at + 1..at + 6).find(|&close| self.is(close, "]")).map(|close| close + 1);
        }
        if self.is(at, ":") && self.is_attached_digits(at + 1) {
            let is_page_range = self.is_dash(at + 2) && self.is_attached_digits(at + 3);
            return Some(at + if is_page_range { 4 } else { 2 });
        }
        let token = &self.tokens[at];
        if !token.is_digits() {
            return self.ambiguous_pair(at);
        }
        let is_time = self.is(at + 1, ":") && self.is_attached_digits(at + 2);
        let ends_name = token.attached
            && at.checked_sub(1).is_some_and(|before| self.tokens[before].is_word())
            && !self.words.name_free_prefixes.precedes(&self.tokens, at);
        (is_time || ends_name).then_some(at + 1)
    }

    fn bound(&self, kind: Kind, start: usize, end: usize) -> Bound {
        let hedge = self.hedge(start).or_else(|| Some(self.words.trailing_hedges.at(&self.tokens, end)?.0));
        let bound = match kind {
            Kind::Day | Kind::Month | Kind::Ordinal => None,
            Kind::Year => self.words.year_bounds.before(&self.tokens, start).or(hedge.filter(|&h| h == Bound::About)),
            _ => hedge,
        };
        bound.unwrap_or(Bound::Exact)
    }

    pub fn hedge(&self, start: usize) -> Option<Bound> {
        self.words.hedges.before(&self.tokens, start)
    }

    pub fn span(&self, start: usize, end: usize) -> Range<usize> {
        self.tokens[start].span.start..self.tokens[end - 1].span.end
    }

    pub fn is(&self, at: usize, lower: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.lower == lower)
    }

    pub fn is_dash(&self, at: usize) -> bool {
        self.is(at, "-") || self.is(at, "–")
    }

    pub fn is_attached(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.attached)
    }

    pub fn is_attached_digits(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.attached && token.is_digits())
    }

    /// The word at `at`, unless it is a small one.
    pub fn content_word(&self, at: usize) -> Option<Word<'a>> {
        let token = self.tokens.get(at).filter(|token| token.is_word())?;
        let word = Word { text: &self.text[token.span.clone()], lower: token.lower.clone(), span: token.span.clone() };
        (!word.is_small(self.language)).then_some(word)
    }

    /// The stem of the noun at `at`, which may have two adjectives before it.
    pub fn counted_noun(&self, at: usize) -> Option<String> {
        let nouns = &self.words.nouns;
        (at..at + 3)
            .take_while(|&at| self.numeral(at).is_none() && self.words.to.at(&self.tokens, at).is_none())
            .map_while(|at| self.content_word(at))
            .find(|word| if nouns.capitalised { word.is_capitalised() } else { nouns.is_plural(&word.lower) })
            .map(|word| word.stem(self.language))
    }
}

/// "Tenfold" is read as "ten" and "fold", "zweieinhalb" as "zwei" and "einhalb".
fn split_ending(token: Token, text: &str, words: &Vocabulary) -> Vec<Token> {
    let written = &text[token.span.clone()];
    let cut = words.endings.iter().find_map(|ending| {
        let number = written.strip_suffix(ending)?;
        // "Einmal" and "einfach" have nothing to do with counting.
        words.number_word(&number.to_lowercase()).filter(|&(value, ordinal)| value > 1.0 && !ordinal)?;
        Some((number, ending))
    });
    let Some((number, ending)) = cut else { return vec![token] };
    let middle = token.span.start + number.len();
    let ending = Token { lower: ending.clone(), span: middle..token.span.end, attached: true, elided: false };
    vec![Token { lower: number.to_lowercase(), span: token.span.start..middle, ..token }, ending]
}
