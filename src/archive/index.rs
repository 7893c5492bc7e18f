//! The entries of every source, kept current by reading only the files that have been touched, and
//! examining only the records that differ.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::examine::Examiner;
use super::reader::Reader;
use super::survey::{Found, Survey};
use crate::console::{Progress, Reporting};
use crate::model::{Digest, Entry, Finding, Gating, Problem, Source, Span, Verification};
use crate::system::cache::Stamp;
use crate::system::sorted;

#[derive(Default)]
pub struct Index {
    /// By path.
    sources: BTreeMap<OsString, Indexed>,
}

/// One source, as it was last read.
pub struct Indexed {
    pub source: Arc<Source>,
    /// Of its files. Absent if it has to be read again whatever their metadata says.
    pub stamps: Option<Box<[Stamp]>>,
    /// How long they were.
    pub bytes: u64,
    pub entries: Vec<Arc<Entry>>,
}

#[derive(Default)]
pub struct Refreshed {
    /// How many records were not known.
    pub examined: usize,
    /// Whether a stored copy of the index would now spare the next run more than it did this one.
    pub is_worth_storing: bool,
    /// About files that are no source.
    pub warnings: Vec<Problem>,
}

impl Index {
    pub fn sources(&self) -> impl Iterator<Item = &Indexed> {
        self.sources.values()
    }

    pub fn get(&self, path: &Path) -> Option<&Indexed> {
        self.sources.get(path.as_os_str())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.sources().flat_map(|indexed| &indexed.entries)
    }

    pub fn entries_under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i Arc<Entry>> {
        self.under(path).flat_map(|indexed| &indexed.entries)
    }

    fn under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i Indexed> {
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

    /// Brings all that was surveyed in line with the disk.
    pub fn refresh(
        &mut self,
        survey: Survey,
        examiner: &Examiner,
        reporting: Reporting,
    ) -> Refreshed {
        let Survey { path, found, problems } = survey;
        let (unreadable, warnings): (Vec<_>, Vec<_>) =
            problems.into_iter().partition(Problem::is_error);
        let gone = self.missing_from(&found, path);
        let touched: Vec<_> =
            found.into_par_iter().filter(|found| self.is_touched(found, examiner)).collect();

        let earlier = if touched.is_empty() { None } else { Some(self.entries_under(path)) };
        let progress = reporting.start("Reading", touched.iter().map(|source| source.bytes).sum());
        let reader = Reader::new(examiner, earlier.into_iter().flatten(), progress);
        let read: Vec<_> = touched.into_par_iter().map(|touched| reader.read(touched)).collect();

        let examined = reader.examined();
        let has_new_stamps = read.iter().any(|indexed| indexed.stamps.is_some());
        let is_worth_storing = examined > 0 || has_new_stamps || !gone.is_empty();
        for name in gone {
            self.sources.remove(&name);
        }
        self.extend(read.into_iter().chain(unreadable.into_iter().map(Indexed::unreadable)));
        Refreshed { examined, is_worth_storing, warnings }
    }

    pub fn verify_pending(&mut self, examiner: &Examiner) {
        let is_pending = |entry: &Entry| entry.finding.verification == Verification::Pending;
        let entries = self.sources.values_mut().flat_map(|indexed| &mut indexed.entries);
        let mut pending: Vec<_> = entries.filter(|entry| is_pending(entry)).collect();
        let progress = Progress::start("Verifying", pending.len() as u64);
        pending.par_iter_mut().for_each(|entry| {
            Arc::make_mut(entry).finding = Arc::new(examiner.verify(entry));
            progress.advance(1);
        });
        self.sources.values_mut().for_each(Indexed::drop_stamps_unless_lasting);
    }

    /// `found` is in path order.
    fn missing_from(&self, found: &[Found], path: &Path) -> Vec<OsString> {
        let names = self.under(path).map(|indexed| indexed.source.path().as_os_str());
        let found = found.iter().map(|found| found.source.path().as_os_str());
        sorted::difference(names, found).map(OsString::from).collect()
    }

    fn is_touched(&self, Found { source, stamps, .. }: &Found, examiner: &Examiner) -> bool {
        let last = self.get(source.path());
        stamps.is_none()
            || !last.is_some_and(|last| last.stamps == *stamps && last.is_current(examiner))
    }
}

impl Extend<Indexed> for Index {
    fn extend<I: IntoIterator<Item = Indexed>>(&mut self, sources: I) {
        self.sources.extend(sources.into_iter().map(Indexed::with_name));
    }
}

impl FromIterator<Indexed> for Index {
    fn from_iter<I: IntoIterator<Item = Indexed>>(sources: I) -> Self {
        Self { sources: sources.into_iter().map(Indexed::with_name).collect() }
    }
}

impl Indexed {
    fn with_name(self) -> (OsString, Self) {
        (self.source.path().into(), self)
    }

    /// Shares no entry or finding with this one.
    pub fn deep_copy(&self) -> Self {
        let copy = |entry: &Arc<Entry>| {
            let finding = Arc::new(Finding::clone(&entry.finding));
            Arc::new(Entry { finding, ..Entry::clone(entry) })
        };
        let entries = self.entries.iter().map(copy).collect();
        Self { source: self.source.clone(), stamps: self.stamps.clone(), entries, ..*self }
    }

    pub fn is_current(&self, examiner: &Examiner) -> bool {
        self.entries.iter().all(|entry| examiner.is_current(&entry.finding))
    }

    pub fn drop_stamps_unless_lasting(&mut self) {
        if !self.entries.iter().all(|entry| entry.finding.lasts()) {
            self.stamps = None;
        }
    }

    /// A folder or link that could not be read, and so may hide any marker.
    fn unreadable(problem: Problem) -> Self {
        let source = Arc::new(Source::Json(problem.file.as_deref().unwrap_or_default().into()));
        let entry = Entry {
            source: source.clone(),
            span: Span::default(),
            digest: Digest::default(),
            finding: Arc::new(Finding::nameless(Gating::Unknown, vec![problem])),
        };
        Self { source, stamps: None, bytes: 0, entries: vec![Arc::new(entry)] }
    }
}
