//! Step five: bring an output folder in line with what was rendered.
//!
//! ```text
//! claim (lock) ──> put: files that differ are staged ──> commit: journal, renames, manifest
//! ```
//!
//! Nothing in the folder changes before `commit`, and each file changes by one rename. The journal
//! names every file that a commit may add, so the next build can clean up after an interrupted one.

mod claim;
pub mod manifest;
mod staging;

pub use claim::Kind;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::digest::Digest;
use crate::files;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::sync::Lock;
use claim::Claim;
use manifest::{JOURNAL, Line, MANIFEST};
use staging::Staging;

pub struct File {
    /// Relative and `/`-separated.
    pub path: String,
    pub bytes: Vec<u8>,
}

pub struct Output {
    // Dropped first: the staging area belongs to whoever holds the lock.
    staging: Staging,
    claim: Claim,
    placed: Mutex<Vec<Placed>>,
}

struct Placed {
    line: Line,
    staged: bool,
}

/// A complete output folder, locked until this is dropped.
pub struct Committed {
    pub folder: PathBuf,
    /// In path order.
    pub files: Vec<Line>,
    pub written: usize,
    pub removed: usize,
    _claim: Claim,
}

impl Output {
    pub fn open(site: &Site, folder: &Path, kind: Kind) -> Result<Self> {
        let claim = Claim::take(site, folder, kind)?;
        Ok(Self { staging: Staging::open(site, folder), claim, placed: Mutex::default() })
    }

    pub fn put(&self, file: &File) -> Result<()> {
        let staged = !self.holds(file);
        if staged {
            self.staging.add(file)?;
        }
        let line = Line {
            path: file.path.as_str().into(),
            digest: Digest::of(&file.bytes),
            size: file.bytes.len() as u64,
        };
        self.placed.locked().push(Placed { line, staged });
        Ok(())
    }

    fn holds(&self, file: &File) -> bool {
        let path = self.claim.folder.join(&file.path);
        self.claim.known.binary_search_by(|known| (**known).cmp(&file.path)).is_ok()
            && path
                .symlink_metadata()
                .is_ok_and(|found| found.is_file() && found.len() == file.bytes.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == file.bytes)
    }

    pub fn commit(self) -> Result<Committed> {
        let mut claim = self.claim;
        let (staging, placed) = (self.staging, self.placed);
        let folder = claim.folder.clone();
        let mut placed = std::mem::take(&mut *placed.locked());
        placed.sort_unstable_by(|a, b| a.line.path.cmp(&b.line.path));
        let is_current =
            |path: &str| placed.binary_search_by(|file| (*file.line.path).cmp(path)).is_ok();
        let stale: Vec<&str> =
            claim.known.iter().map(|path| &**path).filter(|path| !is_current(path)).collect();
        let staged: Vec<&str> =
            placed.iter().filter(|file| file.staged).map(|file| &*file.line.path).collect();
        let manifest = manifest::write(claim.kind, placed.iter().map(|file| &file.line));
        let (written, removed) = (staged.len(), stale.len());
        if written + removed > 0
            || claim.manifest != Some(Digest::of(&manifest))
            || claim.interrupted
        {
            let journal =
                manifest::journal(claim.kind, claim.known.iter().map(|path| &**path).chain(staged));
            let (manifest, journal) =
                (staging.draft(MANIFEST, &manifest)?, staging.draft(JOURNAL, &journal)?);
            claim.fresh = false;
            staging::rename(&journal, &folder.join(JOURNAL))?;
            // Old pages need their assets until they are replaced; anything else may be in a new file's way.
            let (last, first): (Vec<_>, Vec<_>) =
                stale.iter().partition(|path| path.starts_with("assets/"));
            first.into_iter().try_for_each(|path| files::remove(&folder, path))?;
            staging.install(&folder)?;
            last.into_iter().try_for_each(|path| files::remove(&folder, path))?;
            staging::rename(&manifest, &folder.join(MANIFEST))?;
            let journal = folder.join(JOURNAL);
            fs::remove_file(&journal).map_err(|error| Problem::io("remove", &journal, &error))?;
        }
        drop(staging);
        Ok(Committed {
            folder,
            files: placed.into_iter().map(|file| file.line).collect(),
            written,
            removed,
            _claim: claim,
        })
    }
}
