//! Reads a persona's files: the user's own where they exist, else the built-in ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::Spanned;

use super::Persona;
use crate::language::Language;
use crate::text_file;

static BUILT_IN: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/personas");

const SPELLINGS: &str = "spellings.txt";
const TALKATIVENESS: RangeInclusive<i8> = -40..=40;
/// Rules and character open every prompt, and the model's window is small.
const MAX_PROMPT_WORDS: usize = 250;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    names: Spanned<Vec<String>>,
    #[serde(default)]
    spellings: Vec<String>,
    #[serde(default)]
    topics: String,
    talkativeness: Option<Spanned<i8>>,
    #[serde(default)]
    voices: BTreeMap<Language, String>,
    #[serde(default)]
    openers: BTreeMap<Language, Vec<String>>,
    #[serde(default)]
    remark_openers: BTreeMap<Language, Vec<String>>,
}

struct File {
    /// For error messages.
    path: String,
    text: Option<String>,
}

impl File {
    fn read(own: Option<&Path>, name: &str) -> Result<Self> {
        let path = own.unwrap_or(Path::new("personas")).join(name);
        let text = match own.is_some() && path.exists() {
            true => Some(text_file::read(&path)?),
            false => BUILT_IN.get_file(name).and_then(|file| file.contents_utf8()).map(str::to_owned),
        };
        Ok(Self { path: path.display().to_string(), text })
    }

    fn required(&self) -> Result<&str> {
        self.text.as_deref().with_context(|| format!("{} is missing; create it", self.path))
    }

    fn prompt(&self) -> Result<String> {
        let words: Vec<&str> = self.required()?.split_whitespace().collect();
        ensure!(words.len() <= MAX_PROMPT_WORDS, "{} has over {MAX_PROMPT_WORDS} words; shorten it", self.path);
        Ok(words.join(" "))
    }

    fn fault(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        let before = self.text.iter().flat_map(|text| text.bytes()).take(span.start);
        anyhow!("{}:{}: {message}", self.path, before.filter(|byte| *byte == b'\n').count() + 1)
    }
}

pub(super) fn ids(own: Option<&Path>) -> BTreeSet<String> {
    let built_in = BUILT_IN.dirs().map(|dir| dir.path().to_owned());
    let entries = own.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let folders = built_in.chain(entries.map(|entry| entry.path()).filter(|path| path.is_dir()));
    folders.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).filter(|id| !id.starts_with('.')).collect()
}

pub(super) fn rules(own: Option<&Path>) -> Result<String> {
    File::read(own, "rules.md")?.prompt()
}

pub(super) fn persona(own: Option<&Path>, id: &str) -> Result<Persona> {
    let file = File::read(own, &format!("{id}/persona.toml"))?;
    let settings: Settings = toml::from_str(file.required()?)
        .map_err(|error| file.fault(error.span().unwrap_or_default(), error.message()))?;
    let Settings { names, spellings, topics, talkativeness, voices, openers, remark_openers } = settings;
    let name = names.get_ref().first().filter(|name| name.contains(char::is_alphabetic)).cloned();
    let name = name.ok_or_else(|| file.fault(names.span(), "`names` needs at least one name"))?;
    if let Some(temper) = talkativeness.as_ref().filter(|temper| !TALKATIVENESS.contains(temper.get_ref())) {
        return Err(file.fault(temper.span(), "`talkativeness` is added to the table's; use -40 to 40"));
    }
    Ok(Persona {
        id: id.to_owned(),
        name,
        called: [names.into_inner(), spellings, saved_spellings(own, id)?].concat(),
        character: File::read(own, &format!("{id}/character.md"))?.prompt()?,
        topics,
        talkativeness: talkativeness.map_or(0, Spanned::into_inner),
        voices,
        openers,
        remark_openers,
    })
}

fn saved_spellings(own: Option<&Path>, id: &str) -> Result<Vec<String>> {
    let text = File::read(own, &format!("{id}/{SPELLINGS}"))?.text.unwrap_or_default();
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

/// Adds to the spellings that the persona `id` answers to. They have a file of their own, so no TOML is rewritten.
pub fn save_spellings(own: &Path, id: &str, spellings: &[String]) -> Result<()> {
    let mut all = saved_spellings(Some(own), id)?;
    all.extend(spellings.iter().filter(|spelling| !all.contains(spelling)).cloned().collect::<Vec<_>>());
    let folder = own.join(id);
    let write = || -> std::io::Result<()> {
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        writeln!(file, "{}", all.join("\n"))?;
        file.persist(folder.join(SPELLINGS))?;
        Ok(())
    };
    write().with_context(|| format!("cannot write to {}; check its permissions and free space", folder.display()))
}
