//! Step five: bring an output folder in line with what was rendered.
//!
//! ```text
//! lease (lock) ──> reuse (ledger), or put (stage what differs) ──> commit: journal, renames, manifest
//! ```
//!
//! Nothing in the folder changes before `commit`, and each file changes by one rename. The journal
//! names every file that a commit may add, so the next build can clean up after an interrupted one.

mod kind;
mod lease;
mod ledger;
pub mod manifest;
pub mod placement;
pub mod receipt;
mod staging;

pub use kind::OutputKind;

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::model::names::case_folded;
use crate::model::{Digest, File, Kind, Problem, Result, Route};
use crate::site::Site;
use crate::system::{Lock, files, sorted};
use lease::{Lease, State};
use ledger::{Ledger, Placed, Unit};
use manifest::{JOURNAL, Line, MANIFEST};
use staging::Staging;

pub struct Output {
    // Dropped first: the staging area belongs to whoever holds the lock.
    staging: Staging,
    lease: Lease,
    ledger: Ledger,
    units: Mutex<Vec<Unit>>,
    /// Files that are in the output or staged, but that count only if their key comes up again.
    provisional: Mutex<HashMap<Digest, Unit>>,
    site: Site,
}

/// A complete output folder, locked until this is dropped.
pub struct Committed {
    pub folder: PathBuf,
    pub changes: Changes,
    units: Vec<Unit>,
    _lease: Lease,
}

/// Numbers of files.
#[derive(Clone, Copy)]
pub struct Changes {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

impl Committed {
    /// Unlocks the folder, and leaves the list of its files for the process's end to free.
    pub fn abandon(self) {
        std::mem::forget(self.units);
    }

    /// In no particular order.
    pub fn files(&self) -> impl Iterator<Item = &Line> {
        self.units.iter().flat_map(|unit| &unit.files).map(|file| &file.line)
    }
}

impl Output {
    /// In `folder`, or else in the kind's own folder of the site.
    pub fn open(site: &Site, folder: Option<&Path>, kind: OutputKind) -> Result<Self> {
        let folder = &folder.map_or_else(|| site.path(kind.default_folder()), PathBuf::from);
        // From the site's root, which may have been checked out somewhere else since.
        let resolved = files::resolve(folder);
        let name = Digest::key(&resolved.strip_prefix(site.home()).unwrap_or(&resolved)).short();
        let in_cache = |what| site.cache().join(format!("{what}-{name}"));
        let lease = Lease::take(site, folder, kind)?;
        let ledger = Ledger::at(in_cache("ledger"));
        let staging = Staging::open(in_cache("staging"), folder);
        Ok(Self {
            staging,
            lease,
            ledger,
            units: Mutex::default(),
            provisional: Mutex::default(),
            site: site.clone(),
        })
    }

    /// Finds out which of the last build's files are as they were left. None is reused without this.
    pub fn recall(&mut self) {
        self.ledger.recall(&self.lease.folder);
    }

    /// Keeps the files that `key` gave last time, and says so, if they are all as they were left.
    pub fn reuse(&self, key: Digest) -> bool {
        let provisional = self.provisional.locked().remove(&key);
        let Some(unit) = provisional.or_else(|| self.ledger.intact(key, &self.lease.folder)) else {
            return false;
        };
        self.units.locked().push(unit);
        true
    }

    /// Tells whether files are staged where no web server can reach them. Only then may a file be
    /// put before the leak scan has passed it.
    pub fn is_staging_private(&self) -> bool {
        self.staging.is_outside_output
    }

    /// Makes all files so far provisional: they stay only if [`Self::reuse`] is given their key.
    pub fn make_provisional(&self) {
        let units = std::mem::take(&mut *self.units.locked());
        self.provisional
            .locked()
            .extend(units.into_iter().filter_map(|unit| Some((unit.key?, unit))));
    }

    /// Removes the provisional files that were not reused. Call it before putting their successors.
    pub fn discard_provisional(&self) -> Result<()> {
        let files = std::mem::take(&mut *self.provisional.locked())
            .into_values()
            .flat_map(|unit| unit.files);
        files.filter(|file| file.staged).try_for_each(|file| self.staging.remove(&file.line.path))
    }

    /// `key` must change whenever the files would.
    pub fn put(&self, key: Option<Digest>, files: &[File]) -> Result<()> {
        let mut placed = Vec::with_capacity(files.len());
        for File { route, bytes } in files {
            let path = route.path();
            let staged = !self.holds(&path, bytes);
            if staged {
                self.refuse_foreign(&path)?;
                self.staging.add(&path, bytes)?;
            }
            let (digest, size) = (Digest::sha256(bytes), bytes.len() as u64);
            placed.push(Placed {
                line: Line { path: path.into(), digest, size },
                stamp: None,
                staged,
            });
        }
        self.units.locked().push(Unit { key, files: placed, is_untouched: false });
        Ok(())
    }

