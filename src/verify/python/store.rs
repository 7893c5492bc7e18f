//! Outcomes of earlier runs, in SQLite, so that several Casebook processes can share them.
//!
//! The store is never needed and never trusted: each value carries a checksum over its key, and a
//! database that fails is replaced.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension};

use super::Outcome;
use crate::digest::Digest;

const SCHEMA: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS runs (key BLOB PRIMARY KEY, checksum BLOB, outcome BLOB);";

pub struct Store {
    path: PathBuf,
    connection: Option<Connection>,
    failures: u8,
}

impl Store {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None, failures: 0 }
    }

    pub fn get(&mut self, key: Digest) -> Option<Outcome> {
        let (checksum, bytes): ([u8; 32], Vec<u8>) = self.attempt(|connection| {
            let mut select =
                connection.prepare_cached("SELECT checksum, outcome FROM runs WHERE key = ?")?;
            select.query_row([key.0], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        })??;
        (checksum == checksum_of(key, &bytes)).then(|| postcard::from_bytes(&bytes).ok())?
    }

    pub fn put(&mut self, key: Digest, outcome: &Outcome) {
        let Ok(bytes) = postcard::to_stdvec(outcome) else { return };
        self.attempt(|connection| {
            connection.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?)")?.execute((
                key.0,
                checksum_of(key, &bytes),
                &bytes,
            ))
        });
    }

    /// After one failure the file is made anew; after two, a temporary database serves this run.
    fn attempt<T>(&mut self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        while self.failures < 3 {
            let connection = self.connection.take().map_or_else(|| self.open(), Ok);
            match connection.and_then(|connection| query(self.connection.insert(connection))) {
                Ok(result) => return Some(result),
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    return None;
                }
                Err(_) => {
                    self.connection = None;
                    self.failures += 1;
                    for ending in ["db", "db-wal", "db-shm"] {
                        let _ = std::fs::remove_file(self.path.with_extension(ending));
                    }
                }
            }
        }
        None
    }

    fn open(&self) -> rusqlite::Result<Connection> {
        let _ = self.path.parent().map(std::fs::create_dir_all);
        let connection = Connection::open(if self.failures < 2 {
            crate::files::resolve(&self.path)
        } else {
            PathBuf::new()
        })?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch(SCHEMA).map(|()| connection)
    }
}

fn checksum_of(key: Digest, bytes: &[u8]) -> [u8; 32] {
    Digest::of([&key.0[..], bytes].concat()).0
}
