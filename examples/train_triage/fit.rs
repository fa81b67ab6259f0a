//! Logistic regression for all heads at once, by seeded stochastic gradient descent.

use std::collections::BTreeMap;

use fastrand::Rng;
use kibitz::sense::triage::features::Feature;
use kibitz::sense::triage::weights::{self, Weights};
use kibitz::sense::triage::{HEADS, PerHead};

const EPOCHS: usize = 30;
const FIRST_RATE: f32 = 0.04;
/// The L2 penalty, against the summed loss.
const PENALTY: f32 = 3.0;
/// Features left out at each step, so that no head leans on one word.
const DROPOUT: f32 = 0.15;
/// A feature seen less often would only help to learn its lines by heart.
const MIN_SIGHTINGS: usize = 6;

pub struct Example {
    pub features: Vec<Feature>,
    pub labels: PerHead<Option<bool>>,
    pub weight: f32,
}

pub fn fit(examples: &[Example], embedder: &str, rng: &mut Rng) -> Weights {
    let keys = common_keys(examples);
    let index = |feature: &Feature| Some((keys.binary_search(&feature.key).ok()?, feature.value));
    let mut rows: Vec<(Vec<_>, _)> =
        examples.iter().map(|example| (example.features.iter().filter_map(index).collect(), example)).collect();
    let mut table = vec![[0.0; HEADS.len()]; keys.len()];
    for epoch in 0..EPOCHS {
        let rate = FIRST_RATE * (1.0 - epoch as f32 / EPOCHS as f32);
        table.as_flattened_mut().iter_mut().for_each(|weight| *weight *= 1.0 - rate * PENALTY);
        rng.shuffle(&mut rows);
        for (features, example) in &rows {
            let kept = features.iter().filter(|_| rng.f32() >= DROPOUT);
            let kept: Vec<_> = kept.map(|&(index, value)| (index, value / (1.0 - DROPOUT))).collect();
            step(&mut table, &kept, example, rate);
        }
    }
    Weights { embedder: embedder.to_owned(), by_feature: keys.into_iter().zip(table).collect() }
}

fn step(table: &mut [PerHead<f32>], features: &[(usize, f32)], example: &Example, rate: f32) {
    let predicted = weights::probabilities(features.iter().map(|&(index, value)| (&table[index], value)));
    let errors: PerHead<f32> = std::array::from_fn(|head| {
        example.labels[head].map_or(0.0, |label| (f32::from(label) - predicted[head]) * example.weight * rate)
    });
    for &(index, value) in features {
        table[index].iter_mut().zip(errors).for_each(|(weight, error)| *weight += error * value);
    }
}

fn common_keys(examples: &[Example]) -> Vec<u32> {
    let mut sightings = BTreeMap::<u32, usize>::new();
    for feature in examples.iter().flat_map(|example| &example.features) {
        *sightings.entry(feature.key).or_default() += 1;
    }
    sightings.into_iter().filter(|(_, count)| *count >= MIN_SIGHTINGS).map(|(key, _)| key).collect()
}

/// Prints each head's precision and recall at a probability of one half.
pub fn report(weights: &Weights, examples: &[Example]) {
    let predictions: Vec<_> = examples.iter().map(|example| weights.probabilities(&example.features)).collect();
    println!("{:<18} {:>5} {:>9} {:>6}", "head", "lines", "precision", "recall");
    for (head, name) in HEADS.iter().enumerate() {
        let count = |label, fired| {
            let outcomes = examples.iter().zip(&predictions);
            outcomes.filter(|(example, p)| example.labels[head] == Some(label) && (p[head] >= 0.5) == fired).count()
        };
        let (hits, misses, false_alarms) = (count(true, true), count(true, false), count(false, true));
        let share = |others: usize| hits as f32 / (hits + others).max(1) as f32;
        println!("{name:<18} {:>5} {:>9.2} {:>6.2}", hits + misses, share(false_alarms), share(misses));
    }
}
