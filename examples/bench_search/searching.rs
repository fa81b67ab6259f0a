//! Times searches in an indexed library, and compares their hits with those of an exact search.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use kibitz::knowledge::{Embed, Library, Options, Query};
use kibitz::language::Language;
use kibitz::text_models::Embedder;
use serde::{Deserialize, Serialize};

const QUERIES: usize = 400;
/// So many claims before each stand for the turns before it.
const CONTEXT: usize = 3;
const HITS: usize = 10;
const QUERY_FILE: &str = "queries.json";

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub median_ms: f64,
    p90_ms: f64,
    /// The share of an exact search's hits that are found: by the whole search, and by meaning alone.
    recall: [f64; 2],
    opening_ms: f64,
    /// What the library adds, in mebibytes: its own, and of files that the system may drop from memory.
    memory: Option<[u64; 2]>,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    claim: String,
    #[serde(default)]
    embedding: Vec<f32>,
}

/// A search embeds nothing, so the size of the vectors is all that it needs of a model.
struct NoModel(usize);

impl Embed for NoModel {
    fn dimensions(&self) -> usize {
        self.0
    }

    fn embed(&self, _: &str) -> Result<Vec<f32>> {
        bail!("the library was not fully indexed")
    }
}

/// Embeds the queries for [`measure`].
pub fn prepare(work: &Path, claims: &Path, embedder: &Embedder) -> Result<()> {
    let claims = fs::read_to_string(claims).with_context(|| format!("cannot read {}", claims.display()))?;
    let mut claims: Vec<Claim> = claims.lines().take(QUERIES).map(serde_json::from_str).collect::<Result<_, _>>()?;
    for claim in &mut claims {
        claim.embedding = embedder.embed(&claim.claim)?;
    }
    Ok(fs::write(work.join(QUERY_FILE), serde_json::to_vec(&claims)?)?)
}

pub fn measure(work: &Path) -> Result<Measured> {
    let claims: Vec<Claim> = serde_json::from_slice(&fs::read(work.join(QUERY_FILE))?)?;
    let embedder = Arc::new(NoModel(claims.first().context("there are no claims")?.embedding.len()));
    let texts: Vec<&str> = claims.iter().map(|line| line.claim.as_str()).collect();
    let query = |number: usize| {
        let (embedding, context) = (&claims[number].embedding, &texts[number.saturating_sub(CONTEXT)..number]);
        Query { text: texts[number], embedding, context, language: Language::ENGLISH }
    };
    let whole: Vec<Query> = (0..claims.len()).map(query).collect();
    let by_meaning: Vec<Query> = whole.iter().map(|query| Query { text: "", context: &[], ..*query }).collect();

    let (before, start) = (resident(), Instant::now());
    let library = super::open(work, embedder.clone(), Options::default())?;
    let opening_ms = start.elapsed().as_secs_f64() * 1000.0;
    let (found, mut times) = search(&library, &whole)?;
    let memory = before.zip(resident()).map(|(before, after)| [0, 1].map(|it| after[it].saturating_sub(before[it])));
    let found = [found, search(&library, &by_meaning)?.0];
    drop(library);

    let exact = super::open(work, embedder, Options { exact_up_to: usize::MAX, ..Options::default() })?;
    let recall = [recall(&found[0], &search(&exact, &whole)?.0), recall(&found[1], &search(&exact, &by_meaning)?.0)];
    times.sort_by(f64::total_cmp);
    Ok(Measured { median_ms: times[times.len() / 2], p90_ms: times[times.len() * 9 / 10], recall, opening_ms, memory })
}

/// The ids that each query finds, and its milliseconds.
fn search(library: &Library, queries: &[Query]) -> Result<(Vec<Vec<u64>>, Vec<f64>)> {
    let timed = |query| {
        let start = Instant::now();
        let ids = library.search(query, HITS)?.iter().map(|hit| hit.passage.id).collect();
        Ok((ids, start.elapsed().as_secs_f64() * 1000.0))
    };
    queries.iter().map(timed).collect()
}

fn recall(found: &[Vec<u64>], exact: &[Vec<u64>]) -> f64 {
    let shared = found.iter().zip(exact).map(|(found, exact)| exact.iter().filter(|id| found.contains(id)).count());
    shared.sum::<usize>() as f64 / exact.iter().map(Vec::len).sum::<usize>() as f64
}

/// Only Linux tells.
fn resident() -> Option<[u64; 2]> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mebibytes = |key| Some(status.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? >> 10);
    Some([mebibytes("RssAnon:")?, mebibytes("RssFile:")?])
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { median_ms, p90_ms, recall, opening_ms, memory } = self;
        let [whole, by_meaning] = recall.map(|share| 100.0 * share);
        writeln!(f, "  search: median {median_ms:.2} ms, p90 {p90_ms:.2} ms")?;
        writeln!(f, "  recall of an exact search's top {HITS}: {whole:.1}%, by meaning alone {by_meaning:.1}%")?;
        write!(f, "  opening: {opening_ms:.0} ms")?;
        memory.map_or(Ok(()), |[own, mapped]| write!(f, "; memory: {own} MiB, and {mapped} MiB of mapped files"))
    }
}
