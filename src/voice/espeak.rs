//! espeak-ng, for phonemes and as the voice of last resort. It is GPL, so it runs as a child process.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

pub const PROGRAM: &str = "espeak-ng";

/// Its default of 175 is hard to follow across a room.
const WORDS_PER_MINUTE: &str = "155";
const WAV_HEADER_BYTES: usize = 44;
const WAV_RATE_OFFSET: usize = 24;

/// The text in IPA, with its punctuation, from which Piper takes the melody.
pub fn phonemes(text: &str, voice: &str) -> Result<String> {
    // espeak-ng drops punctuation, so each stretch up to a mark is a run of its own.
    static STRETCH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s).+?(?:([,.;:!?])[,.;:!?]*(?:\s+|$)|$)").unwrap());
    static LANGUAGE_SWITCH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\([a-z-]+\)").unwrap());

    let mut stretches = Vec::new();
    for stretch in STRETCH.captures_iter(text) {
        let output = run(&["-q", "--ipa"], voice, &stretch[0])?;
        let ipa = LANGUAGE_SWITCH.replace_all(&String::from_utf8_lossy(&output), "").into_owned();
        let mark = stretch.get(1).map_or("", |mark| mark.as_str());
        stretches.push(ipa.split_whitespace().collect::<Vec<_>>().join(" ") + mark);
    }
    Ok(stretches.join(" "))
}

/// Samples and their rate.
pub fn speak(text: &str, voice: &str) -> Result<(Vec<f32>, u32)> {
    let wav = run(&["--stdout", "-s", WORDS_PER_MINUTE], voice, text)?;
    // The header is written before the length is known, so a WAV reader would take the file for cut off.
    let (header, pcm) = wav.split_at_checked(WAV_HEADER_BYTES).context("espeak-ng gave no audio; reinstall it")?;
    let rate = u32::from_le_bytes(header[WAV_RATE_OFFSET..][..4].try_into()?);
    Ok((crate::audio::from_pcm(&crate::audio::from_le_bytes(pcm)), rate))
}

/// The text goes on stdin, where it cannot be taken for an option and is not shown in the list of processes.
fn run(options: &[&str], voice: &str, text: &str) -> Result<Vec<u8>> {
    let mut child = Command::new(PROGRAM)
        .args(["--stdin", "-b", "1", "-v", voice])
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start espeak-ng; install it (`apt install espeak-ng` or `brew install espeak-ng`)")?;
    // With --stdin it reads to the end before it writes, so neither pipe can block the other.
    let written = child.stdin.take().map(|mut stdin| writeln!(stdin, "{text}"));
    let output = child.wait_with_output().context("espeak-ng was cut off")?;
    ensure!(output.status.success(), "espeak-ng cannot speak `{voice}`; see `espeak-ng --voices` for what it has");
    written.transpose().context("espeak-ng did not take the text")?;
    Ok(output.stdout)
}
