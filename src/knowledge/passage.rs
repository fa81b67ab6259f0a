//! What goes into the library, and what a search brings out.

use chrono::NaiveDate;

use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The owner's own folder.
    Library,
    /// Wikipedia, online or through Kiwix.
    Encyclopedia,
    Website,
}

/// A researched text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Article {
    pub title: String,
    pub address: String,
    pub date: Option<NaiveDate>,
    pub origin: Origin,
    /// Plain text.
    pub paragraphs: Vec<String>,
}

/// One sentence of a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// Stays the same until the document changes.
    pub id: u64,
    pub title: String,
    /// A URL, or a path relative to the library folder, with forward slashes.
    pub address: String,
    pub origin: Origin,
    /// The date that the document states for itself.
    pub date: Option<NaiveDate>,
    pub text: String,
    /// The sentence before, in the same paragraph.
    pub before: Option<String>,
    pub language: Language,
}

pub struct Query<'a> {
    pub text: &'a str,
    /// Of `text`, by the embedder that the library was opened with.
    pub embedding: &'a [f32],
    /// The turns before, oldest first.
    pub context: &'a [&'a str],
    pub language: Language,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub passage: Passage,
    /// The cosine between the query and the sentence with its title.
    pub similarity: f32,
    /// Meaning, words and context together. Comparable only within one search.
    pub score: f32,
}
