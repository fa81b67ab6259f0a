//! Finds sentences by the meaning of a line, by its words, and by the words of the turns before it.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::contents::Contents;
use super::word_match::{Neighbourhood, WordMatch};
use super::{Hit, Library, Query, terms};
use crate::language::{Language, quantities, words};
use crate::text_models::similarity;

/// How many sentences each ranking puts forward.
const CANDIDATES: usize = 40;
const MAX_CANDIDATES: usize = 1000;
/// After so many of the best by words, the next sentence is a candidate too: it may say "it" for all of them.
const FOLLOWED: usize = 10;
const CONTEXT_TURNS: usize = 3;
const MAX_WORDS: usize = 64;

// What the best match of each kind adds to a cosine.
const LINE_WEIGHT: f32 = 0.35;
const CONTEXT_WEIGHT: f32 = 0.2;
/// For every sentence of the document that the turns before are about.
const TOPIC_WEIGHT: f32 = 0.2;
/// A wrong year matches no word of the sentence with the right one, but that sentence does have a year.
const FIGURE_WEIGHT: f32 = 0.1;

pub fn run(library: &Library, query: &Query, limit: usize) -> Result<Vec<Hit>> {
    let wanted = limit.clamp(CANDIDATES, MAX_CANDIDATES);
    let by_meaning = by_meaning(library, query, wanted)?;
    let candidates = with_word_scores(&library.0.contents.read(), query, by_meaning, wanted);

    let mut scored = Vec::new();
    for (id, by_words) in candidates {
        let Some(vector) = library.collection_of(id).vector(id)? else { continue };
        let similarity = similarity(query.embedding, &vector);
        scored.push((similarity + by_words, id, similarity));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut hits = Vec::new();
    for (score, id, similarity) in scored.into_iter().take(limit) {
        hits.extend(library.collection_of(id).catalog.passage(id)?.map(|passage| Hit { passage, similarity, score }));
    }
    Ok(hits)
}

fn by_meaning(library: &Library, query: &Query, wanted: usize) -> Result<BTreeSet<u64>> {
    let mut nearest = Vec::new();
    for collection in library.collections() {
        nearest.extend(collection.nearest(query.embedding, wanted)?);
    }
    nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(nearest.into_iter().take(wanted).map(|(id, _)| id).collect())
}

/// `candidates` and the best by words, each with what its words add to its cosine.
fn with_word_scores(
    contents: &Contents,
    query: &Query,
    mut candidates: BTreeSet<u64>,
    wanted: usize,
) -> Vec<(u64, f32)> {
    let (index, languages) = (&contents.words, contents.languages());
    // Sources write "1943" where the recogniser may write "nineteen forty three", but "seven" as it is spoken.
    let digits = quantities::to_digits(query.text, query.language);
    let line = search_terms(&languages, query, [query.text, &digits]);
    let context = &search_terms(&languages, query, query.context.iter().rev().take(CONTEXT_TURNS).copied()) - &line;
    let (by_line, by_context) = (WordMatch::new(index, &line), WordMatch::new(index, &context));

    let best = by_line.best(wanted);
    candidates.extend(best.iter().take(FOLLOWED).map(|id| id + 1));
    candidates.extend(best.into_iter().chain(by_context.best(wanted)));
    let slots: Vec<_> = candidates.into_iter().filter_map(|id| index.slot(id)).collect();
    let neighbourhoods: Vec<_> = slots.iter().map(|&slot| Neighbourhood::of(index, slot)).collect();
    let (by_line, by_context) = (by_line.scores(&neighbourhoods), by_context.scores(&neighbourhoods));

    let mut by_topic: HashMap<u64, f32> = HashMap::new();
    for (&slot, &score) in slots.iter().zip(&by_context) {
        let best = by_topic.entry(index.sentence(slot).document).or_default();
        *best = best.max(score);
    }
    let figure = line.iter().filter_map(|term| Figure::of(term)).max();
    let score = |(place, &slot): (usize, _)| {
        let sentence = index.sentence(slot);
        let has_figure = figure.is_some() && terms::own(&sentence.terms).any(|term| Figure::of(term) >= figure);
        let score = LINE_WEIGHT * by_line[place]
            + CONTEXT_WEIGHT * by_context[place]
            + TOPIC_WEIGHT * by_topic[&sentence.document]
            + FIGURE_WEIGHT * f32::from(has_figure);
        (sentence.id, score)
    };
    slots.iter().enumerate().map(score).collect()
}

/// Each word is stemmed for every language of the library, so that names match across languages.
fn search_terms<'a>(
    languages: &[Language],
    query: &Query,
    texts: impl IntoIterator<Item = &'a str>,
) -> BTreeSet<String> {
    let words = texts.into_iter().flat_map(words::split).filter(|word| !word.is_small(query.language));
    words
        .take(MAX_WORDS)
        .flat_map(|word| languages.iter().map(move |&language| terms::term(&word.stem(language))))
        .collect()
}

/// Each kind is also one of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Figure {
    Number,
    Year,
}

impl Figure {
    fn of(term: &str) -> Option<Self> {
        let number: u64 = term.trim_end_matches(char::is_alphabetic).parse().ok()?;
        Some(if (1000..2100).contains(&number) { Self::Year } else { Self::Number })
    }
}
