//! The first pass: read and verify every record, and keep only a small entry for each.

mod entry;

pub use entry::{Claim, Entry, Finding, SEARCHED, Summary};

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::console::Progress;
use crate::digest::Digest;
use crate::load::{self, CaseId, Source};
use crate::problem::{Problem, Problems};
use crate::site::{CASES, Site};
use crate::verify::Verifier;

/// Which cases are verified. All are loaded.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    All(&'s Verifier),
    Only(&'s Verifier, &'s BTreeSet<CaseId>),
    Nothing,
}

impl<'s> Scope<'s> {
    fn verifier_for(self, id: &CaseId) -> Option<&'s Verifier> {
        match self {
            Self::All(verifier) => Some(verifier),
            Self::Only(verifier, ids) => ids.contains(id).then_some(verifier),
            Self::Nothing => None,
        }
    }
}

pub struct Survey {
    /// In path order.
    pub entries: Vec<Arc<Entry>>,
}

/// Findings that still hold, by the digest of their record.
pub type Known = HashMap<Digest, Arc<Finding>>;

impl Survey {
    pub fn take(site: &Site, scope: Scope) -> Self {
        Self::under(site, &site.path(CASES), scope)
    }

    pub fn under(site: &Site, folder: &Path, scope: Scope) -> Self {
        let mut unreadable = Problems::default();
        let sources = load::discover(folder, &mut unreadable);
        let size = |source: &Source| source.path().metadata().map_or(0, |metadata| metadata.len());
        let phase = if matches!(scope, Scope::All(_)) { "Verifying" } else { "Reading" };
        let progress = Progress::start(phase, sources.par_iter().map(size).sum());
        let read = |source| read(site, source, scope, &Known::new(), &progress);
        let mut entries: Vec<_> = sources.into_par_iter().flat_map_iter(read).collect();
        entries.extend(unreadable.0.into_iter().map(Entry::unreadable));
        Self { entries }
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.entries.iter().flat_map(|entry| entry.locate(&entry.finding.problems)).collect()
    }

    pub fn warnings(&self) -> Vec<Problem> {
        self.entries.iter().flat_map(|entry| entry.locate(&entry.finding.warnings)).collect()
    }
}

pub fn read(
    site: &Site,
    source: Source,
    scope: Scope,
    known: &Known,
    progress: &Progress,
) -> Vec<Arc<Entry>> {
    let source = Arc::new(source);
    let limits = &site.config.limits;
    source.read(limits, |raw| {
        let (place, digest) =
            raw.as_ref().map(|raw| (raw.place, Digest::of(raw.bytes))).unwrap_or_default();
        let examine =
            || Arc::new(Finding::of(raw.and_then(|raw| Ok(raw.parse(limits)?)), &source, scope));
        let finding = known.get(&digest).cloned().unwrap_or_else(examine);
        progress.advance(place.length);
        Arc::new(Entry { source: source.clone(), place, digest, finding })
    })
}
