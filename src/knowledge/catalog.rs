//! The SQLite side of the index: documents, their sentences with embeddings, and a word index for BM25.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, Transaction, params};

use super::document::Document;
use super::folder::SourceFile;
use super::{Passage, names, terms};
use crate::language::Language;

/// AUTOINCREMENT never reuses an id, so the older vectors of another process cannot point at the wrong sentence.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS documents (
        file TEXT PRIMARY KEY, stamp TEXT NOT NULL, title TEXT NOT NULL, language TEXT NOT NULL, names TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS sentences (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL, text TEXT NOT NULL, continues INTEGER NOT NULL,
        vector BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS sentences_by_file ON sentences (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (body, title, tokenize = 'ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS term_counts USING fts5vocab (terms, 'row');
    CREATE TABLE IF NOT EXISTS revision (one INTEGER PRIMARY KEY, token TEXT NOT NULL);";

const NEW_REVISION: &str = "REPLACE INTO revision VALUES (1, hex(randomblob(16)))";

pub struct Catalog(Connection);

impl Catalog {
    /// A damaged catalog is replaced by an empty one.
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(catalog) = Self::open_intact(path)? {
            return Ok(catalog);
        }
        tracing::warn!("the library's index is damaged and is being rebuilt");
        for suffix in ["", "-wal", "-shm"] {
            let mut file = path.as_os_str().to_owned();
            file.push(suffix);
            match fs::remove_file(file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        Self::open_intact(path)?.context("a new index is damaged at once")
    }

    fn open_intact(path: &Path) -> Result<Option<Self>> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(Duration::from_secs(30))?;
        let check = connection
            .execute_batch(SCHEMA)
            .and_then(|()| connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)));
        let is_damage =
            |code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown);
        match check {
            Ok(verdict) => Ok((verdict == "ok").then_some(Self(connection))),
            Err(error) if error.sqlite_error_code().is_some_and(is_damage) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Saves `document` in place of what `file` held. `vectors` has the embedding of each of its sentences.
    pub fn replace(
        &mut self,
        file: &SourceFile,
        document: &Document,
        vectors: &HashMap<String, Vec<f32>>,
    ) -> Result<()> {
        let transaction = self.0.transaction()?;
        delete(&transaction, &file.name)?;
        transaction.execute(NEW_REVISION, [])?;
        let Document { title, language, sentences } = document;
        let names = Vec::from_iter(names::of(document)).join("\n");
        transaction.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?)",
            params![file.name, file.stamp, title, language.code(), names],
        )?;
        for sentence in sentences {
            let vector = vectors.get(&sentence.text).context("the embedder left out a sentence")?;
            let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
            transaction
                .prepare_cached("INSERT INTO sentences (file, text, continues, vector) VALUES (?, ?, ?, ?)")?
                .execute(params![file.name, sentence.text, sentence.continues, bytes])?;
            let [body, title] = [&sentence.text, &format!("{title} {}", sentence.heading)]
                .map(|text| terms::of(text, *language).join(" "));
            transaction.prepare_cached("INSERT INTO terms (rowid, body, title) VALUES (?, ?, ?)")?.execute(params![
                transaction.last_insert_rowid(),
                body,
                title
            ])?;
        }
        Ok(transaction.commit()?)
    }

    pub fn remove(&mut self, file: &str) -> Result<()> {
        let transaction = self.0.transaction()?;
        if delete(&transaction, file)? {
            transaction.execute(NEW_REVISION, [])?;
        }
        Ok(transaction.commit()?)
    }

    /// Changes whenever a document does.
    pub fn revision(&self) -> Result<String> {
        Ok(self.rows("SELECT token FROM revision", [], |row| row.get(0))?.pop().unwrap_or_default())
    }

    /// By file name.
    pub fn stamps(&self) -> Result<HashMap<String, String>> {
        let pairs = self.rows("SELECT file, stamp FROM documents", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(pairs.into_iter().collect())
    }

    pub fn languages(&self) -> Result<Vec<Language>> {
        let sql = "SELECT language FROM documents GROUP BY language ORDER BY count(*) DESC, language";
        self.rows(sql, [], |row| language(row, 0))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let lists: Vec<String> = self.rows("SELECT names FROM documents", [], |row| row.get(0))?;
        Ok(lists.iter().flat_map(|list| list.lines()).map(str::to_owned).collect())
    }

    /// The embeddings that an edit of `file` need not compute again.
    pub fn vectors_by_text(&self, file: &str, title: &str) -> Result<HashMap<String, Vec<f32>>> {
        let sql = "SELECT text, vector FROM sentences JOIN documents USING (file) WHERE file = ? AND title = ?";
        Ok(self.rows(sql, [file, title], |row| Ok((row.get(0)?, vector(row, 1)?)))?.into_iter().collect())
    }

    /// The next `limit` sentence ids after `id`, with their embeddings.
    pub fn vectors_after(&self, id: u64, limit: usize) -> Result<Vec<(u64, Vec<f32>)>> {
        let sql = "SELECT id, vector FROM sentences WHERE id > ? ORDER BY id LIMIT ?";
        self.rows(sql, [id as i64, limit as i64], |row| Ok((row.get::<_, i64>(0)? as u64, vector(row, 1)?)))
    }

    pub fn sentences(&self) -> Result<usize> {
        Ok(self.0.query_row("SELECT count(*) FROM sentences", [], |row| row.get::<_, u32>(0))? as usize)
    }

    /// How many sentences hold `term`.
    pub fn frequency(&self, term: &str) -> Result<usize> {
        let counts: Vec<u32> = self.rows("SELECT doc FROM term_counts WHERE term = ?", [term], |row| row.get(0))?;
        Ok(counts.first().map_or(0, |&count| count as usize))
    }

    /// The ids of the best matches of an FTS5 query, with their BM25 scores, best first.
    pub fn matching(&self, query: &str, limit: usize) -> Result<Vec<(u64, f32)>> {
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let sql =
            "SELECT rowid, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC, rowid LIMIT ?";
        self.rows(sql, params![query, limit as i64], |row| Ok((row.get::<_, i64>(0)? as u64, row.get(1)?)))
    }

    /// `None` if another process has removed the sentence meanwhile.
    pub fn passage(&self, id: u64) -> Result<Option<(Passage, Vec<f32>)>> {
        let mut statement = self.0.prepare_cached(
            "SELECT title, this.file, this.text, before.text, language, this.vector
             FROM sentences AS this JOIN documents USING (file)
             LEFT JOIN sentences AS before ON before.id = this.id - 1 AND this.continues
             WHERE this.id = ?",
        )?;
        let read = |row: &Row| {
            let (title, file, text, before) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
            Ok((Passage { id, title, file, text, before, language: language(row, 4)? }, vector(row, 5)?))
        };
        Ok(statement.query_row([id as i64], read).optional()?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

/// Whether there was such a document.
fn delete(transaction: &Transaction, file: &str) -> Result<bool> {
    transaction.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM sentences WHERE file = ?)", [file])?;
    transaction.execute("DELETE FROM sentences WHERE file = ?", [file])?;
    Ok(transaction.execute("DELETE FROM documents WHERE file = ?", [file])? > 0)
}

fn language(row: &Row, column: usize) -> rusqlite::Result<Language> {
    Ok(row.get::<_, String>(column)?.parse().unwrap_or_default())
}

fn vector(row: &Row, column: usize) -> rusqlite::Result<Vec<f32>> {
    Ok(row.get::<_, Vec<u8>>(column)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}
