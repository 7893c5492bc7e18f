//! Updates an output folder to match the rendered files.
//!
//! ```text
//! open (lock) ──> reuse (cache) or put (stage what differs) ──> commit: journal, renames, manifest
//! ```
//!
//! Nothing in the folder changes before `commit`, and each file changes by one rename. The journal
//! names every file that a commit may add, so the next build can clean up after an interrupted one.

mod kind;
mod lock;
pub mod manifest;
pub mod placement;
pub mod receipt;
mod render_cache;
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
use lock::{FolderLock, FolderState};
use manifest::{JOURNAL, Line, MANIFEST};
use render_cache::{FileGroup, OutputFile, RenderCache};
use staging::Staging;

/// A locked output folder, with the files that are staged for it so far.
pub struct Output {
    // Dropped first: the staging area belongs to whoever holds the lock.
    staging: Staging,
    lock: FolderLock,
    cache: RenderCache,
    groups: Mutex<Vec<FileGroup>>,
    /// Files, in place or staged, that are kept only if [`Self::keep_if_present`] is given their key.
    provisional: Mutex<HashMap<Digest, FileGroup>>,
    site: Site,
}

/// A complete output folder, locked until this is dropped.
pub struct Committed {
    pub folder: PathBuf,
    pub changes: Changes,
    groups: Vec<FileGroup>,
    _lock: FolderLock,
}

/// How many files a commit wrote, left alone and removed.
#[derive(Clone, Copy)]
pub struct Changes {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

impl Committed {
    /// Unlocks the folder without freeing its file list, which is quicker just before exit.
    pub fn unlock_and_forget(self) {
        std::mem::forget(self.groups);
    }

    /// Returns the manifest line of every file, in no particular order.
    pub fn files(&self) -> impl Iterator<Item = &Line> {
        self.groups.iter().flat_map(|group| &group.files).map(|file| &file.line)
    }
}

impl Output {
    /// Locks `folder`, or the default folder for `kind`, and prepares to write to it.
    pub fn open(site: &Site, folder: Option<&Path>, kind: OutputKind) -> Result<Self> {
        let folder = &folder.map_or_else(|| site.path(kind.default_folder()), PathBuf::from);
        // Relative to the site's root, so that the cache still applies in another checkout.
        let resolved = files::resolve(folder);
        let name =
            Digest::key(&resolved.strip_prefix(site.absolute_root()).unwrap_or(&resolved)).short();
        let in_cache = |what| site.cache().join(format!("{what}-{name}"));
        let lock = FolderLock::acquire(site, folder, kind)?;
        Ok(Self {
            staging: Staging::open(in_cache("staging"), folder),
            lock,
            cache: RenderCache::new(in_cache("ledger")),
            groups: Mutex::default(),
            provisional: Mutex::default(),
            site: site.clone(),
        })
    }

    /// Loads the last build's render cache. Without this, none of that build's files is reused.
    pub fn load_cache(&mut self) {
        self.cache.load(&self.lock.folder);
    }

    /// Keeps the files last rendered for `key` if all are intact, and tells whether it did.
    pub fn keep_if_present(&self, key: Digest) -> bool {
        let provisional = self.provisional.locked().remove(&key);
        let group = provisional.or_else(|| self.cache.take_if_intact(key, &self.lock.folder));
        let Some(group) = group else { return false };
        self.groups.locked().push(group);
        true
    }

    /// Tells whether files are staged where no web server can reach them. Only then may a file be
    /// put before the leak scan has passed it.
    pub fn is_staging_private(&self) -> bool {
        self.staging.is_outside_output
    }

    /// Makes all files so far provisional: they stay only if [`Self::keep_if_present`] is given their key.
    pub fn mark_all_provisional(&self) {
        let groups = std::mem::take(&mut *self.groups.locked());
        let keyed = groups.into_iter().filter_map(|group| Some((group.key?, group)));
        self.provisional.locked().extend(keyed);
    }

    /// Removes the provisional files that were not reused. Call it before putting their successors.
    pub fn discard_provisional(&self) -> Result<()> {
        let groups = std::mem::take(&mut *self.provisional.locked());
        let files = groups.into_values().flat_map(|group| group.files);
        files.filter(|file| file.staged).try_for_each(|file| self.staging.remove(&file.line.path))
    }

    /// Adds files to the output, staging those that differ from what is in place. `key` must change
    /// whenever the files would.
    pub fn put(&self, key: Option<Digest>, files: &[File]) -> Result<()> {
        let mut output_files = Vec::with_capacity(files.len());
        for File { route, bytes } in files {
            let path = route.path();
            let staged = !self.is_up_to_date(&path, bytes);
            if staged {
                self.refuse_overwriting(&path)?;
                self.staging.add(&path, bytes)?;
            }
            let (digest, size) = (Digest::sha256(bytes), bytes.len() as u64);
            let line = Line { path: path.into(), digest, size };
            output_files.push(OutputFile { line, stamp: None, staged });
        }
        self.groups.locked().push(FileGroup { key, files: output_files, is_untouched: false });
        Ok(())
    }

