//! The ONNX Runtime library: found or fetched once, with one thread pool for the whole process.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ort::environment::{Environment, GlobalThreadPoolOptions};
use ort::session::Session;

use crate::BoxError;
use crate::error::{Error, one_line};
use crate::manifest::{Package, RemoteFile, Runtime, Source};

/// These models are small and bound by memory: more threads would only wait for each other.
const MOST_THREADS: usize = 8;
const TELEMETRY_SWITCH: &str = "ORT_DISABLE_TELEMETRY";

static ENVIRONMENT: Mutex<Option<Environment>> = Mutex::new(None);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// The pool that all sessions share.
    Shared,
    /// The calling thread alone, for a model too small to gain from more.
    One,
}

/// How many threads a model may use: `KIBITZ_THREADS`, else the cores at hand.
pub fn threads() -> usize {
    let chosen = std::env::var("KIBITZ_THREADS").ok().and_then(|count| count.parse::<u8>().ok()).filter(|&n| n > 0);
    chosen.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS), usize::from)
}

/// Stops ONNX Runtime from reporting to its maker. Call it first thing in `main`, while there is only one thread.
///
/// The library's API switch can be thrown only after it has started up, so the variable has to be set as well.
pub fn keep_runtime_offline() {
    if std::env::var_os(TELEMETRY_SWITCH).is_none_or(|value| value != "1") {
        // SAFETY: sound before other threads exist. Programs that leave it to the first session, as tests do, are
        // serialised against Rust's readers of the environment, and would race only with a C library's `getenv`.
        unsafe { std::env::set_var(TELEMETRY_SWITCH, "1") };
    }
}

pub fn library_name() -> String {
    format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}")
}

/// The library within Microsoft's wheel. It differs by platform, so its checksum is left to pip.
pub fn package(Runtime { version, .. }: &Runtime) -> Package {
    let in_wheel = match std::env::consts::OS {
        "windows" => library_name(),
        "macos" => format!("libonnxruntime.{version}.dylib"),
        _ => format!("libonnxruntime.so.{version}"),
    };
    let path = format!("onnxruntime/capi/{in_wheel}");
    Package {
        name: "onnxruntime".to_owned(),
        source: Source::Wheel(format!("onnxruntime=={version}")),
        packer: None,
        files: vec![RemoteFile { path, save_as: Some(library_name()), size: None, sha256: None }],
    }
}

/// The process's one environment. `find_library` is called until starting it has succeeded once.
pub fn environment(find_library: impl FnOnce() -> Result<PathBuf, Error>) -> Result<Environment, Error> {
    let mut started = ENVIRONMENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = &*started {
        return Ok(environment.clone());
    }
    let library = find_library()?;
    let environment = start(&library).map_err(|error| Error::Runtime { library, cause: one_line(&*error) })?;
    Ok(started.insert(environment).clone())
}

fn start(library: &Path) -> Result<Environment, BoxError> {
    keep_runtime_offline();
    let builder = ort::init_from(library)?;
    // Spinning workers would take the cores from llama.cpp, which runs between ONNX calls.
    let pool = GlobalThreadPoolOptions::default().with_intra_threads(threads())?.with_inter_threads(1)?;
    Ok(builder.with_telemetry(false).with_global_thread_pool(pool.with_spin_control(false)?).build()?)
}

pub fn session(environment: &Environment, path: &Path, threads: Threads) -> ort::Result<Session> {
    let mut builder = Session::builder(environment)?;
    if threads == Threads::One {
        builder = builder.with_independent_thread_pool()?.with_intra_threads(1)?.with_inter_threads(1)?;
    }
    builder.commit_from_file(path)
}
