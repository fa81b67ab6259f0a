//! `kibitz models`: what is in use, and how to change it.

use std::io::Write;

use anyhow::Result;
use indicatif::DecimalBytes;
use kibitz_models::{Error, Request, Role, Status, Store};

use crate::language::Language;
use crate::table::Faculties;

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// Install every model now, so that later starts need no network
    #[arg(long)]
    fetch: bool,
    /// Try again the better models that were refused or failed their check
    #[arg(long)]
    update: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Choose the model for a role
    Use {
        /// voice-activity, hearing, embedding, ranking, judge, second-judge, wording or voice
        role: Role,
        /// A built-in candidate's name, or a folder with the model's files
        name_or_folder: String,
        /// Only for this language
        #[arg(long)]
        language: Option<Language>,
    },
    /// Undo `use`, and return to the best model available
    Reset {
        role: Role,
        /// Only for this language
        #[arg(long)]
        language: Option<Language>,
    },
}

pub fn run(args: Args) -> Result<()> {
    let store = Store::from_env()?;
    let request =
        |role, language: Option<Language>| Request { role, language: language.map(Language::code), prefer: None };
    match args.command {
        Some(Command::Use { role, name_or_folder, language }) => {
            store.set_override(request(role, language), &name_or_folder)?;
        }
        Some(Command::Reset { role, language }) => store.clear_override(request(role, language))?,
        None if args.update => Faculties::fetch_all(&store.updating())?,
        None if args.fetch => Faculties::fetch_all(&store)?,
        None => {}
    }
    let mut rows: Vec<_> = Role::ALL.into_iter().flat_map(|role| role_rows(&store, role)).collect();
    rows.push(row("runtime", &Ok(store.runtime_status())));
    Ok(writeln!(std::io::stdout(), "{}\nCache: {}", table(&rows), store.root().display())?)
}

/// Role, model, size, licence and notes.
type Row = [String; 5];

/// One row if every language has the same model, else one per language.
fn role_rows(store: &Store, role: Role) -> Vec<Row> {
    let requests = || Language::all().map(|language| Request::new(role).language(language.code()));
    let mut rows: Vec<_> = requests().map(|request| row(&request.to_string(), &store.status(request))).collect();
    if rows.windows(2).all(|pair| pair[0][1..] == pair[1][1..]) {
        rows.truncate(1);
        rows[0][0] = role.to_string();
    }
    rows
}

fn row(role: &str, status: &Result<Status, Error>) -> Row {
    let without = |notes: String| [role.to_owned(), "none".to_owned(), String::new(), String::new(), notes];
    let status = match status {
        Ok(status) => status,
        Err(Error::NoCandidate { reasons, .. }) if role.starts_with(Role::Voice.name()) => {
            return without(format!("{reasons}; espeak-ng speaks instead"));
        }
        Err(Error::NoCandidate { reasons, .. }) => return without(reasons.clone()),
        Err(error) => return without(error.to_string()),
    };
    let notes = [
        (!status.cached).then(|| "not installed yet".to_owned()),
        status.overridden.then(|| "your choice".to_owned()),
        (!status.passed_over.is_empty()).then(|| format!("fallback for {}", status.passed_over.join(", "))),
    ];
    [
        role.to_owned(),
        status.name.clone(),
        status.size.map(|size| DecimalBytes(size).to_string()).unwrap_or_default(),
        status.licence.clone().unwrap_or_default(),
        notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
    ]
}

fn table(rows: &[Row]) -> String {
    let heading = ["ROLE", "MODEL", "SIZE", "LICENCE", "NOTES"].map(str::to_owned);
    let lines = || std::iter::once(&heading).chain(rows);
    let [a, b, c, d] = [0, 1, 2, 3].map(|column| lines().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[role, model, size, licence, notes]: &Row| {
        format!("{role:a$}  {model:b$}  {size:>c$}  {licence:d$}  {notes}").trim_end().to_owned() + "\n"
    };
    lines().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_shows_size_licence_and_why_a_model_is_a_fallback() {
        let status = Status {
            name: "small".to_owned(),
            cached: true,
            size: Some(1_500_000),
            licence: Some("MIT".to_owned()),
            overridden: false,
            passed_over: vec!["large: refused".to_owned()],
        };
        let none = Error::NoCandidate { request: String::new(), reasons: "deep: refused".to_owned() };
        assert_eq!(
            table(&[row("wording", &Ok(status)), row("voice (de)", &Err(none))]),
            "ROLE        MODEL     SIZE  LICENCE  NOTES\n\
             wording     small  1.50 MB  MIT      fallback for large: refused\n\
             voice (de)  none                     deep: refused; espeak-ng speaks instead\n"
        );
    }
}
