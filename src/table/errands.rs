//! Sends out the agenda's errands, has what they bring indexed, and tells the room of both.

use std::collections::{BTreeMap, VecDeque};

use kibitz_gates::{Id, Mode};

use super::Table;
use super::protocol::{Event, Query, Research, SourceTrouble, seconds};
use super::research::Waiter;
use crate::knowledge::Adding;
use crate::research::{Agenda, Errand, Report, SourceKind, Task};

/// Articles that wait to be indexed. The oldest that nothing waits for makes room.
const MAX_UNREAD: usize = 24;
/// How deep a claim's first article is indexed before the judge sees it. With too few of its sentences, one that seems
/// to refute the claim is there, and the one that supports it is not.
const FIRST_SKIM: u32 = 3;
/// Far more than a day of talk causes.
const MAX_QUERIES: usize = 10_000;

#[derive(Default)]
pub(super) struct Errands {
    pub agenda: Agenda<Waiter>,
    unread: Vec<Unread>,
    /// Those of this sitting.
    queries: VecDeque<Query>,
    troubles: BTreeMap<SourceKind, SourceTrouble>,
}

struct Unread {
    /// That of the errand that fetched it.
    id: Id,
    title: String,
    address: String,
    /// `None` while a step is under way.
    adding: Option<Adding>,
    /// The waiters for whom its most fitting sentences have been indexed.
    skimmed: Vec<Waiter>,
}

impl Table {
    pub(super) fn order(&mut self, queries: &[String], waiter: Option<Waiter>, fresh: bool) {
        for (search, depth) in self.researcher.plan(queries, self.language(), waiter.is_some(), fresh) {
            self.errands.agenda.want(self.now, search, depth, waiter);
        }
    }

    /// Follows every input.
    pub(super) fn research(&mut self) {
        self.attend_to_waits();
        if self.mode() == Mode::Wake {
            self.errands.agenda.drop_topics();
        }
        for (id, errand) in self.errands.agenda.due(self.now) {
            self.effects.trips.push(self.workshop.trip(&self.researcher, id, errand));
        }
        self.index_next();
    }

    pub(super) fn take_report(&mut self, id: Id, errand: Errand, report: Report) {
        let (at, source) = (seconds(self.now), errand.source.name());
        let shown = self.research_state();
        match report {
            Report::Sent => {
                let Task::Search { terms, language } = errand.task else { return };
                let query = Query { at, source, terms, language };
                self.errands.queries.drain(..self.errands.queries.len().saturating_sub(MAX_QUERIES - 1));
                self.errands.queries.push_back(query.clone());
                self.emit(Event::Query(query));
            }
            Report::Found(leads) => {
                self.errands.troubles.remove(&errand.source);
                self.errands.agenda.done(self.now, id, leads);
            }
            Report::Read { article, expires } => {
                self.errands.agenda.done(self.now, id, Vec::new());
                let (title, address) = (article.title.clone(), article.address.clone());
                let adding = Some(self.workshop.faculties.sense.library().add(*article, expires));
                self.shelve(Unread { id, title, address, adding, skimmed: Vec::new() });
            }
            Report::Needless => self.errands.agenda.done(self.now, id, Vec::new()),
            Report::Failed(trouble) => {
                self.errands.agenda.failed(self.now, id, &trouble);
                let trouble = SourceTrouble { source, message: trouble.to_string(), cause: trouble };
                self.errands.troubles.insert(errand.source, trouble.clone());
                self.emit(Event::Trouble { at, trouble });
            }
        }
        if self.research_state() != shown {
            self.emit(Event::State(self.state()));
        }
    }

    fn shelve(&mut self, article: Unread) {
        let Errands { agenda, unread, .. } = &mut self.errands;
        unread.push(article);
        if unread.len() > MAX_UNREAD {
            let dropped = unread.remove(unread.iter().position(|it| agenda.waiters(it.id).is_empty()).unwrap_or(0));
            agenda.forget(dropped.id);
        }
    }

