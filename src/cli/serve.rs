//! `kibitz serve`: the dashboard and its WebSocket.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::home::{Home, RunningServer};
use crate::knowledge::Cache;
use crate::server::Server;
use crate::table::Host;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Port on 127.0.0.1; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 7870)]
    port: u16,
    #[command(flatten)]
    table: super::TableOptions,
}

pub fn run(args: Args) -> Result<()> {
    let home = Home::from_env()?;
    let runtime = tokio::runtime::Runtime::new().context("cannot start the server's threads")?;
    let result = runtime.block_on(serve(args, home));
    // Dropping the runtime would wait for a model download that may still be running.
    runtime.shutdown_background();
    result
}

async fn serve(args: Args, home: Home) -> Result<()> {
    let stop = stop_signal().context("cannot listen for Ctrl-C")?;
    let (library, mut setup) = (args.table.library.folder(&home)?, args.table.setup(&home)?);
    setup.researcher = args.table.research.on_top_of(home.research()?)?;
    let server = Server::bind(args.port, home.token()?).await?;
    let _announced = home.announce(&RunningServer { port: server.port(), library: library.display().to_string() })?;
    write!(io::stdout(), "Dashboard: {}\nLibrary:   {}\n", server.link(), library.display())
        .context("cannot print the dashboard's address")?;
    let host = async {
        let open = move || Host::open(args.table.library.open_unindexed(&home, Cache::Shared)?, setup, home);
        let host = tokio::task::spawn_blocking(open).await??;
        eprintln!("Ready. Open the dashboard and press Start; Ctrl-C quits.");
        Ok(host)
    };
    server.run(host, stop).await
}

/// Registers at once, so that a signal sent right after the address is printed is not missed.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
