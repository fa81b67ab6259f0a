//! What was said in this sitting. It lives in RAM only.

use std::collections::VecDeque;
use std::time::Duration;

use kibitz_gates::{Id, Mode, Time};

use crate::language::{Language, sentences};
use crate::sense::{Claim, Line, Sentence};

const SITTING_ENDS_AFTER: Duration = Duration::from_secs(30 * 60);
const WAKE_MODE_MEMORY: Duration = Duration::from_secs(60);
/// Some hours of lively talk.
const MAX_TURNS: usize = 4000;
const CONTEXT_SENTENCES: usize = 5;

pub(super) struct Turn {
    pub id: Id,
    pub start: Time,
    pub end: Time,
    pub speaker: Option<String>,
    pub text: String,
    /// For heard speech: the words that the recogniser was unsure of.
    pub unsure: Option<Vec<String>>,
    /// Present once it has been read.
    pub line: Option<Line>,
}

/// One sentence of one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub turn: Id,
    pub sentence: usize,
}

#[derive(Default)]
pub(super) struct Conversation {
    turns: VecDeque<Turn>,
    /// When someone last spoke or typed, while a sitting lasts.
    last_active: Option<Time>,
}

impl Conversation {
    pub fn note_activity(&mut self, now: Time) {
        self.last_active = Some(now);
    }

    pub fn push(&mut self, turn: Turn) {
        if self.turns.len() == MAX_TURNS {
            self.turns.pop_front();
        }
        self.turns.push_back(turn);
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().rev()
    }

    pub fn turn(&self, id: Id) -> Option<&Turn> {
        self.newest_first().find(|turn| turn.id == id)
    }

    pub fn note_reading(&mut self, id: Id, line: Line) {
        if let Some(turn) = self.turns.iter_mut().rfind(|turn| turn.id == id) {
            turn.line = Some(line);
        }
    }

    /// `text` with the last sentences of the turns before `turn`.
    pub fn in_context(&self, text: &str, turn: Id, language: Language) -> Claim {
        let earlier = self.newest_first().filter(|earlier| earlier.id < turn);
        let sentences = earlier.flat_map(|earlier| sentences::split(&earlier.text, language).into_iter().rev());
        let mut before: Vec<String> = sentences.take(CONTEXT_SENTENCES).map(str::to_owned).collect();
        before.reverse();
        let unsure = self.turn(turn).and_then(|turn| turn.unsure.clone());
        Claim { text: text.to_owned(), before, unsure, setting: None }
    }

    /// What has been read since the sentence at `place`, oldest first, each with how many turns later it came.
    /// A turn of several sentences also counts as a whole.
    pub fn after(&self, place: Place) -> Vec<(usize, &Sentence)> {
        let turns = self.turns.range(self.turns.partition_point(|turn| turn.id < place.turn)..).enumerate();
        let mut later = Vec::new();
        for (distance, turn, line) in turns.filter_map(|(distance, turn)| Some((distance, turn, turn.line.as_ref()?))) {
            let skipped = if turn.id == place.turn { place.sentence + 1 } else { 0 };
            let whole = (skipped == 0 && line.sentences.len() > 1).then_some(&line.whole);
            later.extend(line.sentences.iter().skip(skipped).chain(whole).map(|sentence| (distance, sentence)));
        }
        later
    }

    pub fn next_expiry(&self, mode: Mode) -> Option<Time> {
        let oldest = self.turns.front().filter(|_| mode == Mode::Wake).map(|turn| turn.end + WAKE_MODE_MEMORY);
        oldest.or(self.last_active.map(|active| active + SITTING_ENDS_AFTER))
    }

    /// Drops what may no longer be kept. True if the sitting has just ended.
    pub fn expire(&mut self, now: Time, mode: Mode) -> bool {
        while mode == Mode::Wake && self.turns.pop_front_if(|turn| turn.end + WAKE_MODE_MEMORY <= now).is_some() {}
        let ended = self.last_active.take_if(|active| *active + SITTING_ENDS_AFTER <= now).is_some();
        if ended {
            self.turns.clear();
        }
        ended
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conversation(texts: &[&str]) -> Conversation {
        let mut conversation = Conversation::default();
        for (id, text) in (1..).zip(texts) {
            let end = Time::from_secs(40 * id);
            let text = text.to_string();
            conversation.push(Turn { id, start: end, end, speaker: None, text, unsure: None, line: None });
            conversation.note_activity(end);
        }
        conversation
    }

    #[test]
    fn wake_mode_forgets_a_line_after_a_minute_without_further_input() {
        let mut conversation = conversation(&["One.", "Two."]);
        let due = conversation.next_expiry(Mode::Wake).unwrap();
        assert_eq!(due, Time::from_secs(100));
        assert!(!conversation.expire(due, Mode::Wake));
        assert_eq!(conversation.newest_first().map(|turn| turn.id).collect::<Vec<_>>(), [2]);
    }

    #[test]
    fn a_sitting_ends_after_half_an_hour_of_silence() {
        let mut conversation = conversation(&["One.", "Two."]);
        let due = conversation.next_expiry(Mode::Ambient).unwrap();
        assert!(!conversation.expire(due - Duration::from_secs(1), Mode::Ambient) && conversation.turn(1).is_some());
        assert!(conversation.expire(due, Mode::Ambient) && conversation.turn(2).is_none());
        assert_eq!(conversation.next_expiry(Mode::Ambient), None);
    }

    #[test]
    fn the_context_is_what_came_before() {
        let claim =
            conversation(&["Hello there. Sit down.", "Thanks.", "Later."]).in_context("x", 3, Language::ENGLISH);
        assert_eq!(claim.before, ["Hello there.", "Sit down.", "Thanks."]);
    }
}
