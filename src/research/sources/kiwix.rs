//! `kiwix-serve`, which has all of Wikipedia in a file and needs no network.

use std::cmp::Reverse;
use std::time::Duration;

use chrono::NaiveDate;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use url::Url;

use super::http::{self, Reply};
use super::pace::Pace;
use super::server::{self, Server};
use super::{CONVENTIONS, Lead, MOST_LEADS, Source, Trouble, day_of, encyclopedia, feed, pages, plain_terms};
use crate::knowledge::{Article, Origin};
use crate::language::Language;
use crate::text_file;

const MOST_BOOKS: usize = 3;

pub struct Kiwix {
    root: Url,
    server: Server,
}

struct Book {
    id: String,
    /// The path under which the server shows it. That differs between versions, but always ends in the book's name.
    shown_at: String,
    is_wikipedia: bool,
    articles: u64,
    date: Option<NaiveDate>,
}

#[derive(Deserialize)]
struct Suggestion {
    value: String,
    path: Option<String>,
}

impl Kiwix {
    /// `address` is that of its front page.
    pub fn new(address: &str) -> Result<Self, Trouble> {
        Ok(Self { root: server::folder(address)?, server: Server::new(HeaderMap::new(), Pace::default()) })
    }

    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.server.patience = patience;
        self
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.root.clone();
        url.set_path(&format!("{}{path}", self.root.path()));
        url
    }

    /// Wikipedia first, then the largest. Asked anew each time, since books come and go while the server runs.
    fn books(&self, language: Language) -> Result<Vec<Book>, Trouble> {
        let parameters = [("lang", CONVENTIONS.get(language).iso_639_3.as_str()), ("count", "-1")];
        let reply =
            self.server.get(server::with_query(self.url("catalog/v2/entries"), parameters), server::successful)?;
        let mut books: Vec<_> =
            feed::entries(&reply.body, "feed", "entry")?.iter().filter_map(Book::from_entry).collect();
        books.sort_by_key(|book| Reverse((book.is_wikipedia, book.articles, book.date)));
        books.truncate(MOST_BOOKS);
        if books.is_empty() { Err(Trouble::NoBook { language }) } else { Ok(books) }
    }

    /// The title and path of each hit in the full text.
    fn full_text(&self, book: &Book, terms: &str) -> Result<Vec<(String, String)>, Trouble> {
        let length = MOST_LEADS.to_string();
        let parameters =
            [("books.id", book.id.as_str()), ("pattern", terms), ("format", "xml"), ("pageLength", &length)];
        let items =
            self.server.get(server::with_query(self.url("search"), parameters), |reply| match reply.status {
                StatusCode::NOT_FOUND => Err(Trouble::NoIndex),
                _ => feed::entries(&server::successful(reply)?.body, "rss", "item"),
            })?;
        let hit = |item: &feed::Entry| Some((item.get("title")?.clone(), book.path_in(item.get("link")?)?));
        Ok(items.iter().filter_map(hit).collect())
    }

    /// The article that has `terms` as its title, or that such a title redirects to. The full text knows no redirects.
    /// `/suggest` is not part of the stable API, so a search goes on without it.
    fn named(&self, book: &Book, terms: &str) -> Option<(String, String)> {
        let mut url = self.url("suggest");
        url.set_query(Some(&format!("content={}", book.name())));
        url.query_pairs_mut().append_pair("term", terms);
        let suggestions: Vec<Suggestion> = self.server.get(url, |reply| server::json(&reply)).ok()?;
        let is_named = |title: &str| plain_terms(title).to_lowercase() == terms.to_lowercase();
        let Suggestion { value, path } = suggestions.into_iter().find(|suggestion| is_named(&suggestion.value))?;
        let path = path?.replace('%', "%25");
        let reply = self.server.get(self.entry(book, &path), found).ok()?;
        let was_redirected = reply.url != self.entry(book, &path);
        Some((value, if was_redirected { book.path_in(reply.url.path())? } else { path }))
    }

    /// Without the password that the owner's address may hold, since this one is shown.
    fn entry(&self, book: &Book, path: &str) -> Url {
        let mut url = self.url(&format!("raw/{}/content/{path}", book.name()));
        let _ = (url.set_username(""), url.set_password(None));
        url
    }

    fn leads(&self, book: &Book, terms: &str, language: Language) -> Result<Vec<Lead>, Trouble> {
        let hits = self.full_text(book, terms)?;
        let mut leads: Vec<Lead> = Vec::new();
        for (title, path) in self.named(book, terms).into_iter().chain(hits) {
            let address = self.entry(book, &path).to_string();
            match leads.iter_mut().find(|lead| lead.address == address) {
                // The article's own title, in place of its redirect's.
                Some(lead) => lead.title = title,
                None => leads.push(Lead { title, address, language, date: book.date }),
            }
        }
        leads.truncate(MOST_LEADS);
        Ok(leads)
    }
}

impl Source for Kiwix {
    /// The hits of the first book that has any.
    fn search(&self, terms: &str, language: Language, _fresh: bool) -> Result<Vec<Lead>, Trouble> {
        let terms = plain_terms(terms);
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let mut outcome = Err(Trouble::NoIndex);
        for book in self.books(language)? {
            match self.leads(&book, &terms, language) {
                Err(Trouble::NoIndex) => {}
                Ok(leads) if leads.is_empty() => outcome = Ok(leads),
                decided => return decided,
            }
        }
        outcome
    }

    fn read(&self, lead: &Lead) -> Result<Article, Trouble> {
        let mut url = self.root.clone();
        url.set_path(http::web_url(&lead.address).ok_or(Trouble::BadAddress)?.path());
        let page = text_file::decode(&self.server.get(url, found)?.body);
        pages::article(&encyclopedia::body(&page, lead.language)?, lead, Origin::Encyclopedia)
    }
}

fn found(reply: Reply) -> Result<Reply, Trouble> {
    match reply.status {
        StatusCode::NOT_FOUND => Err(Trouble::PageWithoutText),
        _ => server::successful(reply),
    }
}

impl Book {
    fn from_entry(entry: &feed::Entry) -> Option<Self> {
        Some(Self {
            id: entry.get("id")?.trim_start_matches("urn:uuid:").to_owned(),
            shown_at: entry.get("text/html")?.clone(),
            is_wikipedia: entry.get("name").is_some_and(|name| name.starts_with("wikipedia")),
            articles: entry.get("articleCount").and_then(|count| count.parse().ok()).unwrap_or(0),
            date: entry.get("updated").and_then(|timestamp| day_of(timestamp)),
        })
    }

    fn name(&self) -> &str {
        self.shown_at.rsplit('/').next().unwrap_or_default()
    }

    /// The rest of a `link` to one of this book's articles.
    fn path_in(&self, link: &str) -> Option<String> {
        let depth = self.shown_at.split('/').count();
        link.splitn(depth + 1, '/').nth(depth).map(str::to_owned)
    }
}
