//! A real `kiwix-serve`.

use kibitz::knowledge::Origin;
use kibitz::research::sources::{Kiwix, Source, Trouble};
use kibitz_eval::servers::kiwix::{KiwixServe, Zim};

use crate::pages::PARAGRAPH;
use crate::{DE, EN, page, titles};

const GERMAN: &str = "Die Brücke führt seit 1907 über den Fluss und ist 240 Meter lang, größer als jede andere.";

fn book(name: &str, iso_639_3: &'static str, articles: &[(&str, &str)]) -> Zim {
    let html = |title: &str, body: &str| match body.strip_prefix("=> ") {
        Some(target) => page(title, "")
            .replace("</head>", &format!(r#"<meta http-equiv="refresh" content="0;url={target}.html"></head>"#)),
        None => page(title, body).replace("<head>", r#"<head><meta charset="utf-8">"#),
    };
    let pages = articles.iter().map(|(title, body)| (title.replace(' ', "_"), html(title, body))).collect();
    Zim { name: name.into(), iso_639_3, pages, has_index: true }
}

fn english() -> Zim {
    let lighthouse = format!(
        "<p>{PARAGRAPH}<sup class=reference>[1]</sup></p><h2>Further reading</h2><p>A long book about lamps, 1999.</p>"
    );
    let articles = [
        ("Lighthouse", lighthouse.as_str()),
        ("Sea tower", "=> Lighthouse"),
        ("Lamp", "<div id=disambigbox></div><p>A lamp may be a light on a table, or a light on a tower.</p>"),
        ("Granite", "<p>Granite is a hard rock, and a tower of granite can stand in the sea for centuries.</p>"),
    ];
    book("wikipedia_en_all_2026-01", "eng", &articles)
}

#[test]
fn books_are_found_by_language_searched_and_read() {
    let recipes = book("recipes", "eng", &[("Pancake", "<p>Fry the batter on hot granite until it is brown.</p>")]);
    let german = book("Wikipedia für alle", "deu", &[("Brücke (Wohin?) & 100%", &format!("<p>{GERMAN}</p>"))]);
    for root in ["", "/kiwix"] {
        let server = KiwixServe::start(&[&recipes, &english(), &german], 0, root).unwrap();
        let kiwix = Kiwix::new(&server.address.replace("//", "//owner:secret@")).unwrap();

        let leads = kiwix.search("lighthouse", EN, false).unwrap();
        let article = kiwix.read(&leads[0]).unwrap();
        assert_eq!((leads.len(), article.title.as_str(), article.origin), (1, "Lighthouse", Origin::Encyclopedia));
        assert_eq!(article.address, format!("{}/raw/wikipedia_en_all_2026-01/content/Lighthouse.html", server.address));
        assert_eq!(article.paragraphs, [PARAGRAPH]);
        assert!(article.date.is_some());

        let redirected = kiwix.search("sea tower", EN, false).unwrap();
        assert_eq!((&redirected[0].address, redirected[1].title.as_str()), (&article.address, "Granite"));
        assert_eq!(kiwix.read(&kiwix.search("lamp", EN, false).unwrap()[0]).err(), Some(Trouble::PageWithoutText));

        assert_eq!(titles(&kiwix, "granite", EN), ["Granite", "Lighthouse"]);
        assert_eq!(titles(&kiwix, "batter", EN), ["Pancake"]);
        assert!(titles(&kiwix, "Fluss", EN).is_empty());
        for terms in ["Fluss", "Brücke (Wohin?) & 100%"] {
            let [bridge] = &kiwix.search(terms, DE, false).unwrap()[..] else { panic!("expected one lead") };
            assert_eq!(kiwix.read(bridge).unwrap().paragraphs, [GERMAN]);
        }
    }
}

#[test]
fn operators_are_words() {
    let server = KiwixServe::start(&[&english()], 0, "").unwrap();
    let kiwix = Kiwix::new(&server.address).unwrap();
    assert_eq!(titles(&kiwix, "granite -lighthouse", EN), ["Lighthouse"]);
    assert_eq!(titles(&kiwix, "AND \"lighthouse (", EN), ["Lighthouse"]);
    assert!(titles(&kiwix, "zebra OR granite", EN).is_empty());
}

#[test]
fn a_missing_language_or_index_is_named() {
    let server = KiwixServe::start(&[&Zim { has_index: false, ..english() }], 0, "").unwrap();
    let kiwix = Kiwix::new(&server.address).unwrap();
    assert_eq!(kiwix.search("granite", EN, false), Err(Trouble::NoIndex));
    assert_eq!(kiwix.search("Granit", DE, false), Err(Trouble::NoBook { language: DE }));
}
