//! The part of `kibitz replay --json` that scoring reads.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

pub const CORRECTION: &str = "correction";
const FILLER: &str = "filler";

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Heard {
        start: f64,
        end: f64,
        text: String,
    },
    Verdict {
        at: f64,
        claim: String,
        verdict: String,
    },
    Card {
        at: f64,
        text: String,
        reason: String,
    },
    Spoke(Spoke),
    Decision {
        id: u64,
        at: f64,
        kind: String,
        speak: bool,
        reason: String,
        scores: Scores,
    },
    Query {
        at: f64,
        source: String,
        terms: String,
    },
    Indexed {
        at: f64,
        title: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Spoke {
    pub id: Option<u64>,
    pub at: f64,
    pub kind: String,
    pub text: String,
    pub source: Option<Source>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Source {
    pub title: String,
    pub quote: String,
}

#[derive(Deserialize)]
pub struct Scores {
    confidence: Option<f64>,
}

/// What happened in one file.
pub struct Replayed {
    pub file: PathBuf,
    /// `None` is the product's default.
    pub talkativeness: Option<u8>,
    pub events: Vec<Event>,
}

impl Replayed {
    /// Everything spoken, fillers aside.
    pub fn interjections(&self) -> Vec<&Spoke> {
        let spoken = self.events.iter().filter_map(|event| match event {
            Event::Spoke(spoke) if spoke.kind != FILLER => Some(spoke),
            _ => None,
        });
        spoken.collect()
    }

    /// The score of the decision that let `spoke` through.
    pub fn confidence(&self, spoke: &Spoke) -> Option<f64> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Decision { id, at, speak: true, scores, .. } if Some(*id) == spoke.id && *at <= spoke.at => {
                scores.confidence
            }
            _ => None,
        })
    }

    /// What was heard between two times.
    pub fn transcript(&self, from: f64, to: f64) -> String {
        let lines = self.events.iter().filter_map(|event| match event {
            Event::Heard { start, end, text } if *end > from && *start < to => Some(text.as_str()),
            _ => None,
        });
        lines.collect::<Vec<_>>().join(" ")
    }

    /// When the article with this title first became searchable.
    pub fn indexed_at(&self, wanted: &str) -> Option<f64> {
        self.events.iter().find_map(|event| match event {
            Event::Indexed { at, title } if title == wanted => Some(*at),
            _ => None,
        })
    }

    /// The time, source and terms of each query.
    pub fn queries(&self) -> impl Iterator<Item = (f64, &str, &str)> {
        self.events.iter().filter_map(|event| match event {
            Event::Query { at, source, terms } => Some((*at, source.as_str(), terms.as_str())),
            _ => None,
        })
    }

    /// One line for each query, article, verdict, card and decision.
    pub fn reasoning(&self) -> impl Iterator<Item = String> {
        self.events.iter().filter_map(|event| match event {
            Event::Query { at, source, terms } => Some(format!("{at:.1} s query to {source}: {terms}")),
            Event::Indexed { at, title } => Some(format!("{at:.1} s indexed: {title}")),
            Event::Verdict { at, claim, verdict } => Some(format!("{at:.1} s {verdict}: {claim}")),
            Event::Card { at, text, reason } => Some(format!("{at:.1} s card ({reason}): {text}")),
            Event::Decision { at, kind, reason, scores, .. } => {
                let confidence = scores.confidence.map(|score| format!(" (confidence {score:.2})"));
                Some(format!("{at:.1} s {kind}: {reason}{}", confidence.unwrap_or_default()))
            }
            _ => None,
        })
    }
}

impl fmt::Display for Spoke {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.1} s {}: {}", self.at, self.kind, self.text)?;
        self.source.as_ref().map_or(Ok(()), |source| write!(out, " [{}: {}]", source.title, source.quote))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::parse_json_lines;

    #[test]
    fn fillers_are_no_interjections_and_confidence_comes_from_the_decision_to_speak() {
        let events = parse_json_lines(
            r#"{"type":"decision","id":7,"at":2,"kind":"answer","speak":false,"reason":"voice","scores":{"confidence":0.2}}
{"type":"spoke","id":6,"at":2.5,"kind":"filler","text":"Hm."}
{"type":"decision","id":7,"at":3,"kind":"answer","speak":true,"reason":"lull","scores":{"confidence":0.8}}
{"type":"decision","id":8,"at":3,"kind":"remark","speak":true,"reason":"lull","scores":{"confidence":0.5}}
{"type":"spoke","id":7,"at":3.1,"kind":"answer","text":"In 1889."}"#,
        );
        let replayed = Replayed { file: PathBuf::new(), talkativeness: None, events: events.unwrap() };
        let [answer] = replayed.interjections()[..] else { panic!("expected one interjection") };
        assert_eq!(replayed.confidence(answer), Some(0.8));
    }
}
