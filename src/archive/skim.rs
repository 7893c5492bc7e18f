//! Reads a source for the first time: finds its records, and skims those that are new or changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::Context;
use super::discovery::DiscoveredSource;
use super::index::IndexedSource;
use super::mechanism::with_errors_located;
use crate::console::Progress;
use crate::load::{self, Loaded, RawRecord, ReadFailure, Skimmed};
use crate::model::{Content, Digest, Entry, Finding, Source, Status, Value};

pub struct Skimmer<'a> {
    context: &'a Context,
    /// The findings that are still valid, by the digest of their record.
    known: HashMap<Digest, &'a Arc<Finding>>,
    progress: Progress,
    new_records: AtomicUsize,
}

impl<'a> Skimmer<'a> {
    pub fn new(
        context: &'a Context,
        earlier: impl Iterator<Item = &'a Arc<Entry>>,
        progress: Progress,
    ) -> Self {
        let cacheable = earlier.filter(|entry| entry.finding.is_cacheable());
        let known = cacheable.map(|entry| (entry.digest, &entry.finding)).collect();
        Self { context, known, progress, new_records: AtomicUsize::new(0) }
    }

    pub fn read(&self, DiscoveredSource { source, stamps, .. }: DiscoveredSource) -> IndexedSource {
        let source = Arc::new(source);
        let entries =
            load::read(&source, &self.context.site.config.limits, &|raw| self.entry(raw, &source));
        IndexedSource { source, stamps, entries }
    }

    fn entry(&self, raw: Result<RawRecord, ReadFailure>, source: &Arc<Source>) -> Arc<Entry> {
        let (span, digest) =
            raw.as_ref().map(|raw| (raw.span, Digest::of_bytes(raw.bytes))).unwrap_or_default();
        let known = self.known.get(&digest).filter(|known| self.context.is_current(known, source));
        let finding = known.copied().cloned().unwrap_or_else(|| {
            self.new_records.fetch_add(1, Ordering::Relaxed);
            let limits = &self.context.site.config.limits;
            Arc::new(match raw.and_then(|raw| Ok(raw.parse_for_skimming(limits)?)) {
                Ok(record) => self.skim(&record, source),
                Err(unread) => unreadable(unread, source),
            })
        });
        self.progress.advance(span.length);
        Arc::new(Entry { source: source.clone(), span, digest, finding })
    }

    fn skim(&self, record: &Value, source: &Source) -> Finding {
        let Skimmed { gating, summary } = load::skim(record);
        let mut finding =
            Finding { status: Status::Skimmed, ..Finding::unidentified(gating, Vec::new()) };
        finding.hidden_digest = self.context.hidden.digest(finding.family());
        finding.valid_digest = self.context.hidden.valid_digest(finding.family(), source);
        if let Some(mut summary) = summary {
            summary.has_hidden_checks |= finding.hidden_digest.is_some();
            finding.content = Content::Case(summary.into());
        }
        finding
    }

    /// Returns how many records were new or changed.
    pub fn new_records(self) -> usize {
        self.new_records.into_inner()
    }
}

fn unreadable(unread: ReadFailure, source: &Source) -> Finding {
    let Loaded { gating, problems, .. } = load::classify(Err(unread), &mut Default::default());
    Finding::unidentified(gating, with_errors_located(problems, source))
}
