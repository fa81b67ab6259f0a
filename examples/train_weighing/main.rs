//! Fits the weights in `src/sense/weighing.toml`. `training/README.md` describes the data.

mod fit;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Parser;
use kibitz::language::{Language, words};
use kibitz::sense::weighing::{STATES_OF, Weighings};
use kibitz::sense::{Assessment, Claim, Exchange, Inquiry, Quotation, Signals, Trait};
use kibitz::table::Faculties;
use kibitz_models::Store;
use serde::Deserialize;

use fit::{Case, Row};

const HEADING: &str = "# Written by examples/train_weighing. Do not edit.\n\n";

/// The rest stays unseen, for measuring.
const PUBLIC_ONE_IN: usize = 4;

#[derive(Deserialize)]
struct PublicClaim {
    claim: String,
    #[serde(rename = "true")]
    is_true: bool,
    evidence: Vec<String>,
}

#[derive(Parser)]
struct Args {
    /// Folder with `library/<code>/` for each language, `claims/claims.jsonl` and `claims/library/`
    data: PathBuf,
    /// Folder that keeps the libraries' indexes between runs
    index: PathBuf,
}

#[derive(Default)]
struct Cases {
    bears: Vec<Case>,
    refutes: Vec<Case>,
    might_answer: Vec<Case>,
    answers: Vec<Case>,
    exchanges: BTreeMap<Trait, Vec<Case>>,
}

fn main() -> Result<()> {
    let Args { data, index } = Args::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let open = |library: &str| Faculties::open(Store::from_env()?, &data.join(library), &index);
    let mut cases = Cases::default();
    for language in Language::all() {
        let faculties = open(&format!("library/{language}"))?;
        for (folder, add) in [("weighing", add as Add), ("exchanges", add_exchange)] {
            let path = root.join(format!("training/{folder}/{language}.tsv"));
            for (index, line) in fs::read_to_string(&path)?.lines().enumerate() {
                let Ok(fields) = line.split('\t').collect::<Vec<_>>().try_into() else {
                    bail!("{}:{}: give four fields", path.display(), index + 1)
                };
                add(fields, &mut faculties.sense.inquiry(language), &mut cases)?;
            }
        }
    }
    let faculties = open("claims/library")?;
    for line in fs::read_to_string(data.join("claims/claims.jsonl"))?.lines().step_by(PUBLIC_ONE_IN) {
        add_public(serde_json::from_str(line)?, &mut faculties.sense.inquiry(Language::ENGLISH), &mut cases)?;
    }
    let alone: Vec<Case> = cases.refutes.iter().map(|case| case.without("second").without_states()).collect();
    let weighings = Weighings {
        bears: fit::fit("bears", &cases.bears),
        refutes: fit::fit("refutes", &cases.refutes),
        refutes_alone: fit::fit("refutes_alone", &alone),
        might_answer: fit::fit("might_answer", &cases.might_answer),
        answers: fit::fit("answers", &cases.answers),
        exchanges: cases.exchanges.iter().map(|(it, cases)| (*it, fit::fit(&format!("{it:?}"), cases))).collect(),
    };
    Ok(fs::write(root.join("src/sense/weighing.toml"), HEADING.to_owned() + &toml::to_string(&weighings)?)?)
}

type Add = fn([&str; 4], &mut Inquiry, &mut Cases) -> Result<()>;

fn add_exchange([asked, label, first, second]: [&str; 4], inquiry: &mut Inquiry, cases: &mut Cases) -> Result<()> {
    let exchange = Exchange { first: first.to_owned(), second: second.to_owned() };
    let signals = inquiry.exchange_signals(&exchange)?.with_context(|| format!("install {STATES_OF} first"))?;
    let case = Case { rows: vec![Row { signals, right: label == "yes" }], is_positive: label == "yes" };
    cases.exchanges.entry(serde_json::from_value(asked.into())?).or_default().push(case);
    Ok(())
}

fn add([label, context, text, accept]: [&str; 4], inquiry: &mut Inquiry, cases: &mut Cases) -> Result<()> {
    let before = context.split(" | ").filter(|turn| !turn.is_empty()).map(str::to_owned).collect();
    let said = Claim { text: text.to_owned(), before, ..Claim::default() };
    let row = |signals: &Signals, source: &Quotation| Row {
        signals: signals.clone(),
        right: holds(&source.passage.text, accept),
    };
    let case = |rows| Case { rows, is_positive: !accept.is_empty() };
    if matches!(label, "answered" | "open") {
        let answers = inquiry.answers(&said)?;
        cases.might_answer.push(case(answers.iter().map(|it| row(&it.first_signals, &it.source)).collect()));
        cases
            .answers
            .push(case(answers.iter().filter(|it| it.examined).map(|it| row(&it.signals, &it.source)).collect()));
        return Ok(());
    }
    if label == "false" {
        // These are meant too, and many are plainer than any in `exchanges/`.
        add_exchange(["meant", "yes", said.before.last().map_or("", String::as_str), text], inquiry, cases)?;
    }
    let assessments = inquiry.assess(&said)?;
    // A true claim's passage is not marked, so it is known only where the judge has found it.
    if label != "true" || assessments.iter().any(|it| it.supports) {
        let bears = |it: &Assessment| Row {
            signals: it.first_signals.clone(),
            right: it.supports || holds(&it.source.passage.text, accept),
        };
        cases.bears.push(case(assessments.iter().map(bears).collect()));
    }
    cases
        .refutes
        .push(case(assessments.iter().filter(|it| it.suspected).map(|it| row(&it.signals, &it.source)).collect()));
    Ok(())
}

fn add_public(
    PublicClaim { claim, is_true, evidence }: PublicClaim,
    inquiry: &mut Inquiry,
    cases: &mut Cases,
) -> Result<()> {
    let assessments = inquiry.assess(&Claim { text: claim, ..Claim::default() })?;
    let is_evidence = |it: &Assessment| {
        evidence.iter().any(|text| text.contains(&it.source.passage.text) || it.source.passage.text.contains(text))
    };
    let bears = assessments.iter().map(|it| Row { signals: it.first_signals.clone(), right: is_evidence(it) });
    cases.bears.push(Case { rows: bears.collect(), is_positive: true });
    // Other sentences than the marked ones may refute a false claim too, so nothing is learnt from those.
    let known = assessments.iter().filter(|it| it.suspected && (is_true || is_evidence(it)));
    let rows = known.map(|it| Row { signals: it.signals.clone(), right: !is_true }).collect();
    cases.refutes.push(Case { rows, is_positive: !is_true });
    Ok(())
}

/// Whether `text` has one of the `|`-separated phrases as whole words.
fn holds(text: &str, phrases: &str) -> bool {
    let spaced = |text| {
        words::split(text).iter().fold(" ".to_owned(), |all, word| all + word.lower.trim_end_matches("'s") + " ")
    };
    phrases.split('|').any(|phrase| !phrase.is_empty() && spaced(text).contains(&spaced(phrase)))
}
