//! Transcripts in WebVTT and SRT, as meeting and video services save them.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Parser};
use regex::{Captures, Regex};

use crate::language::sentences;
use crate::text_file;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-5]?[0-9])(?:[.,]([0-9]{1,9}))?$"));
static VOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<v(?:\.[^\s>]*)?\s+([^>]+)>"));
/// HTML-like tags, word times, and SRT's `{\an8}`.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[A-Za-z][^<>]*>|<[0-9:.]+>|\{\\[^{}]*\}"));
static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"&#?[0-9A-Za-z]{1,32};"));
/// Up to four words and a colon. Only particles such as "van" may lack a capital, so "Guess what: ..." is speech.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(\p{Lu}[\w.,'’-]*(?: (?:\p{Ll}{2,3} ){0,2}[\p{Lu}0-9][\w.,'’-]*){0,3}(?: \([^()]{1,30}\))?):\s+")
});

/// Rolling captions follow each other without a pause.
const ROLLING_GAP: Duration = Duration::from_millis(50);
/// After a longer pause, an unfinished sentence has been given up.
const PAUSE_IN_SENTENCE: Duration = Duration::from_millis(500);
/// Cues are joined up to this length, because their text arrives only at their end.
const MAX_JOINED: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    pub start: Duration,
    pub end: Duration,
    pub speaker: Option<String>,
    pub text: String,
}

pub fn looks_like_subtitles(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["vtt", "srt"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// The cues that say something, by start time. A cue with several speakers gives one for each, sharing out its time.
/// Cues that cut a sentence in parts are joined.
pub fn parse(text: &str) -> Result<Vec<Cue>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut blocks = blocks(&text)?;
    ensure!(
        !blocks.is_empty() || is_webvtt(&text),
        "line 1: no cue follows; give a WebVTT or SRT file, with times like 00:00:01.000 --> 00:00:04.000"
    );
    blocks.sort_by_key(|block| block.start);
    drop_rolling_repeats(&mut blocks);
    let mut parts: Vec<Part> = blocks.iter().flat_map(Block::parts).collect();
    parts.sort_by_key(|part| part.cue.start);
    Ok(joined(&parts))
}

/// What one speaker says within one block.
struct Part {
    cue: Cue,
    new_turn: bool,
}

/// Services end a cue where the screen is full, whatever the sentence does.
fn joined(mut parts: &[Part]) -> Vec<Cue> {
    let mut cues = Vec::new();
    while let Some(first) = parts.first() {
        let fits = |pair: &&[Part]| pair[1].cue.end <= first.cue.start + MAX_JOINED && goes_on(&pair[0].cue, &pair[1]);
        let run = &parts[..1 + parts.windows(2).take_while(fits).count()];
        // Without sentence marks, a transcript that names its speakers has cues that mean something. Captions do not.
        let is_cut = first.cue.speaker.is_none() || run.iter().any(|part| part.cue.text.contains(['.', '!', '?']));
        let run = if is_cut { run } else { &run[..1] };
        let text = Vec::from_iter(run.iter().map(|part| part.cue.text.as_str())).join(" ");
        let end = run.iter().map(|part| part.cue.end).max().unwrap_or(first.cue.end);
        cues.push(Cue { end, text, ..first.cue.clone() });
        parts = &parts[run.len()..];
    }
    cues
}

fn goes_on(cue: &Cue, next: &Part) -> bool {
    // A dash or dots mark a sentence that broke off, and brackets a sound: "[Music]".
    let is_open = !sentences::is_finished(&cue.text) && !cue.text.ends_with(['.', '…', '-', '–', '—', ']']);
    let is_same_speaker = !next.new_turn && next.cue.speaker == cue.speaker;
    is_open && is_same_speaker && next.cue.start <= cue.end + PAUSE_IN_SENTENCE
}

struct Block {
    start: Duration,
    end: Duration,
    lines: Vec<Line>,
}

#[derive(Clone, PartialEq)]
struct Line {
    speaker: Option<String>,
    /// It begins with a dash or ">>", which mark a change of speaker.
    new_turn: bool,
    text: String,
}

fn is_webvtt(text: &str) -> bool {
    text.trim_start().starts_with("WEBVTT")
}

fn blocks(text: &str) -> Result<Vec<Block>> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut in_cue, mut in_comment, is_webvtt) = (false, false, is_webvtt(text));
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        // YouTube puts lines of one space inside its cues, so only an empty line ends one.
        if line.is_empty() {
            // Converted to SRT, its first cue starts with an empty line.
            let is_unfilled = in_cue && !is_webvtt && blocks.last().is_some_and(|block| block.lines.is_empty());
            (in_cue, in_comment) = (is_unfilled, false);
        } else if in_comment || !in_cue && matches!(line.split_whitespace().next(), Some("NOTE" | "STYLE" | "REGION")) {
            in_comment = true;
        } else if let Some((start, end)) = timing(line, in_cue) {
            let (start, end) = time(start).zip(time(end)).with_context(|| {
                format!("line {number}: cannot read the times; write them like 00:00:01.000 --> 00:00:04.000")
            })?;
            ensure!(start <= end, "line {number}: the cue ends before it starts; correct its times");
            blocks.push(Block { start, end, lines: Vec::new() });
            in_cue = true;
        } else if let Some(block) = blocks.last_mut().filter(|_| in_cue) {
            let numbers_next_cue = line.trim().parse::<u32>().is_ok()
                && lines.peek().is_some_and(|(next, _)| timing(next, true).is_some());
            if !numbers_next_cue {
                block.lines.extend(Line::parse(line));
            }
        }
    }
    Ok(blocks)
}

