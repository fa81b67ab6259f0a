//! Fuses three rankings: the meaning of a line, its words, and the words of the turns before it.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::{Hit, Library, Query, terms};
use crate::language::{quantities, words};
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
    // Sources write "1943" where the recogniser may write "nineteen forty three", but "seven" as it is spoken.
    let digits = quantities::to_digits(query.text, query.language);
    let line = search_terms(library, query, [query.text, &digits]);
    let context = &search_terms(library, query, query.context.iter().rev().take(CONTEXT_TURNS).copied()) - &line;

    let wanted = CANDIDATES.max(limit).min(SCORED);
    let by_meaning = library.vectors.nearest(query.embedding, wanted)?;
    let catalog = library.catalog.lock();
    let by_line = catalog.matching(&terms::any_of(line), SCORED)?;
    let by_context = catalog.matching(&terms::any_of(context), SCORED)?;
    let rankings = [&by_meaning, &by_line, &by_context];
    let candidates: HashSet<u64> =
        rankings.into_iter().flat_map(|ids| ids.iter().take(wanted)).map(|hit| hit.0).collect();

    let bonuses = [weighted(&by_line, LINE_WEIGHT), weighted(&by_context, CONTEXT_WEIGHT)];
    let mut hits = Vec::new();
    for id in candidates {
        let Some((passage, vector)) = catalog.passage(id)? else { continue };
        let similarity = similarity(query.embedding, &vector);
        let score = similarity + bonuses.iter().filter_map(|bonus| bonus.get(&id)).sum::<f32>();
        hits.push(Hit { passage, similarity, score });
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.passage.id.cmp(&b.passage.id)));
    hits.truncate(limit);
    Ok(hits)
}

/// Each word is stemmed for every language of the library, so that names match across languages.
fn search_terms<'a>(library: &Library, query: &Query, texts: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
    let words = texts.into_iter().flat_map(words::split).filter(|word| !word.is_small(query.language));
    words
        .take(MAX_WORDS)
        .flat_map(|word| library.languages.iter().map(move |&language| terms::term(&word.stem(language))))
        .collect()
}

/// BM25 has no scale, so scores are taken relative to the best.
fn weighted(ranking: &[(u64, f32)], weight: f32) -> HashMap<u64, f32> {
    let best = ranking.first().map_or(1.0, |&(_, score)| score.max(f32::MIN_POSITIVE));
    ranking.iter().map(|&(id, score)| (id, weight * score / best)).collect()
}
