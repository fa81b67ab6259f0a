//! A table's events as lines for people to read.

use kibitz_gates::Scores;

use crate::table::protocol::{Contribution, Event, Query, Source};

/// `None` for events that matter only to a live client.
pub fn describe(event: &Event) -> Option<String> {
    let (at, text) = match event {
        Event::Heard { start, speaker, text, .. } => {
            (start, format!("{}: {text}", speaker.as_deref().unwrap_or("heard")))
        }
        Event::Verdict { at, claim, verdict, .. } => (at, format!("  ({verdict}: {claim})")),
        Event::Spoke(contribution) => (&contribution.at, said(contribution, "")),
        Event::Card { contribution, .. } => (&contribution.at, said(contribution, ", on a card")),
        Event::Resumed { at, .. } => (at, "  (goes on where it was interrupted)".to_owned()),
        Event::Withdrawn { at, reason, .. } => (at, format!("  (withdrawn; {reason})")),
        Event::Decision { at, kind, reason, scores, .. } => {
            let Scores { relevance, priority, timing, confidence, threshold } = scores;
            let gates = format!("relevance {relevance:.2}, priority {priority:.2}, timing {timing:.2}");
            (at, format!("  ({kind} {reason}; {gates}, confidence {confidence:.2} of {threshold:.2})"))
        }
        Event::Query(Query { at, source, terms, language }) => (at, format!("  (asks {source}, {language}: {terms})")),
        Event::Indexed { at, title, .. } => (at, format!("  (has read {title})")),
        Event::Trouble { at, trouble } => (at, format!("  ({}: {})", trouble.source, trouble.message)),
        Event::State(_)
        | Event::Queries { .. }
        | Event::Voice { .. }
        | Event::SpeechStart { .. }
        | Event::SpeechStop { .. }
        | Event::Error { .. } => {
            return None;
        }
    };
    Some(format!("{at:7.1}  {}", as_text(&text)))
}

fn said(Contribution { persona, kind, text, source, .. }: &Contribution, how: &str) -> String {
    let source = source.as_ref().map(|source| format!("\n           {}", cite(source))).unwrap_or_default();
    format!("> {persona} ({kind}{how}): {text}{source}")
}

pub fn cite(Source { title, quote, address, date, .. }: &Source) -> String {
    let date = date.map(|date| format!(", {date}")).unwrap_or_default();
    format!("Source: {title} ({address}{date}): \"{quote}\"")
}

/// Without the control characters by which a transcript or a document could drive the terminal.
pub fn as_text(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}
