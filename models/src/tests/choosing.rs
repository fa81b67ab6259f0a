use super::stand_in::Fault;
use super::*;
use crate::cache::{Shelf, Verdict};

#[test]
fn a_refusal_moves_on_and_is_remembered() {
    for status in [401, 403, 404] {
        let world = World::publishing(&[("best", GOOD), ("next", GOOD)]);
        let store = world.store(&[pinned("best", GOOD), pinned("next", GOOD)]);
        world.hub.misbehave([Fault::Status(status)]);
        for downloads in [2, 0] {
            let model = load(&store, WORDING).unwrap();
            assert_eq!((model.name.as_str(), model.fallback, world.offsets().len()), ("next", true, downloads));
        }
        assert_eq!(store.status(WORDING).unwrap().passed_over, [format!("best: refused by the hub (HTTP {status})")]);
    }
}

#[test]
fn a_role_whose_candidates_were_all_refused_needs_no_network_to_say_so() {
    let world = World::publishing(&[]);
    let store = world.store(&[pinned("best", GOOD)]);
    for downloads in [1, 0] {
        assert!(matches!(load(&store, WORDING), Err(Error::NoCandidate { .. })));
        assert_eq!(world.offsets().len(), downloads);
    }
    assert!(matches!(store.status(WORDING), Err(Error::NoCandidate { .. })));
}

#[test]
fn updating_tries_the_better_one_again_and_loses_nothing_when_the_hub_is_down() {
    let world = World::publishing(&[("next", GOOD)]);
    let store = world.store(&[unpinned("best"), pinned("next", GOOD)]);
    assert_eq!(load(&store, WORDING).unwrap().name, "next");

    world.hub.publish("best", GOOD);
    world.hub.misbehave([Fault::Status(500); 3]);
    assert!(matches!(load(&store.updating(), WORDING), Err(Error::Download { .. })));
    assert_eq!(load(&store, WORDING).unwrap().name, "next");

    assert_eq!(load(&store.updating(), WORDING).unwrap().name, "best");
    assert!(!load(&store, WORDING).unwrap().fallback);
}

#[test]
fn a_failed_check_moves_on_and_binds_only_this_build() {
    let world = World::publishing(&[("best", BAD), ("next", GOOD)]);
    let store = world.store(&[pinned("best", BAD), pinned("next", GOOD)]);
    assert_eq!(load(&store, WORDING).unwrap().name, "next");
    assert_eq!(store.status(WORDING).unwrap().passed_over, ["best: failed its check (wrong answer)"]);

    let (fingerprint, _): (String, Verdict) = cache::read_json(&store.root().join("best/verdict.json")).unwrap();
    let elsewhere = Verdict::Failed { cause: String::new(), build: "another".to_owned() };
    Shelf::new(store.root(), "best", fingerprint).record(&elsewhere).unwrap();
    assert_eq!(store.status(WORDING).unwrap().name, "best");
}

#[test]
fn a_missing_runtime_is_not_held_against_the_model() {
    let world = World::publishing(&[("best", BAD), ("next", GOOD)]);
    let store = world.store(&[with(&pinned("best", BAD), "needs = ['onnxruntime']"), pinned("next", GOOD)]);
    // A file where its folder belongs keeps the runtime from being installed.
    fs::write(store.root().join("onnxruntime"), "").unwrap();
    assert!(matches!(load(&store, WORDING), Err(Error::Disk { .. })));
    assert_eq!(store.status(WORDING).unwrap().name, "best");
}

#[test]
fn the_check_runs_once_per_install() {
    let world = World::publishing(&[("best", GOOD)]);
    let store = world.store(&[pinned("best", GOOD)]);
    fs::write(load(&store, WORDING).unwrap().dir.join("model.gguf"), BAD).unwrap();
    assert_eq!(store.load::<Toy>(WORDING).unwrap().0.0, BAD);
}

#[test]
fn an_override_by_name_holds_where_it_qualifies_until_it_is_cleared() {
    let world = World::publishing(&[("best", GOOD), ("english", GOOD)]);
    let store = world.store(&[pinned("best", GOOD), with(&pinned("english", GOOD), "languages = ['en']")]);
    let (english, german) = (WORDING.language("en"), WORDING.language("de"));
    assert!(matches!(store.set_override(german, "english"), Err(Error::UnknownChoice { .. })));

    store.set_override(WORDING, "english").unwrap();
    assert_eq!(load(&store, english.prefer("best")).unwrap().name, "english");
    assert_eq!(load(&store, german).unwrap().name, "best");

    store.set_override(english, "best").unwrap();
    assert_eq!(load(&store, english).unwrap().name, "best");
    store.clear_override(english).unwrap();
    assert_eq!(load(&store, english).unwrap().name, "english");
    store.clear_override(WORDING).unwrap();
    assert!(!store.status(english).unwrap().overridden);
}

#[test]
fn a_folder_is_checked_but_never_written_to() {
    let (world, folder) = (World::publishing(&[]), tempfile::tempdir().unwrap());
    let store = world.store(&[pinned("best", GOOD)]);
    let path = folder.path().to_str().unwrap();
    assert!(matches!(store.set_override(WORDING, path), Err(Error::Folder { .. })), "it is empty");

    fs::write(folder.path().join("model.gguf"), GOOD).unwrap();
    store.set_override(WORDING.language("en"), path).unwrap();
    let model = load(&store, WORDING).unwrap();
    assert_eq!((model.dir.as_path(), model.speaks("en"), model.speaks("de")), (folder.path(), true, false));
    let note = store.notes_dir(&model).unwrap().join("note");
    fs::write(&note, "calibrated").unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    fs::write(folder.path().join("model.gguf"), "other weights").unwrap();
    assert!(matches!(load(&store, WORDING), Err(Error::Folder { .. })));
    assert!(!note.exists(), "notes on the old files are gone");
    assert!(world.offsets().is_empty());
}
