//! The entries of every source. It stays current by reading only the files that have changed, and
//! examining only the records that differ.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Context;
use super::discovery::{DiscoveredSource, Discovery};
use super::mechanism::{MOST_VARIANTS, Mechanism};
use super::skim::Skimmer;
use crate::console::{Progress, Reporting};
use crate::model::{Digest, Entry, Finding, Gating, Problem, Source, Span, Status};
use crate::system::sorted;
use crate::system::stamp::Stamp;

#[derive(Default)]
pub struct Index {
    /// The sources, by path.
    sources: BTreeMap<OsString, IndexedSource>,
}

/// One source, as it was last read.
pub struct IndexedSource {
    pub source: Arc<Source>,
    /// The stamps of the source's files, or `None` if it must be read again whatever they say.
    pub stamps: Option<Box<[Stamp]>>,
    pub entries: Vec<Arc<Entry>>,
}

#[derive(Default)]
pub struct Refreshed {
    /// How many records were new or changed.
    pub examined: usize,
    /// Whether saving the index would spare the next run some work.
    pub is_worth_storing: bool,
    /// The warnings about files that are not sources.
    pub warnings: Vec<Problem>,
}

impl Index {
    pub fn sources(&self) -> impl Iterator<Item = &IndexedSource> {
        self.sources.values()
    }

    pub fn get(&self, path: &Path) -> Option<&IndexedSource> {
        self.sources.get(path.as_os_str())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.sources().flat_map(|indexed| &indexed.entries)
    }

    pub fn entries_under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i Arc<Entry>> {
        self.under(path).flat_map(|indexed| &indexed.entries)
    }

    /// Returns the sources at or under a path.
    fn under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i IndexedSource> {
        let prefix = path.as_os_str().as_encoded_bytes();
        // Comparing components is slow, and a separator after the prefix settles it.
        let is_under = move |name: &OsStr| {
            name.as_encoded_bytes().get(prefix.len()) == Some(&b'/')
                || Path::new(name).starts_with(path)
        };
        self.sources
            .range(OsString::from(path)..)
            .take_while(move |(name, _)| name.as_encoded_bytes().starts_with(prefix))
            .filter(move |(name, _)| is_under(name))
            .map(|(_, indexed)| indexed)
    }

