//! The entries of every source, kept current by reading only the files that have been touched, and
//! examining only the records that differ.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::examine::Examiner;
use super::survey::{Found, Survey};
use crate::console::{Progress, Reporting};
use crate::load;
use crate::model::{Digest, Entry, Finding, Gating, Problem, Source, Span, Verification};
use crate::system::cache::Stamp;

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

/// Findings that still hold, by the digest of their record.
type Known = HashMap<Digest, Arc<Finding>>;

impl Index {
    pub fn sources(&self) -> impl Iterator<Item = &Indexed> {
        self.sources.values()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.sources().flat_map(|indexed| &indexed.entries)
    }

    pub fn entries_under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i Arc<Entry>> {
        self.under(path).flat_map(|indexed| &indexed.entries)
    }

    fn under<'i>(&'i self, path: &'i Path) -> impl Iterator<Item = &'i Indexed> {
        let prefix = path.as_os_str().as_encoded_bytes();
        self.sources
            .range(OsString::from(path)..)
            .take_while(move |(name, _)| name.as_encoded_bytes().starts_with(prefix))
            .map(|(_, indexed)| indexed)
            .filter(move |indexed| indexed.source.path().starts_with(path))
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

        let reader = Reader {
            examiner,
            known: if touched.is_empty() { Known::new() } else { self.known_under(path, examiner) },
            progress: reporting.start("Reading", touched.iter().map(|source| source.bytes).sum()),
            examined: AtomicUsize::new(0),
        };
        let read: Vec<_> = touched.into_par_iter().map(|touched| reader.read(touched)).collect();

        let examined = reader.examined.into_inner();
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
        let is_found = |name| {
            found.binary_search_by_key(&name, |found| found.source.path().as_os_str()).is_ok()
        };
        names.filter(|name| !is_found(name)).map(OsString::from).collect()
    }

    fn is_touched(&self, Found { source, stamps, .. }: &Found, examiner: &Examiner) -> bool {
        let last = self.sources.get(source.path().as_os_str());
        stamps.is_none()
            || !last.is_some_and(|last| last.stamps == *stamps && last.is_current(examiner))
    }

    fn known_under(&self, path: &Path, examiner: &Examiner) -> Known {
        let holds = |finding: &Finding| finding.lasts() && examiner.is_current(finding);
        let lasting = self.entries_under(path).filter(|entry| holds(&entry.finding));
        lasting.map(|entry| (entry.digest, entry.finding.clone())).collect()
    }
}

impl Extend<Indexed> for Index {
    fn extend<I: IntoIterator<Item = Indexed>>(&mut self, sources: I) {
        let named = |indexed: Indexed| (OsString::from(indexed.source.path()), indexed);
        self.sources.extend(sources.into_iter().map(named));
    }
}

impl Indexed {
    pub fn is_current(&self, examiner: &Examiner) -> bool {
        self.entries.iter().all(|entry| examiner.is_current(&entry.finding))
    }

    fn drop_stamps_unless_lasting(&mut self) {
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
        Self { source, stamps: None, entries: vec![Arc::new(entry)] }
    }
}

struct Reader<'a> {
    examiner: &'a Examiner,
    known: Known,
    progress: Progress,
    examined: AtomicUsize,
}

impl Reader<'_> {
    fn read(&self, touched: Found) -> Indexed {
        let source = Arc::new(touched.source);
        let limits = &self.examiner.site.config.limits;
        let entries = load::read(&source, limits, &|raw| {
            let (span, digest) =
                raw.as_ref().map(|raw| (raw.span, Digest::of_bytes(raw.bytes))).unwrap_or_default();
            let finding = self.known.get(&digest).cloned().unwrap_or_else(|| {
                self.examined.fetch_add(1, Ordering::Relaxed);
                let record = raw.and_then(|raw| Ok(raw.parse(limits)?));
                Arc::new(self.examiner.examine(record, &source))
            });
            self.progress.advance(span.length);
            Arc::new(Entry { source: source.clone(), span, digest, finding })
        });
        let mut indexed = Indexed { source, stamps: touched.stamps, entries };
        indexed.drop_stamps_unless_lasting();
        indexed
    }
}
