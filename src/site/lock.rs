//! Makes the commands that change a user's files take turns.

use std::fs::{self, File, TryLockError};

use super::{CACHE, Site};
use crate::console;
use crate::model::{Problem, Result};

/// The files that a command changes. They have separate locks, so that removing a member never
/// waits for a long audit.
#[derive(Clone, Copy)]
pub enum Edited {
    /// Cases, saved runs and hidden checks.
    Content,
    /// The member list and the site key.
    Members,
}

/// The right to change those files, until this is dropped or the process ends.
#[must_use]
pub struct EditLock {
    _file: File,
}

impl Site {
    /// Waits until no other command is changing these files. Read them only after this.
    pub fn lock(&self, edited: Edited) -> Result<EditLock> {
        let (name, files) = match edited {
            Edited::Content => ("content.lock", "cases"),
            Edited::Members => ("members.lock", "members"),
        };
        let path = self.path(CACHE).join(name);
        let lock = || {
            fs::create_dir_all(self.path(CACHE))?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    console::notice(format!(
                        "waiting for another command that is changing the {files}"
                    ));
                    file.lock()?;
                }
            }
            Ok(EditLock { _file: file })
        };
        lock().map_err(|error| Problem::io("lock", &path, &error))
    }
}
