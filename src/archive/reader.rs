//! A source's records become entries. Only one that has not been seen before is examined.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::examine::Examiner;
use super::index::Indexed;
use super::survey::Found;
use crate::console::Progress;
use crate::load::{self, RawRecord, Unread};
use crate::model::{Digest, Entry, Finding, Source};

pub struct Reader<'a> {
    examiner: &'a Examiner,
    /// Findings that still hold, by the digest of their record.
    known: HashMap<Digest, &'a Arc<Finding>>,
    progress: Progress,
    examined: AtomicUsize,
}

impl<'a> Reader<'a> {
    pub fn new(
        examiner: &'a Examiner,
        earlier: impl Iterator<Item = &'a Arc<Entry>>,
        progress: Progress,
    ) -> Self {
        let holds = |finding: &Finding| finding.lasts() && examiner.is_current(finding);
        let lasting = earlier.filter(|entry| holds(&entry.finding));
        let known = lasting.map(|entry| (entry.digest, &entry.finding)).collect();
        Self { examiner, known, progress, examined: AtomicUsize::new(0) }
    }

    pub fn read(&self, Found { source, stamps, bytes }: Found) -> Indexed {
        let source = Arc::new(source);
        let limits = &self.examiner.site.config.limits;
        let entries = load::read(&source, limits, &|raw| self.entry(raw, &source));
        let mut indexed = Indexed { source, stamps, bytes, entries };
        indexed.drop_stamps_unless_lasting();
        indexed
    }

    pub fn entry(&self, raw: Result<RawRecord, Unread>, source: &Arc<Source>) -> Arc<Entry> {
        let (span, digest) =
            raw.as_ref().map(|raw| (raw.span, Digest::of_bytes(raw.bytes))).unwrap_or_default();
        let finding = self.known.get(&digest).copied().cloned().unwrap_or_else(|| {
            self.examined.fetch_add(1, Ordering::Relaxed);
            let record = raw.and_then(|raw| Ok(raw.parse(&self.examiner.site.config.limits)?));
            Arc::new(self.examiner.examine(record, source))
        });
        self.progress.advance(span.length);
        Arc::new(Entry { source: source.clone(), span, digest, finding })
    }

    /// How many records were not known.
    pub fn examined(self) -> usize {
        self.examined.into_inner()
    }
}
