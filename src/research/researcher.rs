//! The sources that the owner allows, shared by all tables. Nothing reaches the network but through here.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use parking_lot::{Condvar, Mutex};

use super::agenda::{AT_ONCE, Errand, STAYS_FRESH, SourceKind, Task};
use super::preferences::{Preferences, given};
use super::sources::{Brave, Kiwix, Lead, Searxng, Source, Trouble, Wikipedia};
use crate::knowledge::{Article, Library};
use crate::language::Language;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// A replay's clock runs ahead of the server's, so the rest of a pause is slept through, up to this long.
const WORTH_SLEEPING: Duration = Duration::from_secs(5);
/// One website alone proves nothing.
const WEBSITES_READ: usize = 3;

/// What comes of an errand. Each but the first is its last.
pub enum Report {
    /// The terms are leaving now.
    Sent,
    Found(Vec<Lead>),
    Read {
        article: Box<Article>,
        expires: SystemTime,
    },
    /// The article is in the cache, or its source has been switched off.
    Needless,
    Failed(Trouble),
}

#[derive(Default)]
pub struct Researcher(Mutex<Staff>);

#[derive(Default)]
struct Staff {
    preferences: Preferences,
    /// All that are set up, whether allowed or not.
    desks: BTreeMap<SourceKind, Arc<Desk>>,
}

struct Desk {
    source: Box<dyn Source>,
    /// What it was made from. While that stays the same, so do its pauses.
    settings: Vec<String>,
    pause: Mutex<Option<(Instant, Trouble)>>,
    callers: Mutex<usize>,
    freed: Condvar,
}

impl SourceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kiwix => "Kiwix",
            Self::Wikipedia => "Wikipedia",
            Self::Searxng => "SearXNG",
            Self::Brave => "Brave Search",
        }
    }

    fn is_encyclopedia(self) -> bool {
        matches!(self, Self::Kiwix | Self::Wikipedia)
    }
}

impl Errand {
    /// The same for an article whichever source found it, because its age is told from its expiry.
    fn shelf_life(&self) -> Duration {
        let is_on_wikipedia = matches!(&self.task, Task::Read(lead) if lead.is_on_wikipedia());
        if self.source.is_encyclopedia() || is_on_wikipedia { 7 * DAY } else { DAY }
    }
}

impl Staff {
    fn allowed(&self) -> impl Iterator<Item = (SourceKind, &Arc<Desk>)> {
        let desks = self.desks.iter().map(|(kind, desk)| (*kind, desk));
        desks.filter(|(kind, _)| *kind == SourceKind::Kiwix || self.preferences.web == Some(true))
    }
}

fn open(kind: SourceKind, settings: &[&str]) -> Result<Box<dyn Source>, Trouble> {
    Ok(match kind {
        SourceKind::Kiwix => Box::new(Kiwix::new(settings[0])?),
        SourceKind::Wikipedia => Box::new(Wikipedia::new(settings[0], settings.get(1).copied())?),
        SourceKind::Searxng => Box::new(Searxng::new(settings[0])?),
        SourceKind::Brave => Box::new(Brave::new(settings[0])?),
    })
}

impl Researcher {
    pub fn new(preferences: &Preferences) -> Result<Self> {
        let researcher = Self::default();
        researcher.change(preferences, || Ok(()))?;
        Ok(researcher)
    }

