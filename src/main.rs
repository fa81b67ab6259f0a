use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;
use kibitz::cli::Cli;
use tracing_subscriber::filter::{EnvFilter, filter_fn};
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    kibitz_models::keep_runtime_offline();
    // Libraries trace frames and queries, which hold what people said. So only our own lines are logged.
    let ours = filter_fn(|metadata| metadata.target().starts_with("kibitz"));
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_filter(ours);
    tracing_subscriber::registry().with(EnvFilter::from_default_env()).with(log).init();

    match Cli::parse().run() {
        Ok(code) => code,
        // The reader has seen enough, as `head` does.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => kibitz::cli::complain(&error),
    }
}
