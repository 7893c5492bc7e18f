//! Step five: bring an output folder in line with what was rendered.
//!
//! ```text
//! claim (lock) ──> reuse (ledger), or put (stage what differs) ──> commit: journal, renames, manifest
//! ```
//!
//! Nothing in the folder changes before `commit`, and each file changes by one rename. The journal
//! names every file that a commit may add, so the next build can clean up after an interrupted one.

mod claim;
mod ledger;
pub mod manifest;
mod staging;

pub use claim::Kind;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

use crate::digest::Digest;
use crate::files;
use crate::problem::{Problem, Result};
use crate::site::{CACHE, Site};
use crate::sync::Lock;
use claim::Claim;
use ledger::{Ledger, Placed, Unit};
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
    ledger: Ledger,
    units: Mutex<Vec<Unit>>,
}

/// A complete output folder, locked until this is dropped.
pub struct Committed {
    pub folder: PathBuf,
    pub written: usize,
    pub removed: usize,
    units: Vec<Unit>,
    _claim: Claim,
}

impl Committed {
    /// In no particular order.
    pub fn files(&self) -> impl Iterator<Item = &Line> {
        self.units.iter().flat_map(|unit| &unit.files).map(|file| &file.line)
    }
}

impl Output {
    pub fn open(site: &Site, folder: &Path, kind: Kind) -> Result<Self> {
        let name = Digest::key(&files::resolve(folder).to_string_lossy()).short();
        let in_cache = |what| site.path(CACHE).join(format!("{what}-{name}"));
        let (claim, ledger) =
            rayon::join(|| Claim::take(site, folder, kind), || Ledger::load(in_cache("ledger")));
        let claim = claim?;
        Ok(Self {
            staging: Staging::open(in_cache("staging"), folder),
            claim,
            ledger,
            units: Mutex::default(),
        })
    }

    /// Keeps the files that `key` gave last time, if they are all still as they were left.
    pub fn reuse(&self, key: Digest) -> bool {
        self.ledger
            .untouched(key, &self.claim.folder)
            .map(|unit| self.units.locked().push(unit))
            .is_some()
    }

    /// `key` must change whenever the files would.
    pub fn put(&self, key: Option<Digest>, files: &[File]) -> Result<()> {
        let place = |file: &File| {
            let staged = !self.holds(file);
            if staged {
                self.refuse_foreign(&file.path)?;
                self.staging.add(file)?;
            }
            let line = Line {
                path: file.path.as_str().into(),
                digest: Digest::of(&file.bytes),
                size: file.bytes.len() as u64,
            };
            Ok(Placed { line, stamp: None, staged })
        };
        let mut placed = Vec::with_capacity(files.len());
        files.iter().try_for_each(|file| place(file).map(|file| placed.push(file)))?;
        self.units.locked().push(Unit { key, files: placed });
        Ok(())
    }

    fn refuse_foreign(&self, path: &str) -> Result<()> {
        let file = self.claim.folder.join(path);
        // A file system that ignores letter case finds our own file under its old spelling.
        let is_renamed = || self.claim.known.iter().any(|known| known.eq_ignore_ascii_case(path));
        if self.claim.fresh || self.claim.knows(path) || !file.is_file() || is_renamed() {
            return Ok(());
        }
        let problem =
            Problem::new("the build would overwrite this file, which Casebook did not write");
        Err(problem.file(file).remedy("remove it, or move it to static/"))
    }

    fn holds(&self, file: &File) -> bool {
        let path = self.claim.folder.join(&file.path);
        self.claim.knows(&file.path)
            && path
                .symlink_metadata()
                .is_ok_and(|found| found.is_file() && found.len() == file.bytes.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == file.bytes)
    }

    pub fn commit(mut self) -> Result<Committed> {
        let mut units = std::mem::take(&mut *self.units.locked());
        let mut placed: Vec<_> = units.iter().flat_map(|unit| &unit.files).collect();
        placed.par_sort_by(|a, b| a.line.path.cmp(&b.line.path));
        let (written, removed) = self.install(&placed)?;
        self.ledger.save(&mut units, &self.claim.folder);
        drop(self.staging);
        Ok(Committed {
            folder: self.claim.folder.clone(),
            written,
            removed,
            units,
            _claim: self.claim,
        })
    }

    /// Takes every file in path order, and returns how many were written and removed.
    fn install(&mut self, placed: &[&Placed]) -> Result<(usize, usize)> {
        let Self { staging, claim, .. } = self;
        let (folder, known) = (&claim.folder, || claim.known.iter().map(|path| &**path));
        let mut current = placed.iter().map(|file| &*file.line.path).peekable();
        let is_stale = |path: &&str| {
            while current.next_if(|current| current < path).is_some() {}
            current.peek() != Some(path)
        };
        let stale: Vec<_> = known().filter(is_stale).collect();
        let staged = || placed.iter().filter(|file| file.staged).map(|file| &*file.line.path);
        let counts = (staged().count(), stale.len());
        let manifest = manifest::write(claim.kind, placed.iter().map(|file| &file.line));
        if counts == (0, 0) && !claim.interrupted && claim.manifest == Some(Digest::of(&manifest)) {
            return Ok(counts);
        }
        // Both lists are on disk before anything moves, so a full disk stops the build here.
        let manifest = staging.draft(MANIFEST, manifest)?;
        let carried_over = known().filter(|_| claim.interrupted);
        let journal =
            staging.draft(JOURNAL, manifest::journal(claim.kind, carried_over.chain(staged())))?;
        claim.fresh = false;
        staging::rename(&journal, &folder.join(JOURNAL))?;
        // Old pages need their assets until they are replaced; anything else may be in a new file's way.
        let (last, first): (Vec<_>, Vec<_>) =
            stale.iter().partition(|path| path.starts_with("assets/"));
        first.into_iter().try_for_each(|path| files::remove(folder, path))?;
        staging.install(folder)?;
        last.into_iter().try_for_each(|path| files::remove(folder, path))?;
        staging::rename(&manifest, &folder.join(MANIFEST))?;
        let journal = folder.join(JOURNAL);
        fs::remove_file(&journal).map_err(|error| Problem::io("remove", &journal, &error))?;
        Ok(counts)
    }
}
