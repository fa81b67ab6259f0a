//! Speaks scenes into a noisy, echoing room. The result is a folder of scenes with a WAV beside each transcript.

mod room;
mod sound;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::Serialize;

use crate::cues::{self, Cue};
use crate::files;
use crate::product::Product;
use crate::scenes::set::{self, Label, Scene, Selection};

/// Scenes take turns: even numbers get the first, odd ones the second.
const NOISES: [&str; 2] = ["doing_the_dishes.flac", "coffee-shop.ogg"];
/// The room goes on after the last line, so that there is a lull to answer it in.
const TAIL_SECONDS: f64 = 3.0;

#[derive(clap::Args)]
pub struct Options {
    /// The data folder
    data: PathBuf,
    /// A folder in DATA/scenes
    set: String,
    /// Gets the recordings, with their own cue times and labels
    out_dir: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Given to the speakers in the order in which they first talk
    #[arg(long, value_delimiter = ',', default_value = "john,ljspeech,cori")]
    voices: Vec<String>,
    /// How far the noise lies below a voice
    #[arg(long, value_name = "DB", default_value_t = 15, allow_negative_numbers = true)]
    snr: i8,
    #[command(flatten)]
    product: Product,
}

/// One line of `kibitz say --batch`.
#[derive(Serialize)]
struct Line<'a> {
    text: &'a str,
    voice: &'a str,
    out: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let (source, out) = (options.data.join("scenes").join(&options.set), &options.out_dir);
    let scenes = set::read(&source, &options.selection)?;
    let noises = NOISES.iter().map(|name| sound::read(&options.data.join("audio").join("noise").join(name)));
    let noises = noises.collect::<Result<Vec<_>>>()?;
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    ensure!(out.canonicalize()? != source.canonicalize()?, "this would overwrite the scenes; name another OUT_DIR");

    let dry = tempfile::tempdir().context("cannot create a temporary folder")?;
    let dry_file = |scene: &Scene, cue: usize| dry.path().join(format!("{}-{cue}.wav", scene.label.scene));
    let mut lines = Vec::new();
    for scene in &scenes {
        for (index, (cue, seat)) in scene.cues.iter().zip(seats(&scene.cues)).enumerate() {
            let voice = &options.voices[seat % options.voices.len()];
            lines.push(Line { text: &cue.text, voice, out: dry_file(scene, index) });
        }
    }
    options.product.run("say", &["--batch".into()], &files::to_json_lines(&lines)?)?;

    let mut spoken = Vec::new();
    for scene in &scenes {
        let lines = (0..scene.cues.len()).map(|cue| Ok(sound::trim(&sound::read(&dry_file(scene, cue))?).to_vec()));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let scene = retime(scene, &lines.iter().map(|line| sound::seconds(line.len())).collect::<Vec<_>>());
        let number = scene.label.number().unwrap_or_default();
        let noise = &noises[number as usize % noises.len()];
        let recording = record(&scene.cues, &lines, noise, options.snr.into(), &mut Rng::with_seed(number.into()))?;
        sound::write(&out.join(format!("{}.wav", scene.label.scene)), &recording)?;
        spoken.push(scene);
    }
    set::write(out, &spoken)?;
    println!(
        "{} scenes in {}: RT60 {} s, direct sound {} dB above the echo, dishes or a restaurant {} dB below the voices",
        spoken.len(),
        out.display(),
        room::RT60_SECONDS,
        room::DIRECT_TO_REVERBERANT_DB,
        options.snr
    );
    Ok(())
}

/// For each cue, its speaker's number, in order of first appearance.
fn seats(cues: &[Cue]) -> Vec<usize> {
    let mut speakers = Vec::new();
    let seat = |speaker| {
        speakers.iter().position(|&known| known == speaker).unwrap_or_else(|| {
            speakers.push(speaker);
            speakers.len() - 1
        })
    };
    cues.iter().map(|cue| &cue.speaker).map(seat).collect()
}

/// The scene with cues of these lengths and the same gaps between them.
fn retime(Scene { label, cues: written }: &Scene, lengths: &[f64]) -> Scene {
    let mut cues = Vec::new();
    let mut shift = 0.0;
    for (cue, length) in written.iter().zip(lengths) {
        let start = cues::to_millisecond(f64::max(cue.start + shift, 0.0));
        let end = cues::to_millisecond(start + length);
        shift = end - cue.end;
        cues.push(Cue { start, end, ..cue.clone() });
    }
    let moved = |time: f64, edge: fn(&Cue) -> f64| {
        let distance = |cue: &Cue| (edge(cue) - time).abs();
        let nearest = written.iter().zip(&cues).min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
        nearest.map_or(time, |(_, cue)| edge(cue))
    };
    let (key_start, key_end) = (moved(label.key_start, |cue| cue.start), moved(label.key_end, |cue| cue.end));
    Scene { label: Label { key_start, key_end, ..label.clone() }, cues }
}

fn record(cues: &[Cue], lines: &[Vec<f32>], noise: &[f32], snr_db: f32, random: &mut Rng) -> Result<Vec<f32>> {
    let seats = seats(cues);
    let speakers = seats.iter().max().map_or(0, |last| last + 1);
    let responses: Vec<_> = (0..speakers).map(|_| room::response(random)).collect();
    let mut recording = room::background(noise, sound::samples(cues::duration(cues) + TAIL_SECONDS), snr_db, random);
    for ((cue, line), seat) in cues.iter().zip(lines).zip(seats) {
        let from_start = recording.iter_mut().skip(sound::samples(cue.start));
        from_start.zip(room::say(line, &responses[seat])?).for_each(|(mixed, voice)| *mixed += voice);
    }
    Ok(recording)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retiming_keeps_the_gaps_and_moves_the_key_line() {
        let label = Label { key_start: 3.5, key_end: 6.0, ..Label::default() };
        let scene =
            retime(&Scene { label, cues: cues::timed(&[(1.0, 3.0), (3.5, 6.0), (9.0, 10.0)]) }, &[1.0, 4.0, 0.5]);
        assert_eq!(scene.cues, cues::timed(&[(1.0, 2.0), (2.5, 6.5), (9.5, 10.0)]));
        assert_eq!((scene.label.key_start, scene.label.key_end), (2.5, 6.5));
    }

    #[test]
    fn a_speaker_keeps_a_seat() {
        let cues = ["B", "A", "B", "C", "A"].map(|speaker| Cue { speaker: speaker.into(), ..Cue::default() });
        assert_eq!(seats(&cues), [0, 1, 0, 2, 1]);
    }

    #[test]
    fn a_line_sounds_at_its_cue_and_echoes_after_it() {
        let line: Vec<f32> = (0..sound::RATE).map(|index| (index as f32 * 0.2).sin()).collect();
        let recording =
            record(&cues::timed(&[(1.0, 2.0)]), &[line], &[1.0, -1.0], 40.0, &mut Rng::with_seed(1)).unwrap();
        let power = |from, to| sound::power(&recording[sound::samples(from)..sound::samples(to)]);
        assert_eq!(sound::seconds(recording.len()), 2.0 + TAIL_SECONDS);
        assert!((power(1.0, 2.0) / power(0.0, 1.0) / 1e4 - 1.0).abs() < 0.01);
        assert!(power(2.0, 2.05) > 100.0 * power(2.5, 5.0));
    }
}
