//! The difference between a build and a target.

use std::collections::BTreeMap;

use super::host::NO_JEKYLL;
use super::wave::{Change, wave};
use super::{Remote, Upload};
use crate::model::{Edition, Kind, Problem, Result, Route};
use crate::output::receipt::{Delivery, Receipt, State};

/// A custom domain's file outlives the site that brought it.
const CUSTOM_DOMAIN: &str = "CNAME";

pub struct Difference<'d> {
    pub added: Vec<&'d Upload<'d>>,
    pub changed: Vec<&'d Upload<'d>>,
    pub removed: Vec<&'d str>,
    /// Among `changed`: files that are there, and that Casebook did not put there.
    pub foreign: Vec<&'d str>,
    pub unchanged: usize,
    old: Receipt<'d>,
    all: &'d [Upload<'d>],
}

impl<'d> Difference<'d> {
    /// `all` is in path order.
    pub fn between(all: &'d [Upload<'d>], remote: &'d Remote, edition: Edition) -> Result<Self> {
        let old = match &remote.receipt {
            Some(bytes) => Receipt::parse(bytes)?,
            None => Receipt { edition, ..Receipt::default() },
        };
        if old.edition != edition {
            let held = old.edition.name();
            let problem =
                Problem::error(Kind::Target, format!("the target holds the {held} edition"));
            return Err(problem.remedy(format!(
                "pass --edition {held}, or give each edition a target of its own"
            )));
        }
        let is_kept = |path: &str| {
            path == CUSTOM_DOMAIN || all.binary_search_by_key(&path, |upload| upload.path).is_ok()
        };
        let removed = old.files.keys().copied().filter(|path| !is_kept(path)).collect();

        let (mut added, mut changed, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
        for upload in all {
            match (remote.sizes.get(upload.path), old.files.get(upload.path)) {
                (None, _) => added.push(upload),
                (Some(&size), Some(sent))
                    if sent.state == upload.delivery.state && size == upload.size => {}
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
        Ok(Self { added, changed, removed, foreign, unchanged, old, all })
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }

    pub(super) fn to_send(&self) -> impl Iterator<Item = &'d Upload<'d>> {
        self.added.iter().chain(&self.changed).copied()
    }

    pub fn removed_case_pages(&self) -> impl Iterator<Item = &'d str> {
        self.removed.iter().copied().filter(|path| Route::in_site(path).is_case_page())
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

    /// Claims every path that is about to be written, and keeps those not yet removed.
    pub(super) fn pending_receipt(&self) -> Receipt<'d> {
        let mut files = self.old.files.clone();
        for upload in self.to_send() {
            files.insert(upload.path, Delivery { state: State::Pending, ..upload.delivery });
        }
        Receipt { files, edition: self.old.edition, exposed: false }
    }

    pub(super) fn final_receipt(&self) -> Receipt<'d> {
        let files = self.all.iter().map(|upload| (upload.path, upload.delivery)).collect();
        Receipt { files, edition: self.old.edition, exposed: false }
    }
}
