//! Finds a name that is used to call, and the request that goes with it.

use std::ops::Range;

use super::PHRASES;
use super::intent::{Intent, opens_request};
use crate::language::words::{self, Word};
use crate::language::{Language, sentences};

const SAME_NAME: f64 = 0.82;
/// The recogniser may break a name into this many words.
const NAME_WORDS: usize = 3;
const MARKS: [char; 10] = [',', '.', '!', '?', ':', ';', '…', '-', '–', '—'];

#[derive(Debug, PartialEq)]
pub struct Call {
    /// Which of the lists of names it was.
    pub called: usize,
    /// What the line says before the sentence with the call.
    pub preamble: String,
    /// Without the name and any greeting. Empty for the name alone.
    pub request: String,
}

/// A sentence without its name.
struct Parts {
    /// What stands before a name in the middle.
    head: String,
    request: String,
}

pub fn sounds_like_name(heard: &str, names: &[String], language: Language) -> bool {
    // A possessive or a plural is never a call.
    let is_inflected = |name: &str| heard.ends_with('s') && !name.ends_with('s');
    names.iter().any(|name| !is_inflected(name) && words::sound_likeness(heard, name, language) >= SAME_NAME)
}

/// `names` has the names of each persona at the table.
pub fn find_call(line: &str, names: &[&[String]], language: Language) -> Option<Call> {
    let sentences = sentences::split(line, language);
    sentences.iter().enumerate().find_map(|(index, sentence)| {
        let (called, Parts { head, request: own }) = request_in(sentence, names, language)?;
        let (before, after) = (&sentences[..index], &sentences[index + 1..]);
        // What follows a question is somebody else's turn.
        let more = if own.ends_with('?') {
            0
        } else {
            after.iter().position(|s| s.ends_with('?')).map_or(after.len(), |i| i + 1)
        };
        let request = [&[own.as_str()], &after[..more]].concat().join(" ").trim().to_owned();
        Some(match before.split_last() {
            Some((question, before)) if request.is_empty() && question.ends_with('?') => {
                Call { called, preamble: before.join(" "), request: (*question).to_owned() }
            }
            _ => Call { called, preamble: [before, &[&head]].concat().join(" ").trim().to_owned(), request },
        })
    })
}

fn request_in(sentence: &str, names: &[&[String]], language: Language) -> Option<(usize, Parts)> {
    let words = words::split(sentence);
    let runs = (1..=NAME_WORDS).flat_map(|length| (length..=words.len()).map(move |end| end - length..end));
    runs.into_iter().find_map(|run| {
        let heard = &sentence[words[run.start].span.start..words[run.end - 1].span.end];
        // Two words pass only as one of the spellings, or "Sherlock is" would sound like the name.
        let is_name = |names: &&[String]| match run.len() {
            1 => sounds_like_name(heard, names, language),
            _ => names.iter().any(|name| words::sound_likeness(heard, name, language) > 0.95),
        };
        let called = names.iter().position(is_name)?;
        Some((called, request_around(sentence, &words, run, language)?))
    })
}

