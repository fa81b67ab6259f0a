//! The store from end to end, against a hub on loopback.

mod choosing;
mod fetching;
mod stand_in;

use std::fs;
use std::time::Duration;

use sha2::{Digest, Sha256};

use self::stand_in::StandIn;
use crate::hub::Hub;
use crate::{BoxError, Error, Loadable, Model, Request, Role, Store, cache};

const GOOD: &str = "weights that give the right answer";
const BAD: &str = "weights that give the wrong answer";
const WORDING: Request = Request { role: Role::Wording, language: None, prefer: None };

#[derive(Debug)]
struct Toy(String);

impl Loadable for Toy {
    fn load(model: &Model, _: &Store) -> Result<Self, BoxError> {
        Ok(Self(fs::read_to_string(model.dir.join("model.gguf"))?))
    }

    fn check(&self) -> Result<(), BoxError> {
        if self.0 == GOOD { Ok(()) } else { Err("wrong\nanswer".into()) }
    }
}

/// A manifest entry without size or checksum, in a repository of the same name.
fn unpinned(name: &str) -> String {
    format!(
        "[[model]]\nname = '{name}'\nrole = 'wording'\nlicence = 'MIT'\n\
         source.hub = {{ repo = '{name}', revision = 'r1' }}\n\
         [[model.files]]\npath = 'sub/weights'\nsave_as = 'model.gguf'\n"
    )
}

fn pinned(name: &str, content: &str) -> String {
    format!("{}size = {}\nsha256 = '{}'\n", unpinned(name), content.len(), cache::hex(&Sha256::digest(content)))
}

/// Adds a line to an entry's own table.
fn with(entry: &str, line: &str) -> String {
    entry.replace("licence", &format!("{line}\nlicence"))
}

struct World {
    hub: StandIn,
    cache: tempfile::TempDir,
}

impl World {
    fn publishing(repos: &[(&str, &str)]) -> Self {
        let hub = StandIn::start();
        repos.iter().for_each(|(repo, content)| hub.publish(repo, content));
        Self { hub, cache: tempfile::tempdir().unwrap() }
    }

    fn store(&self, entries: &[String]) -> Store {
        let manifest = toml::from_str(&format!("runtime = {{ version = '0', licence = 'MIT' }}\n{}", entries.concat()));
        let hub = Hub { endpoint: self.hub.endpoint.clone(), retry_pause: Duration::ZERO };
        Store::new(self.cache.path().to_owned(), manifest.unwrap(), hub)
    }

    /// The first byte of each download since the last call.
    fn offsets(&self) -> Vec<usize> {
        self.hub.downloads().into_iter().map(|(_, from)| from).collect()
    }
}

fn load(store: &Store, request: Request) -> Result<Model, Error> {
    let outcome = store.load::<Toy>(request);
    match &outcome {
        Ok((toy, _)) => assert_eq!(toy.0, GOOD),
        Err(error) => assert!(!error.to_string().contains('\n'), "{error}"),
    }
    outcome.map(|(_, model)| model)
}
