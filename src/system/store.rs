//! A cache of results by key, in SQLite, so that several Casebook processes can share it.
//!
//! A store is optional and untrusted: each value carries a checksum over its key and the store's
//! format version, and a database that fails is replaced.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Lock, cache, files};
use crate::model::Digest;

const SCHEMA: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS runs (key BLOB PRIMARY KEY, checksum BLOB, outcome BLOB);";

pub struct Store {
    database: Mutex<Database>,
    /// The keys that [`Self::get_or_make`] has been asked for.
    used: Mutex<HashSet<Digest>>,
    version: i32,
}

struct Database {
    path: PathBuf,
    connection: Option<Connection>,
    location: Location,
}

/// Which database is in use. Each failure falls back to the next variant.
#[derive(Clone, Copy, PartialEq)]
enum Location {
    Existing,
    Recreated,
    Temporary,
    Unavailable,
}

impl Store {
    /// Opens a store that other releases may share. Values are encoded without field names, so
    /// `version` has to change with their types. A store of another version is emptied.
    pub fn versioned(path: PathBuf, version: i32) -> Self {
        Self::new(path, Location::Existing, version)
    }

    /// Opens a store that is valid only for this exact binary, so its format is free to change.
    pub fn for_this_binary(path: PathBuf) -> Self {
        match cache::binary_digest() {
            Some(binary) => Self::versioned(path, binary.number().cast_signed()),
            None => Self::temporary(),
        }
    }

    /// Opens a store that is deleted when this process ends.
    pub fn temporary() -> Self {
        Self::new(PathBuf::new(), Location::Temporary, 1)
    }

    fn new(path: PathBuf, location: Location, version: i32) -> Self {
        let database = Mutex::new(Database { path, connection: None, location });
        Self { database, used: Mutex::default(), version }
    }

    pub fn get<V: DeserializeOwned>(&self, key: Digest) -> Option<V> {
        let (checksum, bytes): ([u8; 32], Vec<u8>) = self.query(|connection| {
            let mut select =
                connection.prepare_cached("SELECT checksum, outcome FROM runs WHERE key = ?")?;
            select.query_row([key.0], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        })??;
        (checksum == self.checksum(key, &bytes)).then(|| postcard::from_bytes(&bytes).ok())?
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        let Ok(bytes) = postcard::to_stdvec(value) else { return };
        let row = (key.0, self.checksum(key, &bytes), &bytes);
        self.query(|connection| {
            connection.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?)")?.execute(row)
        });
    }

    /// Returns the stored value, or else makes and stores it.
    pub fn get_or_make<V: Serialize + DeserializeOwned, E>(
        &self,
        key: Digest,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        self.used.locked().insert(key);
        self.get(key).map_or_else(|| make().inspect(|value| self.put(key, value)), Ok)
    }

    /// Deletes every value that [`Self::get_or_make`] has not been asked for.
    pub fn discard_unused(self) {
        self.query(|connection| {
            let mut select = connection.prepare("SELECT key FROM runs")?;
            let keys: Vec<[u8; 32]> =
                select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            let mut unused =
                keys.into_iter().filter(|key| !self.used.locked().contains(&Digest(*key)));
            unused.try_for_each(|key| {
                connection.execute("DELETE FROM runs WHERE key = ?", [key]).map(drop)
            })
        });
    }

    /// Hashes a value with its key and the version, since another release may share the database.
    fn checksum(&self, key: Digest, bytes: &[u8]) -> [u8; 32] {
        Digest::key(&(self.version, key, Digest::of_bytes(bytes))).0
    }

    /// Runs `query`, replacing the database if it fails. Returns `None` if it is busy or unusable.
    fn query<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let mut database = self.database.locked();
        while database.location != Location::Unavailable {
            let connection =
                database.connection.take().map_or_else(|| database.open(self.version), Ok);
            match connection.and_then(|connection| query(database.connection.insert(connection))) {
                Ok(result) => return Some(result),
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    return None;
                }
                Err(_) => database.discard(),
            }
        }
        None
    }
}

impl Database {
    fn open(&self, version: i32) -> rusqlite::Result<Connection> {
        let _ = self.path.parent().map(std::fs::create_dir_all);
        let connection = Connection::open(match self.location {
            Location::Existing | Location::Recreated => files::resolve(&self.path),
            Location::Temporary | Location::Unavailable => PathBuf::new(),
        })?;
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch(SCHEMA)?;
        let stored: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if stored != version {
            connection.execute_batch("DELETE FROM runs")?;
            connection.pragma_update(None, "user_version", version)?;
        }
        Ok(connection)
    }

    /// Removes a database that failed, and moves on to the next location.
    fn discard(&mut self) {
        self.connection = None;
        self.location = match self.location {
            Location::Existing => Location::Recreated,
            Location::Recreated => Location::Temporary,
            Location::Temporary | Location::Unavailable => Location::Unavailable,
        };
        for ending in ["db", "db-wal", "db-shm"] {
            let _ = std::fs::remove_file(self.path.with_extension(ending));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_another_version_is_never_read() {
        let folder = tempfile::tempdir().unwrap();
        let open = |version| Store::versioned(folder.path().join("runs.db"), version);
        let (old, new, key) = (open(1), open(2), Digest::default());
        old.put(key, &7u8);
        assert_eq!(open(1).get(key), Some(7u8));
        assert_eq!(new.get::<u8>(key), None);
        old.put(key, &8u8);
        assert_eq!(new.get::<u8>(key), None);
    }
}
