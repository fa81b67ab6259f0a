//! Audio files of any common format, rate and channel count, read as a stream of 16 kHz mono.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as FormatError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_MP3;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::meta::MetadataOptions;

use super::SAMPLE_RATE;
use crate::audio::Resampler;

const FORMATS: &str = "WAV, FLAC, MP3, Ogg Vorbis or M4A";
/// Lossy encoders pad and trim, so a whole file can be this many seconds short of its declared length.
const LENGTH_TOLERANCE: f64 = 0.15;
/// How far into a WAV file its data chunk is looked for.
const WAV_HEAD: u64 = 4096;

/// Yields chunks of sound. Of a damaged or cut-off file it yields what is there, then one error.
pub struct AudioFile {
    name: String,
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    /// The rate of the last packet, and the resampler for it.
    resampler: Option<(u32, Resampler)>,
    declared_seconds: Option<f64>,
    seconds: f64,
    progress: Progress,
}

enum Progress {
    Reading,
    Ended(Option<Error>),
}

impl AudioFile {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name} is a folder; name an audio file in it");
        let unreadable = |error: io::Error| anyhow!("cannot read {name}: {error}; check the path and its permissions");
        let mut file = File::open(path).map_err(unreadable)?;
        let mut head = Vec::new();
        file.by_ref().take(WAV_HEAD).read_to_end(&mut head).map_err(unreadable)?;
        ensure!(!head.is_empty(), "{name} is empty; record or copy it again");
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        if settle_wav_length(&mut head, size).is_some() || file.rewind().is_err() {
            return Self::read(name, Box::new(ReadOnlySource::new(Cursor::new(head).chain(file))));
        }
        Self::read(name, Box::new(file))
    }

    /// All of a clip that is built into the program.
    pub(super) fn decode(bytes: &'static [u8]) -> Result<Vec<f32>> {
        let chunks = Self::read("the built-in clip".into(), Box::new(Cursor::new(bytes)))?;
        Ok(chunks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn read(name: String, source: Box<dyn MediaSource>) -> Result<Self> {
        let stream = MediaSourceStream::new(source, Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
            .map_err(|_| anyhow!("{name} is not audio, or is cut off; use a whole {FORMATS} file"))?;
        let unsupported = || anyhow!("{name} has no sound in a known encoding; convert it to {FORMATS}");
        let track = reader.default_track(TrackType::Audio).ok_or_else(unsupported)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unsupported)?;
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())
            .map_err(|_| unsupported())?;
        // Without the encoder's tag, an MP3's length is only a guess from its first frames.
        let guessed = reader.format_info().format == FORMAT_ID_MP3 && track.delay.is_none();
        let declared = track.num_frames.zip(codec.sample_rate).filter(|_| !guessed);
        let declared_seconds = declared.map(|(frames, rate)| frames as f64 / f64::from(rate));
        let track = track.id;
        Ok(Self {
            name,
            reader,
            decoder,
            track,
            resampler: None,
            declared_seconds,
            seconds: 0.0,
            progress: Progress::Reading,
        })
    }

    /// The next packet's sound and rate, or `None` at the end.
    fn next_packet(&mut self) -> Result<Option<(Vec<f32>, u32)>, FormatError> {
        while let Some(packet) = self.reader.next_packet()? {
            if packet.track_id != self.track {
                continue;
            }
            let sound = match self.decoder.decode(&packet) {
                Ok(sound) => sound,
                // Players skip a bad packet too. If many are bad, the length shows it.
                Err(FormatError::DecodeError(_) | FormatError::IoError(_)) => continue,
                Err(error) => return Err(error),
            };
            let mut interleaved: Vec<f32> = Vec::new();
            sound.copy_to_vec_interleaved(&mut interleaved);
            let channels = sound.num_planes().max(1);
            let mono = interleaved.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32);
            return Ok(Some((mono.collect(), sound.spec().rate())));
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<Vec<f32>> {
        let (sound, rate) = match self.next_packet() {
            Ok(Some(packet)) => packet,
            ended => {
                self.progress = Progress::Ended(self.fault(ended.err()));
                return self.drain();
            }
        };
        let mut chunk = Vec::new();
        if self.resampler.as_ref().is_none_or(|(current, _)| *current != rate) {
            chunk = self.drain()?;
            self.resampler = Some((rate, Resampler::new(rate, SAMPLE_RATE)?));
        }
        if let Some((_, resampler)) = &mut self.resampler {
            chunk.extend(resampler.push(&sound)?);
        }
        self.seconds += sound.len() as f64 / f64::from(rate);
        Ok(chunk)
    }

    fn drain(&mut self) -> Result<Vec<f32>> {
        self.resampler.take().map_or(Ok(Vec::new()), |(_, resampler)| resampler.finish())
    }

    /// What is wrong with a file that has ended here, if anything.
    fn fault(&self, error: Option<FormatError>) -> Option<Error> {
        let Self { name, seconds, .. } = self;
        let short_of = self.declared_seconds.filter(|declared| seconds + LENGTH_TOLERANCE < *declared);
        let cause = match (short_of, error) {
            (Some(declared), _) => format!("is cut off or damaged: it has {seconds:.1} s of its {declared:.1} s"),
            (None, Some(FormatError::IoError(error))) if error.kind() == io::ErrorKind::UnexpectedEof => {
                format!("is cut off after {seconds:.1} s")
            }
            (None, Some(error)) => format!("cannot be read past {seconds:.1} s ({error})"),
            (None, None) if *seconds == 0.0 => "holds no sound".into(),
            (None, None) => return None,
        };
        Some(anyhow!("{name} {cause}; copy or export it again"))
    }
}

impl Iterator for AudioFile {
    type Item = Result<Vec<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Progress::Ended(fault) = &mut self.progress {
                return fault.take().map(Err);
            }
            match self.advance() {
                Ok(chunk) if chunk.is_empty() => {}
                Ok(chunk) => return Some(Ok(chunk)),
                Err(error) => self.progress = Progress::Ended(Some(anyhow!("{}: {error}", self.name))),
            }
        }
    }
}

