//! Finds the few passages that bear on a sentence.

use anyhow::Result;

use super::corroboration::is_outdated;
use super::referents::{self, Resolution};
use super::vocabulary::Vocabulary;
use super::{Claim, Inquiry, focus, grammar};
use crate::knowledge::{Hit, Passage, Query};
use crate::language::{Language, quantities, words};

const SEARCHED: usize = 7;
/// Further hits for the sentence with a name in place of its pronoun.
const SEARCHED_BY_NAME: usize = 4;
/// After this many of the best hits, the next sentence is read too if it leans on them.
const FOLLOWED: usize = 2;
/// Below this similarity, a passage shares words with the sentence only by chance.
const UNRELATED: f32 = 0.15;

pub(super) struct Evidence {
    pub hit: Hit,
    /// The passage with its title, and with the sentence before if it leans on that.
    pub premise: String,
    pub vocabulary: Vocabulary,
    /// The spoken sentence without fillers, and its part that bears on this passage, each with a name for its pronoun.
    pub whole: String,
    pub focus: String,
    pub rest_is_chatter: bool,
    /// As it was said, the sentence has no word of the passage and no number.
    pub shares_only_its_referent: bool,
    /// How many content words of `focus` the passage has, and how many there are.
    pub overlap: (usize, usize),
    pub shared_with_context: usize,
    pub title_was_said: bool,
    /// The ranker's logit.
    pub relevance: f32,
}

pub(super) fn premise(passage: &Passage) -> String {
    let before = passage.before.as_ref().filter(|_| grammar::leans_back(&passage.text, passage.language));
    let before = before.map(|before| format!("{before} ")).unwrap_or_default();
    format!("{}: {before}{}", passage.title, passage.text)
}

impl Inquiry<'_> {
    /// In no particular order.
    pub(super) fn evidence(&mut self, said: &Claim) -> Result<Vec<Evidence>> {
        let language = self.language;
        let spelled = |text: &String| if said.unsure.is_some() { self.respell(text) } else { text.clone() };
        // Digits first, or the "oh" of "fourteen oh five" would go as a filler.
        let sentence = grammar::without_fillers(&quantities::to_digits(&spelled(&said.text), language), language);
        let before: Vec<String> = said.before.iter().map(spelled).collect();
        let before: Vec<&str> = before.iter().map(String::as_str).collect();
        let mut hits = self.hits(&sentence, &before, SEARCHED)?;
        let is_in_library = |name: &str| self.is_in_library(name);
        if let Resolution::Named(named) = referents::resolve(&sentence, &before, is_in_library, language) {
            hits.extend(self.hits(&named, &before, SEARCHED_BY_NAME)?);
        }
        hits.sort_by(|a, b| a.passage.id.cmp(&b.passage.id).then(b.score.total_cmp(&a.score)));
        hits.dedup_by_key(|hit| hit.passage.id);
        hits.retain(|hit| hit.similarity >= UNRELATED && !is_outdated(&hit.passage, &sentence, self.today, language));
        hits.into_iter().filter_map(|hit| self.weigh(hit, &sentence, &before).transpose()).collect()
    }

    fn hits(&mut self, text: &str, context: &[&str], limit: usize) -> Result<Vec<Hit>> {
        let embedding = self.embed(text)?;
        let query = Query { text, embedding: &embedding, context, language: self.language };
        let mut hits = self.search(&query, limit)?;
        for index in 0..hits.len().min(FOLLOWED) {
            let next = self.sense.library.after(&hits[index], &query)?;
            hits.extend(next.filter(|next| grammar::leans_back(&next.passage.text, next.passage.language)));
        }
        Ok(hits)
    }

    /// `None` if the passage cannot be about what the sentence is about.
    pub(super) fn weigh(&mut self, hit: Hit, sentence: &str, before: &[&str]) -> Result<Option<Evidence>> {
        let (language, premise) = (self.language, premise(&hit.passage));
        let vocabulary = Vocabulary::of(&premise, language);
        let span = focus::focus(sentence, &vocabulary, language);
        // A name earlier in the same sentence takes the pronoun, whether the source knows it or not.
        let opening = &sentence[..span.start];
        let own_names =
            grammar::terms(opening, language).into_iter().filter(|term| term.start > 0).map(|term| &opening[term]);
        let own_names: Vec<_> = own_names.filter(|_| grammar::of(language).capitals_mark_names).collect();
        let is_known = |name: &str| vocabulary.has_capitalised(name) || own_names.contains(&name);
        let resolved = |part: &str, before: &[&str]| resolved(part, before, is_known, language);
        let focus = resolved(&sentence[span.clone()], &[before, &[opening]].concat());
        let Some(focus) = focus.filter(|focus| vocabulary.has_any(focus) || hit.passage.language != language) else {
            return Ok(None);
        };
        let whole = resolved(sentence, before).unwrap_or_else(|| focus.clone());
        let rest_is_chatter = [opening, &sentence[span.end..]].iter().all(|rest| focus::is_chatter(rest, language));
        let shares_only_its_referent = hit.passage.language == language
            && !vocabulary.has_any(sentence)
            && quantities::find(sentence, language).is_empty();
        let relevance = self.rank(&focus, &premise)?;
        let context = before.join(" ");
        Ok(Some(Evidence {
            overlap: vocabulary.overlap(&focus),
            shared_with_context: vocabulary.overlap(&context).0,
            title_was_said: Vocabulary::of(&format!("{context} {whole}"), language).has_any(&hit.passage.title),
            hit,
            premise,
            vocabulary,
            whole,
            focus,
            rest_is_chatter,
            shares_only_its_referent,
            relevance,
        }))
    }

    fn is_in_library(&self, name: &str) -> bool {
        let stems = words::content_stems(name, self.language);
        stems.iter().all(|stem| self.sense.library.has_word(stem))
    }

    /// The text with names that were garbled in hearing spelled as the library spells them.
    fn respell(&self, text: &str) -> String {
        let mut respelled = text.to_owned();
        for term in grammar::terms(text, self.language).into_iter().rev().filter(|term| term.start > 0) {
            if let Some(name) = self.sense.library.known_name(&text[term.clone()], self.language) {
                respelled.replace_range(term, &name);
            }
        }
        respelled
    }
}

/// `None` if it is about somebody whom only the speakers know.
fn resolved(text: &str, before: &[&str], is_known: impl Fn(&str) -> bool, language: Language) -> Option<String> {
    match referents::resolve(text, before, is_known, language) {
        Resolution::Named(named) => Some(grammar::as_sentence(&named)),
        Resolution::AsSaid => Some(grammar::as_sentence(text)),
        Resolution::SomeoneElse => None,
    }
}
