//! From sound or cues to lines of the conversation.

use std::time::Duration;

use anyhow::Result;
use kibitz_gates::{Event as GateEvent, Time};

use super::Table;
use super::conversation::Turn;
use super::protocol::{Event, HeardWord, seconds};
use crate::ears::{Listener, SAMPLE_RATE, Sound};
use crate::sense;
use crate::subtitles::Cue;

/// A word heard with less confidence may well have been another.
const SURE: f32 = 0.45;
/// Names are garbled far more often than other words, and one garbled name looks just like a wrong one.
const SURE_OF_A_NAME: f32 = 0.7;

#[derive(Default)]
pub(super) struct Hearing {
    /// Made when the first sound arrives.
    pub listener: Option<Listener>,
    /// When the last sample that it took sounded.
    heard_until: Time,
}

pub(super) struct Utterance {
    pub start: Time,
    pub end: Time,
    pub speaker: Option<String>,
    pub text: String,
    /// Empty for a cue.
    pub words: Vec<HeardWord>,
}

impl From<Cue> for Utterance {
    fn from(Cue { start, end, speaker, text }: Cue) -> Self {
        Self { start, end, speaker, text, words: Vec::new() }
    }
}

pub(super) fn length_of(samples: u64) -> Duration {
    Duration::from_secs(samples) / SAMPLE_RATE
}

impl Table {
    pub(super) fn listen(&mut self, samples: &[f32]) -> Result<()> {
        let listener = match &mut self.hearing.listener {
            Some(listener) => listener,
            none => none.insert(Listener::new(self.workshop.faculties.vad()?)),
        };
        let (sounds, position) = (listener.push(samples)?, listener.position());
        self.hearing.heard_until = self.now;
        self.take_sounds(sounds, position);
        Ok(())
    }

    pub(super) fn stop_listening(&mut self) {
        if let Some(listener) = &mut self.hearing.listener {
            let (sounds, position) = (listener.flush(), listener.position());
            self.take_sounds(sounds, position);
        }
    }

    fn take_sounds(&mut self, sounds: Vec<Sound>, position: u64) {
        // Counting back from the newest sample keeps times right across a mute or a stalled network.
        let heard_until = self.hearing.heard_until;
        let time_of = |sample: u64| heard_until.saturating_sub(length_of(position.saturating_sub(sample)));
        for sound in sounds {
            match sound {
                Sound::VoiceStarted { sample } => self.voice(true, time_of(sample)),
                Sound::VoiceStopped { sample } => self.voice(false, time_of(sample)),
                Sound::Segment(segment) => {
                    self.backlog += 1;
                    let start = time_of(segment.start);
                    let names = self.seated.iter().map(|persona| persona.name.clone()).collect();
                    self.start(self.workshop.transcribe(&self.ticket, segment, start, names));
                }
            }
        }
    }

    pub(super) fn voice(&mut self, active: bool, at: Time) {
        self.emit(Event::Voice { at: seconds(at), active });
        self.for_gates.push(if active { GateEvent::VoiceStarted } else { GateEvent::VoiceStopped { since: at } });
    }

    pub(super) fn hear(&mut self, Utterance { start, end, speaker, text, words }: Utterance) {
        self.note_language(&text);
        self.conversation.note_activity(self.now);
        let id = self.new_id();
        let capitals_mark_names = sense::capitals_mark_names(self.language());
        let needed = |text: &str| {
            if capitals_mark_names && text.starts_with(char::is_uppercase) { SURE_OF_A_NAME } else { SURE }
        };
        let unsure =
            words.iter().filter(|word| word.confidence < needed(&word.text)).map(|word| word.text.clone()).collect();
        let turn = Turn { id, start, end, speaker, text, unsure: (!words.is_empty()).then_some(unsure), line: None };
        self.emit(Event::Heard {
            id,
            start: seconds(start),
            end: seconds(end),
            speaker: turn.speaker.clone(),
            text: turn.text.clone(),
            language: self.language(),
            words,
        });
        self.attend(turn);
    }

    pub(super) fn note_language(&mut self, text: &str) {
        let before = self.language();
        self.votes.count(text);
        if self.language() != before {
            self.emit(Event::State(self.state()));
        }
    }
}
