//! Measures hearing: the word error rate on clips with text, and what is heard in clips without.

mod word_errors;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use self::word_errors::{NORMALISATION, Spelling};
use crate::files;
use crate::interval::{self, Share};
use crate::runs::{Replay, Runner};

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/audio: noise, or one whose name starts with a language code (en, de, de-speakers)
    set: String,
    #[command(flatten)]
    runner: Runner,
}

#[derive(Deserialize)]
struct Clip {
    file: String,
    /// What is said, in a clip of speech.
    text: Option<String>,
    /// What sounds, in a clip of noise.
    label: Option<String>,
    #[serde(default)]
    may_contain_voices: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = options.data.join("audio").join(&options.set);
    let clips: Vec<Clip> = files::read_json_lines(&folder.join("manifest.jsonl"))?;
    let language = options.set.split('-').next().unwrap_or_default();
    let spelling = match clips.iter().all(|clip| clip.label.is_some()) {
        true => None,
        false => Some(Spelling::of(language).context("this set is neither noise nor named after a language")?),
    };
    let replayed = options.runner.replay(&[Replay {
        files: clips.iter().map(|clip| folder.join(&clip.file)).collect(),
        // It hears the same in either mode, and in this one spends no time on checking facts.
        mode: Some("wake".into()),
        ..Replay::default()
    }])?;
    let transcript = |clip: &Clip| {
        let file = replayed.iter().find(|replayed| replayed.file.ends_with(&clip.file))?;
        Some(file.transcript(f64::NEG_INFINITY, f64::INFINITY))
    };
    let heard: Vec<_> = clips.iter().filter_map(|clip| Some((clip, transcript(clip)?))).collect();
    match spelling {
        Some(spelling) => print_word_errors(&options.set, &spelling, &heard)?,
        None => print_noise(&heard),
    }
    Ok(())
}

fn print_word_errors(set: &str, spelling: &Spelling, heard: &[(&Clip, String)]) -> Result<()> {
    let mut clips = Vec::new();
    for (clip, transcript) in heard {
        let said = clip.text.as_ref().with_context(|| format!("{} has no text in the manifest", clip.file))?;
        let errors = spelling.errors(said, transcript);
        if errors.hits > 0 {
            println!(
                "{}: {} of {} words\n    said:  {said}\n    heard: {transcript}",
                clip.file, errors.hits, errors.total
            );
        }
        clips.push(errors);
    }
    let all = interval::pool(clips.iter().copied());
    println!("\n{set}: {} clips, {} errors in {} words", clips.len(), all.hits, all.total);
    println!("  word error rate   {}", interval::percent(all.value(), interval::bootstrap(&clips)));
    println!("  nothing heard in  {} clips", heard.iter().filter(|(_, transcript)| transcript.is_empty()).count());
    println!("  95% interval by bootstrap over clips. Both sides: {NORMALISATION}.");
    Ok(())
}

fn print_noise(heard: &[(&Clip, String)]) {
    for (clip, transcript) in heard {
        let voices = if clip.may_contain_voices { ", may contain voices" } else { "" };
        let transcript = if transcript.is_empty() { "-" } else { transcript };
        println!("{} ({}{voices}): {transcript}", clip.file, clip.label.as_deref().unwrap_or_default());
    }
    let voiceless = heard.iter().filter(|(clip, _)| !clip.may_contain_voices);
    let quiet: Share = voiceless.map(|(_, transcript)| transcript.is_empty()).collect();
    println!("\nnothing heard in {quiet} of the clips without voices (95% interval in brackets)");
}
