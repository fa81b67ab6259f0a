//! Finds the few passages that bear on a sentence.

use anyhow::Result;

use super::referents::{self, Resolution};
use super::vocabulary::Vocabulary;
use super::{Inquiry, grammar};
use crate::knowledge::Passage;
use crate::language::quantities;

const SEARCHED: usize = 8;

pub(super) struct Evidence {
    pub passage: Passage,
    /// The passage with its title, and with the sentence before if it leans on that.
    pub premise: String,
    pub vocabulary: Vocabulary,
    /// The sentence as it reads beside this passage: no fillers, and a name for its pronoun.
    pub sentence: String,
    /// The ranker's logit.
    pub relevance: f32,
}

pub(super) fn premise(passage: &Passage) -> String {
    let before = passage.before.as_ref().filter(|_| grammar::leans_back(&passage.text, passage.language));
    let before = before.map(|before| format!("{before} ")).unwrap_or_default();
    format!("{}: {before}{}", passage.title, passage.text)
}

impl Inquiry<'_> {
    /// The most relevant first.
    pub(super) fn evidence(&mut self, sentence: &str, before: &[String]) -> Result<Vec<Evidence>> {
        let language = self.language;
        let sentence = quantities::to_digits(&grammar::without_fillers(sentence, language), language);
        let embedding = self.embed(&sentence)?;
        let mut found = Vec::new();
        for hit in self.search(&sentence, &embedding, before, SEARCHED)? {
            let premise = premise(&hit.passage);
            let vocabulary = Vocabulary::of(&premise, language);
            let sentence = match referents::resolve(&sentence, before, &vocabulary, language) {
                Resolution::Named(resolved) => resolved,
                Resolution::AsSaid => sentence.clone(),
                Resolution::SomeoneElse => continue,
            };
            if vocabulary.has_any(&sentence) {
                let relevance = self.rank(&sentence, &premise)?;
                found.push(Evidence { passage: hit.passage, premise, vocabulary, sentence, relevance });
            }
        }
        found.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        Ok(found)
    }

    /// The text with names that were garbled in hearing spelled as the library spells them.
    pub(super) fn respell(&self, text: &str) -> String {
        let mut respelled = text.to_owned();
        for term in grammar::terms(text, self.language).into_iter().rev().filter(|term| term.start > 0) {
            if let Some(name) = self.sense.library.known_name(&text[term.clone()], self.language) {
                respelled.replace_range(term, &name);
            }
        }
        respelled
    }
}
