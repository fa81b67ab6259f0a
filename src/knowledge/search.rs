//! Fuses three rankings: the meaning of a line, its words, and the words of the turns before it.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::{Hit, Library, Query, terms};
use crate::language::{Language, quantities, words};
use crate::text_models::similarity;

/// How many sentences each ranking puts forward.
const CANDIDATES: usize = 40;
/// How deep the word rankings are read, to score the candidates of the other rankings.
const SCORED: usize = 1000;
const CONTEXT_TURNS: usize = 3;
const MAX_WORDS: usize = 64;

// What the best match by words adds to a cosine.
const LINE_WEIGHT: f32 = 0.5;
const CONTEXT_WEIGHT: f32 = 0.25;

pub fn run(library: &Library, query: &Query, limit: usize) -> Result<Vec<Hit>> {
    let wanted = CANDIDATES.max(limit).min(SCORED);
    let by_meaning = by_meaning(library, query, wanted)?;
    let [by_line, by_context] = by_words(library, query);
    let rankings = [&by_meaning, &by_line, &by_context];
    let candidates: HashSet<u64> =
        rankings.into_iter().flat_map(|ids| ids.iter().take(wanted)).map(|hit| hit.0).collect();

    let bonuses = [weighted(&by_line, LINE_WEIGHT), weighted(&by_context, CONTEXT_WEIGHT)];
    let mut scored = Vec::new();
    for id in candidates {
        let Some(vector) = library.collection_of(id).vector(id)? else { continue };
        let similarity = similarity(query.embedding, &vector);
        scored.push((similarity + bonuses.iter().filter_map(|bonus| bonus.get(&id)).sum::<f32>(), id, similarity));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut hits = Vec::new();
    for (score, id, similarity) in scored.into_iter().take(limit) {
        hits.extend(library.collection_of(id).catalog.passage(id)?.map(|passage| Hit { passage, similarity, score }));
    }
    Ok(hits)
}

fn by_meaning(library: &Library, query: &Query, wanted: usize) -> Result<Vec<(u64, f32)>> {
    let mut nearest = Vec::new();
    for collection in library.collections() {
        nearest.extend(collection.nearest(query.embedding, wanted)?);
    }
    nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(nearest)
}

/// By the words of the line, and by the further words of its context.
fn by_words(library: &Library, query: &Query) -> [Vec<(u64, f32)>; 2] {
    let contents = library.0.contents.read();
    let languages = contents.languages();
    // Sources write "1943" where the recogniser may write "nineteen forty three", but "seven" as it is spoken.
    let digits = quantities::to_digits(query.text, query.language);
    let line = search_terms(&languages, query, [query.text, &digits]);
    let context = &search_terms(&languages, query, query.context.iter().rev().take(CONTEXT_TURNS).copied()) - &line;
    [line, context].map(|terms| contents.words.best(&terms, SCORED))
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

/// BM25 has no scale, so scores are taken relative to the best.
fn weighted(ranking: &[(u64, f32)], weight: f32) -> HashMap<u64, f32> {
    let best = ranking.first().map_or(1.0, |&(_, score)| score.max(f32::MIN_POSITIVE));
    ranking.iter().map(|&(id, score)| (id, weight * score / best)).collect()
}
