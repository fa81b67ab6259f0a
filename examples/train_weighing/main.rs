//! Fits the weights in `src/sense/weighing.toml`. `training/README.md` describes the data.

mod fit;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Parser;
use kibitz::language::{Language, words};
use kibitz::sense::weighing::Weighings;
use kibitz::sense::{Assessment, Claim, Inquiry, Quotation, Signals};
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
}

fn main() -> Result<()> {
    let Args { data, index } = Args::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let open = |library: &str| Faculties::open(Store::from_env()?, &data.join(library), &index);
    let mut cases = Cases::default();
    for language in Language::all() {
        let faculties = open(&format!("library/{language}"))?;
        let path = root.join(format!("training/weighing/{language}.tsv"));
        for (index, line) in fs::read_to_string(&path)?.lines().enumerate() {
            let inquiry = &mut faculties.sense.inquiry(language);
            add(line, inquiry, &mut cases).with_context(|| format!("{}:{}", path.display(), index + 1))?;
        }
    }
    let faculties = open("claims/library")?;
    for line in fs::read_to_string(data.join("claims/claims.jsonl"))?.lines().step_by(PUBLIC_ONE_IN) {
        add_public(serde_json::from_str(line)?, &mut faculties.sense.inquiry(Language::ENGLISH), &mut cases)?;
    }
    let alone: Vec<Case> = cases.refutes.iter().map(|case| case.without("second")).collect();
    let unread: Vec<Case> = cases.answers.iter().map(|case| case.without("reader")).collect();
    cases.answers.retain(|case| case.has("reader_asked"));
    let weighings = Weighings {
        bears: fit::fit("bears", &cases.bears),
        refutes: fit::fit("refutes", &cases.refutes),
        refutes_alone: fit::fit("refutes_alone", &alone),
        might_answer: fit::fit("might_answer", &cases.might_answer),
        answers: fit::fit("answers", &cases.answers),
        answers_unread: fit::fit("answers_unread", &unread),
    };
    Ok(fs::write(root.join("src/sense/weighing.toml"), HEADING.to_owned() + &toml::to_string(&weighings)?)?)
}

fn add(line: &str, inquiry: &mut Inquiry, cases: &mut Cases) -> Result<()> {
    let [label, context, text, accept] = line.split('\t').collect::<Vec<_>>()[..] else { bail!("give four fields") };
    let before = context.split(" | ").filter(|turn| !turn.is_empty()).map(str::to_owned).collect();
    let said = Claim { text: text.to_owned(), before, unsure: None };
    let row = |signals: &Signals, source: &Quotation| Row {
        signals: signals.clone(),
        right: holds(&source.passage.text, accept),
    };
    let case = |rows| Case { rows, wants_speech: !accept.is_empty() };
    if matches!(label, "answered" | "open") {
        let answers = inquiry.answers(&said)?;
        cases.might_answer.push(case(answers.iter().map(|it| row(&it.first_signals, &it.source)).collect()));
        cases
            .answers
            .push(case(answers.iter().filter(|it| it.examined).map(|it| row(&it.signals, &it.source)).collect()));
        return Ok(());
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
    cases.bears.push(Case { rows: bears.collect(), wants_speech: true });
    // Other sentences than the marked ones may refute a false claim too, so nothing is learnt from those.
    let known = assessments.iter().filter(|it| it.suspected && (is_true || is_evidence(it)));
    let rows = known.map(|it| Row { signals: it.signals.clone(), right: !is_true }).collect();
    cases.refutes.push(Case { rows, wants_speech: !is_true });
    Ok(())
}

/// Whether `text` has one of the `|`-separated phrases as whole words.
fn holds(text: &str, phrases: &str) -> bool {
    let spaced = |text| {
        words::split(text).iter().fold(" ".to_owned(), |all, word| all + word.lower.trim_end_matches("'s") + " ")
    };
    phrases.split('|').any(|phrase| !phrase.is_empty() && spaced(text).contains(&spaced(phrase)))
}
