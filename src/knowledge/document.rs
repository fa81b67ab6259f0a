//! One file as a title and sentences.

use std::path::Path;

use super::markup;
use crate::language::{Language, sentences};

/// Text without sentence marks is cut into pieces of this size, about what the models take in at once.
const MAX_SENTENCE_BYTES: usize = 900;
const MAX_TITLE_BYTES: usize = 200;
/// Enough paragraphs to tell the language by.
const LANGUAGE_SAMPLE: usize = 200;

pub struct Document {
    pub title: String,
    pub language: Language,
    pub sentences: Vec<Sentence>,
}

pub struct Sentence {
    pub text: String,
    pub heading: String,
    /// The sentence before it is in the same paragraph.
    pub continues: bool,
}

impl Document {
    pub fn parse(path: &Path, text: &str) -> Self {
        let is_plain = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
        let outline = if is_plain { markup::plain(text) } else { markup::markdown(text) };
        let file_name = || path.file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ");
        let title = cut(&outline.title.unwrap_or_else(file_name), MAX_TITLE_BYTES).0.to_owned();
        let sample: Vec<_> = outline.paragraphs.iter().take(LANGUAGE_SAMPLE).map(|part| part.text.as_str()).collect();
        let language = Language::detect(&sample.join(" ")).unwrap_or_default();

        let mut all = Vec::new();
        for paragraph in &outline.paragraphs {
            let heading = cut(&paragraph.heading, MAX_TITLE_BYTES).0;
            let texts = sentences::split(&paragraph.text, language).into_iter().flat_map(pieces);
            for (index, text) in texts.filter(|text| text.contains(char::is_alphanumeric)).enumerate() {
                all.push(Sentence { text: text.to_owned(), heading: heading.to_owned(), continues: index > 0 });
            }
        }
        Self { title, language, sentences: all }
    }
}

fn pieces(mut sentence: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = cut(sentence, MAX_SENTENCE_BYTES);
        sentence = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// At most `limit` bytes and the rest, parted after a semicolon or else at a space where there is one.
fn cut(text: &str, limit: usize) -> (&str, &str) {
    if text.len() <= limit {
        return (text, "");
    }
    let head = &text[..text.floor_char_boundary(limit)];
    let gap = head.rfind("; ").map(|at| at + 1).or_else(|| head.rfind(' ')).filter(|&at| at > 0);
    let (head, rest) = text.split_at(gap.unwrap_or(head.len()));
    (head, rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_without_sentence_marks_is_cut_but_kept() {
        let text = "größer und ".repeat(300) + &"ü".repeat(1000);
        let document = Document::parse(Path::new("alte_notizen.TXT"), &text);
        assert_eq!((document.title.as_str(), document.language), ("alte notizen", Language::GERMAN));
        assert!(document.sentences.iter().all(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES));
        let kept: String = document.sentences.iter().map(|sentence| sentence.text.as_str()).collect();
        assert_eq!(kept.replace(' ', ""), text.replace(' ', ""));
    }
}