    /// Takes effect only if every source can be made from it and `save` succeeds.
    pub fn change(&self, change: &Preferences, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut staff = self.0.lock();
        let preferences = staff.preferences.changed_by(change);
        let wikipedia = given(&preferences.wikipedia).unwrap_or(Wikipedia::ADDRESS);
        let wanted = [
            (SourceKind::Kiwix, Vec::from_iter(given(&preferences.kiwix))),
            (SourceKind::Wikipedia, [wikipedia].into_iter().chain(given(&preferences.contact)).collect()),
            (SourceKind::Searxng, Vec::from_iter(given(&preferences.searxng))),
            (SourceKind::Brave, Vec::from_iter(preferences.key())),
        ];
        let mut desks = BTreeMap::new();
        for (kind, settings) in wanted.into_iter().filter(|(_, settings)| !settings.is_empty()) {
            let desk = match staff.desks.get(&kind).filter(|desk| desk.settings == settings) {
                Some(desk) => desk.clone(),
                None => Arc::new(Desk {
                    source: open(kind, &settings).context(kind.name())?,
                    settings: settings.into_iter().map(str::to_owned).collect(),
                    pause: Mutex::default(),
                    callers: Mutex::default(),
                    freed: Condvar::new(),
                }),
            };
            desks.insert(kind, desk);
        }
        save()?;
        *staff = Staff { preferences, desks };
        Ok(())
    }

    pub fn preferences(&self) -> Preferences {
        self.0.lock().preferences.clone()
    }

    /// Those that may be asked.
    pub fn sources(&self) -> Vec<SourceKind> {
        self.0.lock().allowed().map(|(kind, _)| kind).collect()
    }

    /// The searches for `queries`, each with how many of its leads to read.
    ///
    /// Search engines are asked only for what somebody waits for, and once. A table in another language asks the
    /// English encyclopedias for the shortest query, which is likeliest to be a bare name.
    pub fn plan(&self, queries: &[String], language: Language, awaited: bool, fresh: bool) -> Vec<(Errand, usize)> {
        let shortest = queries.iter().take(2).min_by_key(|terms| terms.len());
        let mut searches = Vec::new();
        for (rank, terms) in queries.iter().enumerate() {
            let leads = awaited && rank == 0;
            for source in self.sources() {
                let mut search = |language, depth| {
                    searches
                        .push((Errand { source, task: Task::Search { terms: terms.clone(), language }, fresh }, depth));
                };
                if source.is_encyclopedia() {
                    search(language, if leads { 2 } else { 1 });
                    if language != Language::ENGLISH && (!awaited || Some(terms) == shortest) {
                        search(Language::ENGLISH, 1);
                    }
                } else if leads {
                    search(language, WEBSITES_READ);
                }
            }
        }
        searches
    }

    /// Blocks for as long as the source takes.
    pub fn run(&self, errand: &Errand, library: &Library, report: &mut dyn FnMut(Report)) {
        let allowed = || self.0.lock().allowed().find(|(kind, _)| *kind == errand.source).map(|(_, desk)| desk.clone());
        let expires = SystemTime::now() + errand.shelf_life();
        // What was fetched within the last minutes expires within as many minutes of what is fetched now.
        let needed_until = if errand.fresh { expires - STAYS_FRESH } else { SystemTime::now() };
        let is_cached = matches!(&errand.task, Task::Read(lead) if library.has_fresh(&lead.address, needed_until));
        let Some(desk) = allowed().filter(|_| !is_cached) else { return report(Report::Needless) };
        let last = desk.call(|source| match &errand.task {
            // The owner may have changed their mind while this waited for its turn.
            _ if !allowed().is_some_and(|current| Arc::ptr_eq(&current, &desk)) => Ok(Report::Needless),
            Task::Search { terms, language } => {
                report(Report::Sent);
                source.search(terms, *language, errand.fresh).map(Report::Found)
            }
            Task::Read(lead) => source.read(lead).map(|article| Report::Read { article: Box::new(article), expires }),
        });
        report(last.unwrap_or_else(Report::Failed));
    }
}