    /// Fails if a file that Casebook did not write is at `path`.
    fn refuse_overwriting(&self, path: &str) -> Result<()> {
        let file = self.lock.folder.join(path);
        // A file system that ignores letter case finds our own file under its old spelling.
        let is_renamed = || {
            let folded = case_folded(path);
            self.lock.owned.iter().any(|owned| case_folded(owned) == folded)
        };
        if self.lock.was_never_built() || self.lock.owns(path) || !file.is_file() || is_renamed() {
            return Ok(());
        }
        let message = "the build would overwrite this file, which Casebook did not write";
        Err(Problem::error(Kind::Output, message)
            .file(file)
            .remedy("remove it, or move it to static/"))
    }

    /// Tells whether the file at `path` is ours and already holds `bytes`.
    fn is_up_to_date(&self, path: &str, bytes: &[u8]) -> bool {
        let file = self.lock.folder.join(path);
        let has_the_size =
            |found: fs::Metadata| found.is_file() && found.len() == bytes.len() as u64;
        // After an interrupted build, the file may be an old one of another spelling, due to go.
        self.lock.state != FolderState::Incomplete
            && self.lock.owns(path)
            && file.symlink_metadata().is_ok_and(has_the_size)
            && files::has_content(&file, bytes)
    }

    /// Moves the staged files into place, removes the stale ones, and saves the render cache.
    pub fn commit(mut self) -> Result<Committed> {
        let mut groups = std::mem::take(&mut *self.groups.locked());
        let mut output_files: Vec<_> = groups.iter().flat_map(|group| &group.files).collect();
        output_files.par_sort_by_key(|file| &file.line.path);
        let changes = self.install(&output_files)?;
        self.cache.save(&mut groups, &self.lock.folder);
        drop(self.staging);
        Ok(Committed { folder: self.lock.folder.clone(), changes, groups, _lock: self.lock })
    }

    /// Makes the folder hold exactly these files, which must be in path order.
    fn install(&mut self, output_files: &[&OutputFile]) -> Result<Changes> {
        let Self { staging, lock, site, .. } = self;
        let folder = &lock.folder;
        let owned = lock.owned.iter().map(|path| &**path);
        let current = output_files.iter().map(|file| &*file.line.path);
        let (stale, manifest) = rayon::join(
            || Vec::from_iter(sorted::difference(owned, current)),
            || manifest::write(lock.kind, output_files.par_iter().map(|file| &file.line)),
        );
        let staged = || output_files.iter().filter(|file| file.staged).map(|file| &*file.line.path);
        let written = staged().count();
        let changes =
            Changes { written, unchanged: output_files.len() - written, removed: stale.len() };
        if written == 0 && lock.state == FolderState::Complete(Digest::of_bytes(&manifest)) {
            return Ok(changes);
        }

        for link in files::linked_folders(folder, staged().chain(stale.iter().copied())) {
            placement::check_link(site, &link, lock.kind.edition())?;
        }
        // After an interrupted build, a file may be newer than the manifest says.
        let is_complete = lock.state != FolderState::Incomplete;
        let digests = LazyCell::new(|| manifest::digests(folder));
        placement::check_removals(folder, &stale, |path| {
            digests.get(path).copied().filter(|_| is_complete)
        })?;
        // Both lists are on disk before anything moves, so a full disk stops the build here.
        let carried_over =
            if lock.state == FolderState::Incomplete { &lock.owned[..] } else { &[] };
        let may_be_there = carried_over.iter().map(|path| &**path).chain(staged());
        let manifest = staging.write_list(MANIFEST, manifest)?;
        let journal = staging.write_list(JOURNAL, manifest::journal(lock.kind, may_be_there))?;
        lock.state = FolderState::Incomplete;
        staging::rename(&journal, &folder.join(JOURNAL))?;

        replace_files(folder, staging, staged(), stale)?;
        staging::rename(&manifest, &folder.join(MANIFEST))?;
        let journal = folder.join(JOURNAL);
        fs::remove_file(&journal).map_err(|error| Problem::io("remove", &journal, &error))?;
        Ok(changes)
    }
}

/// Moves the staged files into `folder` and removes the stale ones.
///
/// Stale assets go last, since old pages need them until they are replaced. Any other stale file
/// goes first, since it may be in a new file's way.
fn replace_files<'p>(
    folder: &Path,
    staging: &Staging,
    staged: impl Iterator<Item = &'p str>,
    stale: Vec<&str>,
) -> Result<()> {
    let is_asset = |path: &&str| Route::from_path(path).is_hashed();
    let new_assets = LazyCell::new(|| Vec::from_iter(staged.filter(is_asset).map(case_folded)));
    let (stale_assets, other_stale): (Vec<_>, Vec<_>) = stale
        .into_iter()
        .partition(|path| is_asset(path) && !new_assets.contains(&case_folded(path)));
    other_stale.into_iter().try_for_each(|path| files::remove(folder, path))?;
    staging.install(folder)?;
    stale_assets.into_iter().try_for_each(|path| files::remove(folder, path))
}
