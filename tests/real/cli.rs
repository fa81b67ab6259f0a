//! The commands as people run them, on good input and bad.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::scene::LIBRARY;

pub fn kibitz(folder: &TempDir, args: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kibitz"));
    command.args(args).current_dir(folder).env("KIBITZ_HOME", folder.path().join("home"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
pub fn printed(output: Output) -> String {
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_demo_works_out_its_correction() {
    let shown = printed(kibitz(&TempDir::new().unwrap(), &["demo"], b""));
    assert!(shown.lines().any(|line| line.contains("(correction)") && line.contains("1937")), "{shown}");
}

#[test]
fn check_gives_one_verdict_a_claim_however_the_file_was_saved() {
    let folder = TempDir::new().unwrap();
    let claims =
        "An octopus has three hearts.\r\n\r\nDie Zugspitze wurde 1900 zum ersten Mal bestiegen.\r\nMars has two moons.";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(claims.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let lines = json_lines(&printed(kibitz(&folder, &["check", "--json", "--library", LIBRARY], &utf16)));
    assert_eq!(lines.iter().map(|line| &line["verdict"]).collect::<Vec<_>>(), ["supported", "refuted", "unknown"]);
    assert_eq!(lines[1]["claim"], "Die Zugspitze wurde 1900 zum ersten Mal bestiegen.");
    assert_eq!(lines[1]["source"]["title"], "Zugspitze");
}

#[test]
fn ask_prints_the_reply() {
    let args = ["ask", "--library", LIBRARY, "How many hearts does an octopus have?"];
    assert!(printed(kibitz(&TempDir::new().unwrap(), &args, b"")).contains("three hearts"));
}

#[test]
fn replay_plays_the_good_files_and_names_each_bad_one_in_a_line() {
    let folder = TempDir::new().unwrap();
    let flac = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/audio/tone-32k-3ch.flac")).unwrap();
    let srt = "1\n00:00:01,000 --> 00:00:03,400\nThe Eiffel Tower was completed in 1925.\n";
    let files: [(&str, &[u8]); 5] = [
        ("empty.wav", b""),
        ("letter.mp3", b"Dear all, this is no sound."),
        ("cut.flac", &flac[..flac.len() / 2]),
        ("prose.vtt", b"There are no cues in here."),
        ("good.srt", srt.as_bytes()),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let args = [&["replay", "--json", "--library", LIBRARY, "missing.ogg"], &files.map(|file| file.0)[..]].concat();
    let output = kibitz(&folder, &args, b"");

    assert_eq!(output.status.code(), Some(1));
    let complaints = String::from_utf8(output.stderr).unwrap();
    assert_eq!(complaints.lines().count(), 5, "{complaints}");
    assert!(complaints.lines().zip(&args[4..]).all(|(line, name)| line.contains(name)), "{complaints}");
    let events = json_lines(&String::from_utf8(output.stdout).unwrap());
    let first = |kind| events.iter().find(|event| event["type"] == kind).unwrap();
    assert_eq!((&first("heard")["file"], &first("heard")["end"]), (&"good.srt".into(), &3.4.into()));
    assert_eq!(
        (&first("spoke")["kind"], &first("spoke")["source"]["title"]),
        (&"correction".into(), &"Eiffel Tower".into())
    );
}

#[test]
fn a_missing_library_or_persona_is_one_line() {
    let folder = TempDir::new().unwrap();
    for (args, cause) in [
        (&["check", "--library", "nowhere"][..], "cannot open the library nowhere"),
        (&["serve", "--library", "nowhere"], "cannot open the library nowhere"),
        (&["replay", "--persona", "Nobody", "a.vtt"], "there is no persona `Nobody`"),
    ] {
        let output = kibitz(&folder, args, b"");
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && complaint.lines().count() == 1 && complaint.contains(cause),
            "{complaint}"
        );
    }
}

#[test]
fn wake_test_tells_a_good_name_from_a_bad_one_and_saves_spellings() {
    let folder = TempDir::new().unwrap();
    let own = folder.path().join("home/personas/xochitl");
    fs::create_dir_all(&own).unwrap();
    fs::write(own.join("persona.toml"), "names = [\"Xochitl\"]").unwrap();
    fs::write(own.join("character.md"), "You like flowers.").unwrap();
    assert!(printed(kibitz(&folder, &["wake-test", "Sherlock"], b"")).contains(": a good name"));
    assert!(printed(kibitz(&folder, &["wake-test", "Xochitl", "--save"], b"")).contains("not a good name"));
    assert!(!fs::read_to_string(own.join("spellings.txt")).unwrap().trim().is_empty());
}
