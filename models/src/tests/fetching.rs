use super::stand_in::Fault;
use super::*;

fn two_candidates() -> (World, Store) {
    let world = World::publishing(&[("best", GOOD), ("next", GOOD)]);
    let store = world.store(&[pinned("best", GOOD), pinned("next", GOOD)]);
    (world, store)
}

#[test]
fn a_model_is_fetched_once_and_its_download_folder_goes() {
    let (world, store) = two_candidates();
    assert!(!store.status(WORDING).unwrap().cached);
    assert_eq!(fs::read_dir(store.root()).unwrap().count(), 0, "asking writes nothing");
    let model = load(&store, WORDING).unwrap();
    assert_eq!((model.name.as_str(), model.fallback), ("best", false));
    load(&store, WORDING).unwrap();
    assert_eq!(world.offsets(), [0]);
    assert!(store.status(WORDING).unwrap().cached);
    assert!(!store.root().join("best/download").exists());
}

#[test]
fn cut_connections_resume_where_they_ended() {
    let (world, store) = two_candidates();
    world.hub.misbehave([Fault::Cut(5); 4]);
    load(&store, WORDING).unwrap();
    assert_eq!(world.offsets(), [0, 5, 10, 15, 20]);
}

#[test]
fn server_errors_stop_the_start_without_moving_on_and_the_next_start_resumes() {
    let (world, store) = two_candidates();
    world.hub.misbehave([Fault::Cut(9), Fault::Status(503), Fault::Status(429), Fault::Cut(0)]);
    assert!(matches!(load(&store, WORDING), Err(Error::Download { .. })));
    assert!(world.hub.downloads().iter().all(|(repo, _)| repo == "best"));
    assert_eq!(load(&store, WORDING).unwrap().name, "best");
    assert_eq!(world.offsets(), [9]);
}

#[test]
fn a_server_that_ignores_ranges_starts_the_file_again() {
    let (world, store) = two_candidates();
    world.hub.misbehave([Fault::Cut(9), Fault::IgnoreRange]);
    load(&store, WORDING).unwrap();
    assert_eq!(world.offsets(), [0, 9]);
}

#[test]
fn a_wrong_checksum_installs_nothing_whether_pinned_or_announced() {
    for entry in [pinned("best", GOOD), unpinned("best")] {
        let world = World::publishing(&[("best", GOOD)]);
        let store = world.store(&[entry]);
        world.hub.misbehave([Fault::Corrupt]);
        assert!(matches!(load(&store, WORDING), Err(Error::Checksum { .. })));
        assert!(!store.status(WORDING).unwrap().cached);
        load(&store, WORDING).unwrap();
    }
}

#[test]
fn what_a_killed_install_left_behind_is_not_trusted() {
    let (world, store) = two_candidates();
    for leftover in ["best/staging/half-packed", "best/download/model.gguf", "best/lock"] {
        let path = store.root().join(leftover);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "junk").unwrap();
    }
    assert!(!store.status(WORDING).unwrap().cached);
    let model = load(&store, WORDING).unwrap();
    assert!(!model.dir.join("half-packed").exists());
    assert_eq!(world.offsets(), [4, 0]);
}

#[test]
fn a_model_that_lost_a_file_is_installed_again() {
    let (world, store) = two_candidates();
    fs::remove_file(load(&store, WORDING).unwrap().dir.join("model.gguf")).unwrap();
    load(&store, WORDING).unwrap();
    assert_eq!(world.offsets(), [0, 0]);
}

#[test]
fn concurrent_starts_download_once() {
    let (world, store) = two_candidates();
    let together = std::sync::Barrier::new(6);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                together.wait();
                load(&store, WORDING).unwrap()
            });
        }
    });
    assert_eq!(world.offsets(), [0]);
}

#[test]
fn a_disk_that_is_too_small_is_named_before_any_download() {
    let world = World::publishing(&[("huge", GOOD)]);
    let entry = format!("{}size = {}\nsha256 = '{}'\n", unpinned("huge"), 1_u64 << 60, "0".repeat(64));
    assert!(matches!(load(&world.store(&[entry]), WORDING), Err(Error::NoSpace { .. })));
    assert!(world.offsets().is_empty());
}

#[test]
fn a_new_revision_replaces_the_old_one() {
    let (world, store) = two_candidates();
    let old = load(&store, WORDING).unwrap();
    let new = load(&world.store(&[pinned("best", GOOD).replace("r1", "r2")]), WORDING).unwrap();
    assert_ne!(old.fingerprint, new.fingerprint);
    assert!(!old.dir.exists());
}

#[test]
fn a_failed_pack_installs_nothing_and_keeps_the_download() {
    let world = World::publishing(&[("best", GOOD)]);
    let store = world.store(&[with(&pinned("best", GOOD), "packer = 'gguf'")]);
    for _ in 0..2 {
        assert!(matches!(load(&store, WORDING), Err(Error::Pack { .. })));
    }
    assert!(!store.status(WORDING).unwrap().cached);
    assert_eq!(world.offsets(), [0]);
}
