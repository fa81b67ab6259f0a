//! Scores sentences by the words of a query: those that they have, and at a discount those that their neighbours have.

use std::collections::BTreeSet;

use super::word_index::{Slot, WordIndex};

// "It reopened in 1991" is about what the sentence before names, and somewhat about the rest of its paragraph.
const BEFORE_SHARE: f32 = 0.6;
const PARAGRAPH_SHARE: f32 = 0.4;
/// How many sentences to either side count as the paragraph.
const REACH: u64 = 5;

pub struct WordMatch<'a> {
    index: &'a WordIndex,
    /// For each term of the query.
    matches: Vec<Vec<(Slot, f32)>>,
}

impl<'a> WordMatch<'a> {
    pub fn new(index: &'a WordIndex, terms: &BTreeSet<String>) -> Self {
        Self { index, matches: terms.iter().map(|term| index.matches(term)).collect() }
    }

    /// The ids of the `limit` sentences that match best by their own words, best first.
    pub fn best(&self, limit: usize) -> Vec<u64> {
        let (mut sums, mut slots) = (vec![0.0; self.index.capacity()], Vec::new());
        for &(slot, score) in self.matches.iter().flatten() {
            if sums[slot as usize] == 0.0 {
                slots.push(slot);
            }
            sums[slot as usize] += score;
        }
        let id = |slot: Slot| self.index.sentence(slot).id;
        let best_first =
            |&a: &Slot, &b: &Slot| f32::total_cmp(&sums[b as usize], &sums[a as usize]).then_with(|| id(a).cmp(&id(b)));
        if slots.len() > limit {
            slots.select_nth_unstable_by(limit, best_first);
            slots.truncate(limit);
        }
        slots.sort_unstable_by(best_first);
        slots.into_iter().map(id).collect()
    }

    /// From 0 to 1 for each of `candidates`. BM25 has no scale, so scores are taken relative to the best.
    pub fn scores(&self, candidates: &[Neighbourhood]) -> Vec<f32> {
        let (mut sums, mut by_slot) = (vec![0.0; candidates.len()], vec![0.0; self.index.capacity()]);
        for matches in &self.matches {
            matches.iter().for_each(|&(slot, score)| by_slot[slot as usize] = score);
            for (sum, candidate) in sums.iter_mut().zip(candidates) {
                *sum += candidate.0.iter().map(|&(slot, share)| share * by_slot[slot as usize]).fold(0.0, f32::max);
            }
            matches.iter().for_each(|&(slot, _)| by_slot[slot as usize] = 0.0);
        }
        let best = sums.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        sums.into_iter().map(|sum| sum / best).collect()
    }
}

/// A sentence and those around it, each with the share that its words count for.
pub struct Neighbourhood(Vec<(Slot, f32)>);

impl Neighbourhood {
    /// The sentences of a document have consecutive ids.
    pub fn of(index: &WordIndex, slot: Slot) -> Self {
        let id = index.sentence(slot).id;
        let continuing = |id| index.slot(id).filter(|&slot| index.sentence(slot).continues);
        let before = (1..=REACH.min(id)).map_while(|back| continuing(id - back + 1).and(index.slot(id - back)));
        let before = before.zip([BEFORE_SHARE].into_iter().chain(std::iter::repeat(PARAGRAPH_SHARE)));
        let after = (1..=REACH).map_while(|ahead| continuing(id + ahead)).map(|slot| (slot, PARAGRAPH_SHARE));
        Self([(slot, 1.0)].into_iter().chain(before).chain(after).collect())
    }
}
