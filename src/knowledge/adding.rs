//! Puts a researched article in the cache, a few sentences at a time.

use std::collections::HashSet;
use std::time::SystemTime;

use anyhow::Result;

use super::background::Background;
use super::catalog::Validity;
use super::document::Document;
use super::{Article, Library, Progress, Stage, terms};
use crate::language::Language;

/// More than the longest articles of an encyclopedia have. Of a longer text, the rest is left out.
const MAX_SENTENCES: usize = 2000;

/// See [`Library::add`]. If it is dropped early, what it has indexed stays, but the article does not count as fresh.
pub struct Adding {
    library: Library,
    /// Until the first step has saved it.
    unsaved: Option<(Article, SystemTime)>,
    wanted: Option<String>,
    language: Language,
    total: usize,
    /// Ids and terms, with the next to embed at the end.
    unembedded: Vec<(u64, String)>,
}

impl Adding {
    pub(super) fn new(library: Library, article: Article, expires: SystemTime) -> Self {
        let (unsaved, language) = (Some((article, expires)), Language::default());
        Self { library, unsaved, wanted: None, language, total: 0, unembedded: Vec::new() }
    }

    /// From the next step on, the sentences that share the rarest words with `words` come first. Otherwise the article
    /// is indexed from its start.
    pub fn put_first(&mut self, words: &str) {
        self.wanted = Some(words.to_owned());
    }

    /// Makes some more sentences searchable, in about a [`STEP`](super::STEP). The same article always takes the
    /// same steps in an empty cache.
    pub fn step(&mut self) -> Result<Progress> {
        self.save()?;
        if let Some(words) = self.wanted.take() {
            self.sort_by_match(&words);
        }
        let research = &self.library.0.research;
        research.embed_some(std::iter::from_fn(|| self.unembedded.pop().map(|(id, _)| id)))?;

        let (done, total) = (self.total - self.unembedded.len(), self.total);
        if done < total || research.unstored() > 0 {
            return Ok(Progress { stage: Stage::Embedding, done, total });
        }
        // Nothing waits for this: what it fails to save, the next opening copies from the catalog.
        let library = self.library.clone();
        Background::start(move || library.0.research.tidy())?;
        Ok(Progress { stage: Stage::Finished, done, total })
    }

    fn save(&mut self) -> Result<()> {
        let Some((article, expires)) = &self.unsaved else { return Ok(()) };
        let (research, cap) = (&self.library.0.research, self.library.0.options.cache_sentences);
        let document = Document::of_article(article, MAX_SENTENCES.min(cap));
        let id = research.catalog.replace(&article.address, article.origin, Validity::Until(*expires), &document)?;
        research.catalog.shrink_to(cap)?;
        self.unembedded = research.catalog.unembedded_in(id, &research.model.key)?;
        self.unembedded.reverse();
        (self.language, self.total, self.unsaved) = (document.language, document.sentences.len(), None);
        Ok(())
    }

    fn sort_by_match(&mut self, words: &str) {
        let has = |saved: &str, term: &str| terms::own(saved).any(|own| own == term);
        let rarity = |term: String| {
            let having = self.unembedded.iter().filter(|(_, saved)| has(saved, &term)).count();
            (term, (self.unembedded.len() / having.max(1)).max(1).ilog2() + 1)
        };
        let wanted: Vec<_> =
            HashSet::<String>::from_iter(terms::of(words, self.language)).into_iter().map(rarity).collect();
        self.unembedded.sort_by_cached_key(|(_, saved)| {
            wanted.iter().filter(|(term, _)| has(saved, term)).map(|(_, rarity)| rarity).sum::<u32>()
        });
    }
}
