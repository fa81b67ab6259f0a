//! Personas: who Kibitz is at the table. `docs/personas.md` describes the files.

mod folder;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use self::folder::save_spellings;
use crate::language::Language;

const DEFAULT: &str = "sherlock";

#[derive(Clone, Debug, PartialEq)]
pub struct Persona {
    /// The name of its folder.
    pub id: String,
    pub name: String,
    /// Its names, and the ways in which the recogniser writes them.
    pub called: Vec<String>,
    pub character: String,
    pub topics: String,
    /// Added to the table's.
    pub talkativeness: i8,
    pub voices: BTreeMap<Language, String>,
    /// Said before a correction or an unprompted answer.
    pub openers: BTreeMap<Language, Vec<String>>,
    pub remark_openers: BTreeMap<Language, Vec<String>>,
}

/// The built-in personas and the user's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Roster {
    /// Common to all.
    pub rules: String,
    default: Arc<Persona>,
    others: Vec<Arc<Persona>>,
    /// One line for each file that could not be used.
    pub problems: Vec<String>,
}

impl Roster {
    /// # Panics
    /// If an embedded persona is broken: a bug in the build, never in the input.
    pub fn built_in() -> Self {
        let read = |id: String| Arc::new(folder::persona(None, &id).expect("a sound built-in persona"));
        Self {
            rules: folder::rules(None).expect("built-in rules"),
            default: read(DEFAULT.to_owned()),
            others: folder::ids(None).into_iter().filter(|id| id != DEFAULT).map(read).collect(),
            problems: Vec::new(),
        }
    }

    /// The roster with what `own` holds now. Whatever is broken there stays as it was, and is named in `problems`.
    pub fn reloaded(&self, own: &Path) -> Self {
        let mut problems = Vec::new();
        let mut complain = |error: anyhow::Error| problems.push(format!("{error:#}"));
        let rules = folder::rules(Some(own)).map_err(&mut complain).unwrap_or_else(|()| self.rules.clone());
        let mut read = |id: &str| {
            let before = || self.all().find(|persona| persona.id == id).cloned();
            folder::persona(Some(own), id).map(Arc::new).map_err(&mut complain).ok().or_else(before)
        };
        let default = read(DEFAULT).unwrap_or_else(|| self.default.clone());
        let others = folder::ids(Some(own)).iter().filter(|id| *id != DEFAULT).filter_map(|id| read(id)).collect();
        Self { rules, default, others, problems }
    }

    pub fn default_persona(&self) -> &Arc<Persona> {
        &self.default
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Persona>> {
        std::iter::once(&self.default).chain(&self.others)
    }

    pub fn names(&self) -> Vec<String> {
        self.all().map(|persona| persona.name.clone()).collect()
    }

    /// By its name or its folder's, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Arc<Persona>> {
        let is_named = |own: &str| own.to_lowercase() == name.trim().to_lowercase();
        self.all()
            .find(|persona| is_named(&persona.name) || is_named(&persona.id))
            .with_context(|| format!("there is no persona `{name}`; use one of: {}", self.names().join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    fn write(own: &TempDir, file: &str, text: &str) {
        let path = own.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn four_are_built_in_and_sherlock_is_first() {
        assert_eq!(Roster::built_in().names(), ["Sherlock", "Archimedes", "Minerva", "Penelope"]);
    }

    #[test]
    fn a_broken_edit_names_file_and_line_and_keeps_the_last_good_persona() {
        let own = TempDir::new().unwrap();
        write(&own, "owl/persona.toml", "\u{feff}names = [\"Hedwig\"]\r\n");
        write(&own, "owl/character.md", "You hoot.");
        let good = Roster::built_in().reloaded(own.path());
        assert_eq!((good.find("hedwig").unwrap().character.as_str(), good.problems.len()), ("You hoot.", 0));

        for broken in ["talkativeness = \"lots\"", "talkativeness = 90", "voice = 1", "openers.xx = []", "topics = "] {
            write(&own, "owl/persona.toml", &format!("names = [\"Hedwig\"]\n{broken}\n"));
            let roster = good.reloaded(own.path());
            assert_eq!(roster.find("owl").unwrap(), good.find("owl").unwrap());
            assert!(roster.problems[0].contains("persona.toml:2: "), "{:?}", roster.problems);
        }
    }

    #[test]
    fn own_files_replace_built_in_ones_one_by_one() {
        let own = TempDir::new().unwrap();
        write(&own, "sherlock/character.md", "You rhyme.");
        save_spellings(own.path(), "sherlock", &["Shoe lock".into()]).unwrap();
        save_spellings(own.path(), "sherlock", &["Shoe lock".into(), "Sea log".into()]).unwrap();
        let roster = Roster::built_in().reloaded(own.path());
        let sherlock = roster.default_persona();
        assert_eq!((sherlock.name.as_str(), sherlock.character.as_str()), ("Sherlock", "You rhyme."));
        assert!(sherlock.called.ends_with(&["Shoe lock".into(), "Sea log".into()]));
    }
}
