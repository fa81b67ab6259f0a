//! Speech to words, with the guards that Parakeet needs.

use std::fs;

use anyhow::{Result, ensure};
use kibitz_models::{BoxError, Loadable, Model, Store};

use super::features::{HOP, log_mel};
use super::transcript::{Piece, Transcript};
use super::transducer::{Emission, SUBSAMPLING, Transducer};
use super::vocabulary::{self, Vocabulary};
use super::{KNOWN_WORDS, SAMPLE_RATE, known_clip, millis, sanitised};

/// The encoder's table of positions ends here.
const LONGEST_CLIP: usize = millis(32_000);
const SHORTEST_CLIP: usize = millis(100);
/// Less than one step of 16-bit sound.
const DIGITAL_SILENCE: f32 = 1e-5;
/// The model may place a word this long before it sounds. A lead-in ends in more silence than that.
const EARLY_WORD: usize = millis(160);

pub struct Recognizer {
    transducer: Transducer,
    vocabulary: Vocabulary,
}

impl Recognizer {
    /// The words in a clip of at most 32 s; none if it is only noise.
    pub fn transcribe(&self, samples: &[f32]) -> Result<Transcript> {
        self.transcribe_after(&[], samples, &[])
    }

    /// The words in `samples`, heard as the sequel of `lead_in`.
    ///
    /// Parakeet cannot be told the language, and often guesses wrong on a short clip. The speech before the clip keeps
    /// it to the table's language, and lets a sentence go on across a pause. `names` get the benefit of the doubt.
    pub fn transcribe_after(&self, lead_in: &[f32], samples: &[f32], names: &[String]) -> Result<Transcript> {
        ensure!(
            lead_in.len() + samples.len() <= LONGEST_CLIP,
            "the clip is longer than 32 s; cut it into segments first"
        );
        // Parakeet returns nothing for a clip that ends in zeros.
        let sounding = samples.iter().rposition(|sample| sample.abs() > DIGITAL_SILENCE).map_or(0, |last| last + 1);
        if sounding < SHORTEST_CLIP {
            return Ok(Transcript::default());
        }
        let mut transcript = self.decode(lead_in, &samples[..sounding], names)?;
        if transcript.words.is_empty() {
            // It also drops a clip now and then for no reason but its framing.
            let other_start: &[f32] = if lead_in.is_empty() { &samples[..SHORTEST_CLIP] } else { &[] };
            transcript = self.decode(other_start, &samples[..sounding], names)?;
        }
        Ok(if vocabulary::is_humming(&transcript) { Transcript::default() } else { transcript })
    }

    fn decode(&self, lead_in: &[f32], samples: &[f32], names: &[String]) -> Result<Transcript> {
        let clip: Vec<f32> = lead_in.iter().chain(samples).copied().map(sanitised).collect();
        let position = |step: usize| (step * SUBSAMPLING * HOP).min(clip.len());
        let seconds = |step: usize| position(step).saturating_sub(lead_in.len()) as f32 / SAMPLE_RATE as f32;
        let emissions = self.transducer.run(&log_mel(&clip), &self.vocabulary, names)?;
        let starts_own_word = |emission: &&Emission| {
            position(emission.steps.start) + EARLY_WORD >= lead_in.len()
                && self.vocabulary.text(emission.choice.id).starts_with(' ')
        };
        let pieces =
            emissions.iter().skip_while(|emission| !lead_in.is_empty() && !starts_own_word(emission)).map(|emission| {
                Piece {
                    text: self.vocabulary.text(emission.choice.id),
                    start: seconds(emission.steps.start),
                    end: seconds(emission.steps.end),
                    probability: emission.choice.probability,
                }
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
        let heard = self.transcribe(&known_clip()?)?.text;
        if heard.trim_end_matches(['.', '!']).eq_ignore_ascii_case(KNOWN_WORDS) {
            return Ok(());
        }
        Err(format!("it hears \"{heard}\" in a test clip that says \"{KNOWN_WORDS}\"").into())
    }
}
