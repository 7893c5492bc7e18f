//! Locks an output folder, after checking that it is ours to write.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::manifest::{self, JOURNAL, MANIFEST};
use super::{OutputKind, placement};
use crate::model::{Digest, Kind, Problem, Result};
use crate::site::Site;

const LOCK: &str = ".casebook-lock";

/// An exclusive lock on an output folder, released when this is dropped.
pub struct FolderLock {
    pub folder: PathBuf,
    pub kind: OutputKind,
    /// The files that an earlier build wrote or may have written, in path order.
    pub owned: Vec<Box<str>>,
    pub state: FolderState,
    _lock: File,
}

/// What earlier builds left in an output folder.
#[derive(Clone, Copy, PartialEq)]
pub enum FolderState {
    /// The folder was created just now. A build that fails removes it again.
    Created,
    /// Nothing was ever built here. A build that fails leaves no trace.
    Empty,
    /// It holds the build whose manifest has this digest.
    Complete(Digest),
    /// A build has begun to change it, and not finished.
    Incomplete,
}

impl FolderLock {
    pub fn acquire(site: &Site, folder: &Path, kind: OutputKind) -> Result<Self> {
        placement::check_output(site, folder, kind)?;
        refuse_foreign_folder(folder)?;
        let existed = folder.exists();
        let lock = lock(folder)?;
        let manifest = manifest::read(&folder.join(MANIFEST))?;
        let journal = manifest::read(&folder.join(JOURNAL))?;
        let state = match (&manifest, &journal) {
            (_, Some(_)) => FolderState::Incomplete,
            (Some(manifest), None) => FolderState::Complete(manifest.digest),
            (None, None) if existed => FolderState::Empty,
            (None, None) => FolderState::Created,
        };
        let mut owned = Vec::new();
        for list in manifest.into_iter().chain(journal) {
            if list.kind != kind {
                return Err(placement::folder_taken(folder, list.kind));
            }
            owned.extend(list.paths);
        }
        owned.sort_unstable();
        owned.dedup();
        Ok(Self { folder: folder.to_owned(), kind, owned, state, _lock: lock })
    }

    pub fn owns(&self, path: &str) -> bool {
        self.owned.binary_search_by(|owned| (**owned).cmp(path)).is_ok()
    }

    pub fn was_never_built(&self) -> bool {
        matches!(self.state, FolderState::Created | FolderState::Empty)
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if self.was_never_built() {
            let _ = fs::remove_file(self.folder.join(LOCK));
        }
        if self.state == FolderState::Created {
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn refuse_foreign_folder(folder: &Path) -> Result<()> {
    let is_content =
        |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with(".casebook-");
    let has_content = fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_content));
    let has_list = folder.join(JOURNAL).exists() || folder.join(MANIFEST).exists();
    if has_content && !has_list {
        let message = "this folder is not empty, and Casebook did not write it";
        let problem = Problem::error(Kind::Output, message).file(folder);
        return Err(problem.remedy("name an empty or new folder with --out"));
    }
    Ok(())
}

/// Creates and locks the folder's lock file. The system releases it however the process ends.
fn lock(folder: &Path) -> Result<File> {
    let failed = |error| Problem::io("write here", folder, &error);
    fs::create_dir_all(folder).map_err(failed)?;
    let mut options = File::options();
    options.create(true).truncate(false).write(true);
    let file = options.open(folder.join(LOCK)).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(failed(error)),
        Err(TryLockError::WouldBlock) => {
            Err(Problem::error(Kind::Output, "another build is writing to this folder")
                .file(folder)
                .remedy("wait for it to finish, then run again"))
        }
    }
}
