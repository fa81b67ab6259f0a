//! Reads sentences, and keeps their vectors.

use anyhow::Result;
use rusqlite::params;

use super::{Catalog, id};
use crate::knowledge::Passage;
use crate::knowledge::store::Point;

const LACKS_VECTOR: &str = "NOT EXISTS (SELECT 1 FROM vectors WHERE sentence = sentences.id AND model = ?)";

/// A sentence that has its vector.
#[derive(Default)]
pub struct Embedded {
    /// Counts up in the order of embedding, across all processes.
    pub serial: u64,
    pub id: u64,
    pub document: u64,
    /// The sentence before it is in the same paragraph.
    pub continues: bool,
    pub terms: String,
}

impl Catalog {
    /// `None` if the sentence has been removed meanwhile.
    pub fn passage(&self, id: u64) -> Result<Option<Passage>> {
        let sql = "SELECT this.id, title, address, origin, date, this.text, before.text, language
            FROM sentences AS this JOIN documents ON documents.id = this.document
            LEFT JOIN sentences AS before ON before.id = this.id - 1 AND this.continues
            WHERE this.id = ?";
        self.row(sql, [id as i64], |row| {
            Ok(Passage {
                id: super::id(row, 0)?,
                title: row.get(1)?,
                address: row.get(2)?,
                origin: row.get(3)?,
                date: row.get::<_, Option<String>>(4)?.and_then(|date| date.parse().ok()),
                text: row.get(5)?,
                before: row.get(6)?,
                language: row.get(7)?,
            })
        })
    }

    pub fn vector(&self, id: u64, model: &str) -> Result<Option<Vec<f32>>> {
        self.row("SELECT vector FROM vectors WHERE sentence = ? AND model = ?", params![id as i64, model], |row| {
            Ok(row.get_ref(0)?.as_blob()?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        })
    }

    /// The first `limit` sentences that were embedded after `serial`.
    pub fn embedded_after(&self, serial: u64, model: &str, limit: usize) -> Result<Vec<Embedded>> {
        let sql = "SELECT vectors.id, sentence, document, continues, terms
            FROM vectors JOIN sentences ON sentences.id = sentence
            WHERE model = ? AND vectors.id > ? ORDER BY vectors.id LIMIT ?";
        self.rows(sql, params![model, serial as i64, limit as i64], |row| {
            Ok(Embedded {
                serial: id(row, 0)?,
                id: id(row, 1)?,
                document: id(row, 2)?,
                continues: row.get(3)?,
                terms: row.get(4)?,
            })
        })
    }

    /// The sentences that lack a vector. The newest document comes first: someone may be waiting for an edit.
    pub fn unembedded(&self, model: &str) -> Result<Vec<u64>> {
        let sql = format!("SELECT id FROM sentences WHERE {LACKS_VECTOR} ORDER BY document DESC, id");
        self.rows(&sql, [model], |row| id(row, 0))
    }

    /// The sentences of `document` that lack a vector, in order, with their terms.
    pub fn unembedded_in(&self, document: u64, model: &str) -> Result<Vec<(u64, String)>> {
        let sql = format!("SELECT id, terms FROM sentences WHERE document = ? AND {LACKS_VECTOR} ORDER BY id");
        self.rows(&sql, params![document as i64, model], |row| Ok((id(row, 0)?, row.get(1)?)))
    }

    /// The title and text of a sentence, if it is still there and still lacks a vector.
    pub fn to_embed(&self, id: u64, model: &str) -> Result<Option<(String, String)>> {
        let sql = format!(
            "SELECT title, text FROM sentences JOIN documents ON documents.id = document
             WHERE sentences.id = ? AND {LACKS_VECTOR}"
        );
        self.row(&sql, params![id as i64, model], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Passes over the sentences that have been removed or embedded meanwhile.
    pub fn save_vectors(&self, points: &[Point], model: &str) -> Result<()> {
        self.write(|transaction| {
            let sql = "INSERT OR IGNORE INTO vectors SELECT NULL, id, ?, ? FROM sentences WHERE id = ?";
            let mut insert = transaction.prepare_cached(sql)?;
            points.iter().try_for_each(|(id, vector)| {
                let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
                insert.execute(params![model, bytes, *id as i64]).map(drop)
            })
        })
    }

    /// The keys of the embedding models that it has vectors of.
    pub fn models(&self) -> Result<Vec<String>> {
        self.rows("SELECT DISTINCT model FROM vectors", [], |row| row.get(0))
    }

    pub fn remove_vectors(&self, model: &str) -> Result<()> {
        self.write(|transaction| transaction.execute("DELETE FROM vectors WHERE model = ?", [model]).map(drop))
    }
}
