//! The difference between a build and a target.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::host::NO_JEKYLL;
use super::wave::{Change, wave};
use super::{Nested, Openings, Remote, Upload};
use crate::edition::Catalog;
use crate::members::Seals;
use crate::model::{Digest, Edition, Entry, Kind, Problem, Result, Route};
use crate::output::receipt::{Receipt, State, Tag};
use crate::system::{files, sorted};

/// A custom domain's file outlives the site that brought it.
const CUSTOM_DOMAIN: &str = "CNAME";

pub struct Difference<'d> {
    pub added: Vec<&'d Upload<'d>>,
    pub changed: Vec<&'d Upload<'d>>,
    pub removed: Vec<&'d str>,
    /// Among `changed`: files that are there, and that Casebook did not put there.
    pub foreign: Vec<&'d str>,
    /// Among `removed`: files that have to go before the uploads. One is where a folder is to be,
    /// or in a folder where a file is to be, or is an upload's own file under another spelling.
    pub(super) in_the_way: Vec<&'d str>,
    /// The same, of other people's files.
    pub foreign_in_the_way: Vec<&'d str>,
    pub unchanged: usize,
    pub openings: Openings<'d>,
    /// That of the build's seals, if it has any.
    epoch: Option<Tag>,
    old: Receipt<'d>,
    all: &'d [Upload<'d>],
}

impl<'d> Difference<'d> {
    /// `all` is in path order, and is the build of `catalog`.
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
        let leaving: HashSet<_> = removed.iter().map(|path| remote.key(path)).collect();
        // A file that is leaving is not the upload's, even where both have one name.
        let staying: HashMap<_, _> = (remote.sizes.iter())
            .map(|(path, size)| (remote.key(path), *size))
            .filter(|(key, _)| !leaving.contains(key))
            .collect();

        let (mut added, mut changed, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
        for upload in all {
            match (staying.get(&remote.key(upload.path)), old.files.get(upload.path)) {
                (None, _) => added.push(upload),
                (Some(&size), Some(sent))
                    if sent.state == upload.delivery.state && upload.could_be_stored_in(size) => {}
                (Some(_), Some(_)) => changed.push(upload),
                // It is there to be there, whoever made it.
                (Some(0), None) if upload.path == NO_JEKYLL => changed.push(upload),
                (Some(_), None) => {
                    foreign.push(upload.path);
                    changed.push(upload);
                }
            }
        }
        let unchanged = all.len() - added.len() - changed.len();
        let places = NewPlaces::new(&added, remote);
        let in_the_way = removed.iter().copied().filter(|path| places.collide_with(path)).collect();
        let mut foreign_in_the_way: Vec<_> = (remote.sizes.keys().map(String::as_str))
            .filter(|path| places.collide_with(path) && !leaving.contains(&remote.key(path)))
            .collect();
        foreign_in_the_way.sort_unstable();
        Ok(Self {
            epoch: seals.map(|seals| Tag::of(&seals.epoch_id())),
            openings: Openings::new(&old, catalog, entries),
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

    /// Whether even the receipt stays as it is.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.changed.is_empty()
            && self.removed.is_empty()
            && self.openings.gates == self.old.gates
            && self.epochs() == self.old.epochs
    }

    pub(super) fn to_send(&self) -> impl Iterator<Item = &'d Upload<'d>> {
        self.added.iter().chain(&self.changed).copied()
    }

    /// The files to remove once every upload is in place.
    pub(super) fn removed_last(&self) -> impl Iterator<Item = &'d str> {
        sorted::difference(self.removed.iter().copied(), self.in_the_way.iter().copied())
    }

    pub fn removed_case_pages(&self) -> impl Iterator<Item = &'d str> {
        self.removed.iter().copied().filter(|path| Route::in_site(path).is_case_page())
    }

    pub fn removes_slots(&self) -> bool {
        self.removed.iter().any(|path| matches!(Route::in_site(path), Route::Slot(_)))
    }

    /// Whether someone who is no longer a member has the key of the build's seals. A list that was
    /// edited, merged or reverted cannot know that, and only the target can.
    pub fn reuses_spent_key(&self) -> bool {
        let Some((epoch, (&latest, earlier))) = self.epoch.zip(self.old.epochs.split_last()) else {
            return false;
        };
        earlier.contains(&epoch) || (latest == epoch && self.removes_slots())
    }

