//! Thresholds belong to a model. A judge that has none in the manifest has to earn one.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};
use kibitz_models::{Model, Request, Role};
use serde::{Deserialize, Serialize};

use super::{Claim, Inquiry, Sense};
use crate::knowledge::{Hit, Origin, Passage};
use crate::language::{Language, PerLanguage};
use crate::text_models::{Entailment, similarity};

static EXAMPLES: PerLanguage<Examples> = PerLanguage::new("calibration.toml");

/// No calibration on so few examples is trusted to go below this.
const LOWEST_THRESHOLD: f32 = 0.7;
const MARGIN: f32 = 0.1;
/// The share of false claims that must still be caught once every harmless one is let through.
const MIN_RECALL: f32 = 0.7;

#[derive(Deserialize)]
struct Examples {
    example: Vec<Example>,
}

/// A source and three claims that differ in one value or in their subject.
#[derive(Deserialize)]
struct Example {
    source: String,
    wrong: String,
    right: String,
    /// About something else, and not to be refuted.
    beside: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Calibration {
    threshold: f32,
    proven: bool,
}

pub(super) struct Judge {
    pub model: Entailment,
    pub second: Option<Arc<(Entailment, Model)>>,
    /// The score from which a claim counts as refuted.
    pub threshold: f32,
    /// Until a judge is proven, its verdicts are cards and not speech.
    pub proven: bool,
    /// Its name, if it stands in for a better one.
    pub fallback: Option<String>,
}

impl Judge {
    pub fn load(sense: &Sense, language: Language) -> Result<Self> {
        let request = |role| Request::new(role).language(language.code());
        let (model, about) = sense.store.load::<Entailment>(request(Role::Judge))?;
        let second = sense.second_judges.load(&sense.store, request(Role::SecondJudge))?;
        let fallback = (about.fallback || second.as_ref().is_none_or(|it| it.1.fallback)).then(|| about.name.clone());
        // The manifest has a threshold for each bench that was measured: the judge alone, or with a second one.
        let bench = second.as_ref().map_or_else(|| "alone".to_owned(), |second| second.1.name.clone());
        let mut judge = Self { model, second, threshold: LOWEST_THRESHOLD, proven: false, fallback };
        let calibration = match about.thresholds.get(&format!("{language} {bench}")) {
            Some(&threshold) => Calibration { threshold, proven: true },
            None => {
                let name =
                    format!("calibration-{language}-{}.json", bench.replace(|c: char| !c.is_alphanumeric(), "-"));
                let path = sense.store.notes_dir(&about)?.join(name);
                match fs::read(&path).ok().and_then(|saved| serde_json::from_slice(&saved).ok()) {
                    Some(saved) => saved,
                    None => {
                        let calibration = calibrate(&mut sense.inquiry(language), &judge)?;
                        fs::write(&path, serde_json::to_vec(&calibration)?)
                            .with_context(|| format!("cannot write {}; free some space there", path.display()))?;
                        calibration
                    }
                }
            }
        };
        (judge.threshold, judge.proven) = (calibration.threshold, calibration.proven);
        Ok(judge)
    }
}

fn calibrate(inquiry: &mut Inquiry, judge: &Judge) -> Result<Calibration> {
    let (mut false_claims, mut harmless) = (Vec::new(), Vec::new());
    for Example { source, wrong, right, beside } in &EXAMPLES.get(inquiry.language).example {
        let mut score = |claim| refutation(inquiry, judge, source, claim);
        false_claims.push(score(wrong)?);
        harmless.extend([score(right)?, score(beside)?]);
    }
    Ok(fit(&false_claims, &harmless))
}

/// The score of `claim` if `source` were the only sentence found for it.
fn refutation(inquiry: &mut Inquiry, judge: &Judge, source: &str, claim: &str) -> Result<f32> {
    let (title, address, language) = (String::new(), String::new(), inquiry.language);
    let passage = Passage {
        id: 0,
        title,
        address,
        origin: Origin::Library,
        date: None,
        text: source.to_owned(),
        before: None,
        language,
    };
    let similarity = similarity(&inquiry.embed(source)?, &inquiry.embed(claim)?);
    let evidence = inquiry.weigh(Hit { passage, similarity, score: similarity }, claim, &[])?;
    let claim = Claim { text: claim.to_owned(), ..Claim::default() };
    Ok(inquiry.assess_with(&claim, evidence.as_slice(), Some(judge))?.first().map_or(0.0, |it| it.score))
}

fn fit(false_claims: &[f32], harmless: &[f32]) -> Calibration {
    let needed = harmless.iter().fold(LOWEST_THRESHOLD, |bar, score| bar.max(score + MARGIN));
    let caught = false_claims.iter().filter(|score| **score >= needed).count();
    let proven = caught as f32 >= MIN_RECALL * false_claims.len() as f32;
    Calibration { threshold: if proven { needed } else { LOWEST_THRESHOLD }, proven }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_judge_is_proven_only_if_one_threshold_tells_false_from_harmless() {
        assert_eq!(fit(&[0.99, 0.95, 0.9, 0.2], &[0.1, 0.75]), Calibration { threshold: 0.85, proven: true });
        assert!(!fit(&[0.99, 0.95, 0.9, 0.9], &[0.1, 0.97]).proven);
        assert!(!fit(&[0.3, 0.3, 0.3, 0.9], &[0.1, 0.1]).proven);
    }

    #[test]
    fn every_language_has_enough_examples() {
        assert!(Language::all().all(|language| EXAMPLES.get(language).example.len() >= 10));
    }
}
