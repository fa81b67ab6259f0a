//! Text to sound: a clause is cleaned, its numbers become words, and Piper or espeak-ng says it.

mod clauses;
mod clean;
mod espeak;
mod level;
mod numerals;
mod piper;
mod speaking;
mod spell_out;

use anyhow::{Context, Result};
use kibitz_models::{Optional, Request, Role, Store};

pub use self::clauses::Clauses;
use self::piper::Piper;
use crate::language::Language;

pub const SAMPLE_RATE: u32 = 22_050;

pub struct Voice {
    name: String,
    language: Language,
    fallback: bool,
    engine: Engine,
}

enum Engine {
    Piper(Box<Piper>),
    Espeak,
}

impl Voice {
    /// The voice named `prefer`, else the best one for the language, else espeak-ng when no model is to be had.
    pub fn load(store: &Store, language: Language, prefer: Option<&str>) -> Result<Self> {
        // Without espeak-ng every candidate would fail its check, and the store would remember them as bad.
        // Going through `spoken_form` also compiles its patterns before the first reply needs them.
        espeak::phonemes(&spoken_form("1", language), language.code())?;
        let request = Request { role: Role::Voice, language: Some(language.code()), prefer };
        Ok(match store.load::<Piper>(request).optional().context("cannot load a voice")? {
            Some((piper, model)) => {
                Self { name: model.name, language, fallback: model.fallback, engine: Engine::Piper(Box::new(piper)) }
            }
            None => Self { name: espeak::PROGRAM.to_owned(), language, fallback: true, engine: Engine::Espeak },
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a better voice was wanted and could not be had.
    pub fn is_fallback(&self) -> bool {
        self.fallback
    }

    /// One clause at [`SAMPLE_RATE`], from its first sound to the end of the pause after it.
    /// Empty when it holds nothing to say.
    pub fn speak(&self, clause: &str) -> Result<Vec<f32>> {
        let text = spoken_form(clause, self.language);
        if !text.contains(char::is_alphanumeric) {
            return Ok(Vec::new());
        }
        let (samples, rate) = match &self.engine {
            Engine::Piper(piper) => (piper.speak(&text)?, piper.sample_rate()),
            Engine::Espeak => espeak::speak(&text, self.language.code())?,
        };
        Ok(level::finish(&crate::audio::resample(&samples, rate, SAMPLE_RATE)?, &text))
    }

    /// A text of any length, clause by clause.
    pub fn speak_all(&self, text: &str) -> Result<Vec<f32>> {
        let clauses = Clauses::of(text, self.language);
        Ok(clauses.iter().map(|clause| self.speak(clause)).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The text as it is said: without markup, and with words for its numbers.
pub fn spoken_form(text: &str, language: Language) -> String {
    clean::for_speech(&spell_out::spell_out(&clean::without_markup(text), language))
}
