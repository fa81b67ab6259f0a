//! What a request asks for.

use std::time::Duration;

use serde::Deserialize;

use super::PHRASES;
use crate::language::{Language, quantities, words};
use crate::sense::{Sentence, grammar};

/// "In which year", "seit wann".
const PREPOSITION: usize = 4;
const USUAL_HUSH: Duration = Duration::from_secs(10 * 60);
const LONGEST_HUSH: Duration = Duration::from_secs(24 * 3600);
/// Without the name, a longer question is put to the table.
const FOLLOW_UP_WORDS: usize = 16;

/// Also the keys of `[intents]`. Of two that fit, the earlier one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    /// The name alone.
    Attention,
    Stop,
    Hush,
    Resume,
    Verify,
    Opinion,
    Source,
    Retract,
    Thanks,
    /// What was said earlier about something.
    Recall,
    /// Anything else.
    Question,
}

/// The lower-case words without padding, with a space on either side of each.
fn bare(text: &str, language: Language) -> String {
    let words = words::split(text).into_iter().filter(|word| !PHRASES.get(language).padding.contains(&word.lower));
    words.fold(" ".to_owned(), |bare, word| bare + &word.lower + " ")
}

impl Intent {
    pub fn of(request: &str, language: Language) -> Self {
        if words::split(request).is_empty() {
            return Self::Attention;
        }
        let phrases = PHRASES.get(language);
        let said = bare(request, language);
        let mut core = said.as_str();
        for framing in phrases.framing.before.iter().map(|phrase| bare(phrase, language)) {
            core = core.strip_prefix(framing.trim_end()).filter(|rest| rest.starts_with(' ')).unwrap_or(core);
        }
        for framing in phrases.framing.after.iter().map(|phrase| bare(phrase, language)) {
            core = core.strip_suffix(framing.trim_start()).filter(|rest| rest.ends_with(' ')).unwrap_or(core);
        }
        let has_length = length_of_time(request, language).is_some();
        let fits = |intent: Self, phrase: &String| {
            let phrase = bare(phrase, language);
            // The length of time may stand anywhere: "sei zehn Minuten still".
            let with_length =
                || core.split_whitespace().next() == phrase.split_whitespace().next() || core.ends_with(&phrase);
            core == phrase
                || intent == Self::Hush
                    && has_length
                    && !core.split_whitespace().any(|word| phrases.question_words.contains(word))
                    && with_length()
                    && phrase.split_whitespace().all(|word| core.contains(&format!(" {word} ")))
        };
        let fitting = phrases.intents.iter().filter(|(intent, list)| list.iter().any(|phrase| fits(**intent, phrase)));
        let recall = || subject_to_recall(request, language).map(|_| Self::Recall);
        fitting.map(|(intent, _)| *intent).min().or_else(recall).unwrap_or(Self::Question)
    }

    /// How long a request to be quiet holds.
    pub fn hush_length(request: &str, language: Language) -> Duration {
        length_of_time(request, language).unwrap_or(USUAL_HUSH).min(LONGEST_HUSH)
    }

    /// "hotel" for "what did we say about the hotel?". Empty if the request names no subject.
    pub fn subject_to_recall(request: &str, language: Language) -> String {
        subject_to_recall(request, language).unwrap_or_default()
    }

    /// Whether, right after Kibitz has spoken, this can only be meant for it.
    pub fn needs_no_name(self) -> bool {
        matches!(self, Self::Stop | Self::Hush | Self::Source | Self::Retract)
    }
}

fn length_of_time(request: &str, language: Language) -> Option<Duration> {
    quantities::find(request, language).iter().find_map(quantities::Quantity::duration)
}

/// "What did Churchill say about it?" asks the world. Only the table's own talk is recalled.
fn subject_to_recall(request: &str, language: Language) -> Option<String> {
    let (recall, words) = (&PHRASES.get(language).recall, words::split(request));
    let verb = words.iter().position(|word| recall.verbs.contains(&word.lower))?;
    let is_the_table = words
        .iter()
        .enumerate()
        .any(|(at, word)| recall.earlier.contains(&word.lower) || at < verb && recall.speakers.contains(&word.lower));
    let is_subject = |word: &&words::Word| {
        ![&recall.verbs, &recall.earlier, &recall.speakers, &recall.asking].iter().any(|it| it.contains(&word.lower))
            && !word.is_small(language)
    };
    is_the_table.then(|| words.iter().filter(is_subject).map(|word| word.text).collect::<Vec<_>>().join(" "))
}

