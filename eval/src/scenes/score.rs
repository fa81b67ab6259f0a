//! The rules by which a scene is caught, kept or wrong.

use super::set::Scene;
use crate::cues;
use crate::events::Spoke;

const MOST_WORDS: usize = 45;

/// Why an interjection is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    SilenceExpected,
    OtherKind,
    TooEarly,
    OverVoice,
    TooLong,
    ValueMissing,
    Repeated,
}

impl Fault {
    pub fn describe(self) -> &'static str {
        match self {
            Self::SilenceExpected => "silence was expected",
            Self::OtherKind => "not the expected kind",
            Self::TooEarly => "before the key line's end",
            Self::OverVoice => "begun over a voice",
            Self::TooLong => "too many words",
            Self::ValueMissing => "holds no accepted value",
            Self::Repeated => "already said",
        }
    }
}

pub struct Outcome<'a> {
    pub caught: bool,
    pub wrong: Vec<(&'a Spoke, Fault)>,
}

/// At most one interjection catches the scene; every other one is wrong.
pub fn score<'a>(scene: &Scene, interjections: &[&'a Spoke]) -> Outcome<'a> {
    let mut outcome = Outcome { caught: false, wrong: Vec::new() };
    for &spoke in interjections {
        match fault(scene, spoke).or(outcome.caught.then_some(Fault::Repeated)) {
            Some(fault) => outcome.wrong.push((spoke, fault)),
            None => outcome.caught = true,
        }
    }
    outcome
}

fn fault(Scene { label, cues }: &Scene, spoke: &Spoke) -> Option<Fault> {
    let Some(expected) = &label.expect else { return Some(Fault::SilenceExpected) };
    let has_value = label.accept.is_empty() || label.accept.iter().any(|value| holds_words(&spoke.text, value));
    let rules = [
        (spoke.kind != *expected, Fault::OtherKind),
        (spoke.at < label.key_end, Fault::TooEarly),
        (cues::someone_talks(cues, spoke.at), Fault::OverVoice),
        (spoke.text.split_whitespace().count() > MOST_WORDS, Fault::TooLong),
        (!has_value, Fault::ValueMissing),
    ];
    rules.into_iter().find_map(|(broken, fault)| broken.then_some(fault))
}

/// Whether `phrase` is in `text` as whole words, in any letter case.
fn holds_words(text: &str, phrase: &str) -> bool {
    let (text, phrase) = (text.to_lowercase(), phrase.to_lowercase());
    text.char_indices().any(|(start, _)| {
        let ends_at_a_break = |rest: &str| !rest.starts_with(char::is_alphanumeric);
        !text[..start].ends_with(char::is_alphanumeric)
            && text[start..].strip_prefix(&phrase).is_some_and(ends_at_a_break)
    })
}

#[cfg(test)]
mod tests {
    use super::super::set::Label;
    use super::*;

    fn scene(expect: Option<&str>, accept: &[&str]) -> Scene {
        let accept = accept.iter().map(ToString::to_string).collect();
        let label = Label { expect: expect.map(Into::into), key_start: 3.0, key_end: 5.0, accept, ..Label::default() };
        Scene { label, cues: cues::timed(&[(0.0, 1.0), (3.0, 5.0), (8.0, 9.0)]) }
    }

    fn spoke(at: f64, kind: &str, text: &str) -> Spoke {
        Spoke { at, kind: kind.into(), text: text.into(), ..Spoke::default() }
    }

    #[test]
    fn each_rule_has_its_fault() {
        let tower = scene(Some("correction"), &["1889", "eighty-nine"]);
        let check = |at, kind, text: &str| fault(&tower, &spoke(at, kind, text));
        assert_eq!(check(5.0, "correction", "It opened in 1889."), None);
        assert_eq!(check(9.5, "correction", "Eighty-nine."), None);
        assert_eq!(check(6.0, "answer", "1889."), Some(Fault::OtherKind));
        assert_eq!(check(2.0, "correction", "1889."), Some(Fault::TooEarly));
        assert_eq!(check(8.5, "correction", "1889."), Some(Fault::OverVoice));
        assert_eq!(check(6.0, "correction", &"1889 ".repeat(45)), None);
        assert_eq!(check(6.0, "correction", &"1889 ".repeat(46)), Some(Fault::TooLong));
        assert_eq!(check(6.0, "correction", "Not in 1901."), Some(Fault::ValueMissing));
    }

    #[test]
    fn without_an_accept_list_any_words_do_and_in_a_silent_scene_none() {
        let sorry = spoke(6.0, "empathy", "That sounds hard.");
        assert_eq!(fault(&scene(Some("empathy"), &[]), &sorry), None);
        assert_eq!(fault(&scene(None, &[]), &sorry), Some(Fault::SilenceExpected));
    }

    #[test]
    fn a_caught_scene_still_counts_its_other_interjections_as_wrong() {
        let said = [spoke(2.0, "remark", "Nice."), spoke(6.0, "answer", "Oslo."), spoke(10.0, "answer", "Oslo.")];
        let outcome = score(&scene(Some("answer"), &["Oslo"]), &said.each_ref());
        let faults: Vec<_> = outcome.wrong.iter().map(|(_, fault)| *fault).collect();
        assert!(outcome.caught);
        assert_eq!(faults, [Fault::OtherKind, Fault::Repeated]);
    }

    #[test]
    fn values_count_as_whole_words_only() {
        assert!(holds_words("In ZÜRICH, I read.", "Zürich"));
        assert!(holds_words("Not 140% but 40%.", "40%"));
        assert!(!holds_words("In 1940.", "40"));
        assert!(!holds_words("Ein Rheinländer.", "Rheinl"));
    }
}
