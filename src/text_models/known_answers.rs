//! Sentences whose relations no working model gets wrong. They catch a damaged file, a wrong label
//! order, arithmetic that goes wrong on this CPU, or a language that the model does not know.

use anyhow::Result;
use kibitz_models::{BoxError, Model};
use serde::Deserialize;

use crate::language::{Language, PerLanguage};

static SENTENCES: PerLanguage<Sentences> = PerLanguage::new("known_answers.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sentences {
    pub fact: String,
    pub follows: String,
    pub contradicts: String,
    pub unrelated: String,
    /// Answered by `fact`.
    pub question: String,
    /// A word of its answer.
    pub answer: String,
}

/// The languages in which a model is checked.
pub struct KnownAnswers(Vec<Language>);

impl KnownAnswers {
    pub fn of(model: &Model) -> Self {
        Self(Language::all().filter(|language| model.speaks(language.code())).collect())
    }

    pub fn check(&self, passes: impl Fn(&Sentences) -> Result<bool>) -> Result<(), BoxError> {
        for &language in &self.0 {
            if !passes(SENTENCES.get(language))? {
                return Err(format!("it gets a known answer wrong in the language `{language}`").into());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_answer_in_one_language_fails_the_check_and_is_named() {
        let everywhere = KnownAnswers(Language::all().collect());
        assert!(everywhere.check(|_| Ok(true)).is_ok());
        let german = &SENTENCES.get(Language::GERMAN).fact;
        let error = everywhere.check(|known| Ok(&known.fact != german)).unwrap_err();
        assert!(error.to_string().contains("`de`"), "{error}");
    }
}
