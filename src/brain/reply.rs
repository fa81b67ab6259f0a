//! Keeps a reply that is spoken while it is being written to two sentences and the word limit.

use super::lines::{MAX_WORDS, word_count};

const MAX_SENTENCES: usize = 2;
/// A second sentence is begun only with this many words to spare, so that it is rarely cut off.
const ROOM_FOR_A_SENTENCE: usize = 24;

pub struct ReplyBudget {
    words: usize,
    sentences: usize,
}

impl ReplyBudget {
    /// `closing` will be said after the reply.
    pub fn new(closing: &str) -> Self {
        Self { words: MAX_WORDS.saturating_sub(word_count(closing)), sentences: MAX_SENTENCES }
    }

    /// As much of `clause` as may still be said.
    pub fn admit(&mut self, clause: &str) -> Option<String> {
        let words: Vec<&str> = clause.split_whitespace().take(self.words).collect();
        let mut admitted = words.join(" ");
        self.words -= words.len();
        let ends_sentence = admitted.ends_with(['.', '!', '?']);
        if ends_sentence {
            self.sentences -= 1;
            if self.sentences == 0 || self.words < ROOM_FOR_A_SENTENCE {
                self.words = 0;
            }
        } else if self.is_spent() {
            admitted = format!("{}.", admitted.trim_end_matches([',', ';', ':']));
        }
        (!words.is_empty()).then_some(admitted)
    }

    pub fn is_spent(&self) -> bool {
        self.words == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_ends_after_two_sentences() {
        let mut budget = ReplyBudget::new("");
        let said: Vec<_> =
            ["Canberra,", "of course.", "Not Sydney!", "Also"].iter().filter_map(|c| budget.admit(c)).collect();
        assert_eq!(said, ["Canberra,", "of course.", "Not Sydney!"]);
    }

    #[test]
    fn a_rambling_reply_is_cut_so_that_the_closing_fits() {
        let mut budget = ReplyBudget::new("From memory.");
        let said = budget.admit(&"on and ".repeat(40)).unwrap();
        assert!(word_count(&said) == MAX_WORDS - 2 && said.ends_with('.') && budget.is_spent());
    }
}
