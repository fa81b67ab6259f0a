//! Debian's MediaWiki on SQLite, with the articles in `wiki/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kibitz::knowledge::Origin;
use kibitz::research::sources::{Source, Trouble, Wikipedia};
use kibitz_eval::servers::program::{self, Daemon};

use crate::{DE, EN, lead, titles};

const REVISED: &str = "2026-02-03";

/// Starts a wiki for each language, with its data in `data`, and returns their common address.
fn start(data: &Path) -> anyhow::Result<(Daemon, String)> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let unpacked = || repository.join("target/mediawiki/usr/share/mediawiki");
    let mediawiki = env::var_os("MEDIAWIKI").map_or_else(unpacked, PathBuf::from);
    anyhow::ensure!(
        mediawiki.is_dir(),
        "{} is missing; `./run test` unpacks it where there is apt",
        mediawiki.display()
    );
    let (ours, port) = (repository.join("tests/sources/wiki"), program::free_port(0)?);
    let address = format!("http://127.0.0.1:{port}");

    for language in ["en", "de"] {
        let folder = data.join(language);
        let settings = folder.join("LocalSettings.php");
        fs::create_dir(&folder)?;
        let maintenance = |script: &str| {
            let mut php = Command::new("php");
            php.arg(mediawiki.join("maintenance").join(script)).env("MW_CONFIG_FILE", &settings);
            php
        };
        let mut install = maintenance("install.php");
        install.args(["--dbtype=sqlite", "--skins=", "--pass=only-for-this-test", "--server", &address]);
        install.args(["--scriptpath", &format!("/{language}"), "--lang", language]);
        program::run(install.arg("--dbpath").arg(&folder).arg("--confpath").arg(&folder).args(["Test", "Admin"]))?;
        let additions = fs::read_to_string(ours.join("settings.php"))?.replace("<?php", "");
        fs::write(&settings, fs::read_to_string(&settings)? + &additions)?;
        program::run(maintenance("importDump.php").arg(ours.join(format!("{language}.xml"))))?;
    }
    let mut php = Command::new("php");
    php.args(["-S", &format!("127.0.0.1:{port}")]).arg(ours.join("router.php"));
    Ok((Daemon::start(php.env("WIKI_DATA", data).current_dir(mediawiki), port)?, address))
}

/// One test, because setting up the wikis takes seconds.
#[test]
fn is_searched_and_read() {
    let data = tempfile::tempdir().unwrap();
    let (_php, address) = start(data.path()).unwrap();
    let wiki = |path: &str| Wikipedia::new(&format!("{address}/{{language}}/{path}"), None).unwrap();

    gives_whole_articles_without_appendices(&wiki("api.php"), &address);
    follows_redirects(&wiki("api.php"));
    passes_over_disambiguation_pages(&wiki("api.php"));
    takes_operators_for_words(&wiki("api.php"));

    let lighthouse = lead("Lighthouse", "");
    assert_eq!(wiki("private/api.php").read(&lighthouse).err(), Some(Trouble::Forbidden));
    assert_eq!(wiki("bare/api.php").read(&lighthouse).err(), Some(Trouble::NoExtracts));
    assert_eq!(wiki("lagging/api.php").read(&lighthouse).err(), Some(Trouble::Busy { seconds: 5 }));
}

fn gives_whole_articles_without_appendices(wiki: &Wikipedia, address: &str) {
    let article = wiki.read(&wiki.search("granite kilometres", EN, false).unwrap()[0]).unwrap();
    assert_eq!((article.title.as_str(), article.origin), ("Lighthouse", Origin::Encyclopedia));
    assert_eq!(article.address, format!("{address}/en/index.php/Lighthouse"));
    assert_eq!(article.date, REVISED.parse().ok());
    let expected = ["A lighthouse is a tower of granite with a lamp.", "Its light is seen from 30 kilometres."];
    assert_eq!(article.paragraphs, expected);

    let article = wiki.read(&wiki.search("Brücke", DE, false).unwrap()[0]).unwrap();
    assert_eq!(article.title, "Große Brücke");
    assert_eq!(article.paragraphs, ["Die Große Brücke führt seit 1907 über den Fluss."]);
    assert!(titles(wiki, "Brücke", EN).is_empty());
    assert_eq!(wiki.read(&lead("Deleted since", "")).err(), Some(Trouble::PageWithoutText));
}

fn follows_redirects(wiki: &Wikipedia) {
    assert_eq!(titles(wiki, "sea tower", EN), ["Lighthouse", "Granite"]);
    assert_eq!(titles(wiki, "lighthouse", EN), ["Lighthouse"]);
    assert_eq!(titles(wiki, "granite", EN), ["Granite", "Lighthouse"]);
    assert_eq!(wiki.read(&lead("Sea tower", "")).unwrap().title, "Lighthouse");
}

fn passes_over_disambiguation_pages(wiki: &Wikipedia) {
    // Five of them fill the first batch, so the article comes with the continuation.
    assert_eq!(titles(wiki, "beacon", EN), ["Signal fire"]);
    assert_eq!(wiki.read(&lead("Beacon", "")).err(), Some(Trouble::PageWithoutText));
}

fn takes_operators_for_words(wiki: &Wikipedia) {
    assert_eq!(titles(wiki, "granite -lamp", EN), ["Lighthouse"]);
    assert!(titles(wiki, "gran*", EN).is_empty());
}
