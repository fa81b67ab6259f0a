use std::collections::HashSet;

use kibitz_gates::{Event, Kind, Settings};

use crate::room::{Room, Speech, seconds};

const SEEDS: u64 = 200;

/// About twenty minutes of random talk, the same for one seed at every talkativeness.
fn conversation(seed: u64, talkativeness: u8) -> Room {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut room = Room::new(Settings { talkativeness, ..Settings::default() });
    room.has_remarks = true;
    let (mut topic, mut last) = (0, None);
    for _ in 0..200 {
        if random.u8(..30) == 0 {
            topic = random.usize(..4);
        }
        room.say(0.3 + random.f64() * 6.0, random.u8(..5) > 0, topic);
        if random.u8(..12) == 0 {
            let kinds = [Kind::Correction, Kind::Answer, Kind::Empathy, Kind::Decision, Kind::Reply];
            let (kind, fit, fingerprint) = (kinds[random.usize(..5)], random.f32(), random.u64(..30));
            last = Some(room.offer_with(kind, |candidate| (candidate.fit, candidate.fingerprint) = (fit, fingerprint)));
        }
        if let Some(id) = last.filter(|_| random.u8(..10) == 0) {
            room.send(Event::Cancelled(id));
        }
        room.wait(random.f64().powi(3) * 8.0);
    }
    room
}

fn conversations() -> impl Iterator<Item = (u64, Room)> {
    (0..SEEDS).map(|seed| (seed, conversation(seed, (seed % 101) as u8)))
}

/// Unprompted contributions, each at its first try.
fn interjections(room: &Room) -> Vec<&Speech> {
    let mut begun = HashSet::new();
    room.speeches
        .iter()
        .filter(|speech| speech.candidate.kind != Kind::Reply && begun.insert(speech.candidate.id))
        .collect()
}

#[test]
fn it_never_starts_over_a_voice_or_over_itself() {
    let mut speeches = 0;
    for (seed, room) in conversations() {
        assert!(room.speeches.iter().all(|speech| !speech.over_a_voice), "seed {seed}");
        assert!(room.speeches.windows(2).all(|pair| pair[0].end <= pair[1].start), "seed {seed}");
        speeches += room.speeches.len();
    }
    assert!(speeches > 1000, "only {speeches} speeches: the property was hardly tried");
}

#[test]
fn it_never_breaks_a_cooldown() {
    for (seed, room) in conversations() {
        for speech in interjections(&room) {
            let cooldown = seconds(if speech.candidate.kind == Kind::Remark { 60.0 } else { 12.0 });
            let mut earlier = room.speeches.iter().take_while(|earlier| *earlier != speech);
            assert!(earlier.all(|earlier| earlier.end + cooldown <= speech.start), "seed {seed}");
        }
    }
}

#[test]
fn it_never_says_one_thing_twice() {
    for (seed, room) in conversations() {
        let mut said = HashSet::new();
        assert!(interjections(&room).iter().all(|speech| said.insert(speech.candidate.fingerprint)), "seed {seed}");
    }
}

#[test]
fn the_same_events_give_the_same_decisions() {
    for seed in 0..20 {
        assert_eq!(conversation(seed, 60).actions, conversation(seed, 60).actions, "seed {seed}");
    }
}

#[test]
fn more_talkativeness_never_means_fewer_interjections() {
    for seed in 0..SEEDS {
        let counts = [0, 10, 40, 100].map(|talkativeness| interjections(&conversation(seed, talkativeness)).len());
        assert!(counts[0] == 0 && counts.is_sorted(), "seed {seed}: {counts:?}");
    }
}
