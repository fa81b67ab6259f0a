//! Running the `kibitz` binary.

use std::env;
use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const HOME_VARIABLE: &str = "KIBITZ_HOME";
/// With it, the data would go to a real search engine.
const KEY_VARIABLE: &str = "KIBITZ_BRAVE_KEY";

#[derive(clap::Args)]
pub struct Product {
    /// The binary to measure [default: kibitz, beside this program]
    #[arg(long, value_name = "PATH")]
    kibitz: Option<PathBuf>,
}

impl Product {
    /// Runs `kibitz SUBCOMMAND ARGUMENTS` to its end and returns what it printed. Its stderr is ours.
    pub fn run(&self, subcommand: &str, arguments: &[OsString], input: &str) -> Result<String> {
        self.run_in(None, subcommand, arguments, input)
    }

    /// The same, with `home` as its data folder if there is one.
    pub fn run_in(&self, home: Option<&Path>, subcommand: &str, arguments: &[OsString], input: &str) -> Result<String> {
        let this_program = env::current_exe().context("cannot find this program's folder")?;
        let beside = this_program.with_file_name(format!("kibitz{}", env::consts::EXE_SUFFIX));
        let binary = self.kibitz.as_ref().unwrap_or(&beside);

        // A file, because a pipe would fill up while nobody reads the output.
        let mut stdin = tempfile::tempfile().context("cannot create a temporary file")?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;

        let mut command = Command::new(binary);
        command.arg(subcommand).args(arguments).stdin(stdin).stderr(Stdio::inherit());
        command.env_remove(KEY_VARIABLE);
        if let Some(home) = home {
            command.env(HOME_VARIABLE, home);
        } else if env::var_os(HOME_VARIABLE).is_none() {
            // Not the owner's folder, so that settings are the defaults; a lasting one, so that indexes are reused.
            command.env(HOME_VARIABLE, this_program.with_file_name("eval-home"));
        }
        let output = command
            .output()
            .with_context(|| format!("cannot start {} (build it, or pass --kibitz PATH)", binary.display()))?;
        ensure!(output.status.success(), "`kibitz {subcommand}` failed with {}; see its message above", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
