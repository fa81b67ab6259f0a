use kibitz_gates::{Action, Event, Kind, Mode, Preset, Reason, Settings};

use crate::room::{Room, seconds};

/// Seconds from the end of one more line to the start of a correction.
fn wait_before_correction(room: &mut Room, finished: bool) -> f64 {
    room.say(3.0, finished, 0);
    let end = room.now;
    room.offer(Kind::Correction);
    room.wait(3.0);
    (room.speeches.last().unwrap().start - end).as_secs_f64()
}

#[test]
fn a_correction_lets_short_pauses_pass_and_takes_the_lull() {
    let mut room = Room::default();
    room.talk(3.0);
    let id = room.offer(Kind::Correction);
    room.wait(0.6);
    room.talk(2.0);
    assert!(room.spoken().is_empty());
    room.wait(1.5);
    assert_eq!(room.spoken(), [id]);
    assert_eq!(
        room.reasons(id),
        [Reason::WaitingForLull, Reason::SomeoneTalking, Reason::WaitingForLull, Reason::Lull]
    );
}

#[test]
fn it_waits_longer_after_an_unfinished_sentence_and_at_a_slow_table() {
    let usual = wait_before_correction(&mut Room::default(), true);
    assert!(wait_before_correction(&mut Room::default(), false) > usual + 0.5);
    let mut slow = Room::default();
    for _ in 0..40 {
        slow.talk(2.0);
        slow.wait(1.6);
    }
    assert!(wait_before_correction(&mut slow, true) > usual + 0.5);
}

#[test]
fn a_line_still_being_read_can_cancel_a_correction() {
    let mut room = Room::default();
    room.talk(3.0);
    let id = room.offer(Kind::Correction);
    room.send(Event::Backlog(true));
    room.wait(3.0);
    room.send(Event::Cancelled(id));
    room.send(Event::Backlog(false));
    room.wait(30.0);
    assert!(room.spoken().is_empty());
    assert_eq!(room.reasons(id).last(), Some(&Reason::Settled));
}

#[test]
fn it_yields_and_tries_once_more() {
    let mut room = Room::default();
    room.talk(3.0);
    let id = room.offer(Kind::Correction);
    for _ in 0..4 {
        room.wait(2.5);
        room.talk(1.0);
    }
    assert_eq!(room.spoken(), [id, id]);
    assert!(room.actions.contains(&Action::Yield(id)));
}

#[test]
fn a_missed_moment_is_a_card_until_someone_asks() {
    let mut room = Room::default();
    room.talk(3.0);
    let id = room.offer(Kind::Correction);
    room.talk(40.0);
    room.wait(5.0);
    assert!(room.actions.contains(&Action::Shelve(id, Reason::MomentPassed)));
    assert!(room.spoken().is_empty());
    room.send(Event::Released(id));
    assert_eq!(room.spoken(), [id]);
}

#[test]
fn the_cooldown_names_the_time_left_and_does_not_hold_a_reply() {
    let mut room = Room::default();
    let first = room.offer(Kind::Correction);
    room.wait(6.0);
    let second = room.offer(Kind::Correction);
    assert_eq!(room.reasons(second)[0].to_string(), "quiet: cooldown, 10 s left");
    let reply = room.offer(Kind::Reply);
    assert_eq!(room.spoken(), [first, reply]);
}

#[test]
fn settings_keep_contributions_to_cards_or_drop_them() {
    let default = Settings::default;
    let cases = [
        (Settings { talkativeness: 0, ..default() }, Kind::Correction, Action::Shelve(0, Reason::CardsOnly)),
        (Settings { kinds: Preset::Office.kinds(), ..default() }, Kind::Empathy, Action::Shelve(0, Reason::CardsOnly)),
        (Settings { mode: Mode::Wake, ..default() }, Kind::Correction, Action::Discard(0)),
    ];
    for (settings, kind, expected) in cases {
        let mut room = Room::new(settings);
        room.offer_with(kind, |candidate| candidate.eagerness = 30);
        assert!(room.actions.contains(&expected), "{:?}", room.actions);
        let reply = room.offer(Kind::Reply);
        assert_eq!(room.spoken(), [reply]);
    }
}

#[test]
fn an_unproven_verdict_is_never_spoken() {
    let mut room = Room::new(Settings { talkativeness: 100, ..Settings::default() });
    let id = room.offer_with(Kind::Correction, |candidate| candidate.proven = false);
    room.send(Event::Released(id));
    room.wait(5.0);
    assert!(room.spoken().is_empty());
    assert!(room.actions.contains(&Action::Shelve(id, Reason::Unproven)));
}

#[test]
fn it_is_quiet_for_as_long_as_it_was_asked() {
    let mut room = Room::default();
    room.send(Event::Hushed { until: seconds(600.0) });
    room.wait(599.0);
    room.offer(Kind::Correction);
    room.wait(2.0);
    let later = room.offer(Kind::Correction);
    assert_eq!(room.spoken(), [later]);
}

#[test]
fn thumbs_shift_one_kind_within_bounds() {
    let speaks = |thumbs_down, kind, fit| {
        let mut room = Room::default();
        (0..thumbs_down).for_each(|_| room.send(Event::Feedback { kind: Kind::Answer, up: false }));
        room.offer_with(kind, |candidate| candidate.fit = fit);
        !room.spoken().is_empty()
    };
    assert!(speaks(0, Kind::Answer, 0.6));
    assert!(!speaks(3, Kind::Answer, 0.6));
    assert!(speaks(3, Kind::Correction, 0.6));
    assert!(speaks(100, Kind::Answer, 0.95));
}

#[test]
fn only_a_topic_that_holds_earns_a_remark() {
    let first_remark = |lines_per_topic: usize| {
        let mut room = Room::default();
        room.has_remarks = true;
        for line in 0..24 {
            room.say(5.0, true, line / lines_per_topic);
            room.wait(3.0);
        }
        room.speeches.first().map(|speech| speech.start.as_secs())
    };
    assert!(matches!(first_remark(24), Some(100..=130)), "{:?}", first_remark(24));
    assert_eq!(first_remark(6), None);
}
