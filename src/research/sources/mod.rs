//! Where articles come from. Every call blocks, so it belongs on the researcher's own thread.

mod brave;
mod encyclopedia;
mod feed;
mod http;
mod kiwix;
mod pace;
mod pages;
mod public;
mod searxng;
mod server;
mod terms;
mod trouble;
mod wikipedia;

use chrono::NaiveDate;
use serde::Deserialize;

pub use self::brave::Brave;
pub use self::kiwix::Kiwix;
pub use self::pages::Pages;
pub use self::searxng::Searxng;
pub use self::terms::plain_terms;
pub use self::trouble::Trouble;
pub use self::wikipedia::Wikipedia;
use crate::knowledge::Article;
use crate::language::{Language, PerLanguage};

/// The most leads that a search returns.
const MOST_LEADS: usize = 5;

static CONVENTIONS: PerLanguage<Conventions> = PerLanguage::new("sources.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Conventions {
    iso_639_3: String,
    appendices: Vec<String>,
}

pub trait Source: Send + Sync {
    /// The best leads first. `terms` are words, never operators. With `fresh`, a search engine keeps to the last month.
    fn search(&self, terms: &str, language: Language, fresh: bool) -> Result<Vec<Lead>, Trouble>;

    /// Reads a lead that this source found.
    fn read(&self, lead: &Lead) -> Result<Article, Trouble>;
}

/// An article that has been found and not yet read.
#[derive(Clone, Debug, PartialEq)]
pub struct Lead {
    pub title: String,
    /// An `http` or `https` URL, which becomes the article's address.
    pub address: String,
    pub language: Language,
    /// The date that the search gave, for an article that states none.
    pub date: Option<NaiveDate>,
}

impl Lead {
    pub(super) fn is_on_wikipedia(&self) -> bool {
        http::web_url(&self.address).is_some_and(|url| encyclopedia::is_wikipedia_article(&url))
    }
}

/// The day of a timestamp such as `2026-03-01T12:00:00Z`.
fn day_of(timestamp: &str) -> Option<NaiveDate> {
    NaiveDate::parse_and_remainder(timestamp, "%Y-%m-%d").ok().map(|(day, _)| day)
}