/// A recorder that writes a WAV file as a stream leaves a placeholder for its length: zero, or 2 to 4 GB.
/// Replaces that with the true length. Returns `None` for every other file.
fn settle_wav_length(head: &mut [u8], file_size: Option<u64>) -> Option<()> {
    const HUGE: u32 = 0x7fff_0000;
    if !head.starts_with(b"RIFF") || head.get(8..12)? != b"WAVE" {
        return None;
    }
    let mut chunk = 12_usize;
    loop {
        let (id, length) = head.get(chunk..)?.get(..8)?.split_at(4);
        let length = u32::from_le_bytes(length.try_into().ok()?);
        let body = chunk + 8;
        if id == b"data" {
            let present = u32::try_from(file_size?.checked_sub(body as u64)?).unwrap_or(u32::MAX);
            if length != 0 && (length < HUGE || length <= present) {
                return None;
            }
            head[4..8].copy_from_slice(&u32::MAX.to_le_bytes());
            head[chunk + 4..body].copy_from_slice(&present.to_le_bytes());
            return Some(());
        }
        chunk = body.checked_add(length.checked_next_multiple_of(2)? as usize)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ears::power;

    /// Each holds two seconds of a 440 Hz tone at half of full scale.
    const TONES: [&str; 5] =
        ["tone-8k.wav", "tone-32k-3ch.flac", "tone-44k-2ch.mp3", "tone-22k.ogg", "tone-48k-2ch.m4a"];

    fn fixture(name: &str) -> Vec<u8> {
        std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/audio").join(name)).unwrap()
    }

    /// The sound in a file with these bytes, and the error that ended it.
    fn read(bytes: &[u8]) -> (Vec<f32>, Option<String>) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let mut sound = Vec::new();
        let outcome = AudioFile::open(file.path())
            .and_then(|mut chunks| chunks.try_for_each(|chunk| chunk.map(|chunk| sound.extend(chunk))));
        (sound, outcome.err().map(|error| format!("{error:#}")))
    }

    #[test]
    fn every_format_rate_and_channel_count_gives_the_same_sound() {
        for name in TONES {
            let (sound, error) = read(&fixture(name));
            assert_eq!(error, None, "{name}");
            assert!(sound.len().abs_diff(32_000) < 800, "{name}: {} samples", sound.len());
            let second = &sound[8_000..24_000];
            let cycles = second.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!(cycles.abs_diff(440) <= 1, "{name}: {cycles} Hz");
            assert!((power(second) - 0.125).abs() < 0.02, "{name}: power {}", power(second));
        }
    }

    #[test]
    fn a_cut_off_file_gives_what_is_there_and_then_says_so() {
        for name in TONES {
            let bytes = fixture(name);
            let (sound, error) = read(&bytes[..bytes.len() * 9 / 10]);
            // The MP4 reader refuses a file that is shorter than its index says.
            let expected = if name.ends_with(".m4a") { 0..1 } else { 8_000..31_000 };
            assert!(expected.contains(&sound.len()), "{name}: {} samples", sound.len());
            assert!(error.as_ref().is_some_and(|error| error.contains("cut off")), "{name}: {error:?}");
        }
    }

    #[test]
    fn a_streamed_wav_is_not_cut_off() {
        for placeholder in [0, 0x7fff_f000, 0x8000_0000, u32::MAX] {
            let mut bytes = fixture("tone-8k.wav");
            bytes[4..8].copy_from_slice(&placeholder.to_le_bytes());
            bytes[40..44].copy_from_slice(&placeholder.to_le_bytes());
            let (sound, error) = read(&bytes);
            assert_eq!((sound.len(), error), (32_000, None), "{placeholder:#x}");
        }
    }

    #[test]
    fn files_without_sound_are_named_for_what_they_are() {
        let error = |bytes: &[u8]| read(bytes).1.unwrap();
        assert!(error(b"").contains("is empty; "));
        assert!(error(&b"Minutes of the meeting\n".repeat(500)).contains("is not audio"));
        let mut header = fixture("tone-8k.wav")[..44].to_vec();
        assert!(error(&header).contains("cut off"));
        header[40..].fill(0);
        assert!(error(&header).contains("holds no sound; "));

        let folder = tempfile::tempdir().unwrap();
        let error = |path: &Path| AudioFile::open(path).err().unwrap().to_string();
        assert!(error(folder.path()).contains("is a folder; "));
        assert!(error(&folder.path().join("missing.wav")).contains("check the path"));
    }

    #[test]
    fn damage_gives_sound_or_one_line_with_a_fix() {
        let mut random = fastrand::Rng::with_seed(7);
        for name in TONES {
            for _ in 0..30 {
                let mut bytes = fixture(name);
                for reach in [64, 1_000, bytes.len()] {
                    bytes[random.usize(..reach)] = random.u8(..);
                }
                match read(&bytes) {
                    (_, Some(error)) => assert!(error.contains("; ") && !error.contains('\n'), "{name}: {error}"),
                    (sound, None) => assert!(!sound.is_empty(), "{name}"),
                }
            }
        }
    }
}