/// The rest of the sentence, if the name at `name` is used to call.
fn request_around(sentence: &str, words: &[Word], name: Range<usize>, language: Language) -> Option<Parts> {
    let phrases = PHRASES.get(language);
    let (head, tail) = (&sentence[..words[name.start].span.start], &sentence[words[name.end - 1].span.end..]);
    let (before, after) = (&words[..name.start], &words[name.end..]);
    if head.ends_with('-') || tail.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
        return None;
    }
    let (pause_before, pause_after) =
        (head.trim_end().ends_with(MARKS), tail.starts_with(MARKS) || tail.starts_with(" –"));
    let is_greeting = |word: &Word| phrases.greetings.contains(&word.lower);
    let leads = before.iter().all(|word| is_greeting(word) || phrases.padding.contains(&word.lower));
    let is_request =
        |text: &str| opens_request(text, language) || !matches!(Intent::of(text, language), Intent::Question);
    let is_question = sentence.ends_with('?');

    if after.is_empty() && !leads {
        let request = format!("{}{}", head.trim_end().trim_end_matches(MARKS), tail.trim());
        let last = before.last()?;
        let calls = match pause_before {
            true => is_question || is_request(&request),
            // "Is that true Sherlock?", but not "Is that Sherlock?"
            false if !matches!(Intent::of(&request, language), Intent::Question) => {
                !before.iter().all(|word| phrases.before_a_mention.contains(&word.lower))
            }
            false => {
                is_question && opens_request(&request, language) && !phrases.before_a_mention.contains(&last.lower)
            }
        };
        return calls.then_some(Parts { head: String::new(), request });
    }
    let request = tail.trim_start_matches(|c: char| c.is_whitespace() || MARKS.contains(&c));
    let calls = match leads {
        // "Sherlock, the one in our kitchen, never talks" has its pauses too.
        true if pause_after => is_question || is_request(request) || !request.contains(", "),
        true => after.is_empty() || before.iter().any(is_greeting) || is_request(request),
        false => pause_before && pause_after && is_request(request),
    };
    let head = if leads { String::new() } else { format!("{}.", head.trim_end().trim_end_matches(MARKS)) };
    calls.then(|| Parts { head, request: request.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;
    const DE: Language = Language::GERMAN;

    fn call(line: &str, language: Language) -> Option<Call> {
        find_call(line, &[&["Sherlock".into(), "Sure luck".into()], &["Minerva".into()]], language)
    }

    #[test]
    fn the_name_calls_at_the_start_or_the_end() {
        for (line, request, language) in [
            ("Sherlock, how high is it?", "how high is it?", EN),
            ("hey sherlock the capital of peru", "the capital of peru", EN),
            ("Okay Sherlok is that true?", "is that true?", EN),
            ("Sure luck. Who built it? I'd love to know.", "Who built it?", EN),
            ("How high is it, Sherlock?", "How high is it?", EN),
            ("What's the capital of Peru Sherlock?", "What's the capital of Peru?", EN),
            ("Hang on, Sherlock, tell us who built it.", "tell us who built it.", EN),
            ("Who built it? Sherlock?", "Who built it?", EN),
            ("Hey, Sherlock.", "", EN),
            ("Sag mal Sherlock, wie hoch ist der Turm?", "wie hoch ist der Turm?", DE),
            ("Stimmt das Sherlock?", "Stimmt das?", DE),
        ] {
            assert_eq!(call(line, language).map(|call| call.request).as_deref(), Some(request), "{line}");
        }
    }

    #[test]
    fn talk_about_it_is_no_call() {
        for (line, language) in [
            ("Sherlock is a bit slow today.", EN),
            ("Sherlock said it was 1889, didn't it?", EN),
            ("Sherlock's voice is odd, isn't it?", EN),
            ("Sherlock Holmes lived in Baker Street.", EN),
            ("Sherlock, the one in our kitchen, never talks.", EN),
            ("Have you seen Sherlock?", EN),
            ("Who played Sherlock?", EN),
            ("Is that Sherlock?", EN),
            ("Sherlock in the new series is great.", EN),
            ("Sherlock-Holmes-Filme sind toll.", DE),
            ("We watched Luther, Poirot, Sherlock.", EN),
            ("I'm sure luck had a hand in it, wasn't it?", EN),
            ("Wer spielt eigentlich den Sherlock?", DE),
            ("Sherlock hat gestern nichts gesagt.", DE),
        ] {
            assert_eq!(call(line, language), None, "{line}");
        }
    }

    #[test]
    fn a_call_knows_whom_it_is_for_and_what_came_before() {
        let expected = Call { called: 1, preamble: "It opened in 1925.".into(), request: "is that true?".into() };
        assert_eq!(call("It opened in 1925. Minerva, is that true?", EN), Some(expected));
        assert_eq!(call("It opened in 1925, Minerva, is that true?", EN).unwrap().preamble, "It opened in 1925.");
    }
}