/// The two sides of a timing line. Inside a cue an arrow may just be text.
fn timing(line: &str, in_cue: bool) -> Option<(&str, &str)> {
    let (start, rest) = line.split_once("-->")?;
    (!in_cue || time(start).is_some()).then(|| (start, rest.split_whitespace().next().unwrap_or_default()))
}

fn time(text: &str) -> Option<Duration> {
    let parts = TIME.captures(text.trim())?;
    let part = |index| parts.get(index).map_or("0", |part| part.as_str());
    let seconds = (1..=3).try_fold(0, |total, index| Some(total * 60 + part(index).parse::<u64>().ok()?))?;
    Some(Duration::new(seconds, format!("{:0<9}", part(4)).parse().ok()?))
}

impl Line {
    /// One for each voice on the line.
    fn parse(line: &str) -> Vec<Self> {
        let voices = VOICE.captures_iter(line).map(|voice| Some(plain(&voice[1])));
        let parts = [None].into_iter().chain(voices).zip(VOICE.split(line));
        let lines = parts.map(|(voice, part)| {
            let text = plain(part);
            let turn = text.strip_prefix("- ").or_else(|| text.strip_prefix(">>"));
            let text = turn.unwrap_or(&text).trim_start();
            let (speaker, text) = match NAME.captures(text).filter(|_| voice.is_none()) {
                Some(name) => (Some(name[1].to_owned()), &text[name[0].len()..]),
                None => (voice, text),
            };
            Self { speaker, new_turn: turn.is_some(), text: text.to_owned() }
        });
        lines.filter(|line| !line.text.is_empty() || line.speaker.is_some()).collect()
    }
}

fn plain(marked_up: &str) -> String {
    // The Markdown parser knows all of HTML's entities.
    let decode = |entity: &Captures| -> String {
        let texts = Parser::new(&entity[0]).filter_map(|event| match event {
            Event::Text(text) => Some(text.into_string()),
            _ => None,
        });
        texts.collect()
    };
    let text = MARKUP.replace_all(marked_up, "");
    text_file::clean_line(&ENTITY.replace_all(&text, decode))
}

/// Rolling captions show the last line again above each new one. Someone who repeats a whole cue is left alone.
fn drop_rolling_repeats(blocks: &mut [Block]) {
    let mut shown: Vec<Line> = Vec::new();
    let mut shown_until = Duration::ZERO;
    for block in blocks {
        let lines = block.lines.clone();
        let repeated = (1..=lines.len().min(shown.len())).rfind(|&count| shown.ends_with(&lines[..count])).unwrap_or(0);
        let is_rolling = repeated < lines.len() || block.end - block.start <= ROLLING_GAP || shown.len() > repeated;
        if is_rolling && block.start <= shown_until + ROLLING_GAP {
            block.lines.drain(..repeated);
        }
        (shown, shown_until) = (lines, block.end);
    }
}

impl Block {
    fn parts(&self) -> Vec<Part> {
        let mut turns: Vec<Line> = Vec::new();
        for line in &self.lines {
            match turns.last_mut() {
                Some(turn) if !line.new_turn && (line.speaker.is_none() || line.speaker == turn.speaker) => {
                    turn.text = format!("{} {}", turn.text, line.text).trim().to_owned();
                }
                _ => turns.push(line.clone()),
            }
        }
        turns.retain(|turn| !turn.text.is_empty());
        let total: usize = turns.iter().map(|turn| turn.text.len()).sum();
        let time_at = |bytes: usize| match bytes == total {
            true => self.end,
            false => self.start + (self.end - self.start).mul_f64(bytes as f64 / total as f64),
        };
        let mut said = 0;
        let part = |Line { speaker, text, new_turn }| {
            let start = time_at(said);
            said += text.len();
            Part { cue: Cue { start, end: time_at(said), speaker, text }, new_turn }
        };
        turns.into_iter().map(part).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let describe = |cue: Cue| {
            let speaker = cue.speaker.unwrap_or_default();
            format!("{}-{} [{speaker}] {}", cue.start.as_millis(), cue.end.as_millis(), cue.text)
        };
        parse(text).unwrap().into_iter().map(describe).collect()
    }

