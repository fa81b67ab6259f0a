//! Trains the triage heads and writes their weights into `src/sense/triage/`. `training/README.md` describes the data.

mod augment;
mod corpus;
mod fit;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use fastrand::Rng;
use kibitz::sense::triage::features;
use kibitz::text_models::Embedder;
use kibitz_models::{Request, Role, Store};

use augment::Padding;
use corpus::Line;
use fit::Example;

const SEED: u64 = 1;
const HOLD_OUT_ONE_IN: usize = 10;
/// Fillers and punctuation hardly move an embedding, so these variants share their line's.
const MISHEARD_VARIANTS: usize = 2;

#[derive(Parser)]
struct Args {
    /// Folder with the public data sets as JSON lines
    utterances: PathBuf,
    /// Folder that keeps embeddings between runs
    #[arg(long)]
    cache: Option<PathBuf>,
}

type Embeddings = BTreeMap<String, Vec<f32>>;

/// A line to learn from, and the text whose embedding goes with it.
struct Sample {
    line: Line,
    embedded: String,
}

impl Sample {
    fn of(line: &Line) -> Self {
        Self { line: line.clone(), embedded: line.text.clone() }
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let own = corpus::own(&root.join("training"))?;
    let public = corpus::public(&args.utterances, &mut Rng::with_seed(SEED))?;

    // The split comes before the variants, so that no held-out line is learnt from as padding or in disguise.
    let tenth = |held_out: bool| {
        let lines = own.iter().enumerate().filter(move |(index, _)| index.is_multiple_of(HOLD_OUT_ONE_IN) == held_out);
        lines.map(|(_, line)| line)
    };
    let padding = Padding::from(tenth(false));
    let mut trial = public_samples(&public, &padding);
    trial.extend(tenth(false).flat_map(|line| own_samples(line, &padding)));
    let held_out: Vec<_> = tenth(true).map(Sample::of).collect();
    let rest: Vec<_> = tenth(true).flat_map(|line| own_samples(line, &padding)).collect();

    let (embedder, model) = Store::from_env()?.load::<Embedder>(Request::new(Role::Embedding))?;
    let cache = args.cache.map(|folder| folder.join(format!("{}.json", model.name)));
    let embeddings = embed(&embedder, trial.iter().chain(&rest), cache.as_deref())?;

    let sets = [("with_embedding", model.name.as_str(), &embeddings), ("words_only", "", &Embeddings::new())];
    for (name, embedder, embeddings) in sets {
        let mut rng = Rng::with_seed(SEED);
        let mut learnt = examples(&trial, embeddings);
        println!("\n{name}, on {} held-out lines of training/", held_out.len());
        fit::report(&fit::fit(&learnt, embedder, &mut rng), &examples(&held_out, embeddings));

        learnt.extend(examples(&rest, embeddings));
        let path = root.join(format!("src/sense/triage/{name}.weights"));
        write(&path, &fit::fit(&learnt, embedder, &mut rng).encode())?;
        println!("wrote {}, trained on all lines", path.display());
    }
    Ok(())
}

fn own_samples(line: &Line, padding: &Padding) -> Vec<Sample> {
    // Seeded by the text, so that a new line leaves the other lines' variants as they were.
    let mut rng = Rng::with_seed(line.text.bytes().fold(SEED, |seed, byte| seed.rotate_left(7) ^ u64::from(byte)));
    let mut samples = Vec::new();
    for line in [line, &padding.in_chatter(line, &mut rng)] {
        samples.push(Sample::of(line));
        for _ in 0..MISHEARD_VARIANTS {
            samples.push(Sample { line: padding.misheard(line, &mut rng), embedded: line.text.clone() });
        }
    }
    samples.extend(augment::broken_off(line, &mut rng).as_ref().map(Sample::of));
    samples
}

/// Half of them in chatter, or a head would learn that only tidy sentences are claims.
fn public_samples(lines: &[Line], padding: &Padding) -> Vec<Sample> {
    let mut rng = Rng::with_seed(SEED);
    let sample = |line: &Line| {
        let line = if rng.bool() { padding.in_chatter(line, &mut rng) } else { line.clone() };
        Sample { line: padding.misheard(&line, &mut rng), embedded: line.text }
    };
    lines.iter().map(sample).collect()
}

fn embed<'a>(
    embedder: &Embedder,
    samples: impl Iterator<Item = &'a Sample>,
    cache: Option<&Path>,
) -> Result<Embeddings> {
    let cached = cache.and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
    let mut embeddings: Embeddings = cached.unwrap_or_default();
    for Sample { embedded, .. } in samples {
        if !embeddings.contains_key(embedded) {
            embeddings.insert(embedded.clone(), embedder.embed(embedded)?);
        }
    }
    if let Some(path) = cache {
        write(path, &serde_json::to_vec(&embeddings)?)?;
    }
    Ok(embeddings)
}

fn examples(samples: &[Sample], embeddings: &Embeddings) -> Vec<Example> {
    let example = |Sample { line, embedded }: &Sample| {
        let mut features = features::of_words(&line.text);
        features.extend(features::of_embedding(embeddings.get(embedded).map_or(&[], Vec::as_slice)));
        Example { features, labels: line.labels, weight: line.weight }
    };
    samples.iter().map(example).collect()
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}; check that its folder exists", path.display()))
}