    fn epochs(&self) -> Vec<Tag> {
        let mut epochs = self.old.epochs.clone();
        // Publishing without seals ends an epoch too.
        let current = self.epoch.or(epochs.last().map(|_| Tag::of("no seals")));
        epochs.extend(current.filter(|current| epochs.last() != Some(current)));
        epochs
    }

    /// Whether an earlier publish showed something that is now withheld: a case that is gated,
    /// withdrawn or removed since.
    pub fn exposes(&self) -> bool {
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

    /// Earliest first.
    pub(super) fn waves(&self) -> Vec<Vec<&'d Upload<'d>>> {
        let mut waves: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (uploads, change) in [(&self.added, Change::Added), (&self.changed, Change::Changed)] {
            for &upload in uploads {
                waves.entry(wave(&upload.route(), change)).or_default().push(upload);
            }
        }
        waves.into_values().collect()
    }

    /// Of what an earlier publish is known to have put at a path.
    pub(super) fn sent_digest(&self, path: &str) -> Option<Digest> {
        match self.old.files.get(path)?.state {
            State::Sent { digest, .. } => Some(digest),
            State::Pending => None,
        }
    }

    /// Claims every path that is about to be written, and keeps those not yet removed. What was
    /// withheld counts as withheld still, so that a retry has to open it anew.
    pub(super) fn pending_receipt(&self) -> Receipt<'d> {
        let mut files = self.old.files.clone();
        for upload in self.to_send() {
            files.entry(upload.path).or_insert(upload.delivery).state = State::Pending;
        }
        let gates = self.old.gates.clone().into_iter().chain(self.openings.gates.clone()).collect();
        Receipt {
            files,
            gates,
            epochs: self.old.epochs.clone(),
            edition: self.old.edition,
            exposed: false,
        }
    }

    pub(super) fn final_receipt(&self) -> Receipt<'d> {
        let files = self.all.iter().map(|upload| (upload.path, upload.delivery)).collect();
        Receipt {
            files,
            gates: self.openings.gates.clone(),
            epochs: self.epochs(),
            edition: self.old.edition,
            exposed: false,
        }
    }
}

fn refuse_other_edition(
    old: &Receipt,
    remote: &Remote,
    all: &[Upload],
    edition: Edition,
) -> Result<()> {
    if old.edition != edition {
        let held = old.edition.name();
        let problem = Problem::error(Kind::Target, format!("the target holds the {held} edition"));
        return Err(problem
            .remedy(format!("pass --edition {held}, or give each edition a target of its own")));
    }
    let would_mix = |nested: &&Nested| match (edition, nested.edition) {
        (Edition::Public, Edition::Member) => true,
        (Edition::Member, Edition::Public) => {
            all.iter().any(|upload| upload.path.starts_with(&nested.folder))
        }
        _ => false,
    };
    let Some(Nested { folder, edition }) = remote.nested.iter().find(would_mix) else {
        return Ok(());
    };
    let message = format!("{folder} in the target holds the {} edition", edition.name());
    Err(Problem::error(Kind::Target, message)
        .remedy("move it out: neither edition may lie inside the other"))
}

/// The files that a publish adds, and their folders, each as the target compares names.
struct NewPlaces<'n> {
    remote: &'n Remote,
    files: HashSet<Cow<'n, str>>,
    folders: HashSet<Cow<'n, str>>,
}

impl<'n> NewPlaces<'n> {
    fn new(added: &[&'n Upload], remote: &'n Remote) -> Self {
        let paths = || added.iter().map(|upload| upload.path);
        Self {
            remote,
            files: paths().map(|path| remote.key(path)).collect(),
            folders: paths().flat_map(files::folders_of).map(|path| remote.key(path)).collect(),
        }
    }

    fn collide_with(&self, path: &str) -> bool {
        let key = self.remote.key(path);
        self.files.contains(&key)
            || self.folders.contains(&key)
            || files::folders_of(&key).any(|folder| self.files.contains(folder))
    }
}
