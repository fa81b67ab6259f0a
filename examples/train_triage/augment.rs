//! Makes tidy lines sound like a table: fillers before, chatter around, punctuation lost, sentences broken off.

use fastrand::Rng;
use kibitz::language::Language;

use crate::corpus::{Line, labels};

const MAX_FILLER_WORDS: usize = 2;

/// Small talk to pad other lines with.
pub struct Padding<'a>(Vec<&'a Line>);

impl<'a> Padding<'a> {
    pub fn from(lines: impl Iterator<Item = &'a Line>) -> Self {
        Self(lines.filter(|line| line.is_small_talk()).collect())
    }

    /// The same meaning, heard differently.
    pub fn misheard(&self, line: &Line, rng: &mut Rng) -> Line {
        let mut text = line.text.clone();
        if rng.bool() {
            text = format!("{} {text}", self.pick(line.language, true, rng));
        }
        if rng.u8(..3) == 0 {
            text.retain(|c| !matches!(c, ',' | '.' | '?' | '!'));
        }
        Line { text, ..line.clone() }
    }

    /// The line run together with unrelated small talk.
    pub fn in_chatter(&self, line: &Line, rng: &mut Rng) -> Line {
        let chatter = self.pick(line.language, false, rng);
        let text = match line.text.strip_suffix('.') {
            Some(open) if rng.u8(..3) > 0 => format!("{open}, {}", lower_first(chatter)),
            _ => format!("{chatter} {}", line.text),
        };
        Line { text, ..line.clone() }
    }

    fn pick(&self, language: Language, filler: bool, rng: &mut Rng) -> &'a str {
        let is_filler = |line: &Line| line.text.split_whitespace().count() <= MAX_FILLER_WORDS;
        let fitting: Vec<_> =
            self.0.iter().filter(|line| line.language == language && is_filler(line) == filler).collect();
        rng.choice(fitting).map_or("", |line| &line.text)
    }
}

/// The first few words of a long line, which as yet claim, confide and settle nothing.
pub fn broken_off(line: &Line, rng: &mut Rng) -> Option<Line> {
    let words: Vec<_> = line.text.split_whitespace().collect();
    let start = words.get(..rng.usize(1..=3)).filter(|_| words.len() >= 7)?.join(" ");
    let unknown = if line.is_small_talk() { &[][..] } else { &["personal_question", "objection", "shrug", "comfort"] };
    (!start.contains(['.', '?'])).then(|| Line { text: start, labels: labels(&[], unknown), ..line.clone() })
}

fn lower_first(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_lowercase).chain(chars).collect()
}