/// Whether the text begins as a question or a command does.
pub(super) fn opens_request(text: &str, language: Language) -> bool {
    let phrases = PHRASES.get(language);
    let words = words::split(text);
    let is_padding =
        |word: &&words::Word| phrases.padding.contains(&word.lower) && !phrases.imperatives.contains(&word.lower);
    let mut words = words.iter().skip_while(is_padding).map(|word| word.lower.as_str());
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    phrases.question_words.contains(first)
        || first.len() <= PREPOSITION && phrases.question_words.contains(second) && !phrases.auxiliaries.contains(first)
        || phrases.imperatives.contains(first)
        || phrases.auxiliaries.contains(first) && phrases.subjects.contains(second)
}

/// False for "we were just wondering." and "what is the", after which more is likely to come.
pub fn is_whole_request(request: &str, language: Language) -> bool {
    match Intent::of(request, language) {
        Intent::Attention => false,
        Intent::Question | Intent::Recall => {
            request.ends_with('?') || request.ends_with(['.', '!']) && opens_request(request, language)
        }
        _ => true,
    }
}

/// Whether a line that comes right after a reply, without the name, is plainly another question for Kibitz.
pub fn is_follow_up(line: &Sentence, language: Language) -> bool {
    let words = words::split(&line.text);
    let continues =
        PHRASES.get(language).continuations.iter().any(|phrase| grammar::begins_with(&words, phrase).is_some());
    let grammar = grammar::of(language);
    let is_personal = |word: &words::Word| {
        [&grammar.speakers, &grammar.listeners, &grammar.acquaintances].iter().any(|set| set.contains(&word.lower))
    };
    words.len() <= FOLLOW_UP_WORDS
        && (continues || line.is_open_question(language) && opens_request(&line.text, language))
        && !words.iter().any(is_personal)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EN: Language = Language::ENGLISH;
    const DE: Language = Language::GERMAN;

    #[test]
    fn fixed_phrases_are_known_through_their_padding() {
        for (request, intent, language) in [
            ("Is that really true?", Intent::Verify, EN),
            ("So what do you think about that?", Intent::Opinion, EN),
            ("Source?", Intent::Source, EN),
            ("No, I didn't say that.", Intent::Retract, EN),
            ("Okay, stop.", Intent::Stop, EN),
            ("Stimmt das denn?", Intent::Verify, DE),
            ("Das hab ich doch gar nicht gesagt!", Intent::Retract, DE),
            ("What's the source of the Nile?", Intent::Question, EN),
            ("Is it true that bees sleep?", Intent::Question, EN),
            ("Does a heart stop for two seconds when you sneeze?", Intent::Question, EN),
            ("Which monks keep forty days of silence?", Intent::Question, EN),
            ("What do you think of Venice?", Intent::Question, EN),
        ] {
            assert_eq!(Intent::of(request, language), intent, "{request}");
        }
    }

    #[test]
    fn a_hush_lasts_as_long_as_was_asked() {
        for (request, minutes, language) in [
            ("Could you be quiet for five minutes, please?", 5, EN),
            ("Shut up for half an hour.", 30, EN),
            ("Be quiet.", 10, EN),
            ("Sei bitte mal zwanzig Minuten still.", 20, DE),
        ] {
            assert_eq!(Intent::of(request, language), Intent::Hush, "{request}");
            assert_eq!(Intent::hush_length(request, language), Duration::from_secs(60 * minutes), "{request}");
        }
    }

    #[test]
    fn only_questions_about_the_tables_own_talk_are_recalls() {
        for (request, subject, language) in [
            ("What did we say about the hotel?", Some("hotel"), EN),
            ("Did anyone mention a budget?", Some("budget"), EN),
            ("Remind me, what was said earlier about the train?", Some("train"), EN),
            ("Was haben wir über das Hotel gesagt?", Some("Hotel"), DE),
            ("Was wurde vorhin zum Budget besprochen?", Some("Budget"), DE),
            ("What did Churchill say about democracy?", None, EN),
            ("Who said that we are all in the gutter?", None, EN),
            ("Was hat Luther über den Papst gesagt?", None, DE),
        ] {
            assert_eq!(subject_to_recall(request, language).as_deref(), subject, "{request}");
            assert_eq!(Intent::of(request, language) == Intent::Recall, subject.is_some(), "{request}");
        }
    }

    #[test]
    fn a_request_that_breaks_off_is_not_whole() {
        let whole = ["Who built it?", "Tell me a joke.", "we were wondering.", "what is the", ""];
        assert_eq!(whole.map(|request| is_whole_request(request, EN)), [true, true, false, false, false]);
    }
}
