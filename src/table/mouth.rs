//! Sends a draft's sound to the room, paced so that it can be stopped at once.

use std::time::Duration;

use kibitz_gates::{Event as GateEvent, Id, Kind, Time};

use super::draft::Draft;
use super::protocol::Event;
use super::{Output, Table};
use crate::{ears, voice};

const FRAMES_PER_SECOND: u32 = 25;
const FRAME: Duration = Duration::from_millis(1000 / FRAMES_PER_SECOND as u64);
/// A frame is sent when less than this is left to play, so the room never holds more than 200 ms.
const LEAD: Duration = Duration::from_millis(200).saturating_sub(FRAME);
/// A contribution cut off after this share of it has made its point.
const DELIVERED: f32 = 0.7;

#[derive(Default)]
pub(super) struct Mouth(Option<Speech>);

struct Speech {
    id: Id,
    /// The next frame of the clause that is being sent.
    frame: usize,
    /// When the room will have played all that was sent.
    sent_until: Time,
}

impl Mouth {
    pub fn saying(&self) -> Option<Id> {
        self.0.as_ref().map(|speech| speech.id)
    }
}

fn frames<T>(samples: &[T], rate: u32) -> std::slice::Chunks<'_, T> {
    samples.chunks((rate / FRAMES_PER_SECOND) as usize)
}

fn is_all_sent(draft: &Draft) -> bool {
    draft.complete && draft.played == draft.clauses.len()
}

impl Table {
    pub(super) fn open_mouth(&mut self, id: Id, kind: Kind) {
        self.emit(Event::SpeechStart { kind, rate: voice::SAMPLE_RATE });
        self.mouth.0 = Some(Speech { id, frame: 0, sent_until: self.now });
    }

    pub(super) fn play(&mut self) {
        let Some(speech) = &mut self.mouth.0 else { return };
        let Some(draft) = self.drafts.get_mut(&speech.id) else { return };
        while let Some(sound) = draft.sounds.get(draft.played) {
            let Some(frame) = frames(&sound.for_room, voice::SAMPLE_RATE).nth(speech.frame) else {
                (draft.played, speech.frame) = (draft.played + 1, 0);
                continue;
            };
            if speech.sent_until > self.now + LEAD {
                break;
            }
            self.effects.outputs.push(Output::Audio(frame.to_vec()));
            let for_ears = frames(&sound.for_ears, ears::SAMPLE_RATE).nth(speech.frame);
            if let Some((listener, frame)) = self.hearing.listener.as_mut().zip(for_ears) {
                listener.playing(frame);
            }
            speech.sent_until =
                speech.sent_until.max(self.now) + Duration::from_secs(frame.len() as u64) / voice::SAMPLE_RATE;
            speech.frame += 1;
        }
        if is_all_sent(draft) && self.now >= speech.sent_until {
            self.end_speech(false, true);
        }
    }

    pub(super) fn mouth_deadline(&self) -> Option<Time> {
        let speech = self.mouth.0.as_ref()?;
        let draft = self.drafts.get(&speech.id)?;
        match is_all_sent(draft) {
            true => Some(speech.sent_until),
            false => (draft.played < draft.sounds.len()).then(|| speech.sent_until.saturating_sub(LEAD)),
        }
    }

    /// Stops in the middle. The gates decide whether it tries again.
    pub(super) fn fall_silent(&mut self) {
        let Some((speech, draft)) = self.mouth.0.as_ref().and_then(|it| Some((it, self.drafts.get(&it.id)?))) else {
            return;
        };
        let letters = |clauses: &[String]| clauses.iter().map(String::len).sum::<usize>() as f32;
        let begun = draft.sounds.get(draft.played).map_or(0.0, |sound| {
            let share = speech.frame as f32 / frames(&sound.for_room, voice::SAMPLE_RATE).len().max(1) as f32;
            share * letters(&draft.clauses[draft.played..=draft.played])
        });
        let said = letters(&draft.clauses[..draft.played]) + begun;
        self.end_speech(true, draft.complete && said >= DELIVERED * letters(&draft.clauses));
    }

    fn end_speech(&mut self, interrupted: bool, delivered: bool) {
        let Some(Speech { id, .. }) = self.mouth.0.take() else { return };
        if let Some(listener) = self.hearing.listener.as_mut().filter(|_| interrupted) {
            listener.stop_playing();
        }
        self.emit(Event::SpeechStop { interrupted });
        self.for_gates.push(GateEvent::SpeechEnded { delivered });
        self.note_spoken(id);
        if delivered {
            self.close_draft(id);
        }
    }
}
