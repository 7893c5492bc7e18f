//! Compares a build with a target, to decide what to upload and what to remove.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::host::NO_JEKYLL;
use super::phase::{FileChange, phase};
use super::{GateChanges, NestedSite, Remote, Upload, target_error};
use crate::edition::Catalog;
use crate::members::Seals;
use crate::model::{Digest, Edition, Entry, Result, Route};
use crate::output::receipt::{Receipt, Tag, UploadState};
use crate::system::{files, sorted};

/// The file that sets a custom domain. It is never removed, even if the build no longer has it.
const CUSTOM_DOMAIN: &str = "CNAME";

/// The changes that make a target match a build.
pub struct PublishPlan<'d> {
    pub added: Vec<&'d Upload<'d>>,
    pub changed: Vec<&'d Upload<'d>>,
    pub removed: Vec<&'d str>,
    /// The paths in `changed` that overwrite a file which Casebook did not put there.
    pub foreign: Vec<&'d str>,
    /// The paths in `removed` that must go before the uploads: a file where a folder will be, a
    /// file in a folder where a file will be, or an upload's own name in another letter case.
    pub(super) in_the_way: Vec<&'d str>,
    /// Files that block an upload in the same ways, and that Casebook did not put there.
    pub foreign_in_the_way: Vec<&'d str>,
    pub unchanged: usize,
    pub gate_changes: GateChanges<'d>,
    /// The epoch of the build's seals, if it has any.
    epoch: Option<Tag>,
    old: Receipt<'d>,
    all: &'d [Upload<'d>],
}

impl<'d> PublishPlan<'d> {
    /// Compares `all`, the files built from `catalog` in path order, with what the target holds.
    pub fn between(
        all: &'d [Upload<'d>],
        remote: &'d Remote,
        catalog: &'d Catalog,
        entries: &[Arc<Entry>],
        seals: Option<&Seals>,
    ) -> Result<Self> {
        let edition = catalog.edition;
        let old = match &remote.receipt {
            Some(bytes) => Receipt::parse(bytes)?,
            None => Receipt { edition, ..Receipt::default() },
        };
        refuse_other_edition(&old, remote, all, edition)?;
        let is_kept = |path: &str| {
            path == CUSTOM_DOMAIN || all.binary_search_by_key(&path, |upload| upload.path).is_ok()
        };
        let removed: Vec<_> = old.files.keys().copied().filter(|path| !is_kept(path)).collect();
        let removed_keys: HashSet<_> = removed.iter().map(|path| remote.normalize(path)).collect();
        // A file being removed is no match for an upload, even if their names differ only in case.
        let kept_sizes: HashMap<_, _> = (remote.sizes.iter())
            .map(|(path, size)| (remote.normalize(path), *size))
            .filter(|(key, _)| !removed_keys.contains(key))
            .collect();

        let (mut added, mut changed, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
        for upload in all {
            match (kept_sizes.get(&remote.normalize(upload.path)), old.files.get(upload.path)) {
                (None, _) => added.push(upload),
                (Some(&size), Some(sent))
                    if sent.state == upload.delivery.state && upload.matches_remote_size(size) => {}
                (Some(_), Some(_)) => changed.push(upload),
                // Only its existence matters, so someone else's empty one is no conflict.
                (Some(0), None) if upload.path == NO_JEKYLL => changed.push(upload),
                (Some(_), None) => {
                    foreign.push(upload.path);
                    changed.push(upload);
                }
            }
        }
        let unchanged = all.len() - added.len() - changed.len();
        let new_paths = AddedPaths::new(&added, remote);
        let in_the_way =
            removed.iter().copied().filter(|path| new_paths.collide_with(path)).collect();
        let mut foreign_in_the_way: Vec<_> = (remote.sizes.keys().map(String::as_str))
            .filter(|path| {
                new_paths.collide_with(path) && !removed_keys.contains(&remote.normalize(path))
            })
            .collect();
        foreign_in_the_way.sort_unstable();
        Ok(Self {
            epoch: seals.map(|seals| Tag::of(&seals.epoch_id())),
            gate_changes: GateChanges::new(&old, catalog, entries),
            added,
            changed,
            removed,
            foreign,
            in_the_way,
            foreign_in_the_way,
            unchanged,
            old,
            all,
        })
    }

    /// Tells whether there is nothing to change, not even the receipt.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.changed.is_empty()
            && self.removed.is_empty()
            && self.gate_changes.gates == self.old.gates
            && self.epochs() == self.old.epochs
    }

    pub(super) fn to_send(&self) -> impl Iterator<Item = &'d Upload<'d>> {
        self.added.iter().chain(&self.changed).copied()
    }

    /// Returns the files to remove once every upload is in place.
    pub(super) fn removed_last(&self) -> impl Iterator<Item = &'d str> {
        sorted::difference(self.removed.iter().copied(), self.in_the_way.iter().copied())
    }

    pub fn removed_case_pages(&self) -> impl Iterator<Item = &'d str> {
        self.removed.iter().copied().filter(|path| Route::from_path(path).is_case_page())
    }

    pub fn removes_slots(&self) -> bool {
        self.removed.iter().any(|path| matches!(Route::from_path(path), Route::Slot(_)))
    }

    /// Tells whether a former member has the key that the build is sealed with. Only the target can
    /// show that, since the member list may have been edited, merged or reverted.
    pub fn reuses_revoked_key(&self) -> bool {
        let Some((epoch, (&latest, earlier))) = self.epoch.zip(self.old.epochs.split_last()) else {
            return false;
        };
        earlier.contains(&epoch) || (latest == epoch && self.removes_slots())
    }

    /// Returns the epochs for the next receipt, oldest first.
    fn epochs(&self) -> Vec<Tag> {
        let mut epochs = self.old.epochs.clone();
        // Publishing without seals ends an epoch too.
        let current = self.epoch.or(epochs.last().map(|_| Tag::of("no seals")));
        epochs.extend(current.filter(|current| epochs.last() != Some(current)));
        epochs
    }

    /// Tells whether an earlier publish showed something that is now gated, withdrawn or removed.
    pub fn history_has_withheld(&self) -> bool {
        let withheld_before = |path: &str| self.old.files.get(path).map(|sent| sent.withheld);
        let withholds_more = |upload: &&Upload| {
            withheld_before(upload.path).is_some_and(|before| before < upload.delivery.withheld)
        };
        let was_open = |path| withheld_before(path).is_some_and(|before| !before.includes_repair());
        self.old.edition == Edition::Public
            && (self.old.exposed
                || self.changed.iter().any(withholds_more)
                || self.removed_case_pages().any(was_open))
    }

    /// Groups the files to send by phase, earliest first.
    pub(super) fn phases(&self) -> Vec<Vec<&'d Upload<'d>>> {
        let mut phases: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (uploads, change) in
            [(&self.added, FileChange::Added), (&self.changed, FileChange::Changed)]
        {
            for &upload in uploads {
                phases.entry(phase(&upload.route(), change)).or_default().push(upload);
            }
        }
        phases.into_values().collect()
    }

    /// Returns the digest of what an earlier publish put at `path`, if that upload completed.
    pub(super) fn sent_digest(&self, path: &str) -> Option<Digest> {
        match self.old.files.get(path)?.state {
            UploadState::Sent { digest, .. } => Some(digest),
            UploadState::Pending => None,
        }
    }

    /// Returns the receipt to write before uploading. It lists every path about to be written or
    /// not yet removed. It keeps the old gates, so that a retry must confirm opening them again.
    pub(super) fn pending_receipt(&self) -> Receipt<'d> {
        let mut files = self.old.files.clone();
        for upload in self.to_send() {
            files.entry(upload.path).or_insert(upload.delivery).state = UploadState::Pending;
        }
        let gates =
            self.old.gates.clone().into_iter().chain(self.gate_changes.gates.clone()).collect();
        let epochs = self.old.epochs.clone();
        Receipt { files, gates, epochs, edition: self.old.edition, exposed: false }
    }

    pub(super) fn final_receipt(&self) -> Receipt<'d> {
        let files = self.all.iter().map(|upload| (upload.path, upload.delivery)).collect();
        let gates = self.gate_changes.gates.clone();
        Receipt { files, gates, epochs: self.epochs(), edition: self.old.edition, exposed: false }
    }
}

