//! Logistic regression on standardised signals, and its cross-validation.

use std::collections::BTreeMap;

use kibitz::sense::Signals;
use kibitz::sense::weighing::Weighing;

const STEPS: usize = 1500;
const RATE: f32 = 0.4;
/// The L2 penalty, against the summed loss.
const PENALTY: f32 = 12.0;
/// There are far more states than named signals, so each is scaled down, which raises its penalty.
const STATE_SCALE: f32 = 0.2;
const PRECISION: f32 = 10_000.0;
const FOLDS: usize = 5;

/// One passage, and whether it is the one to quote.
#[derive(Clone)]
pub struct Row {
    pub signals: Signals,
    pub right: bool,
}

/// One sentence with its passages.
pub struct Case {
    pub rows: Vec<Row>,
    pub is_positive: bool,
}

impl Case {
    /// Without the signals whose names begin with `prefix`.
    pub fn without(&self, prefix: &str) -> Self {
        self.changed(|signals| signals.named.retain(|(name, _)| !name.starts_with(prefix)))
    }

    pub fn without_states(&self) -> Self {
        self.changed(|signals| signals.states.clear())
    }

    fn changed(&self, change: impl Fn(&mut Signals)) -> Self {
        let mut rows = self.rows.clone();
        rows.iter_mut().for_each(|row| change(&mut row.signals));
        Self { rows, ..*self }
    }
}

/// Prints what each threshold does on cases that were left out, and returns the weights fitted to all.
pub fn fit(name: &str, cases: &[Case]) -> Weighing {
    let mut choices = Vec::new();
    for fold in 0..FOLDS {
        let part = |held_out| cases.iter().enumerate().filter(move |(index, _)| (index % FOLDS == fold) == held_out);
        let weighing = regress(part(false).flat_map(|(_, case)| &case.rows).collect());
        let scored = |case: &Case| {
            let rows = case.rows.iter().map(|row| (weighing.probability(&row.signals), row.right));
            rows.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        choices.extend(part(true).filter_map(|(_, case)| scored(case)));
    }
    let wanted = cases.iter().filter(|case| case.is_positive).count();
    println!("{name}: {} cases, {wanted} of them positive; threshold: right, wrong", cases.len());
    let count = |bar: f32, right| choices.iter().filter(|choice| choice.0 >= bar && choice.1 == right).count();
    let cells =
        [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9].map(|bar| format!("{bar}: {}, {}", count(bar, true), count(bar, false)));
    println!("  {}", cells.join("   "));
    regress(cases.iter().flat_map(|case| &case.rows).collect())
}

fn regress(rows: Vec<&Row>) -> Weighing {
    let count = rows.len() as f32;
    let mut named = BTreeMap::<&str, Vec<f32>>::new();
    for (index, row) in rows.iter().enumerate() {
        for (name, value) in &row.signals.named {
            named.entry(name).or_insert_with(|| vec![0.0; rows.len()])[index] = *value;
        }
    }
    let width = rows.iter().map(|row| row.signals.states.len()).min().unwrap_or(0);
    let states = (0..width).map(|axis| (rows.iter().map(|row| row.signals.states[axis]).collect(), STATE_SCALE));
    let standardise = |(mut column, scale): (Vec<f32>, f32)| {
        let mean = column.iter().sum::<f32>() / count;
        // The floor keeps a signal that is seldom set from getting a huge weight.
        let deviation = (column.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt().max(0.15);
        column.iter_mut().for_each(|value| *value = (*value - mean) / deviation * scale);
        (column, (mean, deviation / scale))
    };
    let (columns, scales): (Vec<_>, Vec<_>) =
        named.values().map(|column| (column.clone(), 1.0)).chain(states).map(standardise).unzip();

    let (mut weights, mut bias) = (vec![0.0_f32; columns.len()], 0.0);
    for _ in 0..STEPS {
        let mut sums = vec![bias; rows.len()];
        for (column, weight) in columns.iter().zip(&weights) {
            sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += weight * value);
        }
        let errors: Vec<f32> =
            rows.iter().zip(sums).map(|(row, sum)| f32::from(row.right) - 1.0 / (1.0 + f32::exp(-sum))).collect();
        bias += RATE * errors.iter().sum::<f32>() / count;
        for (column, weight) in columns.iter().zip(&mut weights) {
            let gradient: f32 = column.iter().zip(&errors).map(|(value, error)| value * error).sum();
            *weight += RATE * (gradient - PENALTY * *weight) / count;
        }
    }
    let mut unscaled = weights.iter().zip(scales).map(|(weight, (mean, deviation))| {
        let weight = (weight / deviation * PRECISION).round() / PRECISION;
        bias -= weight * mean;
        weight
    });
    let named = named.into_keys().map(str::to_owned).zip(&mut unscaled).collect();
    let states = unscaled.collect();
    Weighing { bias, states, named }
}
