//! Other people's programs, run to their end or as a server.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const START_PATIENCE: Duration = Duration::from_secs(60);

/// Stops when it is dropped.
pub struct Daemon(Child);

impl Daemon {
    /// Returns once `command` listens on `port`.
    pub fn start(command: &mut Command, port: u16) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let (mut daemon, start) = (Self(child.with_context(|| missing(command))?), Instant::now());
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            let is_starting = daemon.0.try_wait()?.is_none() && start.elapsed() < START_PATIENCE;
            ensure!(is_starting, "this did not start to listen: {command:?}");
            thread::sleep(Duration::from_millis(20));
        }
        Ok(daemon)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// `wanted` if it is free; for 0, any that is.
pub fn free_port(wanted: u16) -> Result<u16> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).with_context(|| format!("port {wanted} is taken"))?;
    Ok(listener.local_addr()?.port())
}

pub fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| missing(command))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&printed));
    Ok(())
}

fn missing(command: &Command) -> String {
    format!("cannot start {} (`./run test` installs it where there is apt)", command.get_program().display())
}
