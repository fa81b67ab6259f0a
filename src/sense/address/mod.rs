//! Tells talk to Kibitz from talk about it, and what is wanted of it.

mod call;
mod intent;

use std::collections::HashMap;

use serde::Deserialize;

pub use self::call::{Call, find_call, sounds_like_name};
pub use self::intent::{Intent, is_follow_up, is_whole_request};
use crate::language::PerLanguage;
use crate::language::words::WordSet;

static PHRASES: PerLanguage<Phrases> = PerLanguage::new("address.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Phrases {
    greetings: WordSet,
    padding: WordSet,
    question_words: WordSet,
    auxiliaries: WordSet,
    subjects: WordSet,
    imperatives: WordSet,
    before_a_mention: WordSet,
    continuations: Vec<String>,
    intents: HashMap<Intent, Vec<String>>,
    recall: Recall,
    framing: Framing,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Framing {
    before: Vec<String>,
    after: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recall {
    verbs: WordSet,
    speakers: WordSet,
    earlier: WordSet,
    asking: WordSet,
}
