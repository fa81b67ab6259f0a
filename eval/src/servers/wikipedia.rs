//! A stand-in for the part of Wikipedia's API that the product uses. It has no redirects and no rate limit.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::Article;
use super::loopback::{Loopback, Request, Response};
use super::search::Index;

struct Wiki {
    articles: Vec<Article>,
    index: Index,
}

/// Answers after `delay`. The wikis in all other languages are empty.
pub fn start(articles: Vec<Article>, language: &str, delay: Duration, port: u16) -> Result<Loopback> {
    let (wiki, empty) = (Wiki::new(articles, language), Wiki::new(Vec::new(), language));
    let path = format!("/{language}/w/api.php");
    Loopback::start(port, move |request| {
        thread::sleep(delay);
        Response::json(200, &if request.url.path() == path { &wiki } else { &empty }.answer(request))
    })
}

/// The address to give the product.
pub fn template(server: &Loopback) -> String {
    format!("{}/{{language}}/w/api.php", server.address)
}

impl Wiki {
    fn new(articles: Vec<Article>, language: &str) -> Self {
        Self { index: Index::new(&articles, language), articles }
    }

    fn answer(&self, request: &Request) -> Value {
        let mut answer = json!({ "batchcomplete": true });
        if let Some(terms) = request.parameter("gsrsearch") {
            let number = |name| request.parameter(name).and_then(|value| value.parse::<usize>().ok());
            let (offset, limit) = (number("gsroffset").unwrap_or(0), number("gsrlimit").unwrap_or(10));
            let mut hits = self.index.search(&terms).into_iter().zip(1..).skip(offset);
            let mut batch: Vec<(usize, usize)> = hits.by_ref().take(limit).collect();
            if hits.next().is_some() {
                answer["continue"] = json!({ "gsroffset": offset + limit, "continue": "gsroffset||" });
            }
            // Wikipedia too lists them by id, not by rank.
            batch.sort();
            if !batch.is_empty() {
                answer["query"]["pages"] = batch.iter().map(|&(id, rank)| self.page(id, Some(rank), request)).collect();
            }
        }
        if let Some(terms) = request.parameter("srsearch") {
            let named = self.articles.iter().filter(|article| article.title.to_lowercase() == terms.to_lowercase());
            answer["query"]["search"] = named.map(|article| json!({ "ns": 0, "title": article.title })).collect();
        }
        if let Some(title) = request.parameter("titles") {
            let found = self.articles.iter().position(|article| article.title == title);
            let missing = json!({ "ns": 0, "title": title, "missing": true });
            answer["query"]["pages"] = json!([found.map_or(missing, |id| self.page(id, None, request))]);
        }
        answer
    }

    fn page(&self, id: usize, rank: Option<usize>, request: &Request) -> Value {
        let article = &self.articles[id];
        let address = request.url.join(&format!("../wiki/{}", article.path())).map(String::from).ok();
        let mut page = json!({ "pageid": id + 1, "ns": 0, "title": article.title, "fullurl": address });
        match rank {
            Some(rank) => page["index"] = rank.into(),
            None => {
                page["extract"] = article.paragraphs.join("\n").into();
                page["revisions"] = json!([{ "timestamp": chrono::Utc::now().format("%FT%TZ").to_string() }]);
            }
        }
        page
    }
}
