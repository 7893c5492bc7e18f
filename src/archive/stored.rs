//! The index between runs, in `.casebook/index`.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Context;
use super::Scope;
use super::index::{Index, Indexed};
use crate::model::{Digest, Entry, Finding, Source, Span};
use crate::site::Site;
use crate::system::cache;
use crate::system::stamp::Stamp;

#[derive(Serialize, Deserialize)]
struct Page {
    limits: Digest,
    verifier: Digest,
    sources: Vec<StoredSource>,
}

#[derive(Serialize, Deserialize)]
struct StoredSource {
    /// From the site's root, which the next run may spell differently.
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

/// Empty unless the stored findings are those that this context would make.
pub fn recall(Context { site, verifier, scope, .. }: &Context) -> Index {
    let (limits, verifier) = (Digest::key(&site.config.limits), verifier.key());
    let open = |page: Page| -> Vec<_> {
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
    let page = |sources: &[&Indexed]| Page {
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
    /// A path that is not Unicode cannot be stored, and is read on every run.
    fn new(indexed: &Indexed, site: &Site) -> Option<Self> {
        let relative = site.relative(indexed.source.path()).to_str()?;
        let lasting = indexed.entries.iter().filter(|entry| entry.finding.lasts());
        let stored = |entry: &Arc<Entry>| StoredEntry {
            span: entry.span,
            digest: entry.digest,
            finding: entry.finding.clone(),
        };
        Some(Self {
            source: indexed.source.at(relative.into()),
            stamps: indexed.stamps.clone().filter(|_| indexed.lasts()),
            entries: lasting.map(stored).collect(),
        })
    }

    fn into_indexed(self, site: &Site) -> Indexed {
        let source = Arc::new(self.source.at(site.path(self.source.path())));
        let entry = |StoredEntry { span, digest, finding }| {
            Arc::new(Entry { source: source.clone(), span, digest, finding })
        };
        let entries = self.entries.into_iter().map(entry).collect();
        Indexed { source, stamps: self.stamps, entries }
    }
}
