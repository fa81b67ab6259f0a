//! What is kept in RAM of all documents: their words, names and languages.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeBounds;

use super::catalog::{Embedded, Summary};
use super::collection::FIRST_RESEARCH_ID;
use super::names::Names;
use super::word_index::{Slot, WordIndex};
use crate::language::Language;

#[derive(Default)]
pub struct Contents {
    pub words: WordIndex,
    pub names: Names,
    documents: BTreeMap<u64, (Summary, Vec<Slot>)>,
    /// How many files, and how many articles.
    languages: BTreeMap<Language, [usize; 2]>,
}

impl Contents {
    pub fn add_document(&mut self, id: u64, summary: Summary) {
        summary.names.lines().for_each(|name| self.names.add(name));
        *self.count(id, summary.language) += 1;
        self.documents.insert(id, (summary, Vec::new()));
    }

    /// Returns whether it was added, which takes its document to be there.
    pub fn add_sentence(&mut self, sentence: Embedded) -> bool {
        let Some((_, slots)) = self.documents.get_mut(&sentence.document) else { return false };
        slots.push(self.words.add(sentence));
        true
    }

    /// Returns the ids of its sentences.
    pub fn remove_document(&mut self, id: u64) -> Vec<u64> {
        let Some((summary, slots)) = self.documents.remove(&id) else { return Vec::new() };
        summary.names.lines().for_each(|name| self.names.remove(name));
        *self.count(id, summary.language) -= 1;
        self.words.remove(&slots)
    }

    pub fn documents(&self, ids: impl RangeBounds<u64>) -> impl Iterator<Item = u64> {
        self.documents.range(ids).map(|(&id, _)| id)
    }

    /// Whether every sentence of the document is searchable.
    pub fn is_whole(&self, document: u64) -> bool {
        self.documents.get(&document).is_some_and(|(summary, slots)| slots.len() == summary.sentences)
    }

    pub fn languages(&self) -> Vec<Language> {
        let mut used: Vec<_> = self.languages.iter().filter(|(_, counts)| **counts != [0, 0]).collect();
        used.sort_by_key(|(_, counts)| Reverse(**counts));
        used.into_iter().map(|(&language, _)| language).collect()
    }

    fn count(&mut self, document: u64, language: Language) -> &mut usize {
        &mut self.languages.entry(language).or_default()[usize::from(document >= FIRST_RESEARCH_ID)]
    }
}
