//! Makes sense of what was said: what kind of line it is, whether it is true, and what would answer it.

pub mod address;
mod answer;
mod assessment;
mod calibration;
mod corroboration;
mod evidence;
mod examination;
mod excerpt;
mod exchange;
mod focus;
pub(crate) mod grammar;
mod inquiry;
mod judge;
mod line;
mod referents;
mod remark;
mod repair;
mod settled;
mod signals;
pub mod triage;
mod vocabulary;
pub mod weighing;

use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use kibitz_models::{Model, Optional, Request, Role, Shared, Store};

pub use answer::{Answer, Quotation};
pub use assessment::Assessment;
pub use exchange::{Exchange, Trait};
pub use grammar::capitals_mark_names;
pub use inquiry::Inquiry;
pub use judge::{Claim, Finding, Verdict};
pub use line::{Line, NOT_ASSERTED, Sentence, Stretch};
pub use repair::Fix;
pub use settled::{Cause, DIRECT_RESPONSE};
pub use signals::Signals;

use crate::knowledge::Library;
use crate::language::Language;
use crate::text_models::{Embedder, Entailment, Ranker, Reader, similarity};
use crate::work::OnDemand;
use calibration::Judge;
use triage::Triage;

/// The models and the library behind every judgement, shared by all tables.
pub struct Sense {
    store: Store,
    embedder: Arc<Embedder>,
    triage: Triage,
    ranker: OnDemand<(), Ranker>,
    readers: OnDemand<Language, Option<Arc<(Reader, Model)>>>,
    judges: OnDemand<Language, Judge>,
    second_judges: Shared<Entailment>,
    /// Embeddings of the personas' topics.
    topics: OnDemand<String, Vec<f32>>,
    library: Library,
}

impl Sense {
    pub fn new(store: Store, embedder: Arc<Embedder>, embedder_name: &str, library: Library) -> Self {
        let triage = Triage::new(embedder_name);
        Self {
            store,
            embedder,
            triage,
            ranker: OnDemand::default(),
            readers: OnDemand::default(),
            judges: OnDemand::default(),
            second_judges: Shared::default(),
            topics: OnDemand::default(),
            library,
        }
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Loads now what the first claim in `language` would otherwise wait for.
    pub fn prepare(&self, language: Language) -> Result<()> {
        self.ranker()?;
        self.reader(language)?;
        self.judge(language).map(drop)
    }

    /// The name of the judge for `language`, if it is loaded and only stands in for a better one.
    pub fn fallback_judge(&self, language: Language) -> Option<String> {
        self.judges.loaded(&language).and_then(|judge| judge.fallback.clone())
    }

    pub fn inquiry(&self, language: Language) -> Inquiry<'_> {
        Inquiry::new(self, language, Utc::now().date_naive())
    }

    /// How close a line lies to the closest of some topics, which are separated by commas.
    pub fn affinity(&self, line: &Sentence, topics: &str) -> Result<f32> {
        topics.split(',').map(str::trim).filter(|topic| !topic.is_empty()).try_fold(0.0, |closest, topic| {
            let topic = self.topics.get(topic.to_owned(), || self.embedder.embed(topic))?;
            Ok(similarity(&line.embedding, &topic).max(closest))
        })
    }

    fn ranker(&self) -> Result<Arc<Ranker>> {
        self.ranker.get((), || Ok(self.store.load(Request::new(Role::Ranking))?.0))
    }

    fn reader(&self, language: Language) -> Result<Option<Arc<(Reader, Model)>>> {
        let request = Request::new(Role::Reading).language(language.code());
        let reader = self.readers.get(language, || Ok(self.store.load(request).optional()?.map(Arc::new)))?;
        Ok(Option::clone(&reader))
    }

    fn judge(&self, language: Language) -> Result<Arc<Judge>> {
        self.judges.get(language, || Judge::load(self, language))
    }
}
