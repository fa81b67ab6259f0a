//! The names in a library, and which of them a misheard one sounds like.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deunicode::deunicode;

use super::document::Document;
use crate::language::Language;
use crate::language::words::{self, Word};

/// Shorter names sound like too many others.
const MIN_LETTERS: usize = 4;
const MAX_WORDS: usize = 3;
const MIN_LIKENESS: f64 = 0.8;
/// How many names with similar spelling are compared by sound.
const SHORTLIST: usize = 48;

/// Every run of up to three capitalised words.
pub fn of(document: &Document) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for text in document.sentences.iter().map(|sentence| &sentence.text).chain([&document.title]) {
        let is_name = |word: &Word| word.is_capitalised() && !word.is_small(document.language);
        let are_joined = |a: &Word, b: &Word| matches!(&text[a.span.end..b.span.start], " " | "-");
        let words = words::split(text);
        for run in words.chunk_by(|a, b| is_name(a) && is_name(b) && are_joined(a, b)).filter(|run| is_name(&run[0])) {
            for part in (1..=MAX_WORDS).flat_map(|length| run.windows(length)) {
                let name = &text[part[0].span.start..part[part.len() - 1].span.end];
                names.insert(name.trim_end_matches("'s").trim_end_matches("’s"));
            }
        }
    }
    names
}

#[derive(Default)]
pub struct Names(BTreeMap<Box<str>, Name>);

struct Name {
    documents: usize,
    spelling: Spelling,
}

impl Names {
    /// Counts one more document that holds `name`.
    pub fn add(&mut self, name: &str) {
        if let Some(known) = self.0.get_mut(name) {
            known.documents += 1;
        } else if let Some(spelling) = Spelling::of(name) {
            self.0.insert(name.into(), Name { documents: 1, spelling });
        }
    }

    pub fn remove(&mut self, name: &str) {
        match self.0.get_mut(name) {
            Some(known) if known.documents > 1 => known.documents -= 1,
            _ => drop(self.0.remove(name)),
        }
    }

    pub fn closest(&self, heard: &str, language: Language) -> Option<&str> {
        let spelling = Spelling::of(heard)?;
        let similar =
            self.0.iter().filter_map(|(text, name)| Some((Reverse(spelling.overlap(&name.spelling)?), text, name)));
        let mut shortlist: Vec<_> = similar.collect();
        shortlist.sort_by_key(|(overlap, ..)| *overlap);
        shortlist
            .into_iter()
            .take(SHORTLIST)
            .map(|(_, text, name)| (words::sound_likeness(heard, text, language), name.documents, &**text))
            .filter(|(likeness, ..)| *likeness >= MIN_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            .map(|(.., text)| text)
    }
}

/// The letter pairs of a name as bits, so that all names can be sifted for each one heard.
struct Spelling {
    pairs: u128,
    letters: usize,
}

impl Spelling {
    fn of(name: &str) -> Option<Self> {
        let letters: Vec<u8> = deunicode(name).to_lowercase().bytes().filter(u8::is_ascii_alphabetic).collect();
        let padded = [b" ", &letters[..], b" "].concat();
        let bit = |pair: &[u8]| 1u128 << ((usize::from(pair[0]) * 31 + usize::from(pair[1])) % 128);
        let pairs = padded.windows(2).fold(0, |pairs, pair| pairs | bit(pair));
        (letters.len() >= MIN_LETTERS).then_some(Self { pairs, letters: letters.len() })
    }

    /// The percentage of pairs in common, or `None` if the two are nothing alike.
    fn overlap(&self, other: &Self) -> Option<u32> {
        let percent = 100 * (self.pairs & other.pairs).count_ones() / (self.pairs | other.pairs).count_ones();
        (percent >= 15 && self.letters.abs_diff(other.letters) * 2 <= self.letters).then_some(percent)
    }
}