impl Desk {
    /// Keeps to the source's pause and to its number of callers, whichever tables they come from.
    fn call(&self, ask: impl FnOnce(&dyn Source) -> Result<Report, Trouble>) -> Result<Report, Trouble> {
        let pause = self.pause.lock().clone();
        if let Some((until, trouble)) = pause {
            match until.saturating_duration_since(Instant::now()) {
                left if left <= WORTH_SLEEPING => std::thread::sleep(left),
                _ => return Err(trouble),
            }
        }
        let mut callers = self.callers.lock();
        self.freed.wait_while(&mut callers, |callers| *callers >= AT_ONCE);
        *callers += 1;
        drop(callers);
        // Fetched pages go through parsers that are not ours.
        let answer = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| ask(&*self.source)));
        *self.callers.lock() -= 1;
        self.freed.notify_one();
        answer.unwrap_or(Err(Trouble::PageWithoutText)).inspect_err(|trouble| {
            if let Some(wait) = trouble.retry_after() {
                *self.pause.lock() = Some((Instant::now() + wait, trouble.clone()));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::Secret;
    use super::*;

    fn set_up() -> Preferences {
        let address = || Some("http://127.0.0.1:9".to_owned());
        let brave_key = Some(Secret("sesame".into()));
        Preferences { searxng: address(), kiwix: address(), wikipedia: address(), brave_key, ..Preferences::default() }
    }

    fn web(on: bool) -> Preferences {
        Preferences { web: Some(on), ..Preferences::default() }
    }

    #[test]
    fn only_kiwix_is_asked_without_a_yes() {
        assert_eq!(Researcher::new(&Preferences::default()).unwrap().sources(), []);
        let researcher = Researcher::new(&set_up()).unwrap();
        assert_eq!(researcher.sources(), [SourceKind::Kiwix]);
        researcher.change(&web(true), || Ok(())).unwrap();
        assert_eq!(researcher.sources().len(), 4);
        researcher.change(&web(false), || Ok(())).unwrap();
        assert_eq!(researcher.sources(), [SourceKind::Kiwix]);
    }

    #[test]
    fn a_bad_setting_changes_nothing_and_no_message_shows_the_key() {
        let researcher = Researcher::new(&set_up()).unwrap();
        let change = Preferences { brave_key: Some(Secret("open sesame".into())), ..web(true) };
        let error = researcher.change(&change, || panic!("saved")).unwrap_err();
        assert!(format!("{error:#}").starts_with("Brave Search: the key"));
        assert!(!format!("{error:?}{change:?}").contains("sesame"));
        assert_eq!(researcher.preferences(), set_up());
    }

    #[test]
    fn an_article_keeps_as_long_whichever_source_found_it() {
        let keeps = |source, address: &str| {
            let lead = Lead { title: String::new(), address: address.into(), language: Language::ENGLISH, date: None };
            Errand { source, task: Task::Read(lead), fresh: true }.shelf_life()
        };
        let article = "https://en.wikipedia.org/wiki/Oslo";
        assert_eq!(keeps(SourceKind::Searxng, article), keeps(SourceKind::Wikipedia, article));
        assert_eq!(keeps(SourceKind::Searxng, "https://blog.example/Oslo"), DAY);
    }

    #[test]
    fn search_engines_get_one_query_and_english_gets_the_name() {
        let preferences = Preferences { kiwix: None, brave_key: None, web: Some(true), ..set_up() };
        let planned = |awaited, queries: &[&str]| {
            let queries: Vec<_> = queries.iter().map(|terms| terms.to_string()).collect();
            let plan = Researcher::new(&preferences).unwrap().plan(&queries, Language::GERMAN, awaited, false);
            let describe = |(errand, _): (Errand, usize)| match errand.task {
                Task::Search { terms, language } => format!("{} {language} {terms}", errand.source.name()),
                Task::Read(_) => unreachable!(),
            };
            plan.into_iter().map(describe).collect::<Vec<_>>()
        };
        assert_eq!(planned(false, &["Oslo"]), ["Wikipedia de Oslo", "Wikipedia en Oslo"]);
        assert_eq!(
            planned(true, &["Oslo Hafen", "Oslo"]),
            ["Wikipedia de Oslo Hafen", "SearXNG de Oslo Hafen", "Wikipedia de Oslo", "Wikipedia en Oslo"]
        );
    }
}
