//! A full-text search as strict as Wikipedia's: an article must hold every word, in some form. It mends no spelling.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::Article;

/// A word in the title counts as this many in the text.
const TITLE_WEIGHT: usize = 10;

pub struct Index {
    stemmer: Stemmer,
    /// How often each stem is in each article.
    counts: Vec<HashMap<String, usize>>,
}

impl Index {
    pub fn new(articles: &[Article], language: &str) -> Self {
        let stemmer = Stemmer::create(if language == "de" { Algorithm::German } else { Algorithm::English });
        let count = |article: &Article| {
            let text = format!("{} ", article.title).repeat(TITLE_WEIGHT) + &article.paragraphs.join(" ");
            let mut counts = HashMap::new();
            stems(&stemmer, &text).into_iter().for_each(|stem| *counts.entry(stem).or_default() += 1);
            counts
        };
        Self { counts: articles.iter().map(count).collect(), stemmer }
    }

    /// The positions of the matching articles, by TF-IDF.
    pub fn search(&self, terms: &str) -> Vec<usize> {
        let stems = stems(&self.stemmer, terms);
        let rarity = |stem: &String| {
            let holders = self.counts.iter().filter(|counts| counts.contains_key(stem)).count();
            (self.counts.len() as f64 / holders as f64).ln_1p()
        };
        let score = |counts: &HashMap<String, usize>| -> Option<f64> {
            stems.iter().map(|stem| Some((*counts.get(stem)? as f64).ln_1p() * rarity(stem))).sum()
        };
        let scored = self.counts.iter().enumerate().filter_map(|(position, counts)| Some((position, score(counts)?)));
        let mut hits: Vec<_> = scored.filter(|&(_, score)| score > 0.0).collect();
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        hits.into_iter().map(|(position, _)| position).collect()
    }
}

fn stems(stemmer: &Stemmer, text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'').filter(|word| !word.is_empty());
    words.map(|word| stemmer.stem(word).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_there_and_a_title_ranks_first() {
        let article = |title: &str, text: &str| Article { title: title.into(), paragraphs: vec![text.into()] };
        let articles = [article("Paris", "Its towers, a tower and a river."), article("Tower", "Paris's is tall.")];
        let index = Index::new(&articles, "en");
        assert_eq!(index.search("towers"), [1, 0]);
        assert_eq!(index.search("Paris"), [0, 1]);
        assert_eq!(index.search("tower rivers"), [0]);
        assert!(index.search("tower zebra").is_empty() && index.search("").is_empty());
    }
}
