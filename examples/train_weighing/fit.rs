//! Logistic regression on standardised signals, and its cross-validation.

use std::collections::BTreeMap;

use kibitz::sense::Signals;
use kibitz::sense::weighing::Weighing;

const STEPS: usize = 1500;
const RATE: f32 = 0.4;
/// The L2 penalty, against the summed loss.
const PENALTY: f32 = 12.0;
const FOLDS: usize = 5;

/// One passage, and whether it is the one to quote.
pub struct Row {
    pub signals: Signals,
    pub right: bool,
}

/// One sentence with its passages.
pub struct Case {
    pub rows: Vec<Row>,
    pub wants_speech: bool,
}

impl Case {
    pub fn has(&self, signal: &str) -> bool {
        self.rows.iter().flat_map(|row| &row.signals.0).any(|(name, _)| name == signal)
    }

    /// Without the signals whose names begin with `prefix`.
    pub fn without(&self, prefix: &str) -> Self {
        let kept =
            |row: &Row| Signals(row.signals.0.iter().filter(|(name, _)| !name.starts_with(prefix)).cloned().collect());
        Self { rows: self.rows.iter().map(|row| Row { signals: kept(row), right: row.right }).collect(), ..*self }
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
    let wanted = cases.iter().filter(|case| case.wants_speech).count();
    println!("{name}: {} cases, {wanted} of them call for speech; threshold: right, wrong", cases.len());
    let count = |bar: f32, right| choices.iter().filter(|choice| choice.0 >= bar && choice.1 == right).count();
    let cells =
        [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9].map(|bar| format!("{bar}: {}, {}", count(bar, true), count(bar, false)));
    println!("  {}", cells.join("   "));
    regress(cases.iter().flat_map(|case| &case.rows).collect())
}

fn regress(rows: Vec<&Row>) -> Weighing {
    let count = rows.len() as f32;
    let mut columns = BTreeMap::<&str, Vec<f32>>::new();
    for (index, row) in rows.iter().enumerate() {
        for (name, value) in &row.signals.0 {
            columns.entry(name).or_insert_with(|| vec![0.0; rows.len()])[index] = *value;
        }
    }
    let standardise = |column: &mut Vec<f32>| {
        let mean = column.iter().sum::<f32>() / count;
        // The floor keeps a signal that is seldom set from getting a huge weight.
        let deviation = (column.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt().max(0.15);
        column.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
        (mean, deviation)
    };
    let scales: Vec<_> = columns.values_mut().map(standardise).collect();

    let (mut weights, mut bias) = (vec![0.0_f32; columns.len()], 0.0);
    for _ in 0..STEPS {
        let mut sums = vec![bias; rows.len()];
        for (column, weight) in columns.values().zip(&weights) {
            sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += weight * value);
        }
        let errors: Vec<f32> =
            rows.iter().zip(sums).map(|(row, sum)| f32::from(row.right) - 1.0 / (1.0 + f32::exp(-sum))).collect();
        bias += RATE * errors.iter().sum::<f32>() / count;
        for (column, weight) in columns.values().zip(&mut weights) {
            let gradient: f32 = column.iter().zip(&errors).map(|(value, error)| value * error).sum();
            *weight += RATE * (gradient - PENALTY * *weight) / count;
        }
    }
    let mut fitted = BTreeMap::new();
    for ((name, weight), (mean, deviation)) in columns.keys().zip(weights).zip(scales) {
        fitted.insert((*name).to_owned(), weight / deviation);
        bias -= weight * mean / deviation;
    }
    fitted.insert(Weighing::BIAS.to_owned(), bias);
    Weighing(fitted.into_iter().map(|(name, weight)| (name, (weight * 1000.0).round() / 1000.0)).collect())
}
