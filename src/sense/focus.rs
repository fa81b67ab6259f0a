//! Finds the part of a spoken sentence that a source has something to say about.

use std::ops::Range;

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::{Language, quantities, words};

/// What a clause gains for a word that the source has, for a number, and for a name that may be the false one.
const SHARED: i32 = 4;
const NUMBER: i32 = 4;
const NAME: i32 = 3;
/// What it loses for any other word, and for being about the speakers.
const FOREIGN: i32 = 1;
const PERSONAL: i32 = 3;
/// With fewer content words, a run of clauses is a fragment.
const STATEMENT_WORDS: usize = 4;

/// The run of clauses that has most to do with the source, and least chatter.
pub(super) fn focus(sentence: &str, source: &Vocabulary, language: Language) -> Range<usize> {
    let numbers: Vec<usize> = quantities::find(sentence, language).iter().map(|it| it.span.start).collect();
    let names: Vec<usize> = grammar::terms(sentence, language).iter().map(|it| it.start).filter(|at| *at > 0).collect();
    let clauses = grammar::clauses(sentence, language);
    let is_personal = |index: usize| grammar::is_personal(&sentence[clauses[index].clone()], language);
    let worth = |index: usize| {
        let (shared, all) = source.overlap(&sentence[clauses[index].clone()]);
        let holds = |starts: &[usize]| i32::from(starts.iter().any(|start| clauses[index].contains(start)));
        let gains = SHARED * shared as i32 + NUMBER * holds(&numbers) + NAME * holds(&names);
        gains - FOREIGN * (all - shared) as i32 - PERSONAL * i32::from(is_personal(index))
    };
    let (mut best, mut run) = ((i32::MIN, 0, 0), (0, 0));
    for index in 0..clauses.len() {
        run = if run.0 > 0 { (run.0 + worth(index), run.1) } else { (worth(index), index) };
        if run.0 > best.0 {
            best = (run.0, run.1, index);
        }
    }
    let (_, mut first, mut last) = best;
    let span = |first: usize, last: usize| clauses[first].start..clauses[last].end;
    while source.overlap(&sentence[span(first, last)]).1 < STATEMENT_WORDS {
        let neighbours = first.checked_sub(1).into_iter().chain((last + 1 < clauses.len()).then_some(last + 1));
        // A whole clause that follows a statement is more often chatter than its other half.
        let is_fragment = !grammar::has_auxiliary(&sentence[span(first, last)], language);
        let fitting = neighbours.filter(|index| !is_personal(*index) && (is_fragment || worth(*index) >= 0));
        let Some(next) = fitting.max_by_key(|index| (worth(*index), *index < first)) else { break };
        (first, last) = (first.min(next), last.max(next));
    }
    span(first, last)
}

/// Whether what `focus` left out claims nothing of its own.
pub(super) fn is_chatter(rest: &str, language: Language) -> bool {
    let has_value =
        !quantities::find(rest, language).is_empty() || grammar::terms(rest, language).iter().any(|it| it.start > 0);
    grammar::is_personal(rest, language) || !has_value && words::content_stems(rest, language).len() <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn focused(sentence: &str) -> &str {
        let source = Vocabulary::of("The tower of Gustave Eiffel opened in 1889.", Language::ENGLISH);
        sentence[focus(sentence, &source, Language::ENGLISH)].trim()
    }

    #[test]
    fn chatter_around_the_claim_is_left_out() {
        assert_eq!(
            focused("Mad really, the tower was opened in 1925, so mind the rust."),
            "the tower was opened in 1925,"
        );
        assert_eq!(focused("The tower opened in 1925, my gran went to Paris for it."), "The tower opened in 1925,");
    }

    #[test]
    fn a_bare_number_a_strange_name_and_the_rest_of_a_fragment_stay() {
        for sentence in
            ["The tower opened in, what, 1925.", "The tower opened late, that was Brunel.", "The tower, it leans."]
        {
            assert_eq!(focused(sentence), sentence);
        }
    }
}
