//! The recogniser's tokens, and which of them it may write.
//!
//! Parakeet knows 25 languages and cannot be told which one it is hearing. Keeping it to the letters of ours rules
//! out other scripts, and still lets a table switch between the languages that we have.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Transcript;
use crate::language::words::{self, Word, WordSet};
use crate::language::{Language, PerLanguage};

const DOUBTFUL: f32 = 0.5;
/// In log-odds, for a token that goes on with a name that the table is likely to call. In a noisy room the model
/// otherwise settles for a commoner word with the same beginning.
const EXPECTED: f32 = 3.0;

#[derive(Deserialize)]
struct Hearing {
    letters: String,
    hums: WordSet,
}

static HEARING: PerLanguage<Hearing> = PerLanguage::new("hearing.toml");

/// Whether it is nothing but "mm" and "uh", or one doubtful "so". That is also what the recogniser makes of music.
pub fn is_humming(Transcript { text, words: heard }: &Transcript) -> bool {
    let words = words::split(text);
    let is_hum = |word: &Word| Language::all().any(|language| HEARING.get(language).hums.contains(&word.lower));
    let is_stray = match (&words[..], &heard[..]) {
        ([word], [heard]) => {
            heard.confidence < DOUBTFUL && !text.ends_with('?') && Language::all().any(|it| word.is_small(it))
        }
        _ => false,
    };
    is_stray || words.iter().all(is_hum)
}

pub struct Vocabulary {
    /// By id. The last is the blank.
    tokens: Vec<Token>,
}

struct Token {
    text: String,
    /// Without what the ear cannot tell: case and the space before it.
    sound: String,
    allowed: bool,
}

/// The token to write at one step.
#[derive(Debug, PartialEq)]
pub struct Choice {
    pub id: usize,
    pub probability: f32,
}

impl Vocabulary {
    /// Reads a `tokens.txt`: a token and its id on each line.
    pub fn parse(lines: &str) -> Result<Self> {
        let is_ours = |letter: char| Language::all().any(|language| HEARING.get(language).letters.contains(letter));
        let mut tokens = Vec::new();
        for (id, line) in lines.lines().enumerate() {
            let (text, number) = line.rsplit_once(' ').unwrap_or_default();
            ensure!(
                number.parse() == Ok(id),
                "line {} of tokens.txt should end in {id}; install the model again",
                id + 1
            );
            let text = text.replace('▁', " ");
            let sound = text.trim().to_lowercase();
            let allowed =
                !text.starts_with('<') && sound.chars().all(|c| c.is_ascii() || "€£".contains(c) || is_ours(c));
            tokens.push(Token { text, sound, allowed });
        }
        ensure!(
            tokens.last().is_some_and(|last| last.text == "<blk>"),
            "tokens.txt is cut off; install the model again"
        );
        Ok(Self { tokens })
    }

    pub fn blank(&self) -> usize {
        self.tokens.len() - 1
    }

    pub fn text(&self, id: usize) -> &str {
        &self.tokens[id].text
    }

    /// The best allowed token, given a score for each and the blank; `None` if that is the blank.
    /// `rests` are the ways in which the word under way may go on to become a name.
    pub fn choose(&self, scores: &[f32], rests: &[&str]) -> Option<Choice> {
        let bonus = |token: &Token| if rests.iter().any(|rest| rest.starts_with(&token.text)) { EXPECTED } else { 0.0 };
        let scored = || self.tokens.iter().zip(scores.iter().copied()).enumerate();
        let allowed = scored().filter(|(id, (token, _))| token.allowed || *id == self.blank());
        let (id, (chosen, score)) =
            allowed.max_by(|(_, a), (_, b)| (a.1 + bonus(a.0)).total_cmp(&(b.1 + bonus(b.0))))?;
        if id == self.blank() {
            return None;
        }
        let highest = scores.iter().copied().fold(score, f32::max);
        let (mut alike, mut all) = (0.0, 0.0);
        for (_, (token, score)) in scored() {
            let weight = (score - highest).exp();
            all += weight;
            alike += if token.sound == chosen.sound { weight } else { 0.0 };
        }
        Some(Choice { id, probability: alike / all })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hums_and_a_lone_doubtful_small_word_are_no_speech() {
        let word = |text: &str, confidence| crate::ears::Word { text: text.into(), start: 0.0, end: 0.0, confidence };
        let is_dropped = |(text, confidence): (&str, f32)| {
            is_humming(&Transcript { text: text.into(), words: vec![word(text, confidence)] })
        };
        let heard = [("Mm-hmm.", 0.9), ("So", 0.3), ("Yes.", 0.9), ("Stop.", 0.3), ("Why?", 0.3)];
        assert_eq!(heard.map(is_dropped), [true, true, false, false, false]);
    }

    fn vocabulary() -> Vocabulary {
        Vocabulary::parse("<unk> 0\n▁да 1\n▁da 2\n▁Da 3\n▁für 4\n<blk> 5\n").unwrap()
    }

    #[test]
    fn another_script_gives_way_to_ours_at_a_low_probability() {
        let choice = vocabulary().choose(&[8.0, 9.0, 7.0, 0.0, 0.0, 0.0], &[]).unwrap();
        assert!(choice.id == 2 && choice.probability < 0.2, "{choice:?}");
        assert_eq!(vocabulary().choose(&[0.0, 0.0, 0.0, 0.0, 9.0, 0.0], &[]).unwrap().id, 4);
        assert_eq!(vocabulary().choose(&[0.0, 0.0, 0.0, 0.0, 0.0, 9.0], &[]), None);
    }

    #[test]
    fn a_name_under_way_wins_a_close_call_and_no_other() {
        let vocabulary = Vocabulary::parse("ark 0\ner 1\n<blk> 2\n").unwrap();
        let chosen = |scores: [f32; 3], rests: &[&str]| vocabulary.choose(&scores, rests).unwrap().id;
        assert_eq!([chosen([9.0, 8.0, 0.0], &[]), chosen([9.0, 8.0, 0.0], &["erlock"])], [0, 1]);
        assert_eq!(chosen([9.0, 4.0, 0.0], &["erlock"]), 0);
    }

    #[test]
    fn doubt_about_capitals_is_no_doubt_about_the_word() {
        assert!(vocabulary().choose(&[0.0, 0.0, 9.0, 9.1, 0.0, 0.0], &[]).unwrap().probability > 0.99);
    }

    #[test]
    fn a_damaged_token_list_is_refused() {
        for lines in ["", "a 0\nb 1\n", "a 0\n<blk> 2\n", "a\n"] {
            assert!(Vocabulary::parse(lines).is_err(), "{lines:?}");
        }
    }
}
