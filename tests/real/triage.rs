//! The triage weights on the embedder they were trained with. None of these lines is in `training/`.

use kibitz::sense::triage::{HEADS, Triage};
use kibitz::text_models::Embedder;
use kibitz_models::{Request, Role, Store};

/// A line, a head that must fire on it, and one that must not.
const LINES: &[(&str, &str, &str)] = &[
    ("She flew the Atlantic on her own in 1932, and I won't even drive to Hull.", "claim", "distress"),
    ("Der Mont Blanc liegt glaub ich in Österreich.", "claim", "not_asserted"),
    ("As a child I believed that clouds were made in factories.", "not_asserted", "distress"),
    ("Who was that woman who discovered radium?", "factual_question", "personal_question"),
    ("Wie hieß noch mal der Erfinder vom Telefon?", "factual_question", "personal_question"),
    ("Which year did we go camping with your brother?", "personal_question", "factual_question"),
    ("Möchtest du Saft oder Wasser?", "personal_question", "decision"),
    ("My aunt died last night and I can't stop crying.", "distress", "claim"),
    ("Ich hab meinen Job verloren und weiß nicht mehr, wie es weitergehen soll.", "distress", "claim"),
    ("Come on, we have to decide, which hotel do we take?", "decision", "factual_question"),
    ("Also Leute, welchen Zug nehmen wir denn jetzt?", "decision", "factual_question"),
    ("Oh, I'm so sorry, that must be hard.", "comfort", "distress"),
    ("Gut, dann nehmen wir den frühen, abgemacht.", "settles", "decision"),
    ("No, sorry, I meant Denmark.", "objection", "comfort"),
    ("Puh, keine Ahnung, echt nicht.", "shrug", "distress"),
];

const SMALL_TALK: &[&str] =
    &["I'm gutted, the bakery had no croissants left.", "These beans are lovely.", "Ich stell das mal in die Küche."];

#[test]
fn triage_reads_unseen_lines_in_both_languages() {
    let (embedder, model) = Store::from_env().unwrap().load::<Embedder>(Request::new(Role::Embedding)).unwrap();
    let triage = Triage::new(&model.name);
    assert!(triage.uses_embedding(), "the weights belong to another embedder than {}; train them again", model.name);
    let read = |text| triage.read(text, &embedder.embed(text).unwrap());
    let head = |name| HEADS.iter().position(|head| *head == name).unwrap();

    for &(text, fires, stays_quiet) in LINES {
        let reading = read(text);
        assert!(reading.per_head()[head(fires)] > 0.5, "no {fires} in {text:?}: {reading:?}");
        assert!(reading.per_head()[head(stays_quiet)] < 0.3, "{stays_quiet} in {text:?}: {reading:?}");
    }
    for text in SMALL_TALK {
        assert!(read(text).small_talk() > 0.5, "{text:?}: {:?}", read(text));
    }
}
