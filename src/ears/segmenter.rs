//! Cuts a stream into utterances, given how likely each frame is to be speech. No model, no I/O.

use std::fmt;
use std::ops::Range;

use super::{millis, power};

/// A voice starts at this probability of speech...
const STARTS_AT: f32 = 0.65;
/// ...and goes on at this one. With lower values, the murmur of a restaurant fills every lull.
const GOES_ON_AT: f32 = 0.45;
/// Detection lags the first syllable, and the recogniser drops one that has nothing before it.
const PRE_ROLL: usize = millis(400);
const CLOSING_SILENCE: usize = millis(400);
const SHORTEST_WORD: usize = millis(120);
const LONGEST_SEGMENT: usize = millis(20_000);
/// Longer than the silence inside a "t" or "p", so that a cut falls between words.
const CUT_WINDOW: usize = millis(160);
const LEAD_IN: usize = millis(2_400);
const LEAD_IN_KEPT: usize = millis(30_000);
const SHORT_SEGMENT: usize = millis(2_500);

/// What a listener noticed. Positions count samples since it began.
#[derive(Clone, Debug, PartialEq)]
pub enum Sound {
    VoiceStarted {
        sample: u64,
    },
    /// Reported once the silence has lasted, with the sample at which the voice ended. Its segment follows at once,
    /// unless the voice was too short to be a word.
    VoiceStopped {
        sample: u64,
    },
    Segment(Segment),
}

/// Speech with some of the room's sound before and after it.
#[derive(Clone, PartialEq)]
pub struct Segment {
    /// The position of `samples[0]`.
    pub start: u64,
    pub samples: Vec<f32>,
    /// The end of the segment before, if this one is short or follows it closely.
    pub lead_in: Vec<f32>,
    /// Where the voice is, in the same positions as `start`.
    pub speech: Range<u64>,
}

/// Leaves the sound out, so that it cannot reach a log.
impl fmt::Debug for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, samples, speech, .. } = self;
        write!(f, "Segment {{ start: {start}, {} samples, speech: {speech:?} }}", samples.len())
    }
}

#[derive(Default)]
pub struct Segmenter {
    /// The position of `kept[0]`.
    start: u64,
    kept: Vec<f32>,
    voice: Option<Voice>,
    /// The end of the last segment, and its position.
    last: Option<(Vec<f32>, u64)>,
}

struct Voice {
    /// The part that no segment has taken yet.
    speech: Range<u64>,
    voiced_samples: usize,
}

impl Segmenter {
    pub fn position(&self) -> u64 {
        self.start + self.kept.len() as u64
    }

    pub fn push(&mut self, frame: &[f32], probability: f32) -> Vec<Sound> {
        let from = self.position();
        self.kept.extend_from_slice(frame);
        let to = self.position();
        self.last.take_if(|(_, end)| to - *end > LEAD_IN_KEPT as u64);
        match &mut self.voice {
            None if probability >= STARTS_AT => {
                self.voice = Some(Voice { speech: from..to, voiced_samples: frame.len() });
                return vec![Sound::VoiceStarted { sample: from }];
            }
            None => self.keep_last(PRE_ROLL),
            Some(voice) if probability >= GOES_ON_AT => {
                voice.speech.end = to;
                voice.voiced_samples += frame.len();
            }
            Some(voice) if to - voice.speech.end >= CLOSING_SILENCE as u64 => return self.close(),
            Some(_) => {}
        }
        self.cut_if_too_long().map(Sound::Segment).into_iter().collect()
    }

    /// Ends the stream with its last `samples`. Sound that comes later gets no pre-roll from before the break.
    pub fn flush(&mut self, samples: &[f32]) -> Vec<Sound> {
        self.kept.extend_from_slice(samples);
        let sounds = self.close();
        self.keep_last(0);
        self.last = None;
        sounds
    }

    fn close(&mut self) -> Vec<Sound> {
        let Some(Voice { speech, voiced_samples }) = self.voice.take() else { return Vec::new() };
        let mut sounds = vec![Sound::VoiceStopped { sample: speech.end }];
        if voiced_samples >= SHORTEST_WORD && !speech.is_empty() {
            let (start, samples) = (self.start, self.kept.clone());
            let ending = (samples[samples.len().saturating_sub(LEAD_IN)..].to_vec(), self.position());
            let last = self
                .last
                .replace(ending)
                .filter(|(_, end)| samples.len() < SHORT_SEGMENT || start <= *end + PRE_ROLL as u64);
            // The pre-roll may reach back into the segment before, and nothing is to be heard twice.
            let lead_in = last
                .map(|(sound, end)| sound[..sound.len().saturating_sub(end.saturating_sub(start) as usize)].to_vec());
            sounds.push(Sound::Segment(Segment { start, samples, lead_in: lead_in.unwrap_or_default(), speech }));
        }
        self.keep_last(PRE_ROLL);
        sounds
    }

    fn cut_if_too_long(&mut self) -> Option<Segment> {
        let voice = self.voice.as_mut().filter(|_| self.kept.len() >= LONGEST_SEGMENT)?;
        let half = self.kept.len() / 2;
        let length = half + quietest_point(&self.kept[half..]);
        let samples: Vec<f32> = self.kept.drain(..length).collect();
        let start = self.start;
        self.start += samples.len() as u64;
        let speech = voice.speech.start..voice.speech.end.min(self.start);
        voice.speech.start = self.start;
        self.last = None;
        Some(Segment { start, samples, lead_in: Vec::new(), speech })
    }

