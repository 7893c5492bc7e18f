//! What one build remembers for the next, under `.casebook/`. Losing any of it costs only time.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Lock, draft};
use crate::model::Digest;

/// Enough of a file's metadata to know that it has not been touched. An edit can keep size and
/// modification time, but nothing can keep the change time.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
    changed: (i64, i64),
    inode: u64,
}

impl Stamp {
    pub fn from_metadata(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            ((metadata.ctime(), metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = ((0, 0), 0);
        let modified = metadata.modified().ok()?.max(SystemTime::UNIX_EPOCH);
        metadata.is_file().then_some(Self { size: metadata.len(), modified, changed, inode })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether any edit from `now` on would show. One within the same tick of the file system's
    /// clock would not, nor one on a system without change times.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick =
            if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let changed = Duration::new(seconds.unsigned_abs(), nanoseconds as u32);
        seconds > 0
            && now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
    }
}

/// A cache belongs to the binary that wrote it, or to a copy of that, so none has a format to keep.
pub fn binary() -> Option<Digest> {
    static CONTENT: LazyLock<Option<Digest>> = LazyLock::new(|| {
        // That is the running one, even once a newer has taken its name.
        let running = File::open("/proc/self/exe");
        running.or_else(|_| File::open(std::env::current_exe()?)).and_then(Digest::of_reader).ok()
    });
    *CONTENT
}

fn checksum(body: &[u8]) -> Option<Digest> {
    Some(Digest::key(&(binary()?, Digest::of_bytes(body))))
}

pub(super) fn encode(value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(value).ok()?;
    bytes.extend(checksum(&bytes)?.0);
    Some(bytes)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (body, stored) = bytes.split_last_chunk()?;
    (checksum(body)?.0 == *stored).then(|| postcard::from_bytes(body).ok())?
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    decode(&fs::read(path).ok()?)
}

pub fn save(path: &Path, value: &impl Serialize) {
    if let Some(bytes) = encode(value) {
        let _ = replace(path, |file| file.write_all(&bytes));
    }
}

/// Replaces a cache in one step. It is not synced to disk, since its checksum shows any damage.
pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = draft::temporary_beside(path)?;
    write(draft.as_file_mut())?;
    draft.persist(path)?;
    Ok(())
}

/// A folder of results, each under the key of what it was made from.
pub struct Stock {
    folder: PathBuf,
    used: Mutex<HashSet<OsString>>,
}

impl Stock {
    pub fn open(folder: PathBuf) -> Self {
        Self { folder, used: Mutex::default() }
    }

    pub fn get_or_make<T: Serialize + DeserializeOwned, E>(
        &self,
        key: Digest,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let path = self.folder.join(key.to_string());
        self.used.locked().insert(key.to_string().into());
        match load::<(Digest, T)>(&path) {
            Some((stored_key, value)) if stored_key == key => Ok(value),
            _ => make().inspect(|value| save(&path, &(key, value))),
        }
    }

    pub fn discard_unused(self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        for unused in entries.filter(|entry| !self.used.locked().contains(&entry.file_name())) {
            let _ = fs::remove_file(unused.path());
        }
    }
}
