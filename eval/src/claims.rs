//! Scores `kibitz check` on claims that are labelled true or false.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::files;
use crate::interval::Share;
use crate::runs::Runner;

const SCORE_BARS: [f64; 8] = [0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99];

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// Check only every Nth claim
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    #[command(flatten)]
    runner: Runner,
}

#[derive(Deserialize)]
struct Claim {
    claim: String,
    #[serde(rename = "true")]
    is_true: bool,
}

#[derive(Deserialize)]
struct Checked {
    claim: String,
    verdict: Verdict,
    /// How sure a refutation is.
    score: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Supported,
    Refuted,
    Unknown,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = options.data.join("claims");
    let claims: Vec<Claim> = files::read_json_lines(&folder.join("claims.jsonl"))?;
    let claims: Vec<Claim> = claims.into_iter().step_by(options.every.get()).collect();
    let output = options.runner.output(|| {
        let input: String = claims.iter().map(|claim| one_line(&claim.claim) + "\n").collect();
        let arguments = ["--json".into(), "--library".into(), folder.join("library").into()];
        options.runner.product.run("check", &arguments, &input)
    })?;
    let checked: Vec<Checked> = files::parse_json_lines(&output).context("this is not the output of `kibitz check`")?;
    let results = pair(&claims, &checked)?;

    println!("{} claims, 95% intervals in brackets", results.len());
    for (verdict, truth, name) in
        [(Verdict::Refuted, false, "false claims refuted"), (Verdict::Supported, true, "true claims supported")]
    {
        let (recall, precision) = recall_and_precision(&results, truth, |checked| checked.verdict == verdict);
        println!("  {name:<24}{recall}\n    {:<22}{precision}", "precision");
    }
    let unknown: Share = results.iter().map(|(_, checked)| checked.verdict == Verdict::Unknown).collect();
    println!("  {:<24}{unknown}", "unknown");
    if results.iter().all(|(_, checked)| checked.score.is_some()) {
        println!("\nIf a bar on the score alone decided:");
        for bar in SCORE_BARS {
            let (recall, precision) = recall_and_precision(&results, false, |checked| checked.score >= Some(bar));
            println!("  {bar:.2}  refuted {:<36}precision {precision}", recall.to_string());
        }
    }
    Ok(())
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether each claim is true, with its verdict. Leaving out a claim that has none would flatter the score.
fn pair<'a>(claims: &[Claim], checked: &'a [Checked]) -> Result<Vec<(bool, &'a Checked)>> {
    let by_text: HashMap<_, _> = checked.iter().map(|checked| (one_line(&checked.claim), checked)).collect();
    let results: Vec<_> =
        claims.iter().filter_map(|claim| Some((claim.is_true, *by_text.get(&one_line(&claim.claim))?))).collect();
    let missing = claims.len() - results.len();
    ensure!(missing == 0, "{missing} claims have no verdict; with --load, pass the --every that the run was made with");
    Ok(results)
}

/// How well `picks` finds the claims whose label is `truth`.
fn recall_and_precision(results: &[(bool, &Checked)], truth: bool, picks: impl Fn(&Checked) -> bool) -> (Share, Share) {
    let recall = results.iter().filter(|(label, _)| *label == truth).map(|(_, checked)| picks(checked)).collect();
    let precision = results.iter().filter(|(_, checked)| picks(checked)).map(|(label, _)| *label == truth).collect();
    (recall, precision)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_verdicts_cost_recall_but_not_precision_and_a_missing_one_is_an_error() {
        use Verdict::{Refuted, Supported, Unknown};
        let cases = [(false, Refuted), (false, Unknown), (false, Supported), (true, Refuted), (true, Unknown)];
        let (mut claims, mut checked) = (Vec::new(), Vec::new());
        for (number, (is_true, verdict)) in cases.into_iter().enumerate() {
            claims.push(Claim { claim: format!("Claim  {number}. "), is_true });
            checked.push(Checked { claim: format!("Claim {number}."), verdict, score: None });
        }
        let results = pair(&claims, &checked).unwrap();
        let shares = recall_and_precision(&results, false, |checked| checked.verdict == Refuted);
        assert_eq!(shares, (Share { hits: 1, total: 3 }, Share { hits: 1, total: 2 }));
        assert!(pair(&claims, &checked[1..]).is_err());
    }
}
