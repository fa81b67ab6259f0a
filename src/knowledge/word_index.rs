//! Which sentences have which words.
//!
//! It lives in RAM, where even a word that thousands of sentences share costs microseconds, and where the folder and
//! the research cache are weighed by the same statistics.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;

use super::catalog::Embedded;

/// BM25's constants: how much a repeated term adds, and how much a long sentence is marked down. Both are lower than
/// for whole documents, because it is rare terms that tell sentences apart, not repeated ones.
const SATURATION: f32 = 0.3;
const LENGTH_PENALTY: f32 = 0.5;
/// What a term counts that more than half of all sentences have.
const MIN_RARITY: f32 = 1e-6;

/// A term this long also matches the compounds that start or end with it ("Einheit", "Maßeinheit").
const MIN_PART: usize = 5;
/// A shorter start makes a word of its own, not a compound ("arch", "search").
const MIN_START: usize = 3;
const MAX_COMPOUNDS: usize = 64;
const COMPOUND_SHARE: f32 = 0.7;

/// A sentence's place in the index. Unlike ids, slots are used again, so a table with a number for each stays small.
pub type Slot = u32;

#[derive(Default)]
pub struct WordIndex {
    postings: BTreeMap<Box<str>, Vec<Posting>>,
    /// All terms, spelled backwards.
    endings: BTreeSet<Box<str>>,
    /// By slot.
    sentences: Vec<Embedded>,
    slots: HashMap<u64, Slot>,
    free: Vec<Slot>,
    total_length: usize,
}

struct Posting {
    slot: Slot,
    count: u16,
    /// How many terms the sentence has.
    length: u16,
}

impl WordIndex {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// All slots are below this.
    pub fn capacity(&self) -> usize {
        self.sentences.len()
    }

    pub fn slot(&self, id: u64) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    pub fn sentence(&self, slot: Slot) -> &Embedded {
        &self.sentences[slot as usize]
    }

    pub fn add(&mut self, sentence: Embedded) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.sentences.push(Embedded::default());
            (self.sentences.len() - 1) as Slot
        });
        let mut sorted: Vec<&str> = sentence.terms.split_ascii_whitespace().collect();
        sorted.sort_unstable();
        self.total_length += sorted.len();
        for same in sorted.chunk_by(|a, b| a == b) {
            let (term, posting) = (same[0], Posting { slot, count: same.len() as u16, length: sorted.len() as u16 });
            if let Some(postings) = self.postings.get_mut(term) {
                postings.push(posting);
            } else {
                self.postings.insert(term.into(), vec![posting]);
                self.endings.insert(backwards(term));
            }
        }
        self.slots.insert(sentence.id, slot);
        self.sentences[slot as usize] = sentence;
        slot
    }

    /// Returns the ids of the sentences.
    pub fn remove(&mut self, slots: &[Slot]) -> Vec<u64> {
        let mut is_removed = vec![false; self.capacity()];
        let mut removed = Vec::new();
        for &slot in slots {
            let sentence = std::mem::take(&mut self.sentences[slot as usize]);
            is_removed[slot as usize] = true;
            self.slots.remove(&sentence.id);
            self.free.push(slot);
            removed.push(sentence);
        }
        let terms: Vec<&str> = removed.iter().flat_map(|sentence| sentence.terms.split_ascii_whitespace()).collect();
        self.total_length -= terms.len();
        for term in HashSet::<&str>::from_iter(terms) {
            let Some(postings) = self.postings.get_mut(term) else { continue };
            postings.retain(|posting| !is_removed[posting.slot as usize]);
            if postings.is_empty() {
                self.postings.remove(term);
                self.endings.remove(&backwards(term));
            }
        }
        removed.iter().map(|sentence| sentence.id).collect()
    }

    /// Whether a sentence, or its title, has these terms in a row.
    pub fn has_phrase(&self, terms: &[String]) -> bool {
        let rarest = terms.iter().map(|term| self.postings_of(term)).min_by_key(|postings| postings.len());
        let phrase = format!(" {} ", terms.join(" "));
        let has_it = |line: &str| format!(" {line} ").contains(&phrase);
        rarest.unwrap_or_default().iter().any(|posting| self.sentence(posting.slot).terms.lines().any(has_it))
    }

    /// The sentences that have `term` or a compound of it, each once, with the BM25 score for it.
    pub fn matches(&self, term: &str) -> Vec<(Slot, f32)> {
        let (own, compounds) = (self.postings_of(term), self.compounds(term));
        let mut matches: Vec<_> = self.scored(own, self.rarity(own.len())).collect();
        if !compounds.is_empty() {
            let having = own.len() + compounds.iter().map(|postings| postings.len()).sum::<usize>();
            let weight = COMPOUND_SHARE * self.rarity(having);
            let mut is_matched = vec![false; self.capacity()];
            own.iter().for_each(|posting| is_matched[posting.slot as usize] = true);
            let further = compounds.into_iter().flat_map(|postings| self.scored(postings, weight));
            matches.extend(further.filter(|&(slot, _)| !std::mem::replace(&mut is_matched[slot as usize], true)));
        }
        matches
    }

    fn compounds(&self, part: &str) -> Vec<&[Posting]> {
        if part.len() < MIN_PART || !part.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Vec::new();
        }
        let ending = backwards(part);
        let after = |start| (Bound::Excluded(start), Bound::Unbounded);
        let starting = self.postings.range::<str, _>(after(part)).take_while(|(term, _)| term.starts_with(part));
        let ending = self.endings.range::<str, _>(after(&ending)).take_while(|term| term.starts_with(&*ending));
        let ending = ending.filter(|term| term.len() >= part.len() + MIN_START);
        let starting = starting.take(MAX_COMPOUNDS).map(|(_, postings)| postings.as_slice());
        starting.chain(ending.take(MAX_COMPOUNDS).map(|term| self.postings_of(&backwards(term)))).collect()
    }

    fn rarity(&self, having: usize) -> f32 {
        ((self.len().saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln().max(MIN_RARITY)
    }

    fn scored(&self, postings: &[Posting], weight: f32) -> impl Iterator<Item = (Slot, f32)> {
        let usual_length = self.total_length as f32 / self.len() as f32;
        postings.iter().map(move |&Posting { slot, count, length }| {
            let bulk = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * f32::from(length) / usual_length;
            (slot, weight * f32::from(count) * (SATURATION + 1.0) / (f32::from(count) + SATURATION * bulk))
        })
    }

    fn postings_of(&self, term: &str) -> &[Posting] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }
}

fn backwards(term: &str) -> Box<str> {
    term.chars().rev().collect()
}
