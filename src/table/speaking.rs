//! Offers drafts to the gates, and does with them what the gates decide.

use kibitz_gates::{Action, Candidate, Decision, Event as GateEvent, Id, Reason};

use super::Table;
use super::draft::{Draft, Stage};
use super::jobs::Sound;
use super::protocol::{Event, seconds};

/// Past drafts are kept for thumbs, "source?" and to know what was said already.
const MAX_DRAFTS: usize = 256;

impl Table {
    /// Hands the gates all that has happened, until nothing more follows from it.
    pub(super) fn run_gates(&mut self) {
        loop {
            self.consult();
            self.play();
            if self.for_gates.is_empty() {
                return;
            }
        }
    }

    fn consult(&mut self) {
        let is_behind = self.backlog > 0 || self.is_reading_responses();
        let events = self.for_gates.drain(..).chain([GateEvent::Backlog(is_behind)]);
        for action in self.gates.handle_all(self.now, events) {
            match action {
                Action::Speak(id) => self.begin(id),
                Action::Yield(_) => self.fall_silent(),
                Action::Shelve(id, reason) => self.set_stage(id, Stage::Shelved(reason.to_string())),
                Action::Discard(id) => self.drop_draft(id),
                Action::WantRemark => self.look_for_remark(),
                Action::Explain(Decision { id, kind, reason, scores }) => {
                    let (at, speak, reason) = (seconds(self.now), reason.speaks(), reason.to_string());
                    self.emit(Event::Decision { id, at, kind, speak, reason, scores });
                }
            }
        }
    }

    pub(super) fn offer(&mut self, id: Id, draft: Draft, fit: f32) {
        let (kind, proven, eagerness) = (draft.content.kind, draft.content.proven, draft.persona.talkativeness);
        let fingerprint = draft.fingerprint(id);
        let candidate = Candidate { id, kind, about: draft.about, fingerprint, fit, proven, eagerness };
        self.for_gates.push(GateEvent::Offered(candidate));
        if let Some(oldest) = self.drafts.keys().next().copied().filter(|_| self.drafts.len() >= MAX_DRAFTS) {
            self.drop_draft(oldest);
            self.drafts.remove(&oldest);
        }
        self.drafts.insert(id, draft);
        self.render(id);
    }

    pub(super) fn drafts_that(&self, fits: impl Fn(&Draft) -> bool) -> Vec<Id> {
        self.drafts.iter().filter(|(_, draft)| fits(draft)).map(|(id, _)| *id).collect()
    }

    fn begin(&mut self, id: Id) {
        let Some(draft) = self.drafts.get(&id) else {
            return self.for_gates.push(GateEvent::SpeechEnded { delivered: true });
        };
        let kind = draft.content.kind;
        match draft.stage {
            Stage::Begun(_) => self.emit(Event::Resumed { id, at: seconds(self.now) }),
            _ => self.set_stage(id, Stage::Begun(self.now)),
        }
        self.open_mouth(id, kind);
        self.render(id);
    }

    fn set_stage(&mut self, id: Id, stage: Stage) {
        if let Some(draft) = self.drafts.get_mut(&id) {
            (draft.stage, draft.announced) = (stage, false);
            self.announce(id);
        }
    }

    /// A reply may begin to sound before it is written to its end. Its text is shown once it is.
    fn announce(&mut self, id: Id) {
        let Some(draft) = self.drafts.get_mut(&id).filter(|draft| draft.complete && !draft.announced) else { return };
        let event = match draft.stage.clone() {
            Stage::Begun(at) => Event::Spoke(draft.contribution(id, at)),
            Stage::Shelved(reason) => Event::Card { contribution: draft.contribution(id, self.now), reason },
            Stage::Waiting | Stage::Over => return,
        };
        draft.announced = true;
        self.emit(event);
    }

    /// Only the first clause is rendered ahead, as most drafts are never spoken.
    pub(super) fn render(&mut self, id: Id) {
        let Some(draft) = self.drafts.get_mut(&id) else { return };
        let wanted = match draft.stage {
            Stage::Waiting => draft.clauses.len().min(1),
            Stage::Begun(_) => draft.clauses.len(),
            Stage::Shelved(_) | Stage::Over => 0,
        };
        while draft.rendering < wanted {
            self.effects.jobs.push(self.workshop.render(id, draft, draft.clauses[draft.rendering].clone()));
            draft.rendering += 1;
        }
    }

    pub(super) fn take_sound(&mut self, id: Id, sound: Sound) {
        if let Some(draft) = self.drafts.get_mut(&id).filter(|draft| draft.is_open()) {
            draft.sounds.push(sound);
            self.for_gates.push(GateEvent::Ready(id));
        }
    }

    pub(super) fn extend_draft(&mut self, id: Id, clauses: Vec<String>, complete: bool) {
        if let Some(draft) = self.drafts.get_mut(&id).filter(|draft| !draft.complete) {
            draft.clauses.extend(clauses);
            draft.complete = complete;
            self.announce(id);
            self.render(id);
        }
    }

    /// The language model's wording replaces the template only if it is ready before the lull.
    pub(super) fn reword(&mut self, id: Id, clauses: Vec<String>, first: Sound) {
        if let Some(draft) = self.drafts.get_mut(&id).filter(|draft| draft.stage == Stage::Waiting) {
            (draft.clauses, draft.sounds) = (clauses, vec![first]);
        }
    }

    /// Takes back a draft that the table has made unnecessary, and its card.
    pub(super) fn withdraw(&mut self, id: Id) {
        self.for_gates.push(GateEvent::Cancelled(id));
        if self.drafts.get(&id).is_some_and(|draft| !matches!(draft.stage, Stage::Begun(_))) {
            self.emit(Event::Withdrawn { id, at: seconds(self.now), reason: Reason::Settled.to_string() });
            self.close_draft(id);
        }
        self.drop_draft(id);
    }

    /// Ends its jobs and its sound. One that was only waiting is not remembered.
    pub(super) fn drop_draft(&mut self, id: Id) {
        if self.mouth.saying() == Some(id) {
            self.fall_silent();
        }
        self.for_gates.push(GateEvent::Dropped(id));
        match self.drafts.get(&id).map(|draft| &draft.stage) {
            Some(Stage::Waiting) => drop(self.drafts.remove(&id)),
            _ => self.close_draft(id),
        }
    }

    pub(super) fn close_draft(&mut self, id: Id) {
        if let Some(draft) = self.drafts.get_mut(&id) {
            (draft.complete, draft.announced) = (true, draft.announced || draft.clauses.is_empty());
        }
        self.announce(id);
        if let Some(draft) = self.drafts.get_mut(&id) {
            (draft.stage, draft.sounds, draft.ticket) = (Stage::Over, Vec::new(), Default::default());
        }
    }
}