    pub fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        for indexed in self.sources.values_mut() {
            indexed.entries.retain(|entry| keep(entry));
            indexed.stamps = None;
        }
    }

    /// Reads the discovered sources that have changed, and removes those that are gone.
    pub fn refresh(
        &mut self,
        discovery: Discovery,
        context: &Context,
        reporting: Reporting,
    ) -> Refreshed {
        let Discovery { path, found, problems } = discovery;
        let (unreadable, warnings): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(Problem::is_error);
        let gone = self.missing_from(&found, path);
        let changed: Vec<_> =
            found.into_par_iter().filter(|found| self.needs_reading(found, context)).collect();

        let earlier = if changed.is_empty() { None } else { Some(self.entries_under(path)) };
        let progress = reporting.start("Reading", changed.iter().map(|source| source.bytes).sum());
        let skimmer = Skimmer::new(context, earlier.into_iter().flatten(), progress);
        let read: Vec<_> = changed.into_par_iter().map(|changed| skimmer.read(changed)).collect();

        let examined = skimmer.new_records();
        let has_new_stamps = read.iter().any(|indexed| indexed.stamps.is_some());
        let is_worth_storing = examined > 0 || has_new_stamps || !gone.is_empty();
        for name in gone {
            self.sources.remove(&name);
        }
        let sources = read.into_iter().chain(unreadable.into_iter().map(IndexedSource::unreadable));
        self.sources.extend(sources.map(IndexedSource::with_name));
        Refreshed { examined, is_worth_storing, warnings }
    }

    /// Counts the entries that have not reached a status.
    pub fn count_below(&self, status: Status) -> usize {
        self.entries().filter(|entry| entry.finding.status < status).count()
    }

    /// Passes the entries below a status to `examine`, a mechanism at a time and on every core, and
    /// keeps what it finds.
    pub fn examine_below(
        &mut self,
        status: Status,
        progress: &Progress,
        examine: impl Fn(&[&Entry]) -> Mechanism + Sync,
    ) {
        let entries = self.sources.values_mut().flat_map(|indexed| &mut indexed.entries);
        let mut families = by_family(entries.filter(|entry| entry.finding.status < status));
        let parts = families.par_iter_mut().flat_map(|family| family.par_chunks_mut(MOST_VARIANTS));
        // One mechanism may take far longer than the rest, and must not hold others back.
        parts.collect::<Vec<_>>().into_par_iter().with_max_len(1).for_each(|part| {
            let mechanism = examine(&Vec::from_iter(part.iter().map(|entry| &***entry)));
            for (old, new) in part.iter_mut().zip(mechanism.entries()) {
                **old = Arc::new(new.clone());
            }
            progress.advance(part.len() as u64);
        });
    }

    /// Returns the indexed sources under `path` that are not in `found`, which is in path order.
    fn missing_from(&self, found: &[DiscoveredSource], path: &Path) -> Vec<OsString> {
        let names = self.under(path).map(|indexed| indexed.source.path().as_os_str());
        let found = found.iter().map(|found| found.source.path().as_os_str());
        sorted::difference(names, found).map(OsString::from).collect()
    }

    /// Tells whether a source has to be read again.
    fn needs_reading(
        &self,
        DiscoveredSource { source, stamps, .. }: &DiscoveredSource,
        context: &Context,
    ) -> bool {
        let is_unchanged = |last: &IndexedSource| {
            last.stamps == *stamps && last.is_cacheable() && last.is_current(context)
        };
        stamps.is_none() || !self.get(source.path()).is_some_and(is_unchanged)
    }
}

/// Groups entries by family. The groups keep the order of the files, and each is in ID order.
fn by_family<'e>(
    entries: impl Iterator<Item = &'e mut Arc<Entry>>,
) -> Vec<Vec<&'e mut Arc<Entry>>> {
    let (mut families, mut positions) = (Vec::new(), HashMap::default());
    for entry in entries {
        let at =
            *positions.entry(entry.finding.family().map(String::from)).or_insert(families.len());
        if at == families.len() {
            families.push(Vec::new());
        }
        families[at].push(entry);
    }
    for family in &mut families {
        family.sort_by(|a: &&mut Arc<Entry>, b| a.finding.id().cmp(&b.finding.id()));
    }
    families
}

impl FromIterator<IndexedSource> for Index {
    fn from_iter<I: IntoIterator<Item = IndexedSource>>(sources: I) -> Self {
        Self { sources: sources.into_iter().map(IndexedSource::with_name).collect() }
    }
}

impl IndexedSource {
    fn with_name(self) -> (OsString, Self) {
        (self.source.path().into(), self)
    }

    pub fn is_current(&self, context: &Context) -> bool {
        self.entries.iter().all(|entry| context.is_current(&entry.finding, &self.source))
    }

    /// Tells whether every finding holds for as long as the files do.
    pub fn is_cacheable(&self) -> bool {
        self.entries.iter().all(|entry| entry.finding.is_cacheable())
    }

    /// Creates the entry of a folder or link that could not be read, and so may hide any marker.
    fn unreadable(problem: Problem) -> Self {
        let source = Arc::new(Source::Json(problem.file.as_deref().unwrap_or_default().into()));
        let entry = Entry {
            source: source.clone(),
            span: Span::default(),
            digest: Digest::default(),
            finding: Arc::new(Finding::unidentified(Gating::Unknown, vec![problem])),
        };
        Self { source, stamps: None, entries: vec![Arc::new(entry)] }
    }
}
