//! Finds the part of a spoken sentence that a source has something to say about.

use std::ops::Range;

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::{Language, quantities};

/// What a clause gains for a word that the source has, for a number and for a name, and loses for any other word.
const SHARED: i32 = 4;
const NUMBER: i32 = 4;
const NAME: i32 = 2;
const FOREIGN: i32 = 1;

/// The run of clauses that has most to do with the source, and least chatter.
pub(super) fn focus(sentence: &str, source: &Vocabulary, language: Language) -> Range<usize> {
    let numbers: Vec<usize> = quantities::find(sentence, language).iter().map(|it| it.span.start).collect();
    let names: Vec<usize> = grammar::terms(sentence, language).iter().map(|it| it.start).filter(|at| *at > 0).collect();
    let worth = |clause: &Range<usize>| {
        let (shared, all) = source.overlap(&sentence[clause.clone()]);
        let holds = |starts: &[usize]| i32::from(starts.iter().any(|start| clause.contains(start)));
        SHARED * shared as i32 + NUMBER * holds(&numbers) + NAME * holds(&names) - FOREIGN * (all - shared) as i32
    };
    let (mut best, mut run) = ((i32::MIN, 0..sentence.len()), (0, 0));
    for clause in grammar::clauses(sentence, language) {
        run = if run.0 > 0 { (run.0 + worth(&clause), run.1) } else { (worth(&clause), clause.start) };
        if run.0 > best.0 {
            best = (run.0, run.1..clause.end);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chatter_around_the_claim_is_left_out_and_a_bare_number_stays() {
        let source = Vocabulary::of("The tower of Gustave Eiffel opened in 1889.", Language::ENGLISH);
        let focused = |sentence: &'static str| sentence[focus(sentence, &source, Language::ENGLISH)].trim();
        assert_eq!(focused("Mad really, the tower opened in 1925, so mind the rust."), "the tower opened in 1925,");
        assert_eq!(focused("The tower opened in, what, 1925."), "The tower opened in, what, 1925.");
    }
}