    fn keep_last(&mut self, samples: usize) {
        self.start += self.kept.drain(..self.kept.len().saturating_sub(samples)).len() as u64;
    }
}

fn quietest_point(samples: &[f32]) -> usize {
    let windows = samples.windows(CUT_WINDOW).enumerate().step_by(millis(10));
    let quietest = windows.map(|(start, window)| (start, power(window))).min_by(|a, b| a.1.total_cmp(&b.1));
    quietest.map_or(0, |(start, _)| start + CUT_WINDOW / 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ears::FRAME;

    /// Plays stretches of (frames, probability, loudness). Returns each sound with the frame that brought it.
    fn play(segmenter: &mut Segmenter, script: &[(usize, f32, f32)]) -> Vec<(usize, Sound)> {
        let frames = script.iter().flat_map(|&(frames, probability, level)| vec![(probability, level); frames]);
        let mut sounds = Vec::new();
        for (index, (probability, level)) in frames.enumerate() {
            sounds.extend(segmenter.push(&[level; FRAME], probability).into_iter().map(|sound| (index, sound)));
        }
        sounds
    }

    fn segments(sounds: Vec<(usize, Sound)>) -> Vec<Segment> {
        let segment = |(_, sound)| if let Sound::Segment(segment) = sound { Some(segment) } else { None };
        sounds.into_iter().filter_map(segment).collect()
    }

    fn at(frame: u64) -> u64 {
        frame * FRAME as u64
    }

    #[test]
    fn a_voice_is_reported_at_once_and_its_end_after_the_silence() {
        let sounds = play(&mut Segmenter::default(), &[(50, 0.0, 0.0), (30, 0.9, 0.5), (50, 0.0, 0.0)]);
        assert_eq!(sounds[0], (50, Sound::VoiceStarted { sample: at(50) }));
        assert_eq!(sounds[1], (92, Sound::VoiceStopped { sample: at(80) }));
        let [(92, Sound::Segment(segment))] = &sounds[2..] else { panic!("{sounds:?}") };
        assert_eq!((segment.start, &segment.speech), (at(50) - PRE_ROLL as u64, &(at(50)..at(80))));
        assert_eq!(segment.samples.iter().position(|sample| *sample != 0.0), Some(PRE_ROLL));
    }

    #[test]
    fn short_pauses_and_soft_syllables_stay_inside_a_segment() {
        let script = [(20, 0.5, 0.1), (10, 0.9, 0.5), (10, 0.0, 0.0), (30, 0.5, 0.1), (20, 0.0, 0.0)];
        let found = segments(play(&mut Segmenter::default(), &script));
        assert_eq!(found.into_iter().map(|segment| segment.speech).collect::<Vec<_>>(), vec![at(20)..at(70); 1]);
    }

    #[test]
    fn a_blip_stops_without_a_segment() {
        let sounds = play(&mut Segmenter::default(), &[(2, 0.9, 0.5), (20, 0.0, 0.0)]);
        assert_eq!(sounds, [(0, Sound::VoiceStarted { sample: 0 }), (14, Sound::VoiceStopped { sample: at(2) })]);
    }

    #[test]
    fn a_monologue_is_cut_at_its_quietest_point() {
        let script = [(450, 0.9, 0.5), (6, 0.9, 0.01), (300, 0.9, 0.5), (20, 0.0, 0.0)];
        let found = segments(play(&mut Segmenter::default(), &script));
        let [first, second] = &found[..] else { panic!("{found:?}") };
        assert!((at(451)..at(455)).contains(&second.start), "{second:?}");
        assert_eq!(first.samples.len() as u64, second.start);
    }

    #[test]
    fn flushing_closes_an_open_voice_with_its_last_samples() {
        let mut segmenter = Segmenter::default();
        play(&mut segmenter, &[(10, 0.9, 0.5)]);
        let sounds = segmenter.flush(&[0.5; 100]);
        let [Sound::VoiceStopped { .. }, Sound::Segment(segment)] = &sounds[..] else { panic!("{sounds:?}") };
        assert_eq!(segment.samples.len(), 10 * FRAME + 100);
        assert_eq!((segmenter.flush(&[]), segmenter.position()), (Vec::new(), at(10) + 100));
    }

    #[test]
    fn all_speech_lands_in_exactly_one_bounded_segment_even_after_days() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..10 {
            let origin = u64::from(u32::MAX) - 100_000;
            let mut script = Vec::new();
            for _ in 0..8 {
                script.extend([(random.usize(4..700), 0.9, 0.5), (random.usize(1..25), 0.0, 0.0)]);
            }
            script.push((20, 0.0, 0.0));
            let found = segments(play(&mut Segmenter { start: origin, ..Segmenter::default() }, &script));
            let spoken: usize = script.iter().filter(|stretch| stretch.1 > 0.0).map(|stretch| stretch.0 * FRAME).sum();
            let kept = found.iter().flat_map(|segment| &segment.samples).filter(|sample| **sample != 0.0).count();
            assert_eq!(kept, spoken);
            for Segment { start, samples, speech, .. } in found {
                assert!(samples.len() <= LONGEST_SEGMENT + FRAME);
                assert!(origin <= start && start <= speech.start && speech.end <= start + samples.len() as u64);
            }
        }
    }
}
