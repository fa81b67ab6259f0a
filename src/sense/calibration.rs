//! Thresholds belong to a model. A judge that has none in the manifest has to earn one.

use std::fs;

use anyhow::{Context, Result};
use kibitz_models::{Request, Role, Store};
use serde::{Deserialize, Serialize};

use crate::language::{Language, PerLanguage};
use crate::text_models::Entailment;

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
    /// About something else, though it looks like a repair.
    beside: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Calibration {
    threshold: f32,
    proven: bool,
}

pub(super) struct Judge {
    pub model: Entailment,
    /// The score from which a claim counts as refuted.
    pub threshold: f32,
    /// Until a judge is proven, its verdicts are cards and not speech.
    pub proven: bool,
    /// Its name, if it stands in for a better one.
    pub fallback: Option<String>,
}

impl Judge {
    pub fn load(store: &Store, language: Language) -> Result<Self> {
        let (model, about) = store.load::<Entailment>(Request::new(Role::Judge).language(language.code()))?;
        let Calibration { threshold, proven } = match about.thresholds.get("refuted") {
            Some(&threshold) => Calibration { threshold, proven: true },
            None => {
                let path = store.notes_dir(&about)?.join(format!("calibration-{language}.json"));
                match fs::read(&path).ok().and_then(|saved| serde_json::from_slice(&saved).ok()) {
                    Some(saved) => saved,
                    None => {
                        let calibration = calibrate(&model, language)?;
                        fs::write(&path, serde_json::to_vec(&calibration)?)
                            .with_context(|| format!("cannot write {}; free some space there", path.display()))?;
                        calibration
                    }
                }
            }
        };
        Ok(Self { model, threshold, proven, fallback: about.fallback.then_some(about.name) })
    }
}

fn calibrate(model: &Entailment, language: Language) -> Result<Calibration> {
    let (mut false_claims, mut harmless) = (Vec::new(), Vec::new());
    for Example { source, wrong, right, beside } in &EXAMPLES.get(language).example {
        let [wrong, right, beside] = [wrong, right, beside].map(|claim| model.judge(source, claim));
        let (wrong, right) = (wrong?, right?);
        false_claims.push(right.entailment * (1.0 - wrong.entailment));
        harmless.extend([beside?.entailment, right.contradiction]);
    }
    Ok(fit(&false_claims, &harmless))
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
