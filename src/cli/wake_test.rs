//! `kibitz wake-test`: says a name in many sentences and voices, and listens to what comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use anyhow::{Result, ensure};
use kibitz_models::{Request, Role, Store};
use serde::Deserialize;

use crate::ears::Recognizer;
use crate::home::Home;
use crate::language::{Language, PerLanguage, words};
use crate::sense::address::{find_call, sounds_like_name};
use crate::voice::Voice;
use crate::{audio, ears, persona, voice};

static SENTENCES: PerLanguage<Sentences> = PerLanguage::new("wake_test.toml");

const GOOD_PERCENT: usize = 85;
const MAX_NAME_WORDS: usize = 3;
/// Shorter spellings would be heard in ordinary talk.
const MIN_LETTERS: usize = 4;

#[derive(Deserialize)]
struct Sentences {
    /// With `{name}` at the start or the end.
    calls: Vec<String>,
}

#[derive(clap::Args, Debug)]
pub struct Args {
    name: String,
    #[arg(long, value_name = "CODE", default_value_t)]
    language: Language,
    /// Let the persona of this name answer to the spellings that were heard
    #[arg(long)]
    save: bool,
}

pub fn run(Args { name, language, save }: &Args) -> Result<()> {
    let is_name = name.contains(char::is_alphabetic) && words::split(name).len() <= MAX_NAME_WORDS;
    ensure!(is_name, "`{name}` is no name; give one of up to {MAX_NAME_WORDS} words");
    let (home, store, language) = (Home::from_env()?, Store::from_env()?, *language);
    let roster = super::roster(&home);
    let persona = if *save { Some(roster.find(name)?) } else { roster.find(name).ok() };
    let known = persona.map_or_else(|| vec![name.clone()], |persona| persona.called.clone());
    let (recognizer, _) = store.load::<Recognizer>(Request::new(Role::Hearing))?;

    let mut out = io::stdout();
    let (mut calls, mut tries, mut missed) = (0, 0, BTreeMap::<String, usize>::new());
    for voice in roster.all().map(|persona| persona.voices.get(&language)).collect::<BTreeSet<_>>() {
        let voice = Voice::load(&store, language, voice.map(String::as_str))?;
        for sentence in &SENTENCES.get(language).calls {
            let speech = voice.speak_all(&sentence.replace("{name}", name))?;
            let speech = audio::resample(&speech, voice::SAMPLE_RATE, ears::SAMPLE_RATE)?;
            let heard = recognizer.transcribe_after(&[], &speech, known.get(..1).unwrap_or_default())?.text;
            let called = find_call(&heard, &[&known], language).is_some();
            writeln!(out, "{:<7}{:<10}{heard}", if called { "heard" } else { "missed" }, voice.name())?;
            (calls, tries) = (calls + usize::from(called), tries + 1);
            if let Some(spelling) =
                spelling(sentence, &heard, language).filter(|it| !sounds_like_name(it, &known, language))
            {
                *missed.entry(spelling).or_default() += 1;
            }
        }
    }
    let judgement = if calls * 100 >= tries * GOOD_PERCENT { "a good name" } else { "not a good name" };
    writeln!(out, "\n{name} was heard in {calls} of {tries} sentences: {judgement}.")?;
    if missed.is_empty() {
        return Ok(());
    }
    let counted: Vec<_> = missed.iter().map(|(spelling, count)| format!("{spelling} ({count})")).collect();
    writeln!(out, "Other spellings: {}", counted.join(", "))?;
    match persona.filter(|_| *save) {
        Some(persona) => {
            persona::save_spellings(&home.personas(), &persona.id, &missed.into_keys().collect::<Vec<_>>())?;
            Ok(writeln!(out, "Saved in {}", home.personas().join(&persona.id).display())?)
        }
        None => Ok(writeln!(out, "With --save, the persona of this name answers to them.")?),
    }
}

/// What was heard in place of the name, if all the rest of the sentence was heard right.
fn spelling(sentence: &str, heard: &str, language: Language) -> Option<String> {
    let (before, after) = sentence.split_once("{name}")?;
    let lower = |text| words::split(text).into_iter().map(|word| word.lower).collect::<Vec<_>>();
    let heard = lower(heard);
    let name = heard.strip_prefix(&lower(before)[..])?.strip_suffix(&lower(after)[..])?.join(" ");
    let words = words::split(&name);
    let is_distinct = name.len() >= MIN_LETTERS && words.iter().any(|word| !word.is_small(language));
    (is_distinct && words.len() <= MAX_NAME_WORDS).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spelling_is_what_stands_in_for_the_name() {
        let spelling = |heard| spelling("Hey {name}, who won?", heard, Language::ENGLISH);
        assert_eq!(spelling("Hey, key bits. Who won?").as_deref(), Some("key bits"));
        assert_eq!(spelling("Hey, that is who won."), None);
        assert_eq!(spelling("A kibitz who won?"), None);
    }
}
