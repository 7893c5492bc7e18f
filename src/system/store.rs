//! Results of earlier work, in SQLite, so that several Casebook processes can share them.
//!
//! The store is never needed and never trusted: each value carries a checksum over its key and
//! its format version, and a database that fails is replaced.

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

/// A value that a [`Store`] can hold.
pub trait Stored: Serialize + DeserializeOwned {
    /// The version of its encoding, which has no field names. Raise it with any change to the type.
    const VERSION: u32;
}

pub struct Store<V> {
    path: PathBuf,
    connection: Option<Connection>,
    place: Place,
    values: PhantomData<V>,
}

impl<V: Stored> Store<V> {
    pub fn at(path: PathBuf) -> Self {
        Self { path, connection: None, place: Place::AsFound, values: PhantomData }
    }

    pub fn get(&mut self, key: Digest) -> Option<V> {
        let (checksum, bytes): ([u8; 32], Vec<u8>) = self.attempt(|connection| {
            let mut select =
                connection.prepare_cached("SELECT checksum, outcome FROM runs WHERE key = ?")?;
            select.query_row([key.0], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        })??;
        (checksum == Self::checksum(key, &bytes)).then(|| postcard::from_bytes(&bytes).ok())?
    }

    pub fn put(&mut self, key: Digest, value: &V) {
        let Ok(bytes) = postcard::to_stdvec(value) else { return };
        self.attempt(|connection| {
            connection.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?)")?.execute((
                key.0,
                Self::checksum(key, &bytes),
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
        connection.execute_batch(SCHEMA)?;
        let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version != V::VERSION {
            connection.execute_batch("DELETE FROM runs")?;
            connection.pragma_update(None, "user_version", V::VERSION)?;
        }
        Ok(connection)
    }

    /// It covers the version too, since another release may have the database open meanwhile.
    fn checksum(key: Digest, bytes: &[u8]) -> [u8; 32] {
        Digest::key(&(V::VERSION, key, bytes)).0
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Numbered<const VERSION: u32>(u8);

    impl<const VERSION: u32> Stored for Numbered<VERSION> {
        const VERSION: u32 = VERSION;
    }

    #[test]
    fn a_value_of_another_version_is_never_read() {
        let folder = tempfile::tempdir().unwrap();
        let (path, key) = (folder.path().join("runs.db"), Digest::default());
        let (mut old, mut new) = (Store::at(path.clone()), Store::at(path.clone()));
        old.put(key, &Numbered::<1>(7));
        assert_eq!(Store::at(path).get(key), Some(Numbered::<1>(7)));
        assert_eq!(new.get(key), None::<Numbered<2>>);
        old.put(key, &Numbered(8));
        assert_eq!(new.get(key), None);
    }
}