    /// One job at a time, so that each can go to the article that is needed most just then.
    fn index_next(&mut self) {
        let Errands { agenda, unread, .. } = &mut self.errands;
        if unread.iter().any(|article| article.adding.is_none()) {
            return;
        }
        let to_skim_for = |article: &Unread| {
            let is_next = |waiter| agenda.waiters(article.id).contains(waiter) && !article.skimmed.contains(waiter);
            self.waits.iter().rfind(|wait| is_next(&wait.waiter))
        };
        let urgency = |article: &&mut Unread| (to_skim_for(article).is_some(), !agenda.waiters(article.id).is_empty());
        let Some(article) = unread.iter_mut().rev().max_by_key(urgency) else { return };
        let Some(mut adding) = article.adding.take() else { return };
        let wait = to_skim_for(article);
        if let Some(wait) = wait {
            adding.put_first(&format!("{} {}", wait.claim.text, wait.queries.join(" ")));
        }
        let (waiter, is_first) = (wait.map(|wait| wait.waiter), wait.is_some_and(|wait| !wait.has_had_news));
        let steps = if is_first { FIRST_SKIM } else { 1 };
        self.effects.jobs.push(self.workshop.index(&self.ticket, article.id, adding, steps, waiter));
    }

    /// `rest` is what is left to index of the article.
    pub(super) fn take_indexed(&mut self, id: Id, skimmed_for: Option<Waiter>, rest: anyhow::Result<Option<Adding>>) {
        let Some(index) = self.errands.unread.iter().position(|article| article.id == id) else { return };
        let mut has_news = Vec::from_iter(skimmed_for);
        match rest {
            Ok(Some(adding)) => {
                self.errands.unread[index].adding = Some(adding);
                self.errands.unread[index].skimmed.extend(skimmed_for);
            }
            ended => {
                let Unread { title, address, .. } = self.errands.unread.remove(index);
                has_news.extend(self.errands.agenda.waiters(id).iter().filter(|waiter| !self.reads_for(**waiter)));
                self.waits.iter_mut().for_each(|wait| wait.may_have_news = true);
                match ended {
                    Ok(_) => self.emit(Event::Indexed { at: seconds(self.now), title, address }),
                    Err(error) => self.complain(&error.context("cannot index a researched article")),
                }
                self.emit(Event::State(self.state()));
            }
        }
        for wait in self.waits.iter_mut().filter(|wait| has_news.contains(&wait.waiter)) {
            (wait.has_news, wait.has_had_news) = (true, true);
        }
    }

    fn unread_for(&self, waiter: Waiter) -> impl Iterator<Item = &Unread> {
        self.errands.unread.iter().filter(move |article| self.errands.agenda.waiters(article.id).contains(&waiter))
    }

    pub(super) fn reads_for(&self, waiter: Waiter) -> bool {
        self.unread_for(waiter).next().is_some()
    }

    pub(super) fn has_to_skim_for(&self, waiter: Waiter) -> bool {
        self.unread_for(waiter).any(|article| !article.skimmed.contains(&waiter))
    }

    /// After a change of sources, neither their trouble nor what they did not find holds any more.
    pub(super) fn start_research_afresh(&mut self) {
        self.errands.agenda.clear();
        self.errands.troubles.clear();
    }

    /// For jobs that will never report back.
    pub(super) fn abandon_research(&mut self) {
        self.errands.agenda.clear();
        self.errands.unread.clear();
        self.waits.clear();
    }

    pub(super) fn forget_research(&mut self) {
        self.abandon_research();
        if !std::mem::take(&mut self.errands.queries).is_empty() {
            self.emit(self.queries());
        }
    }

    pub(super) fn queries(&self) -> Event {
        Event::Queries { at: seconds(self.now), queries: self.errands.queries.iter().cloned().collect() }
    }

    pub(super) fn research_state(&self) -> Research {
        let preferences = self.researcher.preferences();
        Research {
            has_brave_key: preferences.key().is_some(),
            web: preferences.web,
            contact: preferences.contact.unwrap_or_default(),
            searxng: preferences.searxng.unwrap_or_default(),
            kiwix: preferences.kiwix.unwrap_or_default(),
            sources: self.researcher.sources().into_iter().map(SourceKind::name).collect(),
            reading: self.errands.unread.iter().map(|article| article.title.clone()).collect(),
            troubles: self.errands.troubles.values().cloned().collect(),
        }
    }
}
