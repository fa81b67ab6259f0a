//! `kibitz say`: text to a WAV file, to try voices and to make test recordings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kibitz_models::Store;
use serde::Deserialize;

use crate::language::Language;
use crate::voice::{SAMPLE_RATE, Voice};
use crate::work::OnDemand;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Read JSON lines with `text`, `out` and optionally `voice` and `language` from stdin
    #[arg(long, conflicts_with = "Line")]
    batch: bool,
    #[command(flatten)]
    line: Option<Line>,
}

#[derive(clap::Args, Debug, Deserialize)]
struct Line {
    /// The WAV file to write
    #[arg(long, value_name = "FILE", required = false, required_unless_present = "batch")]
    out: PathBuf,
    /// A voice from `kibitz models` [default: the best for the language]
    #[arg(long, value_name = "NAME")]
    voice: Option<String>,
    /// [default: that of the text]
    #[arg(long, value_name = "CODE")]
    language: Option<Language>,
    #[arg(required = false, required_unless_present = "batch")]
    text: String,
}

pub fn run(args: Args) -> Result<()> {
    let (store, voices) = (Store::from_env()?, OnDemand::default());
    let say = |Line { out, voice, language, text }: Line| {
        let language = language.or_else(|| Language::detect(&text)).unwrap_or_default();
        let voice = voices.get((language, voice.clone()), || Voice::load(&store, language, voice.as_deref()))?;
        write(&out, &voice.speak_all(&text)?)
            .with_context(|| format!("cannot write {}; check its folder and the disk's space", out.display()))
    };
    match args.line {
        Some(line) => say(line),
        None => super::input_lines()
            .try_for_each(|line| say(serde_json::from_str(&line?).context("give JSON lines with `text` and `out`")?)),
    }
}

fn write(path: &Path, samples: &[f32]) -> hound::Result<()> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(path, spec)?;
    crate::audio::to_pcm(samples).into_iter().try_for_each(|sample| wav.write_sample(sample))?;
    wav.finalize()
}