/// Fails if the publish would mix the public and member editions in one target.
fn refuse_other_edition(
    old: &Receipt,
    remote: &Remote,
    all: &[Upload],
    edition: Edition,
) -> Result<()> {
    if old.edition != edition {
        let held = old.edition.name();
        return Err(target_error(format!("the target holds the {held} edition"))
            .remedy(format!("pass --edition {held}, or give each edition a target of its own")));
    }
    let would_mix = |nested: &&NestedSite| match (edition, nested.edition) {
        (Edition::Public, Edition::Member) => true,
        (Edition::Member, Edition::Public) => {
            all.iter().any(|upload| upload.path.starts_with(&nested.folder))
        }
        _ => false,
    };
    let Some(NestedSite { folder, edition }) = remote.nested.iter().find(would_mix) else {
        return Ok(());
    };
    let message = format!("{folder} in the target holds the {} edition", edition.name());
    Err(target_error(message).remedy("move it out: neither edition may lie inside the other"))
}

/// The files that a publish adds, and their folders, normalized as the target compares names.
struct AddedPaths<'n> {
    remote: &'n Remote,
    files: HashSet<Cow<'n, str>>,
    folders: HashSet<Cow<'n, str>>,
}

impl<'n> AddedPaths<'n> {
    fn new(added: &[&'n Upload], remote: &'n Remote) -> Self {
        let paths = || added.iter().map(|upload| upload.path);
        let normalize = |path| remote.normalize(path);
        let folders = paths().flat_map(files::folders_of).map(normalize).collect();
        Self { remote, files: paths().map(normalize).collect(), folders }
    }

    /// Tells whether an existing file at `path` would block one of the new files.
    fn collide_with(&self, path: &str) -> bool {
        let key = self.remote.normalize(path);
        self.files.contains(&key)
            || self.folders.contains(&key)
            || files::folders_of(&key).any(|folder| self.files.contains(folder))
    }
}
