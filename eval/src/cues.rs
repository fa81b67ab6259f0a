//! Who talks when, as the data's WebVTT files state it. Read here, so that scores do not rest on the product's parser.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::files;

static CUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([\d:.]+) --> ([\d:.]+).*\n(?:<v ([^>]*)>)?((?:.+\n?)*)").expect("the pattern is valid")
});
/// `&` comes last, so that it is read last and written first.
const ESCAPES: [(&str, &str); 3] = [("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cue {
    pub start: f64,
    pub end: f64,
    pub speaker: String,
    pub text: String,
}

/// The cues in order of their start; never none.
pub fn read(path: &Path) -> Result<Vec<Cue>> {
    parse(&files::read(path)?).with_context(|| format!("{} is not valid WebVTT", path.display()))
}

fn parse(vtt: &str) -> Result<Vec<Cue>> {
    let mut cues = Vec::new();
    for cue in CUE.captures_iter(&vtt.replace('\r', "")) {
        let text = cue[4].replace("</v>", "").split_whitespace().collect::<Vec<_>>().join(" ");
        cues.push(Cue {
            start: seconds(&cue[1])?,
            end: seconds(&cue[2])?,
            speaker: cue.get(3).map_or("", |name| name.as_str()).to_owned(),
            text: ESCAPES.iter().fold(text, |text, (escape, plain)| text.replace(escape, plain)),
        });
    }
    ensure!(!cues.is_empty(), "it has no cues");
    cues.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(cues)
}

fn seconds(timestamp: &str) -> Result<f64> {
    let total = timestamp.split(':').try_fold(0.0, |total, part| part.parse().map(|part: f64| total * 60.0 + part));
    total.map(to_millisecond).with_context(|| format!("bad time {timestamp}"))
}

pub fn to_millisecond(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

pub fn to_vtt(cues: &[Cue]) -> String {
    let timestamp = |at: f64| format!("{:02}:{:02}:{:06.3}", at as u64 / 3600, at as u64 / 60 % 60, at % 60.0);
    let blocks = cues.iter().map(|cue| {
        let text = ESCAPES.iter().rev().fold(cue.text.clone(), |text, (escape, plain)| text.replace(plain, escape));
        format!("\n{} --> {}\n<v {}>{text}\n", timestamp(cue.start), timestamp(cue.end), cue.speaker)
    });
    format!("WEBVTT\n{}", blocks.collect::<String>())
}

pub fn someone_talks(cues: &[Cue], at: f64) -> bool {
    cues.iter().any(|cue| (cue.start..cue.end).contains(&at))
}

/// When the last voice ends.
pub fn duration(cues: &[Cue]) -> f64 {
    cues.iter().map(|cue| cue.end).fold(0.0, f64::max)
}

#[cfg(test)]
pub fn timed(times: &[(f64, f64)]) -> Vec<Cue> {
    times.iter().map(|&(start, end)| Cue { start, end, ..Cue::default() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_survive_reading_and_writing() {
        let vtt = "WEBVTT\r\n\r\n1\r\n00:01.500 --> 00:03.000\r\n<v Ann>Salt &amp;\r\npepper?</v>\r\n\r\n\
                   01:02:03.250 --> 01:02:04.000 align:left\r\nHere.";
        let cues = parse(vtt).unwrap();
        assert_eq!(cues[0], Cue { start: 1.5, end: 3.0, speaker: "Ann".into(), text: "Salt & pepper?".into() });
        assert_eq!((cues[1].start, cues[1].text.as_str()), (3723.25, "Here."));
        assert_eq!(parse(&to_vtt(&cues)).unwrap(), cues);
    }

    #[test]
    fn a_file_without_cues_or_with_a_bad_time_is_an_error() {
        assert!(parse("WEBVTT\n").is_err());
        assert!(parse("00::1 --> 00:02.000\nHi").is_err());
    }
}
