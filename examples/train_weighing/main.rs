//! Fits the weights in `languages/<code>/weighing.toml`. `training/README.md` describes the data.

mod fit;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Parser;
use kibitz::language::{Language, words};
use kibitz::sense::weighing::Weighings;
use kibitz::sense::{Claim, Inquiry, Quotation, Signals};
use kibitz::table::Faculties;
use kibitz_models::Store;

use fit::{Case, Row};

const HEADING: &str = "# Written by examples/train_weighing. Do not edit.\n\n";

#[derive(Parser)]
struct Args {
    language: Language,
    /// The articles that the examples are about
    library: PathBuf,
    /// Folder that keeps the library's index between runs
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
    let Args { language, library, index } = Args::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let faculties = Faculties::open(Store::from_env()?, &library, &index)?;
    let path = root.join(format!("training/weighing/{language}.tsv"));
    let mut cases = Cases::default();
    for (index, line) in fs::read_to_string(&path)?.lines().enumerate() {
        let inquiry = &mut faculties.sense.inquiry(language);
        add(line, inquiry, &mut cases).with_context(|| format!("{}:{}", path.display(), index + 1))?;
    }
    let alone: Vec<Case> = cases.refutes.iter().map(|case| case.without("second")).collect();
    let weighings = Weighings {
        bears: fit::fit("bears", &cases.bears),
        refutes: fit::fit("refutes", &cases.refutes),
        refutes_alone: fit::fit("refutes_alone", &alone),
        might_answer: fit::fit("might_answer", &cases.might_answer),
        answers: fit::fit("answers", &cases.answers),
    };
    Ok(fs::write(root.join(format!("languages/{language}/weighing.toml")), HEADING.to_owned() + &toml::to_string(&weighings)?)?)
}

fn add(line: &str, inquiry: &mut Inquiry, cases: &mut Cases) -> Result<()> {
    let [label, context, text, accept] = line.split('\t').collect::<Vec<_>>()[..] else { bail!("give four fields") };
    let before = context.split(" | ").filter(|turn| !turn.is_empty()).map(str::to_owned).collect();
    let said = Claim { text: text.to_owned(), before, unsure: None };
    let row = |signals: &Signals, source: &Quotation| Row { signals: signals.clone(), right: holds(&source.passage.text, accept) };
    let case = |rows| Case { rows, wants_speech: !accept.is_empty() };
    if matches!(label, "answered" | "open") {
        let answers = inquiry.answers(&said)?;
        for it in answers.iter().filter(|it| it.examined) { kibitz::probe!("A", label, text, accept, it.source.passage.text, it.source.excerpt, serde_json::to_string(&it.signals.0)?); }
        cases.might_answer.push(case(answers.iter().map(|it| row(&it.first_signals, &it.source)).collect()));
        cases.answers.push(case(answers.iter().filter(|it| it.examined).map(|it| row(&it.signals, &it.source)).collect()));
        return Ok(());
    }
    let assessments = inquiry.assess(&said)?;
    kibitz::probe!("L", label, text, accept, context);
    for it in &assessments { kibitz::probe!("C", it.source.passage.text, it.source.excerpt, it.claim, it.suspected, it.supports, it.fix.as_ref().map(|f| (&f.wrong, &f.right, f.is_sure)), serde_json::to_string(&it.signals.0)?); }
    // Only a false claim has its passage marked. One that the library says nothing about has none.
    if label != "true" {
        cases.bears.push(case(assessments.iter().map(|it| row(&it.first_signals, &it.source)).collect()));
    }
    cases.refutes.push(case(assessments.iter().filter(|it| it.suspected).map(|it| row(&it.signals, &it.source)).collect()));
    Ok(())
}

/// Whether `text` has one of the `|`-separated phrases as whole words.
fn holds(text: &str, phrases: &str) -> bool {
    let spaced = |text| words::split(text).iter().fold(" ".to_owned(), |all, word| all + word.lower.trim_end_matches("'s") + " ");
    phrases.split('|').any(|phrase| !phrase.is_empty() && spaced(text).contains(&spaced(phrase)))
}
