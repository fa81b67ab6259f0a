//! Being called by name, in either mode.

use kibitz::table::protocol::Event;

use crate::scene::Scene;

const FALSE_YEAR: &str = "The Eiffel Tower was completed in 1925.";
/// Long enough for any reply to end, and short enough for a follow-up.
const REPLY: f64 = 10.0;

fn wake() -> Scene {
    Scene::default().wake_mode()
}

#[test]
fn wake_mode_hears_all_and_checks_nothing_until_it_is_called() {
    let played = wake().say(FALSE_YEAR).wait(5.0).say("Sherlock never says much.").play();
    played.assert_said(&[]);
    assert_eq!(played.count(|event| matches!(event, Event::Heard { .. })), 2);
    assert_eq!(played.count(|event| matches!(event, Event::Verdict { .. } | Event::Card { .. })), 0);
}

#[test]
fn a_reply_has_its_source_or_says_that_it_has_none() {
    let played = wake()
        .say("How tall is the Eiffel Tower, Sherlock?")
        .wait(30.0)
        .say("Sherlock, what is the capital of Japan?")
        .play();
    played.assert_said(&[("reply", "330"), ("reply", "Tokyo")]);
    let [sourced, unsourced] = played.spoken()[..] else { unreachable!() };
    assert!(sourced.source.is_some() && !sourced.unsourced);
    assert!(unsourced.source.is_none() && unsourced.unsourced && unsourced.text.contains("without a source"));
}

#[test]
fn the_name_alone_gets_a_yes_but_a_pause_after_it_does_not() {
    let question = "Who discovered penicillin?";
    wake().say("Sherlock?").wait(3.0).say(question).play().assert_said(&[("reply", "Yes?"), ("reply", "Fleming")]);
    wake().say("Sherlock,").wait(0.3).say(question).play().assert_said(&[("reply", "Fleming")]);
}

#[test]
fn a_request_that_breaks_off_takes_one_more_line_and_no_more() {
    wake().say("Sherlock, how tall is").say("the Eiffel Tower?").play().assert_said(&[("reply", "330")]);
    let played = Scene::default().say("Sherlock, that's funny.").say("Pass the salt.").say(FALSE_YEAR).play();
    assert_eq!(played.count(|event| matches!(event, Event::Verdict { .. })), 1);
}

#[test]
fn a_follow_up_needs_no_name_until_people_turn_back_to_each_other() {
    let asked = || wake().say("Sherlock, how tall is the Eiffel Tower?").wait(REPLY);
    let follow_up = "And when was it completed?";
    asked().say(follow_up).play().assert_said(&[("reply", "330"), ("reply", "1889")]);
    asked().say("Could you pass the salt?").say(follow_up).play().assert_said(&[("reply", "330")]);
    asked().wait(10.0).say(follow_up).play().assert_said(&[("reply", "330")]);
}

#[test]
fn is_that_true_checks_the_last_claim_of_the_last_minute() {
    let asks = "Sherlock, is that true?";
    wake().say(FALSE_YEAR).say("Really?").say(asks).play().assert_said(&[("reply", "1889")]);
    wake().say("An octopus has three hearts.").say(asks).play().assert_said(&[("reply", "Yes.")]);
    wake().say(FALSE_YEAR).wait(61.0).say(asks).play().assert_said(&[("reply", "can't tell")]);
    Scene::default().say(FALSE_YEAR).say(asks).wait(40.0).say("Right.").play().assert_said(&[("reply", "1889")]);
}

#[test]
fn what_do_you_think_releases_a_card() {
    let mut scene = Scene::default().say(FALSE_YEAR).wait(5.0).say("What do you think, Sherlock?");
    scene.settings.talkativeness = 0;
    let played = scene.play();
    played.assert_said(&[("reply", "1889")]);
    assert_eq!(played.spoken()[0].id, played.cards()[0].id);
}

#[test]
fn after_a_correction_it_reads_its_source_or_takes_it_back() {
    let corrected = || Scene::default().say(FALSE_YEAR).wait(REPLY + 2.0);
    corrected().say("Source?").play().assert_said(&[("correction", "1889"), ("reply", "was completed in 1889.")]);
    let called = corrected().say("Sherlock?").wait(3.0).say("Source?").play();
    called.assert_said(&[("correction", "1889"), ("reply", "Yes?"), ("reply", "was completed in 1889.")]);
    let played = corrected().say("I didn't say that.").play();
    played.assert_said(&[("correction", "1889"), ("reply", "take it back")]);
    assert_eq!(played.count(|event| matches!(event, Event::Withdrawn { id, .. } if *id == played.spoken()[0].id)), 1);
}

#[test]
fn stop_ends_a_speech_and_a_hush_lasts_as_long_as_asked() {
    let played = Scene::default().say(FALSE_YEAR).wait(2.7).say("Stop.").play();
    played.assert_said(&[("correction", "1889")]);
    assert_eq!(played.count(|event| matches!(event, Event::Resumed { .. })), 0);

    let hushed = Scene::default().say("Sherlock, be quiet for two minutes.").wait(60.0).say(FALSE_YEAR);
    let played = hushed.wait(70.0).say("An octopus has five hearts.").play();
    played.assert_said(&[("reply", "All right"), ("correction", "three")]);
}

#[test]
fn of_several_personas_the_one_named_or_the_one_whose_topic_it_is_speaks() {
    let mut scene = Scene::default().say("Minerva, who discovered penicillin?").wait(40.0);
    scene = scene.say("I love sea animals.").say("Such clever animals.").say("An octopus has five hearts.");
    scene.personas = ["Sherlock", "Minerva", "Penelope"].map(str::to_owned).into();
    let played = scene.play();
    assert_eq!(played.spoken().iter().map(|spoke| spoke.persona.as_str()).collect::<Vec<_>>(), ["Minerva", "Penelope"]);
}
