//! The research cache.

use super::*;

#[test]
fn an_article_is_searched_with_the_files_and_keeps_where_it_is_from() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open();
    let date = "2024-03-01".parse().ok();
    let tower = Article { date, origin: Origin::Website, ..article("Turm", "Der Turm von Peterloo hat eine Glocke.") };
    add(&library, tower.clone(), in_hours(1));
    let found = search(&library, "Glocke", &[]);
    assert_eq!((found.len(), found[0].origin, found[0].date), (4, Origin::Website, date));
    assert_eq!((&found[0].title, &found[0].address, found[1].origin), (&tower.title, &tower.address, Origin::Library));
    assert_eq!((library.documents(), library.articles(), library.languages()), (1, 1, vec![EN, Language::GERMAN]));
    assert_eq!(library.known_name("Peter Lou", EN).as_deref(), Some("Peterloo"));
}

#[test]
fn the_wanted_sentences_are_searchable_after_one_step_and_the_article_is_fresh_after_all() {
    let shelf = Shelf::new(&[]);
    let library = shelf.open();
    let tower = article("Tower", &(ledger(200) + "The bell was carried up in 1702."));
    let mut adding = library.add(tower.clone(), in_hours(1));
    adding.put_first("who carried the bells");
    assert!(!adding.step().unwrap().is_finished() && !library.has_fresh(&tower.address, in_hours(0)));
    assert_eq!(texts(&library, "bell")[0], "The bell was carried up in 1702.");
    all_steps(|| adding.step());
    assert!(library.has_fresh(&tower.address, in_hours(0)));
    assert_eq!((library.sentences(), shelf.embedded()), (201, 201));
}

#[test]
fn an_article_expires_unless_it_is_fetched_again() {
    let shelf = Shelf::new(&[]);
    let library = shelf.open_unindexed("words", shared());
    let (tower, pond) = (article("Tower", "It leans. It is old."), article("Pond", "It is deep."));
    add(&library, tower.clone(), in_hours(1));
    add(&library, pond.clone(), in_hours(1));
    add(&library, article("Tower", "It leans. It is new."), in_hours(3));
    assert_eq!(shelf.embedded(), 4);
    assert!(library.has_fresh(&tower.address, in_hours(2)) && !library.has_fresh(&pond.address, in_hours(2)));
    library.expire(in_hours(2)).unwrap();
    assert_eq!(texts(&library, "leans"), ["It leans.", "It is new."]);

    add(&library, pond, SystemTime::UNIX_EPOCH);
    assert_eq!(shelf.open_unindexed("words", shared()).articles(), 1);
}

#[test]
fn a_full_cache_evicts_its_oldest_articles_and_never_a_file() {
    let shelf = Shelf::new(&[("mill.md", MILL)]);
    let library = shelf.open_unindexed("words", Options { cache_sentences: 10, ..shared() });
    catch_up(&library);
    let articles = ["One", "Two", "Three"].map(|title| article(title, &ledger(4)));
    articles.iter().for_each(|article| drop(add(&library, article.clone(), in_hours(1))));
    assert_eq!(articles.map(|article| library.has_fresh(&article.address, in_hours(0))), [false, true, true]);
    assert_eq!(library.0.research.nearest(&embedding("sack"), 20).unwrap().len(), 8);
    add(&library, article("Endless", &ledger(50)), in_hours(1));
    assert_eq!((library.articles(), library.documents(), library.sentences()), (1, 1, 13));
}

#[test]
fn a_private_cache_is_apart_from_the_shared_one_and_starts_anew_without_embedding_again() {
    let shelf = Shelf::new(&[]);
    let (server, replay) = (shelf.open_unindexed("words", shared()), shelf.open());
    add(&server, article("Pond", "It is deep."), in_hours(1));
    let tower = article("Tower", &ledger(100));
    let steps = add(&replay, tower.clone(), in_hours(1));
    [&server, &replay].into_iter().for_each(|library| drop(catch_up(library)));
    assert_eq!((server.sentences(), replay.sentences(), shelf.embedded()), (1, 100, 101));

    replay.forget_research().unwrap();
    assert!(texts(&replay, "sack").is_empty() && !replay.has_fresh(&tower.address, in_hours(0)));
    assert_eq!((add(&replay, tower, in_hours(1)), shelf.embedded()), (steps, 0));
    assert!(server.forget_research().is_err());
}
