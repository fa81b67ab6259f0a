//! Takes back a contribution when the table has meanwhile made it itself.

use std::time::Duration;

use kibitz_gates::Id;

use super::Table;
use super::conversation::Place;
use super::draft::Draft;
use crate::sense::{Cause, DIRECT_RESPONSE, Exchange, Line, Trait};

/// Later talk is about something else, whatever words it shares with a card.
const SETTLES_WITHIN: Duration = Duration::from_secs(60);
/// Heard speech runs several people's turns together, so a line is read in stretches of this many sentences.
const STRETCH: usize = 3;
const STRETCHES_READ: usize = 3;

impl Table {
    pub(super) fn drop_what_is_settled(&mut self) {
        for id in self.drafts_that(|draft| draft.is_open() && self.now < draft.about + SETTLES_WITHIN) {
            let Some(Draft { cause: Some((cause, place)), language, .. }) = self.drafts.get(&id) else { continue };
            match cause {
                _ if cause.is_settled_by(&self.conversation.after(*place), *language) => self.withdraw(id),
                Cause::FalseClaim(_) => self.read_responses(id, *place, Trait::Disputes),
                Cause::Question { .. } => self.read_responses(id, *place, Trait::Answers),
                Cause::Distress | Cause::Choice | Cause::Fact(_) => {}
            }
        }
    }

    pub(super) fn take_response(&mut self, id: Id, settles: bool) {
        let Some(draft) = self.drafts.get_mut(&id).filter(|draft| draft.is_open()) else { return };
        draft.responses_read += 1;
        if settles {
            self.withdraw(id);
        }
    }

    /// Nothing is said while a line may yet turn out to have said it.
    pub(super) fn is_reading_responses(&self) -> bool {
        self.drafts.values().any(|draft| draft.is_open() && draft.responses_read < draft.responses)
    }

    fn read_responses(&mut self, id: Id, place: Place, settling: Trait) {
        let exchanges = self.exchanges_after(place);
        let Some(draft) = self.drafts.get_mut(&id) else { return };
        for exchange in exchanges.into_iter().skip(draft.responses) {
            draft.responses += 1;
            self.effects.jobs.push(self.workshop.read_response(&draft.ticket, id, exchange, settling, draft.language));
        }
    }

    /// The sentence at `place` with each of the first stretches of talk after it.
    fn exchanges_after(&self, place: Place) -> Vec<Exchange> {
        let mut turns: Vec<_> = self.conversation.newest_first().take_while(|turn| turn.id >= place.turn).collect();
        turns.reverse();
        let mut lines = turns.iter().take(1 + DIRECT_RESPONSE).filter_map(|turn| turn.line.as_ref());
        let Some((said, rest)) = lines.next().and_then(|own| own.sentences.get(place.sentence..)?.split_first()) else {
            return Vec::new();
        };
        let stretches = rest.chunks(STRETCH).chain(lines.flat_map(|line| line.sentences.chunks(STRETCH)));
        stretches.take(STRETCHES_READ).map(|it| Exchange { first: said.text.clone(), second: Line::join(it) }).collect()
    }
}
