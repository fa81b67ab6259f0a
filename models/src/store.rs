//! Chooses the model for a request and remembers the outcome.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use ort::environment::Environment;
use ort::session::Session;

use crate::cache::{Shelf, Verdict};
use crate::error::{At, Error, one_line};
use crate::folder::{self, Folder};
use crate::hub::Hub;
use crate::install::install;
use crate::manifest::{Candidate, Manifest, Need, Package};
use crate::overrides::{self, Choice};
use crate::{Loadable, Model, Request, Threads, progress, runtime, wheel};

/// The model cache. Its methods block, for minutes on a first start.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    manifest: Arc<Manifest>,
    hub: Hub,
    retry_rejected: bool,
}

/// What would serve a request, as far as the cache knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub name: String,
    /// Loading it needs no download and no packing.
    pub cached: bool,
    /// Bytes on disk if cached, else bytes to download where known.
    pub size: Option<u64>,
    /// Unknown for a folder of the owner's.
    pub licence: Option<String>,
    pub overridden: bool,
    /// The better candidates, each with the reason that it is not used.
    pub passed_over: Vec<String>,
}

enum Plan<'a> {
    Candidates { in_order: Vec<&'a Candidate>, overridden: bool },
    Folder(Folder),
}

impl Store {
    /// The cache in `KIBITZ_MODELS`, else in the platform's cache folder. Touches neither disk nor network.
    pub fn from_env() -> Result<Self, Error> {
        let chosen = std::env::var_os("KIBITZ_MODELS").filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = || directories::ProjectDirs::from("", "", "kibitz").map(|dirs| dirs.cache_dir().join("models"));
        let root = chosen.or_else(usual).ok_or(Error::NoCacheFolder)?;
        Ok(Self::new(std::path::absolute(&root).at(&root)?, Manifest::built_in(), Hub::from_env()))
    }

