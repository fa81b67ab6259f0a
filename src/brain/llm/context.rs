//! llama.cpp's context, kept in step with [`Sequences`].

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context as _, Result, anyhow, ensure};
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::{DecodeError, LogOptions};

use super::MOST_TOKENS;
use super::sequences::{self, Owner, Reuse, Sequences};

/// Prompt tokens per step: few enough that hearing never waits long for the cores.
const READ_AT_ONCE: usize = 8;
/// Room for two of the longest generations. Sequences share these cells, and a common prefix is stored once.
const CELLS: usize = 2 * MOST_TOKENS;

self_cell::self_cell!(
    struct ModelContext {
        owner: Arc<LlamaModel>,
        #[not_covariant]
        dependent: LlamaContext,
    }
);

pub struct Context {
    llama: ModelContext,
    sequences: Sequences,
}

pub struct Reading {
    /// The positions that were read.
    pub range: Range<usize>,
    /// The likeliest token to follow, once all are read.
    pub next: Option<LlamaToken>,
}

fn backend() -> Result<&'static LlamaBackend> {
    static BACKEND: LazyLock<llama_cpp_2::Result<LlamaBackend>> = LazyLock::new(|| {
        llama_cpp_2::send_logs_to_tracing(LogOptions::default().with_logs_enabled(false));
        LlamaBackend::init()
    });
    BACKEND.as_ref().map_err(|error| anyhow!("llama.cpp did not start: {error}"))
}

pub fn load_model(path: &Path) -> Result<LlamaModel> {
    ensure!(path.is_file(), "{} is missing", path.display());
    let model = LlamaModel::load_from_file(backend()?, path, &LlamaModelParams::default())
        .map_err(|_| anyhow!("llama.cpp cannot read {}", path.display()))?;
    ensure!(!model.is_recurrent() && !model.is_hybrid(), "a recurrent model cannot go back to a prompt's prefix");
    Ok(model)
}

impl Context {
    pub fn new(model: Arc<LlamaModel>) -> Result<Self> {
        let (backend, threads) = (backend()?, i32::try_from(kibitz_models::threads())?);
        let params = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(CELLS as u32))
            .with_n_seq_max(sequences::COUNT as u32)
            .with_kv_unified(true)
            // With a sliding window (Gemma), the start of a prefix would otherwise be gone when it is wanted again.
            .with_swa_full(true)
            .with_n_batch(READ_AT_ONCE as u32)
            .with_n_ubatch(READ_AT_ONCE as u32)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let llama = ModelContext::try_new(model, |model| model.new_context(backend, params));
        let llama = llama.context("llama.cpp could not make a context, which usually means too little memory")?;
        Ok(Self { llama, sequences: Sequences::default() })
    }

    /// Reads the next few of `tokens` that no sequence holds yet.
    pub fn read(&mut self, owner: Owner, tokens: &[LlamaToken]) -> Result<Reading> {
        // The last token is always read afresh, since only that yields the scores for the next.
        let (_, reusable) = tokens.split_last().context("the prompt is empty")?;
        let reuse = self.sequences.claim(owner, reusable);
        let range = reuse.kept..tokens.len().min(reuse.kept + READ_AT_ONCE);
        match self.rewind(&reuse).and_then(|()| self.decode(reuse.target, tokens, range.clone())) {
            Ok(next) => Ok(Reading { range, next }),
            Err(error) => self.release(reuse.target).and(Err(error)),
        }
    }

    pub fn forget(&mut self, owner: Owner) -> Result<()> {
        self.sequences.find(owner).map_or(Ok(()), |sequence| self.release(sequence))
    }

    fn release(&mut self, sequence: usize) -> Result<()> {
        self.sequences.release(sequence);
        self.rewind(&Reuse { target: sequence, source: sequence, kept: 0 })
    }

    fn rewind(&mut self, &Reuse { target, source, kept }: &Reuse) -> Result<()> {
        self.llama.with_dependent_mut(|_, llama| {
            let from = if source == target { kept as u32 } else { 0 };
            ensure!(llama.clear_kv_cache_seq(Some(target as u32), Some(from), None)?, "the model cannot rewind");
            if source != target {
                llama.copy_kv_cache_seq(source as i32, target as i32, None, Some(kept as u32))?;
            }
            Ok(())
        })
    }

    fn decode(&mut self, sequence: usize, tokens: &[LlamaToken], range: Range<usize>) -> Result<Option<LlamaToken>> {
        let mut batch = LlamaBatch::new(range.len(), 1);
        for position in range.clone() {
            batch.add(tokens[position], position as i32, &[sequence as i32], position + 1 == tokens.len())?;
        }
        while let Err(error) = self.llama.with_dependent_mut(|_, llama| llama.decode(&mut batch)) {
            match (&error, self.sequences.stalest(sequence)) {
                (DecodeError::NoKvCacheSlot, Some(stalest)) => self.release(stalest)?,
                _ => return Err(error).context("llama.cpp could not read the prompt"),
            }
        }
        self.sequences.extend(sequence, &tokens[range.clone()]);
        if range.end < tokens.len() {
            return Ok(None);
        }
        Ok(self.llama.with_dependent(|model, llama| {
            let vocabulary = model.vocab();
            let suppressed = vocabulary.suppress_tokens();
            let scores = llama.candidates_ith(batch.n_tokens() - 1).filter(|it| !suppressed.contains(&it.id()));
            scores.max_by(|a, b| a.logit().total_cmp(&b.logit())).map(|best| best.id())
        }))
    }
}
