//! The index on disk: damage, other models, other processes and the two engines.

use super::*;

#[test]
fn a_damaged_index_is_rebuilt() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let expected = search(&shelf.open(), "zzz", &[]);
    shelf.embedded();
    for (part, embedded_again) in [("segments", 0), ("wal", 0), ("catalog.sqlite", 3)] {
        let files = shelf.index_files(part);
        assert!(!files.is_empty());
        files.iter().for_each(|path| fs::write(path, "damaged ".repeat(100)).unwrap());
        assert_eq!(search(&shelf.open(), "zzz", &[]), expected, "{part}");
        assert_eq!(shelf.embedded(), embedded_again, "{part}");
    }
}

#[test]
fn another_embedder_replaces_the_index_once_it_is_free() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let old = shelf.open();
    drop(shelf.open_as("other"));
    assert_eq!(shelf.embedded(), 6);
    assert_eq!(search(&old, "mill", &[]).len(), 3);
    drop(old);
    drop(shelf.open_as("other"));
    drop(shelf.open());
    assert_eq!(shelf.embedded(), 3);
}

/// File locks belong to the open file, so two libraries in one process contend just as two processes do.
#[test]
fn two_users_share_one_index() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let opened = std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| shelf.open())).map(|t| t.join().unwrap()));
    assert_eq!(shelf.embedded(), 3);
    shelf.write("mill.md", BRIDGE);
    for library in [&shelf.open()].into_iter().chain(&opened) {
        library.catch_up().finish().unwrap();
        assert_eq!(search(library, "arches", &[])[0].text, "It has nine arches.");
    }
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_enter_the_index() {
    use std::os::unix::fs::PermissionsExt;
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    drop(shelf.open());
    let dir = shelf.index.path().read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(dir.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn researched_articles_outlive_damaged_vectors_and_another_embedder() {
    let shelf = Shelf::new(&[]);
    let tower = article("Tower", &ledger(1500));
    let library = shelf.open_unindexed("words", shared());
    // It stops short of the last step, which would leave the store in use by a thread that saves it.
    library.add(tower.clone(), in_hours(1)).step().unwrap();
    catch_up(&library);
    drop(library);
    assert_eq!(shelf.embedded(), 1500);

    let stored = shelf.index_files("chunk_0");
    assert!(!stored.is_empty());
    stored.iter().for_each(|path| fs::write(path, vec![0; path.metadata().unwrap().len() as usize]).unwrap());
    for (embedder_name, stage, embedded_again) in [("words", Stage::Restoring, 0), ("other", Stage::Embedding, 1500)] {
        let library = shelf.open_unindexed(embedder_name, shared());
        assert!(catch_up(&library).iter().any(|step| step.stage == stage && step.done < step.total), "{embedder_name}");
        assert_eq!(shelf.embedded(), embedded_again);
        assert!(library.has_fresh(&tower.address, in_hours(0)));
        let sentence = embedding("Tower: Sack number 77 was weighed and carried to the barn.");
        assert!(library.0.research.nearest(&sentence, 1).unwrap()[0].1 > 0.999);
    }
}

#[test]
fn an_intact_store_is_kept_and_takes_updates_after_its_log_was_shortened() {
    let shelf = Shelf::new(&[("ledger.txt", &ledger(3000))]);
    drop(shelf.open());
    let logged = shelf.index_files("wal/closed").len();
    shelf.write("mill.md", MILL);
    let library = shelf.open_unindexed("words", Options::default());
    assert!(shelf.index_files("wal/closed").len() < logged);
    assert_eq!(library.0.files.unstored(), 0);
    catch_up(&library);
    assert_eq!(library.0.files.nearest(&embedding("mill"), 5000).unwrap().len(), 3003);
}

#[test]
fn a_server_finds_what_the_embedded_engine_does() {
    let shelf = Shelf::new(&[("mill.md", MILL), ("bridge.md", BRIDGE)]);
    let server = store::tests::Server::start();
    let open = |embedder_name, qdrant| {
        let library = shelf.open_unindexed(embedder_name, Options { qdrant, ..shared() });
        catch_up(&library);
        library
    };
    let nearest = |library: &Library| {
        let found = library.collections().map(|it| it.nearest(&embedding("Rembrandt has nine bells"), 1).unwrap());
        found.map(|found| library.collection_of(found[0].0).catalog.passage(found[0].0).unwrap().unwrap().text)
    };
    let embedded = open("words", None);
    add(&embedded, article("Tower", "The tower has nine bells. It leans."), in_hours(1));
    shelf.embedded();
    let remote = open("words", Some(server.address.clone()));
    assert_eq!(shelf.embedded(), 0);
    assert_eq!(nearest(&remote), nearest(&embedded));
    assert_eq!(search(&remote, "bells", &["a mill"]), search(&embedded, "bells", &["a mill"]));

    fs::remove_file(shelf.folder.path().join("mill.md")).unwrap();
    catch_up(&remote);
    assert_eq!(remote.0.files.nearest(&embedding("mill"), 10).unwrap().len(), 2);
    for collection in remote.collections() {
        let name = format!("kibitz-{}-{}", collection.catalog.identity().unwrap(), collection.model.key);
        server.address.discard(&name).unwrap();
    }
}
