//! The first pass: read and verify every record, and keep only a small entry for each.

mod entry;
mod memory;

pub use entry::{Claim, Entry, Finding, SEARCHED, Summary};

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::cache::Stamp;
use crate::console::Progress;
use crate::digest::Digest;
use crate::load::{self, CaseId, Source};
use crate::problem::{Problem, Problems};
use crate::site::{CASES, Site};
use crate::verify::Verifier;
use memory::{Memory, Surveyed};

/// Which cases are verified. All are loaded.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    All(&'s Verifier),
    Only(&'s Verifier, &'s BTreeSet<CaseId>),
    Nothing,
}

impl<'s> Scope<'s> {
    fn verifier(self) -> Option<&'s Verifier> {
        if let Self::All(verifier) | Self::Only(verifier, _) = self { Some(verifier) } else { None }
    }

    fn verifier_for(self, id: &CaseId) -> Option<&'s Verifier> {
        self.verifier().filter(|_| !matches!(self, Self::Only(_, ids) if !ids.contains(id)))
    }
}

pub struct Survey {
    /// In path order.
    pub entries: Vec<Arc<Entry>>,
    /// How many were not known from the last survey.
    pub examined: usize,
}

/// Findings that still hold, by the digest of their record.
pub type Known = HashMap<Digest, Arc<Finding>>;

impl Survey {
    pub fn take(site: &Site, scope: Scope) -> Self {
        Self::under(site, &site.path(CASES), scope)
    }

    pub fn under(site: &Site, folder: &Path, scope: Scope) -> Self {
        let mut unreadable = Problems::default();
        let now = SystemTime::now();
        let (sources, memory) =
            rayon::join(|| load::discover(folder, &mut unreadable), || Memory::recall(site, scope));
        let sort = |source: Source| {
            let (metadata, source) = (source.path().metadata().ok(), Arc::new(source));
            // A mechanism is several files, and cheap to read again.
            let is_one_file = !matches!(*source, Source::Authored(_));
            let stamp = metadata
                .as_ref()
                .and_then(Stamp::of)
                .filter(|stamp| is_one_file && stamp.is_settled(now));
            let entries = stamp.and_then(|stamp| memory.untouched(site, &source, stamp));
            let unread_bytes =
                entries.is_none().then(|| metadata.map_or(0, |metadata| metadata.len()));
            (Surveyed { source, stamp, entries: entries.unwrap_or_default() }, unread_bytes)
        };
        let (mut surveyed, unread_bytes): (Vec<_>, Vec<_>) =
            sources.into_par_iter().map(sort).unzip();

        let phase = if matches!(scope, Scope::All(_)) { "Verifying" } else { "Reading" };
        let progress = Progress::start(phase, unread_bytes.iter().flatten().sum());
        let mut unread: Vec<_> = surveyed
            .iter_mut()
            .zip(unread_bytes)
            .filter_map(|(source, bytes)| bytes.map(|_| source))
            .collect();
        unread.par_iter_mut().for_each(|unread| {
            unread.entries = read(site, &unread.source, scope, memory.known(), &progress)
        });
        // Only the memory holds a finding twice.
        let is_new = |entry: &&Arc<Entry>| Arc::strong_count(&entry.finding) == 1;
        let examined = unread.iter().flat_map(|unread| &unread.entries).filter(is_new).count();
        let has_news = examined > 0
            || unread.iter().any(|unread| unread.stamp.is_some())
            || memory.source_count() != surveyed.len();
        drop(memory);
        if has_news && matches!(scope, Scope::All(_)) {
            Memory::save(site, scope, &surveyed);
        }
        let entries = surveyed.into_iter().flat_map(|source| source.entries);
        Self {
            entries: entries.chain(unreadable.0.into_iter().map(Entry::unreadable)).collect(),
            examined,
        }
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
    source: &Arc<Source>,
    scope: Scope,
    known: &Known,
    progress: &Progress,
) -> Vec<Arc<Entry>> {
    let limits = &site.config.limits;
    source.read(limits, |raw| {
        let (place, digest) =
            raw.as_ref().map(|raw| (raw.place, Digest::of(raw.bytes))).unwrap_or_default();
        let examine =
            || Arc::new(Finding::of(raw.and_then(|raw| Ok(raw.parse(limits)?)), source, scope));
        let finding = known.get(&digest).cloned().unwrap_or_else(examine);
        progress.advance(place.length);
        Arc::new(Entry { source: source.clone(), place, digest, finding })
    })
}
