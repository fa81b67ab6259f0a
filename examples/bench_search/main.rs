//! Measures indexing and searching with 10,000 and with 100,000 passages.
//!
//!     cargo run --release --example bench_search -- DATA

mod corpus;
mod searching;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use kibitz::knowledge::{Embed, Library, Options, Stage};
use kibitz::text_models::Embedder;
use kibitz_models::{Request, Role, Store};

use self::corpus::Corpus;
use self::searching::Measured;

const SIZES: [usize; 2] = [10_000, 100_000];
const MODEL: &str = "bench";

#[derive(Parser)]
struct Args {
    /// Folder with `claims/claims.jsonl` and `claims/library/`
    data: PathBuf,
    /// Only search the library in this folder. The benchmark calls itself so, to see the memory of a process without models.
    #[arg(long, hide = true)]
    search: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(work) = &args.search {
        println!("{}", serde_json::to_string(&searching::measure(work)?)?);
        return Ok(());
    }

    let embedder = Store::from_env()?.load::<Embedder>(Request::new(Role::Embedding))?.0;
    let work = tempfile::tempdir()?;
    searching::prepare(work.path(), &args.data.join("claims/claims.jsonl"), &embedder)?;
    let (folder, real) = (work.path().join("library"), args.data.join("claims/library"));
    fs::create_dir(&folder)?;
    for entry in real.read_dir().with_context(|| format!("cannot read {}", real.display()))? {
        let entry = entry?;
        fs::copy(entry.path(), folder.join(entry.file_name()))?;
    }
    let corpus = Arc::new(Corpus::new(embedder));
    let index = || index(open(work.path(), corpus.clone(), Options::default())?);
    print!("Real text, embedded by the model: ");
    let mut sentences = index()?;

    let mut medians = Vec::new();
    for size in SIZES {
        corpus.write_spliced(&folder, size.saturating_sub(sentences))?;
        print!("\nSpliced text, without the model: ");
        sentences = index()?;
        let mut search = Command::new(std::env::current_exe()?);
        let output = search.arg(&args.data).arg("--search").arg(work.path()).stderr(Stdio::inherit()).output()?;
        let measured: Measured = serde_json::from_slice(&output.stdout).context("the search has failed")?;
        println!("{sentences} passages\n{measured}");
        medians.push(measured.median_ms);
    }
    println!("\nThe median search takes {:.2} times as long with {} passages.", medians[1] / medians[0], SIZES[1]);
    Ok(())
}

fn open(work: &Path, embedder: Arc<dyn Embed>, options: Options) -> Result<Library> {
    Library::open_unindexed(&work.join("library"), &work.join("index"), embedder, MODEL, options)
}

/// Prints how fast the catch-up is, and returns how many sentences the library then has.
fn index(library: Library) -> Result<usize> {
    let (before, mut catch_up) = (library.sentences(), library.catch_up());
    let (mut steps, mut tidying, mut stage) = (Vec::new(), Duration::ZERO, Stage::Restoring);
    while stage != Stage::Finished {
        let start = Instant::now();
        let next = catch_up.step()?.stage;
        match std::mem::replace(&mut stage, next) {
            Stage::Tidying => tidying += start.elapsed(),
            _ => steps.push(start.elapsed()),
        }
    }
    let (added, seconds) = (library.sentences() - before, steps.iter().sum::<Duration>().as_secs_f64());
    steps.sort();
    println!(
        "{added} sentences in {seconds:.1} s, {:.0} a second; a step takes {:.0?}, the longest {:.0?}; then {tidying:.1?} \
         to save the vectors and build their graph",
        added as f64 / seconds,
        steps[steps.len() / 2],
        steps[steps.len() - 1],
    );
    Ok(library.sentences())
}
