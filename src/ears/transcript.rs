//! What was said, word by word.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// The words, joined by single spaces. Empty when nothing was said.
    pub text: String,
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// With its punctuation.
    pub text: String,
    /// Seconds from the clip's first sample.
    pub start: f32,
    pub end: f32,
    /// From 0 to 1: the probability of its least certain piece, punctuation aside.
    pub confidence: f32,
}

/// A token as the recogniser wrote it. One that begins a word starts with a space.
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub start: f32,
    pub end: f32,
    pub probability: f32,
}

impl Transcript {
    pub(super) fn from_pieces(pieces: &[Piece<'_>]) -> Self {
        let mut words: Vec<Word> = Vec::new();
        for group in pieces.chunk_by(|_, next| !next.text.starts_with(' ')) {
            let text: String = group.iter().map(|piece| piece.text.trim()).collect();
            let spoken: Vec<_> = group.iter().filter(|piece| piece.text.contains(char::is_alphanumeric)).collect();
            let (Some(first), Some(last)) = (spoken.first(), spoken.last()) else {
                if let Some(previous) = words.last_mut() {
                    previous.text += &text;
                }
                continue;
            };
            if let Some(previous) = words.last_mut() {
                previous.end = previous.end.min(first.start);
            }
            let confidence = spoken.iter().map(|piece| piece.probability).fold(1.0, f32::min);
            words.push(Word { text, start: first.start, end: last.end, confidence });
        }
        Self { text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "), words }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One piece a second.
    fn transcript(pieces: &[(&str, f32)]) -> Transcript {
        let pieces = pieces.iter().zip(0_u8..).map(|(&(text, probability), second)| Piece {
            text,
            start: f32::from(second),
            end: f32::from(second + 1),
            probability,
        });
        Transcript::from_pieces(&pieces.collect::<Vec<_>>())
    }

    #[test]
    fn a_word_is_as_sure_as_its_weakest_piece_and_punctuation_does_not_count() {
        let heard = transcript(&[(" In", 0.9), (" ", 0.1), ("1", 0.8), ("2", 0.6), (".", 0.2)]);
        assert_eq!(heard.text, "In 12.");
        assert_eq!(heard.words[1], Word { text: "12.".into(), start: 2.0, end: 4.0, confidence: 0.6 });
    }

    #[test]
    fn punctuation_is_never_a_word() {
        assert_eq!(transcript(&[(" -", 1.0), (" ", 1.0), (" ", 1.0), ("5", 1.0), (" ", 1.0), ("%", 1.0)]).text, "5%");
        assert_eq!(transcript(&[(".", 1.0)]), Transcript::default());
    }
}
