//! What research knows about words, from `languages/*/research.toml`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::language::words::{self, Word, WordSet};
use crate::language::{Language, PerLanguage};

static LEXICON: PerLanguage<Lexicon> = PerLanguage::new("research.toml");
static KINDS: LazyLock<HashMap<Language, Kinds>> =
    LazyLock::new(|| Language::all().map(|language| (language, Kinds::of(language))).collect());

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
    pub impersonal: Vec<String>,
    pub contacts: WordSet,
    pub before_a_subject: WordSet,
    pub before_a_thing: WordSet,
    pub links: Vec<String>,
    pub name_openers: WordSet,
    pub before_a_name: WordSet,
    pub opening_pronouns: WordSet,
    pub of_somebody: WordSet,
    pub person_pronouns: WordSet,
    intimate: String,
    intimate_endings: Vec<String>,
    private_life: String,
    plain: String,
    plain_endings: Vec<String>,
    everyday: String,
    first_names: WordSet,
}

/// The lists that hold for every form of a word, as stems.
struct Kinds {
    intimate: HashSet<String>,
    private_life: HashSet<String>,
    plain: HashSet<String>,
    everyday: HashSet<String>,
}

impl Kinds {
    fn of(language: Language) -> Self {
        let stems = |list: &str| words::split(list).iter().map(|word| word.stem(language)).collect();
        let Lexicon { intimate, private_life, plain, everyday, .. } = of(language);
        Self {
            intimate: stems(intimate),
            private_life: stems(private_life),
            plain: stems(plain),
            everyday: stems(everyday),
        }
    }
}

pub(super) fn of(language: Language) -> &'static Lexicon {
    LEXICON.get(language)
}

/// The word in lower case, without what follows an apostrophe.
pub(super) fn bare<'a>(word: &'a Word) -> &'a str {
    word.lower.split('\'').next().unwrap_or_default()
}

fn has_ending(word: &Word, endings: &[String]) -> bool {
    endings.iter().any(|ending| word.lower.ends_with(ending))
}

pub(super) fn is_intimate(word: &Word, language: Language) -> bool {
    KINDS[&language].intimate.contains(&word.stem(language)) || has_ending(word, &of(language).intimate_endings)
}

pub(super) fn is_of_private_life(word: &Word, language: Language) -> bool {
    KINDS[&language].private_life.contains(&word.stem(language))
}

/// Whether it names no subject.
pub(super) fn is_plain(word: &Word, language: Language) -> bool {
    word.is_small(language)
        || KINDS[&language].plain.contains(&word.stem(language))
        || !word.is_capitalised() && has_ending(word, &of(language).plain_endings)
}

pub(super) fn is_everyday(word: &Word, language: Language) -> bool {
    KINDS[&language].everyday.contains(&word.stem(language))
}

fn is_listed_first_name(lower: &str) -> bool {
    Language::all().any(|language| of(language).first_names.contains(lower))
}

pub(super) fn is_first_name(word: &Word) -> bool {
    is_listed_first_name(bare(word)) || is_genitive_of_first_name(word)
}

/// Without an apostrophe, as in German.
pub(super) fn is_genitive_of_first_name(word: &Word) -> bool {
    !is_listed_first_name(&word.lower) && word.lower.strip_suffix('s').is_some_and(is_listed_first_name)
}