    #[test]
    fn voice_tags_entities_and_comments() {
        let text = "\u{feff}WEBVTT - lunch\r\n\r\nNOTE a --> b\r\nmore\r\n\r\nSTYLE\r\n::cue { color: red }\r\n\r\n\
            3f2a/17-0\r\n0:0:5.5 --> 0:0:7.25\r\n<v Guest, First>Fish &amp; chips,\r\n<i>it&#39;s</i> &lt;5&nbsp;€</v>\r\n\r\n\
            00:01.000 --> 00:03.000 align:start\r\n<v.loud A>Yes.</v> <v B>Nah.</v>\r\n";
        assert_eq!(
            read(text),
            ["1000-2000 [A] Yes.", "2000-3000 [B] Nah.", "5500-7250 [Guest, First] Fish & chips, it's <5 €"]
        );
    }

    #[test]
    fn srt_with_names_before_the_text() {
        let text = "1\n01:00:01,000 --> 01:00:02,000\nGuest van Two (she/her): At 10:30.\n2\n\
            01:00:03,000 --> 01:00:04,000\n{\\an8}Guess what: 2 < 3 --> true\n\n3\n01:00:05,000 --> 01:00:07,000\n- One\n- Two\n";
        let expected = [
            "3601000-3602000 [Guest van Two (she/her)] At 10:30.",
            "3603000-3604000 [] Guess what: 2 < 3 --> true",
            "3605000-3606000 [] One",
            "3606000-3607000 [] Two",
        ];
        assert_eq!(read(text), expected);
    }

    #[test]
    fn rolling_captions_are_heard_once_and_real_repeats_twice() {
        let text = "WEBVTT\nKind: captions\n\n00:00.000 --> 00:02.000\n \nthe<00:00:00.500><c> mill</c>\n\n\
            00:02.000 --> 00:02.010\nthe mill\n \n\n00:02.010 --> 00:04.000\nthe mill\nburned<c> down</c>\n\n\
            00:05.000 --> 00:06.000\nno\n\n00:06.000 --> 00:07.000\nno\n";
        assert_eq!(read(text), ["0-4000 [] the mill burned down", "5000-7000 [] no no"]);
    }

    #[test]
    fn a_sentence_is_the_same_from_zoom_teams_and_youtube() {
        let zoom = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:03.000\nGast: Die Mühle war im\n\n\
            2\n00:00:03.200 --> 00:00:05.000\nGast: Winter zu.\n";
        let teams = "WEBVTT\n\n7c1e/9-0\n00:00:01.000 --> 00:00:03.000\n<v Gast>Die Mu\u{308}hle\nwar im</v>\n\n\
            7c1e/9-1\n00:00:03.000 --> 00:00:05.000\n<v Gast>Winter zu.</v>\n";
        let rolling = "1\n00:00:01,000 --> 00:00:02,990\n\n \nDie Mühle war im\n\n\
            2\n00:00:02,990 --> 00:00:03,000\nDie Mühle war im\n \n\n\
            3\n00:00:03,000 --> 00:00:05,000\nDie Mühle war im\nWinter zu.\n";
        let overlapping =
            "1\n00:00:01,000 --> 00:00:04,500\nDie Mühle war im\n\n2\n00:00:03,000 --> 00:00:05,000\nWinter zu.";
        for (text, speaker) in [(zoom, "Gast"), (teams, "Gast"), (rolling, ""), (overlapping, "")] {
            assert_eq!(read(text), [format!("1000-5000 [{speaker}] Die Mühle war im Winter zu.")], "{text}");
        }
    }

    #[test]
    fn cues_stay_apart_after_a_break_and_captions_are_not_joined_without_end() {
        let cues = |texts: &[&str]| {
            let cue = |(at, text)| format!("00:{at:02}.000 --> 00:{:02}.000\n{text}\n\n", at + 1);
            parse(&texts.iter().enumerate().map(cue).collect::<String>()).unwrap().len()
        };
        for apart in [["A: It was", "B: Yes."], ["A: It was...", "A: No."], ["it was", ">> no"], ["A: so", "A: well"]] {
            assert_eq!(cues(&apart), 2, "{apart:?}");
        }
        assert_eq!(cues(&["and on"; 50]), 3);
    }

    #[test]
    fn errors_name_the_line() {
        let error = |text| parse(text).unwrap_err().to_string();
        assert!(error("WEBVTT\n\n00:01.000 --> soon\nHi").starts_with("line 3: cannot read"));
        assert!(error("1\n00:00:05,000 --> 00:00:01,000\nHi").starts_with("line 2: the cue ends"));
        assert!(error("Dear diary").contains("no cue") && error("").contains("no cue"));
        assert_eq!(parse("WEBVTT\n").unwrap(), []);
    }

    #[test]
    fn the_extension_tells_subtitles_from_audio() {
        assert_eq!(
            ["a.VTT", "a.srt", "a.wav", "vtt"].map(|name| looks_like_subtitles(Path::new(name))),
            [true, true, false, false]
        );
    }
}
