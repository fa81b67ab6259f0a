//! Keeps a reply that is spoken while it is being written to one sentence and the word limit.

use super::lines::{MAX_WORDS, word_count};

/// "Yes." or "Of course!" is not the sentence yet.
const INTERJECTION_WORDS: usize = 2;

pub struct ReplyBudget {
    words: usize,
    said: usize,
}

impl ReplyBudget {
    /// `closing` will be said after the reply.
    pub fn new(closing: &str) -> Self {
        Self { words: MAX_WORDS.saturating_sub(word_count(closing)), said: 0 }
    }

    /// As much of `clause` as may still be said.
    pub fn admit(&mut self, clause: &str) -> Option<String> {
        let words: Vec<&str> = clause.split_whitespace().take(self.words).collect();
        let mut admitted = words.join(" ");
        self.words -= words.len();
        let ends_sentence = admitted.ends_with(['.', '!', '?']);
        self.said += words.len();
        if ends_sentence {
            self.words = if self.said > INTERJECTION_WORDS { 0 } else { self.words };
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
    fn a_reply_ends_after_its_first_real_sentence() {
        let mut budget = ReplyBudget::new("");
        let said: Vec<_> =
            ["Ah!", "Canberra,", "of course.", "Not Sydney!"].iter().filter_map(|c| budget.admit(c)).collect();
        assert_eq!(said, ["Ah!", "Canberra,", "of course."]);
    }

    #[test]
    fn a_rambling_reply_is_cut_so_that_the_closing_fits() {
        let mut budget = ReplyBudget::new("From memory.");
        let said = budget.admit(&"on and ".repeat(40)).unwrap();
        assert!(word_count(&said) == MAX_WORDS - 2 && said.ends_with('.') && budget.is_spent());
    }
}
