//! The models and the library, loaded once and shared by all tables.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use kibitz_models::{Loadable, Model, Optional, Request, Role, Shared, Store};
use parking_lot::Mutex;

use crate::brain::llm::Llm;
use crate::brain::{self, Lines};
use crate::ears::{Recognizer, Vad};
use crate::knowledge::{Library, Options, Progress};
use crate::language::Language;
use crate::persona::{Persona, Roster};
use crate::sense::Sense;
use crate::text_models::{Embedder, Entailment, Ranker, Reader};
use crate::voice::Voice;
use crate::work::OnDemand;

/// Each model is loaded when it is first needed, so a transcript never waits for the recogniser.
pub struct Faculties {
    store: Store,
    pub sense: Sense,
    /// How far the library has come while it is indexed in the background, or why that has stopped.
    indexing: Mutex<Result<Option<f32>, String>>,
    vad: OnDemand<(), Vad>,
    recognizer: OnDemand<(), Recognizer>,
    voices: OnDemand<(Language, Option<String>), Voice>,
    llms: Shared<Llm>,
    wordings: OnDemand<Language, Option<Arc<(Llm, Model)>>>,
}

impl Faculties {
    /// Brings the index of `library` up to date, in the folder `index`.
    pub fn open(store: Store, library: &Path, index: &Path) -> Result<Self> {
        let faculties = Self::open_unindexed(store, library, index, Options::default())?;
        faculties.sense.library().catch_up().finish()?;
        Ok(faculties)
    }

    /// With the index as it was left.
    pub fn open_unindexed(store: Store, library: &Path, index: &Path, options: Options) -> Result<Self> {
        let (embedder, model) = store.load::<Embedder>(Request::new(Role::Embedding))?;
        let (embedder, name) = (Arc::new(embedder), format!("{}-{}", model.name, model.fingerprint));
        let library = Library::open_unindexed(library, index, embedder.clone(), &name, options)?;
        Ok(Self {
            sense: Sense::new(store.clone(), embedder, &model.name, library),
            store,
            indexing: Mutex::new(Ok(None)),
            vad: OnDemand::default(),
            recognizer: OnDemand::default(),
            voices: OnDemand::default(),
            llms: Shared::default(),
            wordings: OnDemand::default(),
        })
    }

    /// Installs and checks every model that a table may need, one at a time.
    pub fn fetch_all(store: &Store) -> Result<()> {
        fn fetch<T: Loadable>(store: &Store, request: Request) -> Result<(), kibitz_models::Error> {
            store.load::<T>(request).map(drop)
        }
        fetch::<Vad>(store, Request::new(Role::VoiceActivity))?;
        fetch::<Embedder>(store, Request::new(Role::Embedding))?;
        fetch::<Ranker>(store, Request::new(Role::Ranking))?;
        fetch::<Recognizer>(store, Request::new(Role::Hearing))?;
        for language in Language::all() {
            fetch::<Entailment>(store, Request::new(Role::Judge).language(language.code()))?;
            fetch::<Entailment>(store, Request::new(Role::SecondJudge).language(language.code())).optional()?;
            fetch::<Reader>(store, Request::new(Role::Reading).language(language.code())).optional()?;
            fetch::<Llm>(store, Request::new(Role::Wording).language(language.code())).optional()?;
            for persona in Roster::built_in().all() {
                Voice::load(store, language, persona.voices.get(&language).map(String::as_str))?;
            }
        }
        Ok(())
    }

    /// Loads now what a live table would otherwise wait for in the middle of a conversation.
    pub fn prepare(&self, roster: &Roster, seated: &[Arc<Persona>]) -> Result<()> {
        self.vad()?;
        self.recognizer()?;
        for language in Language::all() {
            self.sense.prepare(language)?;
            for persona in roster.all() {
                self.voice(persona, language)?;
            }
            if let Some(wording) = self.wording(language)? {
                for persona in seated {
                    wording.0.warm(&brain::reply_opening(&roster.rules, &persona.character, language))?;
                }
            }
        }
        Ok(())
    }

    /// The language of a table at which nobody has spoken yet.
    pub fn usual_language(&self) -> Language {
        self.sense.library().languages().first().copied().unwrap_or_default()
    }

    /// One line for each file of the library that could not be read.
    pub fn problems(&self) -> Vec<String> {
        self.sense.library().problems().into_iter().chain(self.indexing.lock().clone().err()).collect()
    }

    pub(super) fn note_indexing(&self, progress: Result<Progress>) {
        let share = |it: Progress| (!it.is_finished()).then(|| it.done as f32 / it.total.max(1) as f32);
        *self.indexing.lock() = progress.map(share).map_err(|error| format!("{error:#}"));
    }

    pub(super) fn indexing_progress(&self) -> Option<f32> {
        self.indexing.lock().clone().unwrap_or_default()
    }

    pub(super) fn vad(&self) -> Result<Arc<Vad>> {
        self.vad.get((), || Ok(self.store.load(Request::new(Role::VoiceActivity))?.0))
    }

    pub(super) fn recognizer(&self) -> Result<Arc<Recognizer>> {
        self.recognizer.get((), || Ok(self.store.load(Request::new(Role::Hearing))?.0))
    }

    pub(super) fn voice(&self, persona: &Persona, language: Language) -> Result<Arc<Voice>> {
        let name = persona.voices.get(&language);
        self.voices.get((language, name.cloned()), || Voice::load(&self.store, language, name.map(String::as_str)))
    }

    /// `None` if no language model speaks `language`.
    pub(super) fn wording(&self, language: Language) -> Result<Option<Arc<(Llm, Model)>>> {
        let load = || {
            let request = Request::new(Role::Wording).language(language.code());
            let Some(wording) = self.llms.load(&self.store, request)? else { return Ok(None) };
            wording.0.warm(&brain::correction_opening(language))?;
            Ok(Some(wording))
        };
        Ok(Option::clone(&*self.wordings.get(language, load)?))
    }

    pub(super) fn forget(&self, slot: u64) -> Result<()> {
        let loaded = Language::all().filter_map(|language| Option::clone(&*self.wordings.loaded(&language)?));
        loaded.into_iter().try_for_each(|wording| wording.0.forget(slot))
    }

    /// A line for each loaded model that only stands in for a better one.
    pub(super) fn fallbacks(&self, persona: &Persona, language: Language) -> Vec<String> {
        let lines = &Lines::of(language).fallbacks;
        let named = |line: &str, name: &str| line.replace("{name}", name);
        let judge = self.sense.fallback_judge(language).map(|name| named(&lines.judge, &name));
        let voice = self.voices.loaded(&(language, persona.voices.get(&language).cloned()));
        let voice = voice.filter(|voice| voice.is_fallback()).map(|voice| named(&lines.voice, voice.name()));
        let wording = self.wordings.loaded(&language).and_then(|wording| match wording.as_deref() {
            Some((_, model)) => model.fallback.then(|| named(&lines.wording, &model.name)),
            None => Some(lines.no_wording.clone()),
        });
        [judge, voice, wording].into_iter().flatten().collect()
    }
}
