//! Files that their makers publish inside a Python wheel.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{At, Error, one_line};
use crate::manifest::RemoteFile;
use crate::{BoxError, cache, hub};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// No Python code is run from the wheel, so the installed version must not decide whether there is one.
const WHEEL_PYTHON_VERSION: &str = "3.12";

/// A copy that was shipped with the program, as in an image or a release archive.
pub fn beside_program(name: &str) -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.with_file_name(name)).filter(|path| path.is_file())
}

pub fn fetch(requirement: &str, file: &RemoteFile, target: &Path) -> Result<(), Error> {
    match beside_program(file.local_name()) {
        Some(copy) => drop(fs::copy(copy, target).at(target)?),
        None => extract(requirement, file, target).map_err(|error| Error::Wheel {
            requirement: requirement.to_owned(),
            file: file.local_name().to_owned(),
            cause: one_line(&*error),
        })?,
    }
    hub::verify(file, target)
}

/// pip honours the machine's index and proxy settings, and verifies the hash that the index gives.
fn extract(requirement: &str, file: &RemoteFile, target: &Path) -> Result<(), BoxError> {
    let scratch = tempfile::tempdir_in(target.parent().ok_or("no folder to download into")?)?;
    let output = Command::new(PYTHON)
        .args(["-m", "pip", "download", "--quiet", "--no-deps", "--no-input", "--disable-pip-version-check"])
        .args(["--only-binary=:all:", "--python-version", WHEEL_PYTHON_VERSION, "--dest", ".", requirement])
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("{PYTHON} did not start ({error})"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(complaint.trim().lines().last().unwrap_or("pip failed").into());
    }
    let wheel = cache::files_in(scratch.path())?.into_keys().find(|name| name.ends_with(".whl"));
    let mut archive = zip::ZipArchive::new(File::open(scratch.path().join(wheel.ok_or("pip left no wheel")?))?)?;
    io::copy(&mut archive.by_name(&file.path)?, &mut File::create(target)?)?;
    Ok(())
}
