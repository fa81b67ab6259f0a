//! Saves and removes whole documents.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Transaction, params};

use super::{Catalog, id};
use crate::knowledge::document::Document;
use crate::knowledge::{Origin, names};
use crate::language::Language;

const ORIGINS: [(Origin, &str); 3] =
    [(Origin::Library, "library"), (Origin::Encyclopedia, "encyclopedia"), (Origin::Website, "website")];

/// How long a saved document holds.
#[derive(Clone, Copy)]
pub enum Validity<'a> {
    /// For as long as its file has this stamp.
    Stamp(&'a str),
    Until(SystemTime),
}

/// What is kept of a document in RAM.
pub struct Summary {
    pub language: Language,
    pub sentences: usize,
    /// One a line.
    pub names: String,
}

/// By the text of a sentence: each model's key with its vector.
type KnownVectors = HashMap<String, HashMap<String, Vec<u8>>>;

impl Catalog {
    /// Saves `document` in place of what `address` held, and returns its id. Unchanged sentences keep their vectors.
    pub fn replace(&self, address: &str, origin: Origin, validity: Validity, document: &Document) -> Result<u64> {
        let Document { title, date, language, sentences } = document;
        let (date, names) = (date.map(|date| date.to_string()), Vec::from_iter(names::of(document)).join("\n"));
        let origin = ORIGINS.iter().find(|(known, _)| *known == origin).map(|(_, name)| name);
        let (stamp, expires) = match validity {
            Validity::Stamp(stamp) => (Some(stamp), None),
            Validity::Until(time) => (None, Some(seconds(time))),
        };
        self.write(|transaction| {
            let sql = "SELECT id FROM documents WHERE address = ? AND stamp = ?";
            if let Some(saved_by_another) =
                transaction.query_row(sql, params![address, stamp], |row| id(row, 0)).optional()?
            {
                return Ok(saved_by_another);
            }
            let known = known_vectors(transaction, address, title)?;
            transaction.execute("DELETE FROM documents WHERE address = ?", [address])?;
            let document = transaction
                .prepare_cached("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
                .insert(params![
                    address,
                    stamp,
                    expires,
                    sentences.len() as i64,
                    origin,
                    title,
                    date,
                    language.code(),
                    names
                ])?;
            let mut add_sentence = transaction.prepare_cached("INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?)")?;
            let mut add_vector = transaction.prepare_cached("INSERT INTO vectors VALUES (NULL, ?, ?, ?)")?;
            for sentence in sentences {
                let id = add_sentence.insert(params![document, sentence.text, sentence.continues, sentence.terms])?;
                for (model, vector) in known.get(&sentence.text).into_iter().flatten() {
                    add_vector.execute(params![id, model, vector])?;
                }
            }
            Ok(document as u64)
        })
    }

    pub fn remove(&self, address: &str) -> Result<()> {
        self.write(|transaction| transaction.execute("DELETE FROM documents WHERE address = ?", [address]).map(drop))
    }

    pub fn remove_expired(&self, now: SystemTime) -> Result<()> {
        self.write(|transaction| {
            transaction.execute("DELETE FROM documents WHERE expires <= ?", [seconds(now)]).map(drop)
        })
    }

    /// Removes the documents that were saved first, until the rest have at most `sentences`.
    pub fn shrink_to(&self, sentences: usize) -> Result<()> {
        // An empty document counts as one sentence, or there could be any number of them.
        let sql = "DELETE FROM documents WHERE id IN (
            SELECT id FROM (SELECT id, sum(max(sentences, 1)) OVER (ORDER BY id DESC) AS held FROM documents)
            WHERE held > ?)";
        self.write(|transaction| transaction.execute(sql, [i64::try_from(sentences).unwrap_or(i64::MAX)]).map(drop))
    }

    /// The document from `address`, unless it has expired.
    pub fn fresh(&self, address: &str, now: SystemTime) -> Result<Option<u64>> {
        let sql = "SELECT id FROM documents WHERE address = ? AND expires > ?";
        self.row(sql, params![address, seconds(now)], |row| id(row, 0))
    }

    /// By address.
    pub fn stamps(&self) -> Result<HashMap<String, String>> {
        let pairs = self.rows("SELECT address, stamp FROM documents", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(pairs.into_iter().collect())
    }

    pub fn documents(&self) -> Result<Vec<u64>> {
        self.rows("SELECT id FROM documents", [], |row| id(row, 0))
    }

    pub fn summary(&self, document: u64) -> Result<Option<Summary>> {
        let sql = "SELECT language, sentences, names FROM documents WHERE id = ?";
        self.row(sql, [document as i64], |row| {
            Ok(Summary { language: row.get(0)?, sentences: row.get::<_, u32>(1)? as usize, names: row.get(2)? })
        })
    }
}

/// A sentence is embedded with its title, so a new title leaves no vector to keep.
fn known_vectors(transaction: &Transaction, address: &str, title: &str) -> rusqlite::Result<KnownVectors> {
    let mut statement = transaction.prepare_cached(
        "SELECT text, model, vector FROM documents
         JOIN sentences ON document = documents.id JOIN vectors ON sentence = sentences.id
         WHERE address = ? AND title = ?",
    )?;
    let (mut rows, mut known) = (statement.query([address, title])?, KnownVectors::new());
    while let Some(row) = rows.next()? {
        known.entry(row.get(0)?).or_default().insert(row.get(1)?, row.get(2)?);
    }
    Ok(known)
}

fn seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().try_into().unwrap_or(i64::MAX))
}

impl FromSql for Origin {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        ORIGINS.iter().find(|(_, name)| *name == text).map(|(origin, _)| *origin).ok_or(FromSqlError::InvalidType)
    }
}

impl FromSql for Language {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(value.as_str()?.parse().unwrap_or_default())
    }
}
