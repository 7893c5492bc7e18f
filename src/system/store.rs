//! Results of earlier work, in SQLite, so that several Casebook processes can share them.
//!
//! The store is never needed and never trusted: each value carries a checksum over its key, and a
//! database that fails is replaced.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;
use crate::model::Digest;

const SCHEMA: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS runs (key BLOB PRIMARY KEY, checksum BLOB, outcome BLOB);";

/// Where the database is. Each failure moves it one further on.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    AsFound,
    MadeAnew,
    Temporary,
    Nowhere,
}

pub struct Store<V> {
    path: PathBuf,
    connection: Option<Connection>,
    place: Place,
    values: PhantomData<V>,
}

impl<V: Serialize + DeserializeOwned> Store<V> {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None, place: Place::AsFound, values: PhantomData }
    }

    pub fn get(&mut self, key: Digest) -> Option<V> {
        let (checksum, bytes): ([u8; 32], Vec<u8>) = self.attempt(|connection| {
            let mut select =
                connection.prepare_cached("SELECT checksum, outcome FROM runs WHERE key = ?")?;
            select.query_row([key.0], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        })??;
        (checksum == checksum_of(key, &bytes)).then(|| postcard::from_bytes(&bytes).ok())?
    }

    pub fn put(&mut self, key: Digest, value: &V) {
        let Ok(bytes) = postcard::to_stdvec(value) else { return };
        self.attempt(|connection| {
            connection.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?)")?.execute((
                key.0,
                checksum_of(key, &bytes),
                &bytes,
            ))
        });
    }

    fn attempt<T>(&mut self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        while self.place != Place::Nowhere {
            let connection = self.connection.take().map_or_else(|| self.open(), Ok);
            match connection.and_then(|connection| query(self.connection.insert(connection))) {
                Ok(result) => return Some(result),
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    return None;
                }
                Err(_) => {
                    self.connection = None;
                    self.place = match self.place {
                        Place::AsFound => Place::MadeAnew,
                        Place::MadeAnew => Place::Temporary,
                        Place::Temporary | Place::Nowhere => Place::Nowhere,
                    };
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
        let connection = Connection::open(match self.place {
            Place::AsFound | Place::MadeAnew => files::resolve(&self.path),
            Place::Temporary | Place::Nowhere => PathBuf::new(),
        })?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch(SCHEMA).map(|()| connection)
    }
}

fn checksum_of(key: Digest, bytes: &[u8]) -> [u8; 32] {
    Digest::key(&(key, bytes)).0
}
