//! Speech to words, with the guards that Parakeet needs.

use std::fs;

use anyhow::{Result, ensure};
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::features::{HOP, log_mel};
use super::transcript::{Piece, Transcript};
use super::transducer::{SUBSAMPLING, Transducer};
use super::vocabulary::Vocabulary;
use super::{KNOWN_WORDS, SAMPLE_RATE, known_clip, millis, sanitised};
use crate::language::Language;

/// The encoder's table of positions ends here.
const LONGEST_CLIP: usize = millis(32_000);
const SHORTEST_CLIP: usize = millis(100);

pub struct Recognizer {
    transducer: Transducer,
    vocabulary: Vocabulary,
}

impl Recognizer {
    /// The words in a clip of at most 32 s; none if it is only noise. `language` is the table's, once that is known.
    pub fn transcribe(&self, samples: &[f32], language: Option<Language>) -> Result<Transcript> {
        ensure!(samples.len() <= LONGEST_CLIP, "the clip is longer than 32 s; cut it into segments first");
        let samples: Vec<f32> = samples.iter().copied().map(sanitised).collect();
        if samples.len() < SHORTEST_CLIP {
            return Ok(Transcript::default());
        }
        let _ = language;
        let seconds = |step: usize| (step * SUBSAMPLING * HOP).min(samples.len()) as f32 / SAMPLE_RATE as f32;
        let emissions = self.transducer.run(&log_mel(&samples), &self.vocabulary)?;
        let pieces = emissions.iter().map(|emission| Piece {
            text: self.vocabulary.text(emission.choice.id),
            start: seconds(emission.steps.start),
            end: seconds(emission.steps.end),
            probability: emission.choice.probability,
        });
        Ok(Transcript::from_pieces(&pieces.collect::<Vec<_>>()))
    }
}

impl Loadable for Recognizer {
    fn load(model: &Model, store: &Store) -> Result<Self, BoxError> {
        let path = model.dir.join("tokens.txt");
        let tokens = fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(Self { vocabulary: Vocabulary::parse(&tokens)?, transducer: Transducer::load(&model.dir, store)? })
    }

    fn check(&self) -> Result<(), BoxError> {
        let heard = self.transcribe(&known_clip()?, None)?.text;
        if heard.trim_end_matches(['.', '!']).eq_ignore_ascii_case(KNOWN_WORDS) {
            return Ok(());
        }
        Err(format!("it hears \"{heard}\" in a test clip that says \"{KNOWN_WORDS}\"").into())
    }
}
