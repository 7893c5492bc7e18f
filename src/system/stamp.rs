//! Tells whether a file has been touched, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The metadata that shows whether a file has changed. An edit can preserve the size and the
/// modification time, but not the change time.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
    changed: (i64, i64),
    inode: u64,
}

impl Stamp {
    /// Returns the stamp of a regular file, and `None` for anything else.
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

    /// Tells whether any edit after `now` would change the stamp. One in the same tick of the file
    /// system's clock would not, nor one on a system without change times.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick =
            if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let changed = Duration::new(seconds.unsigned_abs(), nanoseconds as u32);
        seconds > 0
            && now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
    }
}
