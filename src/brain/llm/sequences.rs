//! Which tokens each of the context's sequences holds, and who gets which. No llama.cpp calls here.

use llama_cpp_2::token::LlamaToken;

pub const COUNT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Slot(u64),
    /// A prefix read ahead, known by its hash.
    Prefix(u64),
}

#[derive(Default)]
struct Sequence {
    owner: Option<Owner>,
    tokens: Vec<LlamaToken>,
    last_used: u64,
}

#[derive(Default)]
pub struct Sequences {
    all: [Sequence; COUNT],
    uses: u64,
}

/// Sequence `target` is to hold the first `kept` tokens of sequence `source`, which may be itself, and nothing else.
#[derive(Debug, PartialEq, Eq)]
pub struct Reuse {
    pub target: usize,
    pub source: usize,
    pub kept: usize,
}

impl Sequences {
    /// Gives `owner` a sequence that starts with as much of `wanted` as any sequence holds.
    pub fn claim(&mut self, owner: Owner, wanted: &[LlamaToken]) -> Reuse {
        let target = self.find(owner).or_else(|| (0..COUNT).min_by_key(|&i| self.all[i].last_used)).unwrap_or(0);
        let shared = |i: usize| self.all[i].tokens.iter().zip(wanted).take_while(|(held, new)| held == new).count();
        let best = (0..COUNT).map(|i| (shared(i), i == target, i)).max();
        let (kept, _, source) = best.unwrap_or((0, true, target));
        self.uses += 1;
        self.all[source].last_used = self.uses;
        self.all[target] = Sequence { owner: Some(owner), tokens: wanted[..kept].to_vec(), last_used: self.uses };
        Reuse { target, source, kept }
    }

    pub fn extend(&mut self, index: usize, tokens: &[LlamaToken]) {
        self.all[index].tokens.extend(tokens);
    }

    pub fn find(&self, owner: Owner) -> Option<usize> {
        self.all.iter().position(|sequence| sequence.owner == Some(owner))
    }

    /// The least recently used sequence that holds anything, other than `spared`.
    pub fn stalest(&self, spared: usize) -> Option<usize> {
        (0..COUNT).filter(|&i| i != spared && !self.all[i].tokens.is_empty()).min_by_key(|&i| self.all[i].last_used)
    }

    pub fn release(&mut self, index: usize) {
        self.all[index] = Sequence::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(sequences: &mut Sequences, slot: u64, ids: &[i32]) -> Reuse {
        let tokens: Vec<_> = ids.iter().copied().map(LlamaToken).collect();
        let reuse = sequences.claim(Owner::Slot(slot), &tokens);
        sequences.extend(reuse.target, &tokens[reuse.kept..]);
        reuse
    }

    #[test]
    fn the_longest_prefix_is_taken_from_any_sequence_and_its_own_on_a_tie() {
        let mut sequences = Sequences::default();
        assert_eq!(read(&mut sequences, 7, &[1, 2, 3, 4]), Reuse { target: 0, source: 0, kept: 0 });
        assert_eq!(read(&mut sequences, 9, &[1, 2, 5, 6]), Reuse { target: 1, source: 0, kept: 2 });
        assert_eq!(read(&mut sequences, 7, &[1, 2, 8]), Reuse { target: 0, source: 0, kept: 2 });
        assert_eq!(read(&mut sequences, 7, &[1, 2, 5, 9]), Reuse { target: 0, source: 1, kept: 3 });
    }

    #[test]
    fn the_least_recently_used_gives_way() {
        let mut sequences = Sequences::default();
        for slot in (0..COUNT as i32).chain([0, 100]) {
            read(&mut sequences, slot as u64, &[slot]);
        }
        assert!(sequences.find(Owner::Slot(0)).is_some());
        assert_eq!(sequences.find(Owner::Slot(1)), None);
        assert_eq!(sequences.stalest(2), Some(3));
    }
}
