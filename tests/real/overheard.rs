//! When a table speaks up by itself, and when it does not.

use kibitz::table::protocol::Event;
use kibitz_gates::Preset;

use crate::scene::Scene;

const FALSE_YEAR: &str = "The Eiffel Tower was completed in 1925.";

fn scene() -> Scene {
    Scene::default()
}

#[test]
fn a_false_fact_is_corrected_in_the_lull_with_its_source() {
    let scene = scene().say(FALSE_YEAR).say("We went up it last spring, and it rained all day long.");
    let played = scene.play();
    played.assert_said(&[("correction", "1889")]);
    let spoke = played.spoken()[0];
    assert!(spoke.at > scene.seconds() && spoke.text.contains("Eiffel Tower"), "{spoke:?}");
    assert_eq!(spoke.source.as_ref().unwrap().quote, "The Eiffel Tower was completed in 1889.");
    assert_eq!(format!("{:?}", played.0), format!("{:?}", scene.play().0), "a replay is repeatable");
}

#[test]
fn a_pronoun_a_hedge_or_a_number_in_words_does_not_hide_a_false_fact() {
    scene()
        .say("I read a book on Alexander Fleming.")
        .say("He was born in Canada, I think.")
        .play()
        .assert_said(&[("correction", "Scotland")]);
    scene().say("An octopus has five hearts, you know.").play().assert_said(&[("correction", "three")]);
    scene()
        .say("Die Zugspitze ist doch glaub ich viertausend Meter hoch.")
        .play()
        .assert_said(&[("correction", "2.962")]);
}

#[test]
fn what_is_true_rounded_personal_or_not_meant_is_left_alone() {
    for line in [
        "The Eiffel Tower was completed in 1889.",
        "The Eiffel Tower is about 1,100 feet tall.",
        "My parents climbed the Eiffel Tower in 1995.",
        "The Blackpool Tower was completed in 1894.",
        "When I was little I thought that the Eiffel Tower was in Rome.",
        "Die Zugspitze ist knapp 3000 Meter hoch.",
    ] {
        scene().say(line).play().assert_said(&[]);
    }
}

#[test]
fn sarcasm_is_not_corrected() {
    let sarcasm = "Yeah, right. And the Eiffel Tower was completed in 2015. Pull the other one.";
    scene().say("Hm.").say(sarcasm).play().assert_said(&[]);
}

#[test]
fn a_correction_is_dropped_when_the_table_makes_it() {
    for reply in ["No, that was in 1889.", "Hang on, no, I'm mixing that up.", "It was up decades before that."] {
        scene().say(FALSE_YEAR).say(reply).play().assert_said(&[]);
    }
}

#[test]
fn a_correction_is_said_once_a_sitting() {
    let again_after = |seconds| scene().say(FALSE_YEAR).wait(seconds).say(FALSE_YEAR).play().spoken().len();
    assert_eq!([again_after(120.0), again_after(1900.0)], [1, 2]);
}

#[test]
fn it_yields_to_a_voice_and_goes_on_in_the_next_lull() {
    let played = scene().say(FALSE_YEAR).wait(2.7).say("More coffee?").play();
    played.assert_said(&[("correction", "1889")]);
    assert_eq!(played.count(|event| matches!(event, Event::SpeechStop { interrupted: true })), 1);
    assert_eq!(played.count(|event| matches!(event, Event::Resumed { .. })), 1);
}

#[test]
fn without_a_lull_or_at_talkativeness_zero_a_correction_is_a_card() {
    let busy =
        (0..12).fold(scene().say(FALSE_YEAR), |scene, _| scene.say("And then we all went off to have some lunch."));
    let mut quiet = scene().say(FALSE_YEAR);
    quiet.settings.talkativeness = 0;
    for played in [busy.play(), quiet.play()] {
        played.assert_said(&[]);
        assert!(played.cards()[0].text.contains("1889"));
    }
}

#[test]
fn an_open_question_is_answered_from_the_library_or_not_at_all() {
    let asked = || scene().say("When was penicillin discovered, anyway?");
    asked().say("No idea.").play().assert_said(&[("answer", "1928")]);
    asked().say("In 1928.").play().assert_said(&[]);
    scene().say("When was aspirin invented, anyway?").say("No idea.").play().assert_said(&[]);
}

#[test]
fn distress_gets_a_word_unless_someone_has_given_one_or_this_is_an_office() {
    let sad = || scene().say("My grandmother died on Sunday and I can't stop crying.");
    sad().say("Is there more bread?").play().assert_said(&[("empathy", "sorry")]);
    sad().say("Oh no, I'm so sorry, come here.").play().assert_said(&[]);
    let mut office = sad();
    office.settings.kinds = Preset::Office.kinds();
    let played = office.play();
    assert_eq!((played.spoken().len(), played.cards().len()), (0, 1));
}

#[test]
fn a_decision_left_hanging_gets_a_nudge() {
    let stuck = || scene().say("Come on, we have to decide tonight, do we take the train or the car?");
    stuck().say("Hm.").play().assert_said(&[("decision", "")]);
    stuck().say("Fine, let's take the train.").play().assert_said(&[]);
}

#[test]
fn a_topic_that_holds_gets_a_remark_that_nobody_has_made() {
    let lines = [
        "I do love the Eiffel Tower.",
        "The Eiffel Tower is the best thing in Paris.",
        "What a view you get from that tower.",
    ];
    let talk = lines.iter().cycle().take(36).fold(scene(), |scene, line| scene.say(line).wait(2.5));
    let played = talk.play();
    played.assert_said(&[("remark", "Eiffel")]);
    assert!(played.spoken()[0].at > 90.0);
}
