//! Saves the index in `.casebook/index`, and loads it on the next run.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::index::{Index, IndexedSource};
use super::{Context, Scope};
use crate::model::{Digest, Entry, Finding, Source, Span};
use crate::site::Site;
use crate::system::cache;
use crate::system::stamp::Stamp;

#[derive(Serialize, Deserialize)]
struct StoredPage {
    limits: Digest,
    verifier: Digest,
    sources: Vec<StoredSource>,
}

#[derive(Serialize, Deserialize)]
struct StoredSource {
    /// The source, relative to the site's root, which the next run may spell differently.
    source: Source,
    stamps: Option<Box<[Stamp]>>,
    entries: Vec<StoredEntry>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    span: Span,
    digest: Digest,
    finding: Arc<Finding>,
}

fn path(site: &Site) -> PathBuf {
    site.cache().join("index")
}

/// Loads the saved index. It is empty if it was made with other limits or another verifier.
pub fn load(Context { site, verifier, scope, .. }: &Context) -> Index {
    let (limits, verifier) = (Digest::key(&site.config.limits), verifier.key());
    let open = |page: StoredPage| -> Vec<_> {
        // An archive that verifies nothing can use the findings of any verifier.
        let has_same_verifier = *scope == Scope::Nothing || page.verifier == verifier;
        let sources =
            if has_same_verifier && page.limits == limits { page.sources } else { Vec::new() };
        sources.into_iter().map(|source| source.into_indexed(site)).collect()
    };
    cache::load(&path(site), open).into_iter().flatten().collect()
}

pub fn save(Context { site, verifier, .. }: &Context, index: &Index) {
    let (limits, verifier) = (Digest::key(&site.config.limits), verifier.key());
    let page = |sources: &[&IndexedSource]| StoredPage {
        limits,
        verifier,
        sources: sources.iter().filter_map(|indexed| StoredSource::new(indexed, site)).collect(),
    };
    cache::save(
        &path(site),
        Vec::from_iter(index.sources()).par_chunks(cache::PAGE_LENGTH).map(page),
    );
}

impl StoredSource {
    /// Returns `None` for a path that is not Unicode. Such a source is read on every run.
    fn new(indexed: &IndexedSource, site: &Site) -> Option<Self> {
        let relative = site.relative(indexed.source.path()).to_str()?;
        let cacheable = indexed.entries.iter().filter(|entry| entry.finding.is_cacheable());
        let stored = |entry: &Arc<Entry>| StoredEntry {
            span: entry.span,
            digest: entry.digest,
            finding: entry.finding.clone(),
        };
        Some(Self {
            source: indexed.source.with_path(relative.into()),
            stamps: indexed.stamps.clone().filter(|_| indexed.is_cacheable()),
            entries: cacheable.map(stored).collect(),
        })
    }

    fn into_indexed(self, site: &Site) -> IndexedSource {
        let source = Arc::new(self.source.with_path(site.path(self.source.path())));
        let entry = |StoredEntry { span, digest, finding }| {
            Arc::new(Entry { source: source.clone(), span, digest, finding })
        };
        let entries = self.entries.into_iter().map(entry).collect();
        IndexedSource { source, stamps: self.stamps, entries }
    }
}
