//! The SQLite side of a collection: documents, their sentences, and a vector for each sentence and embedding model.
//!
//! A sentence without a vector is work still to do, whether its document is new, a run was cut short, or the model
//! has changed.

mod documents;
mod sentences;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

pub use self::documents::{Summary, Validity};
pub use self::sentences::Embedded;

/// Raise this when the schema changes, or how documents become sentences and terms.
const FORMAT: u32 = 2;

const SETTINGS: &str = "
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON;";

/// AUTOINCREMENT never reuses an id, so the older vectors of another process cannot point at the wrong sentence.
const SCHEMA: &str = "
    CREATE TABLE identity AS SELECT lower(hex(randomblob(8))) AS token;
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT NOT NULL UNIQUE, stamp TEXT, expires INTEGER,
        sentences INTEGER NOT NULL, origin TEXT NOT NULL, title TEXT NOT NULL, date TEXT, language TEXT NOT NULL,
        names TEXT NOT NULL);
    CREATE TABLE sentences (
        id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        text TEXT NOT NULL, continues INTEGER NOT NULL, terms TEXT NOT NULL);
    CREATE INDEX sentences_by_document ON sentences (document);
    CREATE TABLE vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT, sentence INTEGER NOT NULL REFERENCES sentences ON DELETE CASCADE,
        model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (sentence, model));
    CREATE INDEX vectors_by_model ON vectors (model, id, sentence);";

/// Reading has a connection of its own, so that a search does not wait for a document to be saved.
pub struct Catalog {
    reader: Arc<Mutex<Connection>>,
    writer: Arc<Mutex<Connection>>,
}

impl Catalog {
    /// A damaged catalog, or one of another format, is replaced by an empty one, whose ids lie above `first_id`.
    pub fn open(path: &Path, first_id: u64) -> Result<Self> {
        let writer = match open_intact(path, first_id)? {
            Some(writer) => writer,
            None => {
                tracing::warn!("the library's catalog is damaged or of another version, and starts anew");
                remove_files(path)?;
                open_intact(path, first_id)?.context("a new catalog is damaged at once")?
            }
        };
        Ok(Self { reader: Arc::new(Mutex::new(connect(path)?)), writer: Arc::new(Mutex::new(writer)) })
    }

    pub fn in_memory(first_id: u64) -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        prepare(&connection, first_id)?;
        let connection = Arc::new(Mutex::new(connection));
        Ok(Self { reader: connection.clone(), writer: connection })
    }

    /// Differs between any two catalogs, so that one never takes the vector store of another.
    pub fn identity(&self) -> Result<String> {
        self.row("SELECT token FROM identity", [], |row| row.get(0))?.context("the catalog has no identity")
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.reader.lock().prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    fn row<T>(&self, sql: &str, params: impl Params, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Option<T>> {
        Ok(self.rows(sql, params, read)?.pop())
    }

    fn write<T>(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let commit = |writer: &mut Connection| {
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit().map(|()| result)
        };
        commit(&mut self.writer.lock()).context("cannot write the library's index; check that its disk has space")
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    Ok(connection)
}

fn open_intact(path: &Path, first_id: u64) -> Result<Option<Connection>> {
    let connection = connect(path)?;
    let is_damage = |code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown);
    match prepare(&connection, first_id) {
        Ok(is_intact) => Ok(is_intact.then_some(connection)),
        Err(error) if error.sqlite_error_code().is_some_and(is_damage) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Creates the tables if they are missing. Returns whether the catalog can be used.
fn prepare(connection: &Connection, first_id: u64) -> rusqlite::Result<bool> {
    connection.execute_batch(SETTINGS)?;
    let format: u32 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if format == 0 {
        let ids = format!("INSERT INTO sqlite_sequence VALUES ('documents', {first_id}), ('sentences', {first_id})");
        connection.execute_batch(&format!("BEGIN; {SCHEMA} {ids}; PRAGMA user_version = {FORMAT}; COMMIT;"))?;
        return Ok(true);
    }
    Ok(format == FORMAT && connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? == "ok")
}

fn remove_files(path: &Path) -> io::Result<()> {
    for suffix in ["", "-wal", "-shm"] {
        let mut file = path.as_os_str().to_owned();
        file.push(suffix);
        match fs::remove_file(file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn id(row: &Row, column: usize) -> rusqlite::Result<u64> {
    Ok(row.get::<_, i64>(column)? as u64)
}
