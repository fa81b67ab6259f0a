//! `models.toml`, and which of its candidates qualify for a request.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::pack::Packer;
use crate::{Request, Role, cache};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub runtime: Runtime,
    #[serde(rename = "model")]
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runtime {
    pub version: String,
    pub licence: String,
}

#[derive(Debug, Deserialize)]
pub struct Candidate {
    pub role: Role,
    #[serde(default)]
    pub languages: Vec<String>,
    pub licence: String,
    #[serde(default)]
    pub needs: Vec<Need>,
    #[serde(default)]
    pub thresholds: BTreeMap<String, f32>,
    #[serde(flatten)]
    pub package: Package,
}

/// Files to fetch, and what to make of them.
#[derive(Debug, Deserialize)]
pub struct Package {
    pub name: String,
    pub source: Source,
    pub packer: Option<Packer>,
    pub files: Vec<RemoteFile>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Source {
    Hub {
        repo: String,
        revision: String,
    },
    /// A pinned Python requirement.
    Wheel(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteFile {
    pub path: String,
    pub save_as: Option<String>,
    pub size: Option<u64>,
    pub sha256: Option<String>,
}

/// Something outside a model's folder that it cannot run without.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    Onnxruntime,
    EspeakNg,
}

impl Manifest {
    pub fn built_in() -> Self {
        toml::from_str(include_str!("../models.toml")).expect("models.toml is well-formed")
    }

    /// The candidates for `request`, best first.
    pub fn qualified(&self, request: Request) -> Vec<&Candidate> {
        let speaks = |candidate: &&Candidate| request.language.is_none_or(|code| covers(&candidate.languages, code));
        let mut found: Vec<_> = self.candidates.iter().filter(|it| it.role == request.role).filter(speaks).collect();
        found.sort_by_key(|candidate| Some(candidate.package.name.as_str()) != request.prefer);
        found
    }
}

pub fn covers(languages: &[String], language: &str) -> bool {
    languages.is_empty() || languages.iter().any(|code| code == language)
}

impl Package {
    /// Differs for any other source, file or packer version.
    pub fn fingerprint(&self) -> String {
        let source = match &self.source {
            Source::Hub { repo, revision } => format!("{repo}@{revision}"),
            Source::Wheel(requirement) => requirement.clone(),
        };
        let file = |file: &RemoteFile| [&file.path, file.local_name(), file.sha256.as_deref().unwrap_or("")].join(" ");
        let packer = self.packer.map(|packer| packer.version().to_owned());
        cache::fingerprint([source].into_iter().chain(self.files.iter().map(file)).chain(packer))
    }

    /// Known only when every file is pinned.
    pub fn download_size(&self) -> Option<u64> {
        self.files.iter().map(|file| file.size).sum()
    }
}

impl RemoteFile {
    pub fn local_name(&self) -> &str {
        self.save_as.as_deref().unwrap_or(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(request: Request) -> Vec<String> {
        Manifest::built_in().qualified(request).iter().map(|candidate| candidate.package.name.clone()).collect()
    }

    #[test]
    fn every_role_is_served_in_english_and_all_but_reading_in_german() {
        for (role, language) in Role::ALL.into_iter().flat_map(|role| [(role, "en"), (role, "de")]) {
            let is_served = !names(Request::new(role).language(language)).is_empty();
            assert_eq!(is_served, (role, language) != (Role::Reading, "de"), "{role} {language}");
        }
    }

    #[test]
    fn a_preference_reorders_but_never_crosses_languages() {
        let voice = Request::new(Role::Voice).prefer("cori");
        assert_eq!(names(voice.language("en")), ["cori", "john", "ljspeech"]);
        assert_eq!(names(voice.language("de")), ["thorsten"]);
    }

    #[test]
    fn names_are_unique_and_pinned_revisions_have_pinned_files() {
        let mut seen = std::collections::HashSet::new();
        for Candidate { package, .. } in Manifest::built_in().candidates {
            assert!(seen.insert(package.name.clone()), "{} is listed twice", package.name);
            let pinned = !matches!(&package.source, Source::Hub { revision, .. } if revision == "main");
            for file in &package.files {
                assert!(!file.local_name().contains('/'), "{} needs `save_as`", file.path);
                assert_eq!(file.sha256.as_ref().map(String::len), pinned.then_some(64), "{}", file.path);
                assert_eq!(file.size.is_some(), pinned, "{}", file.path);
            }
        }
    }
}
