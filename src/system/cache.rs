//! What one build remembers for the next, under `.casebook/`. Losing any of it costs only time.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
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

/// A cache belongs to the very binary that wrote it, so none has a format to keep.
pub fn binary() -> Option<Digest> {
    let stamp = Stamp::from_metadata(&std::env::current_exe().and_then(fs::metadata).ok()?)?;
    Some(Digest::key(&(env!("CARGO_PKG_VERSION"), stamp)))
}

fn checksum(body: &[u8]) -> Option<Digest> {
    Some(Digest::key(&(binary()?, Digest::sha256(body))))
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (body, stored) = bytes.split_last_chunk()?;
    if checksum(body)?.0 != *stored {
        return None;
    }
    postcard::from_bytes(body).ok()
}

pub fn save(path: &Path, value: &impl Serialize) {
    let Ok(mut bytes) = postcard::to_stdvec(value) else { return };
    if let Some(checksum) = checksum(&bytes) {
        bytes.extend(checksum.0);
        let _ = files::replace(path, &bytes);
    }
}
