//! Ranks sentences by their words, with BM25.
//!
//! It lives in RAM, where even a word that thousands of sentences share costs microseconds, and where the folder and
//! the research cache are weighed by the same statistics.

use std::collections::{BTreeMap, BTreeSet, HashSet};

/// BM25's usual constants: how soon a repeated term stops counting, and how much a long sentence is marked down.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// What a term counts that more than half of all sentences have.
const MIN_RARITY: f32 = 1e-6;

/// A sentence's place in the index. Unlike ids, slots are used again, so a table of all scores stays small.
pub type Slot = u32;

#[derive(Default)]
pub struct WordIndex {
    postings: BTreeMap<Box<str>, Vec<Posting>>,
    /// By slot: the id and the saved terms.
    sentences: Vec<(u64, Box<str>)>,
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
        self.sentences.len() - self.free.len()
    }

    pub fn add(&mut self, id: u64, terms: &str) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.sentences.push(Default::default());
            (self.sentences.len() - 1) as Slot
        });
        self.sentences[slot as usize] = (id, terms.into());
        let mut sorted: Vec<&str> = terms.split_ascii_whitespace().collect();
        sorted.sort_unstable();
        self.total_length += sorted.len();
        for same in sorted.chunk_by(|a, b| a == b) {
            let posting = Posting { slot, count: same.len() as u16, length: sorted.len() as u16 };
            match self.postings.get_mut(same[0]) {
                Some(postings) => postings.push(posting),
                None => drop(self.postings.insert(same[0].into(), vec![posting])),
            }
        }
        slot
    }

    /// Returns the ids of the sentences.
    pub fn remove(&mut self, slots: &[Slot]) -> Vec<u64> {
        let removed: Vec<_> = slots.iter().map(|&slot| std::mem::take(&mut self.sentences[slot as usize])).collect();
        let terms: Vec<&str> = removed.iter().flat_map(|(_, terms)| terms.split_ascii_whitespace()).collect();
        self.total_length -= terms.len();
        self.free.extend(slots);
        let mut is_removed = vec![false; self.sentences.len()];
        slots.iter().for_each(|&slot| is_removed[slot as usize] = true);
        for term in HashSet::<&str>::from_iter(terms) {
            let Some(postings) = self.postings.get_mut(term) else { continue };
            postings.retain(|posting| !is_removed[posting.slot as usize]);
            if postings.is_empty() {
                self.postings.remove(term);
            }
        }
        removed.iter().map(|(id, _)| *id).collect()
    }

    /// Whether a sentence, or its title, has these terms in a row.
    pub fn has_phrase(&self, terms: &[String]) -> bool {
        let rarest = terms.iter().map(|term| self.postings_of(term)).min_by_key(|postings| postings.len());
        let phrase = format!(" {} ", terms.join(" "));
        rarest.unwrap_or_default().iter().any(|posting| {
            self.sentences[posting.slot as usize].1.lines().any(|line| format!(" {line} ").contains(&phrase))
        })
    }

    /// The ids of the `limit` sentences that best match any of `terms`, with their scores, best first.
    pub fn best(&self, terms: &BTreeSet<String>, limit: usize) -> Vec<(u64, f32)> {
        let sentences = self.len() as f32;
        let usual_length = self.total_length as f32 / sentences;
        let (mut scores, mut matching) = (vec![0.0; self.sentences.len()], Vec::new());
        for postings in terms.iter().map(|term| self.postings_of(term)) {
            let having = postings.len() as f32;
            let rarity = ((sentences - having + 0.5) / (having + 0.5)).ln().max(MIN_RARITY);
            for &Posting { slot, count, length } in postings {
                let bulk = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * f32::from(length) / usual_length;
                let score = &mut scores[slot as usize];
                if *score == 0.0 {
                    matching.push(slot as usize);
                }
                *score += rarity * f32::from(count) * (SATURATION + 1.0) / (f32::from(count) + SATURATION * bulk);
            }
        }
        let mut ranking: Vec<_> = matching.into_iter().map(|slot| (self.sentences[slot].0, scores[slot])).collect();
        let best_first = |a: &(u64, f32), b: &(u64, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if ranking.len() > limit {
            ranking.select_nth_unstable_by(limit, best_first);
            ranking.truncate(limit);
        }
        ranking.sort_unstable_by(best_first);
        ranking
    }

    fn postings_of(&self, term: &str) -> &[Posting] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }
}
