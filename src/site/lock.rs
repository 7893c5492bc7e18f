//! File locks that stop two commands from editing a user's files at once.

use std::fs::{self, File, TryLockError};

use super::{CACHE, Site};
use crate::console::notice;
use crate::model::{Problem, Result};

/// The files that a lock covers. The locks are separate, so that removing a member never waits for
/// a long audit.
#[derive(Clone, Copy)]
pub enum LockScope {
    /// Cases, saved runs and hidden checks.
    Content,
    /// The member list and the site key.
    Members,
}

/// A held lock. It is released when this is dropped or the process ends.
#[must_use]
pub struct EditLock {
    _file: File,
}

impl Site {
    /// Takes a lock, waiting for any other command that holds it. Read the files only after this.
    pub fn lock(&self, scope: LockScope) -> Result<EditLock> {
        let (name, files) = match scope {
            LockScope::Content => ("content.lock", "cases"),
            LockScope::Members => ("members.lock", "members"),
        };
        let path = self.path(CACHE).join(name);
        let lock = || {
            fs::create_dir_all(self.path(CACHE))?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    notice(format!("waiting for another command that is changing the {files}"));
                    file.lock()?;
                }
            }
            Ok(EditLock { _file: file })
        };
        lock().map_err(|error| Problem::io("lock", &path, &error))
    }
}
