//! Making sure that a folder is ours to write, and that no other build is writing it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::manifest::{self, JOURNAL, MANIFEST};
use super::{OutputKind, placement};
use crate::model::{Digest, Kind, Problem, Result};
use crate::site::Site;

const LOCK: &str = ".casebook-lock";

/// The right to write to an output folder, until this is dropped.
pub struct Lease {
    pub folder: PathBuf,
    pub kind: OutputKind,
    /// Files that an earlier build wrote or may have written, in path order.
    pub known: Vec<Box<str>>,
    pub state: State,
    _lock: File,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// The folder was made just now. A build that fails takes it away again.
    Made,
    /// Nothing was ever built here. A build that fails leaves no trace.
    Empty,
    /// It holds the build whose manifest has this digest.
    Complete(Digest),
    /// A build has begun to change it, and not finished.
    Incomplete,
}

impl Lease {
    pub fn take(site: &Site, folder: &Path, kind: OutputKind) -> Result<Self> {
        placement::check_output(site, folder, kind)?;
        refuse_foreign_folder(folder)?;
        let existed = folder.exists();
        let lock = lock(folder)?;
        let manifest = manifest::read(&folder.join(MANIFEST))?;
        let journal = manifest::read(&folder.join(JOURNAL))?;
        let state = match (&manifest, &journal) {
            (_, Some(_)) => State::Incomplete,
            (Some(manifest), None) => State::Complete(manifest.digest),
            (None, None) if existed => State::Empty,
            (None, None) => State::Made,
        };
        let mut known = Vec::new();
        for list in manifest.into_iter().chain(journal) {
            if list.kind != kind {
                return Err(placement::taken(folder, list.kind));
            }
            known.extend(list.paths);
        }
        known.sort_unstable();
        known.dedup();
        Ok(Self { folder: folder.to_owned(), kind, known, state, _lock: lock })
    }

    pub fn knows(&self, path: &str) -> bool {
        self.known.binary_search_by(|known| (**known).cmp(path)).is_ok()
    }

    pub fn is_unused(&self) -> bool {
        matches!(self.state, State::Made | State::Empty)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_unused() {
            let _ = fs::remove_file(self.folder.join(LOCK));
        }
        if self.state == State::Made {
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

/// The system releases the lock however the process ends.
fn lock(folder: &Path) -> Result<File> {
    let failed = |error| Problem::io("write here", folder, &error);
    fs::create_dir_all(folder).map_err(failed)?;
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(folder.join(LOCK))
        .map_err(failed)?;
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
