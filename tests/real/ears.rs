//! Hearing with the real models. The fixtures are synthetic speech, made with Piper and eSpeak NG.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use kibitz::ears::{AudioFile, Listener, Recognizer, SAMPLE_RATE, Segment, Sound, Vad};
use kibitz::language::words;
use kibitz_models::{Loadable, Request, Role, Store};

const SECOND: usize = SAMPLE_RATE as usize;
const PRE_ROLL: usize = SECOND * 2 / 5;
const BRIDGE: &str = "the old bridge was opened in the spring and it is still the longest in the country";
const WAIT: &str = "wait a moment because my sister told me something else about that";

static VAD: LazyLock<Arc<Vad>> = LazyLock::new(|| Arc::new(load(Role::VoiceActivity)));
static RECOGNIZER: LazyLock<Recognizer> = LazyLock::new(|| load(Role::Hearing));

fn load<T: Loadable>(role: Role) -> T {
    Store::from_env().unwrap().load(Request::new(role)).unwrap().0
}

fn fixture(name: &str) -> Vec<f32> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/audio").join(name);
    AudioFile::open(&path).unwrap().flat_map(Result::unwrap).collect()
}

fn hiss(seconds: usize, level: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..seconds * SECOND).map(|_| level * (2.0 * random.f32() - 1.0)).collect()
}

fn mix(room: &mut [f32], sound: &[f32], gain: f32) {
    room.iter_mut().zip(sound).for_each(|(sample, sound)| *sample += gain * sound);
}

/// Streams `room` in chunks that do not line up with frames, while `played` goes to the speaker.
fn listen(room: &[f32], played: &[f32]) -> Vec<Sound> {
    const CHUNK: usize = 320;
    let mut listener = Listener::new(VAD.clone());
    let mut played = played.chunks(CHUNK);
    let mut sounds = Vec::new();
    for chunk in room.chunks(CHUNK) {
        listener.playing(played.next().unwrap_or_default());
        sounds.extend(listener.push(chunk).unwrap());
    }
    sounds.extend(listener.flush());
    assert_eq!(listener.position(), room.len() as u64);
    sounds
}

fn segments(sounds: Vec<Sound>) -> Vec<Segment> {
    sounds
        .into_iter()
        .filter_map(|sound| if let Sound::Segment(segment) = sound { Some(segment) } else { None })
        .collect()
}

fn heard(samples: &[f32]) -> String {
    let text = RECOGNIZER.transcribe(samples).unwrap().text;
    words::split(&text).into_iter().map(|word| word.lower).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_loud_and_a_very_quiet_speaker_are_found_and_understood_in_noise() {
    for (name, gain, said) in [("bridge.ogg", 1.0, BRIDGE), ("wait.ogg", 0.02, WAIT)] {
        let speech = fixture(name);
        let mut room = hiss(7, 0.03 * gain);
        mix(&mut room[SECOND..], &speech, gain);
        let sounds = listen(&room, &[]);
        let [Sound::VoiceStarted { sample: start }, Sound::VoiceStopped { sample: end }, Sound::Segment(segment)] =
            &sounds[..]
        else {
            panic!("{name}: {sounds:?}")
        };
        assert!(start.abs_diff(SECOND as u64) < SECOND as u64 / 5, "{name}: {sounds:?}");
        assert!(end.abs_diff((SECOND + speech.len()) as u64) < SECOND as u64 / 3, "{name}: {sounds:?}");
        assert_eq!(heard(&segment.samples), said);
    }
}

#[test]
fn words_keep_their_times_between_stretches_of_digital_silence() {
    let speech = fixture("wait.ogg");
    let clip = [&[0.0; 2 * SECOND], &speech[..], &[0.0; 2 * SECOND]].concat();
    let transcript = RECOGNIZER.transcribe(&clip).unwrap();
    let words = &transcript.words;
    assert_eq!(words.len(), WAIT.split(' ').count(), "{transcript:?}");
    assert_eq!(transcript.text, words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "));
    assert!((1.6..2.3).contains(&words[0].start), "{transcript:?}");
    assert!((words[words.len() - 1].end - 2.0 - speech.len() as f32 / SECOND as f32).abs() < 0.5, "{transcript:?}");
    assert!(words.windows(2).all(|pair| pair[0].start <= pair[0].end && pair[0].end <= pair[1].start));
    assert!(words.iter().all(|word| (0.7..=1.0).contains(&word.confidence)), "{transcript:?}");
}

#[test]
fn german_is_understood_and_the_lead_in_is_not_heard_again() {
    let (speech, lead_in) = (fixture("bruecke.ogg"), [fixture("bruecke.ogg"), hiss(1, 0.001)].concat());
    assert_eq!(heard(&speech), "die alte brücke wurde im frühling eröffnet");
    let sequel = RECOGNIZER.transcribe_after(&lead_in, &[&hiss(1, 0.001)[..PRE_ROLL], &speech].concat(), &[]).unwrap();
    assert!(sequel.text.starts_with("Die ") && sequel.text.matches("Frühling").count() == 1, "{sequel:?}");
    assert!(sequel.words[0].start < 0.8, "{sequel:?}");
}

#[test]
fn noise_tones_and_broken_samples_give_no_words() {
    let mut clatter = hiss(2, 0.8);
    clatter.iter_mut().enumerate().for_each(|(n, sample)| *sample *= (-((n % 3_100) as f32) / 150.0).exp());
    for noise in [hiss(1, 0.2), clatter, fixture("tone-8k.wav"), vec![0.0; SECOND], vec![f32::NAN; SECOND], Vec::new()]
    {
        assert_eq!(segments(listen(&noise, &[])), []);
    }
    for nothing in [vec![0.0; SECOND], vec![f32::NAN; SECOND], Vec::new()] {
        assert_eq!(heard(&nothing), "");
    }
    assert!(RECOGNIZER.transcribe(&hiss(33, 0.1)).is_err());
}

#[test]
fn its_own_voice_is_not_heard_but_a_person_talking_over_it_is() {
    let played = [&[0.0; SECOND / 2], &fixture("bridge.ogg")[..]].concat();
    let mut room = hiss(8, 0.003);
    mix(&mut room[SECOND / 4..], &played, 0.3);
    mix(&mut room[SECOND / 3..], &played, 0.1);
    assert_eq!(segments(listen(&room, &[])).len(), 1, "the echo is loud enough to be heard");
    assert_eq!(listen(&room, &played), []);

    mix(&mut room[2 * SECOND..], &fixture("wait.ogg"), 1.0);
    let sounds = listen(&room, &played);
    let Some(&Sound::VoiceStarted { sample }) = sounds.first() else { panic!("{sounds:?}") };
    assert!((2 * SECOND..2 * SECOND + SECOND * 2 / 5).contains(&(sample as usize)), "{sounds:?}");
    assert!(heard(&segments(sounds)[0].samples).contains("my sister told me"));
}