    pub(crate) fn new(root: PathBuf, manifest: Manifest, hub: Hub) -> Self {
        Self { root, manifest: Arc::new(manifest), hub, retry_rejected: false }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The same cache, but [`load`](Self::load) gives refused and failed candidates another try. A verdict is only
    /// ever replaced by a newer one, so trying this without a network loses nothing.
    pub fn updating(&self) -> Self {
        Self { retry_rejected: true, ..self.clone() }
    }

    /// Installs, loads and checks the best model that `request` can have.
    pub fn load<T: Loadable>(&self, request: Request) -> Result<(T, Model), Error> {
        let candidates = match self.plan(request)? {
            Plan::Folder(folder) => return self.load_folder(&folder),
            Plan::Candidates { in_order, .. } => in_order,
        };
        let mut passed_over = Vec::new();
        for candidate in candidates {
            let shelf = self.shelf(&candidate.package);
            let mut objection = shelf.verdict().and_then(|verdict| verdict.objection());
            if objection.is_none() || self.retry_rejected {
                match self.attempt(candidate, &shelf, !passed_over.is_empty())? {
                    Ok(loaded) => return Ok(loaded),
                    Err(verdict) => {
                        shelf.record(&verdict)?;
                        objection = verdict.objection();
                        progress::say(format_args!("Not using {}: {}", shelf.name, objection.as_deref().unwrap_or("")));
                    }
                }
            }
            passed_over.extend(objection.map(|objection| format!("{}: {objection}", shelf.name)));
        }
        Err(no_candidate(request, &passed_over))
    }

    /// The inner error is the candidate's own fault and moves on to the next; the outer one stops the search.
    fn attempt<T: Loadable>(
        &self,
        candidate: &Candidate,
        shelf: &Shelf,
        fallback: bool,
    ) -> Result<Result<(T, Model), Verdict>, Error> {
        match install(&candidate.package, shelf, &self.hub) {
            Err(Error::Refused { status, .. }) => {
                return Ok(Err(Verdict::Refused(format!("refused by the hub (HTTP {status})"))));
            }
            outcome => outcome?,
        }
        let model = Model {
            name: shelf.name.clone(),
            dir: shelf.dir(),
            languages: candidate.languages.clone(),
            fallback,
            thresholds: candidate.thresholds.clone(),
            fingerprint: shelf.fingerprint.clone(),
        };
        let cause = match self.open(&model, shelf)? {
            Ok(loaded) => return Ok(Ok((loaded, model))),
            Err(cause) => cause,
        };
        candidate.needs.iter().try_for_each(|need| self.ensure(*need))?;
        if shelf.verdict() == Some(Verdict::Passed) {
            // It has worked before, so this is trouble with the machine or the files, not with the model.
            return Err(Error::Load { name: model.name, dir: model.dir, cause });
        }
        Ok(Err(Verdict::failed(cause)))
    }

    fn load_folder<T: Loadable>(&self, folder: &Folder) -> Result<(T, Model), Error> {
        let model = folder.install()?;
        let loaded = self.open(&model, &folder.shelf)?.map_err(|cause| folder.unusable(cause))?;
        Ok((loaded, model))
    }

    /// Loads an installed model, and checks it unless it has passed before. The inner error says why it does not run.
    fn open<T: Loadable>(&self, model: &Model, shelf: &Shelf) -> Result<Result<T, String>, Error> {
        let proven = shelf.verdict() == Some(Verdict::Passed);
        let loaded = T::load(model, self).and_then(|it| if proven { Ok(it) } else { it.check().map(|()| it) });
        if loaded.is_ok() && !proven {
            shelf.record(&Verdict::Passed)?;
        }
        Ok(loaded.map_err(|error| one_line(&*error)))
    }

    fn ensure(&self, need: Need) -> Result<(), Error> {
        match need {
            Need::Onnxruntime => self.environment().map(drop),
            Need::EspeakNg => match Command::new("espeak-ng").arg("--version").output() {
                Ok(output) if output.status.success() => Ok(()),
                _ => Err(Error::NoEspeak),
            },
        }
    }

    /// Which model [`load`](Self::load) would take or try next. Downloads nothing and writes nothing.
    pub fn status(&self, request: Request) -> Result<Status, Error> {
        let (candidates, overridden) = match self.plan(request)? {
            Plan::Candidates { in_order, overridden } => (in_order, overridden),
            Plan::Folder(folder) => {
                let (name, cached, size) = (folder.name(), folder.is_ready(), Some(folder.size));
                return Ok(Status { name, cached, size, overridden: true, ..Status::default() });
            }
        };
        let mut passed_over = Vec::new();
        for Candidate { package, licence, .. } in candidates {
            match self.shelf(package).verdict().and_then(|verdict| verdict.objection()) {
                Some(objection) => passed_over.push(format!("{}: {objection}", package.name)),
                None => return Ok(Status { overridden, passed_over, ..self.package_status(package, licence) }),
            }
        }
        Err(no_candidate(request, &passed_over))
    }

    pub fn runtime_status(&self) -> Status {
        let status = self.package_status(&runtime::package(&self.manifest.runtime), &self.manifest.runtime.licence);
        match wheel::beside_program(&runtime::library_name()) {
            Some(library) => Status { cached: true, size: Some(crate::hub::length(&library)), ..status },
            None => status,
        }
    }

    fn package_status(&self, package: &Package, licence: &str) -> Status {
        let installed = self.shelf(package).installed_size();
        Status {
            name: package.name.clone(),
            cached: installed.is_some(),
            size: installed.or(package.download_size()),
            licence: Some(licence.to_owned()),
            ..Status::default()
        }
    }

    /// Makes a candidate's name, or else a folder, the only choice for the role and language of `request`.
    pub fn set_override(&self, request: Request, name_or_folder: &str) -> Result<(), Error> {
        let names: Vec<_> = self.manifest.qualified(request).iter().map(|it| it.package.name.as_str()).collect();
        let path = Path::new(name_or_folder);
        let choice = if names.contains(&name_or_folder) {
            Choice::Name(name_or_folder.to_owned())
        } else if path.is_dir() {
            let path = std::path::absolute(path).at(path)?;
            Folder::open(&self.root, request.role, path.clone(), None)?;
            Choice::Folder(path)
        } else {
            let (choice, request) = (name_or_folder.to_owned(), request.to_string());
            return Err(Error::UnknownChoice { choice, request, known: names.join(", ") });
        };
        overrides::set(&self.root, request, choice)
    }

    /// Returns to the order of merit: for one language, or without one for the whole role.
    pub fn clear_override(&self, request: Request) -> Result<(), Error> {
        overrides::clear(&self.root, request)
    }

    fn plan(&self, request: Request) -> Result<Plan<'_>, Error> {
        let qualified = self.manifest.qualified(request);
        for chosen in overrides::matching(&self.root, request) {
            match chosen.choice {
                Choice::Folder(path) => {
                    return Folder::open(&self.root, request.role, path, chosen.language).map(Plan::Folder);
                }
                // A name binds only where it qualifies: choosing an English voice leaves German alone.
                Choice::Name(name) => {
                    if let Some(candidate) = qualified.iter().find(|candidate| candidate.package.name == name) {
                        return Ok(Plan::Candidates { in_order: vec![candidate], overridden: true });
                    }
                }
            }
        }
        Ok(Plan::Candidates { in_order: qualified, overridden: false })
    }

    fn shelf(&self, package: &Package) -> Shelf {
        Shelf::new(&self.root, &package.name, package.fingerprint())
    }

    /// A folder in the cache for small notes on a loaded model. It goes when the model's files change.
    pub fn notes_dir(&self, model: &Model) -> Result<PathBuf, Error> {
        let own_folder = folder::shelf(&self.root, &model.dir, model.fingerprint.clone()).dir();
        let notes = if own_folder.is_dir() { &own_folder } else { &model.dir }.join("notes");
        std::fs::create_dir_all(&notes).at(&notes)?;
        Ok(notes)
    }

    /// Opens an ONNX file, fetching the runtime first if need be.
    pub fn session(&self, path: &Path, threads: Threads) -> Result<Session, Error> {
        runtime::session(&self.environment()?, path, threads)
            .map_err(|error| Error::Session { path: path.to_owned(), cause: one_line(&error) })
    }

    fn environment(&self) -> Result<Environment, Error> {
        runtime::environment(|| {
            if let Some(library) = wheel::beside_program(&runtime::library_name()) {
                return Ok(library);
            }
            let package = runtime::package(&self.manifest.runtime);
            let shelf = self.shelf(&package);
            install(&package, &shelf, &self.hub)?;
            Ok(shelf.dir().join(runtime::library_name()))
        })
    }
}

fn no_candidate(request: Request, passed_over: &[String]) -> Error {
    let reasons = if passed_over.is_empty() { "none is listed".to_owned() } else { passed_over.join(", ") };
    Error::NoCandidate { request: request.to_string(), reasons }
}
