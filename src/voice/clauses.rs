//! Cuts streamed text into clauses, so that speech starts before the text is complete.

use super::clean::THINKING;
use super::numerals;
use super::speaking::{SPEAKING, Speaking};
use crate::language::Language;

/// Words that a clause needs before it is cut at a comma, and before a conjunction.
/// The first is short because the room waits for it; later ones are made while it plays, and sound better whole.
const FIRST: Minimum = Minimum { at_comma: 2, at_conjunction: 6 };
const LATER: Minimum = Minimum { at_comma: 5, at_conjunction: 12 };
/// Past this many bytes any gap between words will do, and past twice as many any place.
const LONG: usize = 160;
/// Enough to hold a closing tag that has only partly arrived.
const THINKING_TAIL_BYTES: usize = 16;

struct Minimum {
    at_comma: usize,
    at_conjunction: usize,
}

pub struct Clauses {
    speaking: &'static Speaking,
    pending: String,
    started: bool,
}

impl Clauses {
    pub fn new(language: Language) -> Self {
        Self { speaking: SPEAKING.get(language), pending: String::new(), started: false }
    }

    /// The clauses of a text that is complete.
    pub fn of(text: &str, language: Language) -> Vec<String> {
        let mut splitter = Self::new(language);
        let mut clauses = splitter.push(text);
        clauses.extend(splitter.finish());
        clauses
    }

    /// The clauses that `text` completes. How the text was divided among calls makes no difference.
    pub fn push(&mut self, text: &str) -> Vec<String> {
        self.pending.push_str(text);
        let thinking = self.take_thinking();
        let mut clauses = Vec::new();
        let mut start = 0;
        while let Some(length) = self.first_cut(&self.pending[start..]) {
            clauses.push(self.pending[start..start + length].trim().to_owned());
            start += length;
            self.started = true;
        }
        self.pending.drain(..start);
        self.pending.push_str(&thinking);
        clauses.retain(|clause| !clause.is_empty());
        clauses
    }

    /// What is left. The splitter is then ready for the next text.
    pub fn finish(&mut self) -> Option<String> {
        self.take_thinking();
        self.started = false;
        Some(std::mem::take(&mut self.pending).trim().to_owned()).filter(|rest| !rest.is_empty())
    }

    /// Drops thinking, whose tags would else end up in different clauses. Returns a stub of any that is still open.
    fn take_thinking(&mut self) -> String {
        let open = THINKING.captures_iter(&self.pending).find(|thinking| thinking.get(2).is_none());
        let stub = open.map(|open| {
            let thought = &open[0][open[1].len()..];
            let tail = thought.floor_char_boundary(thought.len().saturating_sub(THINKING_TAIL_BYTES));
            format!("{}{}", &open[1], &thought[tail..])
        });
        self.pending = THINKING.replace_all(&self.pending, "").into_owned();
        stub.unwrap_or_default()
    }

    /// The length of the first clause of `text`, once that is certain.
    fn first_cut(&self, text: &str) -> Option<usize> {
        let minimum = if self.started { LATER } else { FIRST };
        let limit = text.floor_char_boundary(2 * LONG);
        let (mut end, mut count) = (0, 0);
        for piece in text[..limit].split_inclusive(char::is_whitespace) {
            end += piece.len();
            let (word, rest) = (piece.trim_end(), text[end..].trim_start());
            count += usize::from(!word.is_empty());
            if count == 0 || rest.is_empty() || word.len() == piece.len() {
                continue;
            }
            let word = word.trim_end_matches(['"', '\'', '”', '“', '’', '»', '«', ')', '*', '_']);
            let next = rest.split_once(char::is_whitespace).map(|(next, _)| next);
            let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
            let within_figures = has_digit(word) && rest.starts_with(|c: char| c.is_ascii_digit());
            let pauses = word.ends_with([',', ';', ':', '—']) && !within_figures;
            let joins = !has_digit(word) && next.is_some_and(|next| self.speaking.conjunctions.contains(next));
            if piece.ends_with('\n')
                || self.ends_sentence(word, rest)
                || (pauses && count >= minimum.at_comma)
                || (joins && count >= minimum.at_conjunction)
                || (end > LONG && !has_digit(word) && !word.ends_with('.'))
            {
                return Some(end);
            }
        }
        (limit < text.len()).then_some(limit)
    }

    fn ends_sentence(&self, word: &str, rest: &str) -> bool {
        let Some(stem) = word.strip_suffix('.') else { return word.ends_with(['!', '?', '…']) };
        let stem = stem.trim_start_matches(|c: char| !c.is_alphanumeric());
        let number = numerals::value(stem.trim_end_matches('.').rsplit(['.', '–', '-']).next().unwrap_or(stem));
        let ordinal = self.speaking.ordinals_end_in_dot && number.is_some_and(|number| number < 1000);
        // An initial, or the last letter of "U.S." and "z. B."
        let letter = stem
            .rsplit('.')
            .next()
            .is_some_and(|last| last.chars().count() == 1 && last.starts_with(char::is_alphabetic));
        let abbreviation = letter || self.speaking.abbreviations.contains(&stem.to_lowercase());
        !(ordinal || abbreviation || rest.starts_with(char::is_lowercase))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `marked` has a `|` at every cut. It is fed whole, and then one character at a time.
    fn assert_cuts(language: Language, marked: &str) {
        let text = marked.replace('|', " ");
        let mut splitter = Clauses::new(language);
        for pieces in [vec![text.clone()], text.chars().map(String::from).collect()] {
            let mut clauses: Vec<_> = pieces.iter().flat_map(|piece| splitter.push(piece)).collect();
            clauses.extend(splitter.finish());
            assert_eq!(clauses.join("|"), marked);
        }
    }

    #[test]
    fn the_first_clause_is_short_and_later_ones_are_longer() {
        assert_cuts(Language::ENGLISH, "Not quite,|it was later, says the guide,|and by far.|Sorry!|Tea?");
        assert_cuts(Language::ENGLISH, "Well, the old bridge was built first|and the tower came after it.");
    }

    #[test]
    fn numbers_abbreviations_and_ordinals_stay_whole() {
        assert_cuts(Language::ENGLISH, "Dr. J. Watt paid $1,200.50 on May 7, 1943 in the U.S. Senate.|It was 12.|Yes.");
        assert_cuts(
            Language::GERMAN,
            "Am 7. Januar kamen z. B. ca. 3,5 Mio. Gäste zu Ludwig XIV. Versailles.|Das war 1682.|Ja.",
        );
    }

    #[test]
    fn thinking_is_dropped_however_it_arrives() {
        let mut splitter = Clauses::new(Language::ENGLISH);
        let text = format!("<think>{}</think>It is red. Yes. <think>Or. Not", "Hm, so. ".repeat(100));
        let clauses: Vec<_> = text.chars().flat_map(|c| splitter.push(&c.to_string())).collect();
        assert_eq!(clauses.into_iter().chain(splitter.finish()).collect::<Vec<_>>(), ["It is red.", "Yes."]);
    }

    #[test]
    fn text_without_punctuation_or_spaces_is_bounded() {
        for text in ["wört ".repeat(300), "ö".repeat(999)] {
            let mut splitter = Clauses::new(Language::GERMAN);
            let mut clauses = splitter.push(&text);
            clauses.extend(splitter.finish());
            assert!(clauses.iter().all(|clause| clause.len() <= 2 * LONG));
            assert_eq!(clauses.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
