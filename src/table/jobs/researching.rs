//! The work of research: trips to the network, and the indexing of what they bring.

use std::sync::Arc;

use kibitz_gates::Id;

use super::{Outcome, Workshop};
use crate::knowledge::{Adding, STEP};
use crate::research::sources::Trouble;
use crate::research::{Errand, Report, Researcher};
use crate::table::Faculties;
use crate::table::research::Waiter;
use crate::work::{Job, Priority, Step, Ticket};

/// An errand that is about to leave. It waits on the network, so it gets a thread and not the scheduler.
pub struct Trip {
    faculties: Arc<Faculties>,
    researcher: Arc<Researcher>,
    pub id: Id,
    errand: Errand,
}

impl Trip {
    pub fn start(self, tell: impl Fn(Outcome) + Clone + Send + 'static) {
        let Self { faculties, researcher, id, errand } = self;
        let about = errand.clone();
        let report = move |report| tell(Outcome::Reported { id, errand: about.clone(), report });
        let mut from_afar = report.clone();
        let run = move || researcher.run(&errand, faculties.sense.library(), &mut from_afar);
        if let Err(error) = std::thread::Builder::new().name("research".into()).spawn(run) {
            report(Report::Failed(Trouble::Unreachable { detail: error.to_string() }));
        }
    }
}

impl Workshop {
    pub fn trip(&self, researcher: &Arc<Researcher>, id: Id, errand: Errand) -> Trip {
        Trip { faculties: self.faculties.clone(), researcher: researcher.clone(), id, errand }
    }

    /// Up to `steps` steps of `adding`, which comes back unless they were its last.
    pub fn index(
        &self,
        ticket: &Ticket,
        id: Id,
        adding: Adding,
        mut steps: u32,
        skimmed_for: Option<Waiter>,
    ) -> Job<Outcome> {
        let mut adding = Some(adding);
        Job::new(Priority::Background, ticket, move || {
            steps = steps.saturating_sub(1);
            let rest = match adding.as_mut().map(Adding::step).transpose() {
                Ok(Some(progress)) if !progress.is_finished() && steps > 0 => {
                    return Step { output: None, cost: STEP, last: false };
                }
                stepped => stepped.map(|progress| adding.take_if(|_| progress.is_some_and(|it| !it.is_finished()))),
            };
            Step::last(Outcome::Indexed { id, skimmed_for, rest }, STEP)
        })
    }
}
