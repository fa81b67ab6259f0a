//! A file or an article as a title and sentences.

use std::path::Path;

use anyhow::Result;
use chrono::NaiveDate;

use super::formats::{self, Outline};
use super::{Article, terms};
use crate::language::{Language, sentences};
use crate::text_file::clean_line;

/// Text without sentence marks is cut into pieces of this size, about what the models take in at once.
const MAX_SENTENCE_BYTES: usize = 900;
const MAX_TITLE_BYTES: usize = 200;
/// Enough paragraphs to tell the language by.
const LANGUAGE_SAMPLE: usize = 200;

pub struct Document {
    pub title: String,
    pub date: Option<NaiveDate>,
    pub language: Language,
    pub sentences: Vec<Sentence>,
}

pub struct Sentence {
    pub text: String,
    /// See [`terms::saved`].
    pub terms: String,
    /// The sentence before it is in the same paragraph.
    pub continues: bool,
}

impl Document {
    /// Errors name the file and the cause.
    pub fn of_file(path: &Path) -> Result<Self> {
        let mut outline = formats::read(path)?;
        let file_name = || path.file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ");
        Ok(Self::new(&outline.title.take().unwrap_or_else(file_name), &outline, usize::MAX))
    }

    /// Only its first `max_sentences`.
    pub fn of_article(article: &Article, max_sentences: usize) -> Self {
        let mut outline = Outline::default();
        outline.date = article.date;
        article.paragraphs.iter().take(max_sentences).for_each(|paragraph| outline.push(paragraph));
        Self::new(&article.title, &outline, max_sentences)
    }

    fn new(title: &str, outline: &Outline, max_sentences: usize) -> Self {
        let title = cut(&clean_line(title), MAX_TITLE_BYTES).0.to_owned();
        let sample: Vec<_> = outline.paragraphs.iter().take(LANGUAGE_SAMPLE).map(|part| part.text.as_str()).collect();
        let language = Language::detect(&sample.join(" ")).unwrap_or_default();

        let mut all = Vec::new();
        for paragraph in &outline.paragraphs {
            let above = terms::of(&format!("{title} {}", paragraph.heading), language);
            let texts = sentences::split(&paragraph.text, language).into_iter().flat_map(pieces);
            let texts = texts.filter(|text| text.contains(char::is_alphanumeric)).take(max_sentences - all.len());
            for (index, text) in texts.enumerate() {
                let terms = terms::saved(&terms::of(text, language), &above);
                all.push(Sentence { text: text.to_owned(), terms, continues: index > 0 });
            }
        }
        Self { title, date: outline.date, language, sentences: all }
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
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("alte_notizen.TXT");
        std::fs::write(&path, &text).unwrap();
        let document = Document::of_file(&path).unwrap();
        assert_eq!((document.title.as_str(), document.language), ("alte notizen", Language::GERMAN));
        assert!(document.sentences.iter().all(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES));
        let kept: String = document.sentences.iter().map(|sentence| sentence.text.as_str()).collect();
        assert_eq!(kept.replace(' ', ""), text.replace(' ', ""));
    }
}