    fn refuse_foreign(&self, path: &str) -> Result<()> {
        let file = self.lease.folder.join(path);
        // A file system that ignores letter case finds our own file under its old spelling.
        let is_renamed = || {
            let folded = case_folded(path);
            self.lease.known.iter().any(|known| case_folded(known) == folded)
        };
        if self.lease.is_unused() || self.lease.knows(path) || !file.is_file() || is_renamed() {
            return Ok(());
        }
        let message = "the build would overwrite this file, which Casebook did not write";
        Err(Problem::error(Kind::Output, message)
            .file(file)
            .remedy("remove it, or move it to static/"))
    }

    fn holds(&self, path: &str, bytes: &[u8]) -> bool {
        let file = self.lease.folder.join(path);
        let has_the_size =
            |found: fs::Metadata| found.is_file() && found.len() == bytes.len() as u64;
        // After an interrupted build, the file may be an old one of another spelling, due to go.
        self.lease.state != State::Incomplete
            && self.lease.knows(path)
            && file.symlink_metadata().is_ok_and(has_the_size)
            && files::has_content(&file, bytes)
    }

    pub fn commit(mut self) -> Result<Committed> {
        let mut units = std::mem::take(&mut *self.units.locked());
        let mut placed: Vec<_> = units.iter().flat_map(|unit| &unit.files).collect();
        placed.par_sort_by_key(|file| &file.line.path);
        let changes = self.install(&placed)?;
        self.ledger.save(&mut units, &self.lease.folder);
        drop(self.staging);
        Ok(Committed { folder: self.lease.folder.clone(), changes, units, _lease: self.lease })
    }

    /// Takes every file, in path order.
    fn install(&mut self, placed: &[&Placed]) -> Result<Changes> {
        let Self { staging, lease, site, .. } = self;
        let folder = &lease.folder;
        let known = lease.known.iter().map(|path| &**path);
        let current = placed.iter().map(|file| &*file.line.path);
        let (stale, manifest) = rayon::join(
            || Vec::from_iter(sorted::difference(known, current)),
            || manifest::write(lease.kind, placed.par_iter().map(|file| &file.line)),
        );
        let staged = || placed.iter().filter(|file| file.staged).map(|file| &*file.line.path);
        let written = staged().count();
        let changes = Changes { written, unchanged: placed.len() - written, removed: stale.len() };
        if written == 0 && lease.state == State::Complete(Digest::of_bytes(&manifest)) {
            return Ok(changes);
        }

        for link in files::linked_folders(folder, staged().chain(stale.iter().copied())) {
            placement::check_link(site, &link, lease.kind.edition())?;
        }
        // After an interrupted build, a file may be newer than the manifest says.
        let is_complete = lease.state != State::Incomplete;
        let digests = LazyCell::new(|| manifest::digests(folder));
        placement::check_removals(folder, &stale, |path| {
            digests.get(path).copied().filter(|_| is_complete)
        })?;
        // Both lists are on disk before anything moves, so a full disk stops the build here.
        let carried_over = if lease.state == State::Incomplete { &lease.known[..] } else { &[] };
        let may_be_there = carried_over.iter().map(|path| &**path).chain(staged());
        let manifest = staging.draft(MANIFEST, manifest)?;
        let journal = staging.draft(JOURNAL, manifest::journal(lease.kind, may_be_there))?;
        lease.state = State::Incomplete;
        staging::rename(&journal, &folder.join(JOURNAL))?;

        // Old pages need their assets until they are replaced; anything else may be in a new file's way.
        let is_asset = |path: &&str| Route::in_site(path).is_hashed();
        let new_assets =
            LazyCell::new(|| Vec::from_iter(staged().filter(is_asset).map(case_folded)));
        let (stale_assets, other_stale): (Vec<_>, Vec<_>) = stale
            .into_iter()
            .partition(|path| is_asset(path) && !new_assets.contains(&case_folded(path)));
        other_stale.into_iter().try_for_each(|path| files::remove(folder, path))?;
        staging.install(folder)?;
        stale_assets.into_iter().try_for_each(|path| files::remove(folder, path))?;

        staging::rename(&manifest, &folder.join(MANIFEST))?;
        let journal = folder.join(JOURNAL);
        fs::remove_file(&journal).map_err(|error| Problem::io("remove", &journal, &error))?;
        Ok(changes)
    }
}
