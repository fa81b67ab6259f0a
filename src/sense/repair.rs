//! Ways in which a claim might be put right with a value from the source.
//!
//! An entailment model calls almost anything a contradiction when the source is about something else.
//! But if the claim *follows* from the source once one value is swapped, both state the same property of the same
//! thing, and the swap is the correction.

use std::collections::HashSet;
use std::ops::Range;

use super::grammar;
use super::vocabulary::Vocabulary;
use crate::language::quantities::{self, Agreement, Quantity};
use crate::language::{Language, words};

/// A value that was said, and the source's.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub wrong: String,
    pub right: String,
    pub is_number: bool,
    /// Sure enough to be said aloud. Any other only picks the words to quote.
    pub is_sure: bool,
}

pub(super) struct Repair {
    pub fix: Fix,
    /// The claim with the source's value in place.
    pub claim: String,
    /// The two values stand after or before the same word, each in its sentence.
    pub has_same_neighbour: bool,
}

impl Repair {
    fn new(claim: &str, wrong: Range<usize>, source: &str, right: Range<usize>, is_number: bool) -> Self {
        let neighbours = |text: &str, span: &Range<usize>| {
            [words::split(&text[..span.start]).pop(), words::split(&text[span.end..]).into_iter().next()]
                .map(|word| Some(word?.lower))
        };
        let mut pairs = neighbours(claim, &wrong).into_iter().zip(neighbours(source, &right));
        let right = &source[right];
        Self {
            has_same_neighbour: pairs.any(|(said, stated)| said.is_some() && said == stated),
            claim: format!("{}{right}{}", &claim[..wrong.start], &claim[wrong.end..]),
            fix: Fix { wrong: claim[wrong].to_owned(), right: right.to_owned(), is_number, is_sure: false },
        }
    }
}

/// A text of a source with its quantities.
pub(super) struct Stated<'a> {
    pub text: &'a str,
    pub language: Language,
    quantities: Vec<Quantity>,
}

impl<'a> Stated<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        Self { text, language, quantities: quantities::find(text, language) }
    }

    /// How the claimed quantity compares with the stated one that suits it best.
    pub fn agreement(&self, claimed: &Quantity) -> Option<Agreement> {
        self.quantities.iter().filter_map(|stated| quantities::compare(claimed, stated)).min()
    }
}

fn agrees(claimed: &Quantity, stated: &Quantity) -> bool {
    quantities::compare(claimed, stated) == Some(Agreement::Agrees)
}

/// The claim with the source's own figures wherever code finds that they agree: the model cannot round or convert.
pub(super) fn with_agreeing_numbers(claim: &str, stated: &Stated, language: Language) -> String {
    let mut aligned = claim.to_owned();
    for claimed in quantities::find(claim, language).iter().rev() {
        if let Some(same) = stated.quantities.iter().find(|stated| stated.upper.is_none() && agrees(claimed, stated)) {
            aligned.replace_range(claimed.span.clone(), &stated.text[same.span.clone()]);
        }
    }
    aligned
}

/// One repair for each pair of a claimed number that the source lacks and a stated one of its kind that the claim lacks.
pub(super) fn of_numbers(claim: &str, stated: &Stated, language: Language) -> Vec<Repair> {
    let claimed = quantities::find(claim, language);
    let mut pairs: Vec<(&Quantity, &Quantity)> = Vec::new();
    for wrong in claimed.iter().filter(|wrong| stated.agreement(wrong) != Some(Agreement::Agrees)) {
        let unclaimed = stated.quantities.iter().filter(|right| !claimed.iter().any(|other| agrees(other, right)));
        let comparable = unclaimed.filter(|right| quantities::compare(wrong, right) == Some(Agreement::Differs));
        pairs.extend(comparable.map(|right| (wrong, right)));
    }
    // Of several numbers, the one that stands among the claim's own words is likeliest to be meant.
    let said = Vocabulary::of(claim, language);
    let distance = |right: &Quantity| said.distance_in(stated.text, right.span.start);
    pairs.sort_by_key(|(wrong, right)| (wrong.kind != right.kind, wrong.counted != right.counted, distance(right)));
    let repair = |(wrong, right): (&Quantity, &Quantity)| {
        Repair::new(claim, wrong.span.clone(), stated.text, right.span.clone(), true)
    };
    pairs.into_iter().map(repair).collect()
}

/// One repair for each pair of a name that only the claim has and a name that only the source has.
pub(super) fn of_names(claim: &str, stated: &Stated, source: &Vocabulary, language: Language) -> Vec<Repair> {
    let said = Vocabulary::of(claim, language);
    let mut rights = grammar::terms(stated.text, stated.language);
    rights.sort_by_key(|term| said.distance_in(stated.text, term.start));
    let mut seen = HashSet::new();
    rights.retain(|term| !said.has_name(&stated.text[term.clone()]) && seen.insert(&stated.text[term.clone()]));
    let mut wrongs = grammar::terms(claim, language);
    wrongs.retain(|term| !source.has_name(&claim[term.clone()]));
    let repairs = |right: Range<usize>| {
        wrongs.iter().map(move |wrong| Repair::new(claim, wrong.clone(), stated.text, right.clone(), false))
    };
    rights.into_iter().flat_map(repairs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;
    const SOURCE: &str = "The tower of Gustave Eiffel opened in 1889 and is 330 metres tall.";

    fn claims(repairs: Vec<Repair>) -> Vec<String> {
        repairs.into_iter().map(|repair| repair.claim).collect()
    }

    #[test]
    fn only_a_number_that_differs_is_repaired_and_only_with_its_own_kind() {
        let stated = Stated::new(SOURCE, EN);
        let claim = "It opened in 1925 at about 1,100 feet.";
        assert_eq!(claims(of_numbers(claim, &stated, EN)), ["It opened in 1889 at about 1,100 feet."]);
        assert_eq!(with_agreeing_numbers(claim, &stated, EN), "It opened in 1925 at about 330 metres.");
    }

    #[test]
    fn a_name_is_repaired_unless_it_sounds_like_the_right_one() {
        let repairs = |claim| claims(of_names(claim, &Stated::new(SOURCE, EN), &Vocabulary::of(SOURCE, EN), EN));
        assert_eq!(repairs("It was built by Brunel."), ["It was built by Gustave Eiffel."]);
        assert!(repairs("It was built by Gustav Eifel.").is_empty());
    }
}
