//! The last survey, so that this one reads only the files that have been touched since, and
//! verifies only the records that differ.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Entry, Finding, Known, Scope};
use crate::cache::{self, Stamp};
use crate::digest::Digest;
use crate::load::{Place, Source};
use crate::site::{CACHE, Site};

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    limits: Digest,
    verifier: Option<Digest>,
    /// By path from the site's root.
    sources: HashMap<String, Remembered>,
    #[serde(skip)]
    known: OnceLock<Known>,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    /// Absent if the source has to be read again whatever its metadata says.
    stamp: Option<Stamp>,
    records: Vec<(Place, Digest, Arc<Finding>)>,
}

/// One source, as this survey found it.
pub struct Surveyed {
    pub source: Arc<Source>,
    pub stamp: Option<Stamp>,
    pub entries: Vec<Arc<Entry>>,
}

fn path(site: &Site) -> PathBuf {
    site.path(CACHE).join("survey")
}

fn name(site: &Site, source: &Source) -> String {
    site.relative(source.path()).to_string_lossy().into()
}

impl Memory {
    fn empty(site: &Site, scope: Scope) -> Self {
        Self {
            limits: Digest::key(&site.config.limits),
            verifier: scope.verifier().map(|verifier| verifier.key()),
            ..Self::default()
        }
    }

    /// A survey that verifies nothing can use the findings of any verifier.
    pub fn recall(site: &Site, scope: Scope) -> Self {
        let empty = Self::empty(site, scope);
        let holds = |old: &Self| {
            old.limits == empty.limits
                && (empty.verifier.is_none() || old.verifier == empty.verifier)
        };
        cache::load(&path(site)).filter(holds).unwrap_or(empty)
    }

    pub fn source_count(&self) -> usize {
        self.sources.len()
    }

    pub fn untouched(
        &self,
        site: &Site,
        source: &Arc<Source>,
        stamp: Stamp,
    ) -> Option<Vec<Arc<Entry>>> {
        let remembered = self
            .sources
            .get(&name(site, source))
            .filter(|remembered| remembered.stamp == Some(stamp))?;
        let entry = |(place, digest, finding): &(Place, Digest, Arc<Finding>)| {
            Arc::new(Entry {
                source: source.clone(),
                place: *place,
                digest: *digest,
                finding: finding.clone(),
            })
        };
        Some(remembered.records.iter().map(entry).collect())
    }

    pub fn known(&self) -> &Known {
        let records = || self.sources.values().flat_map(|remembered| &remembered.records);
        self.known.get_or_init(|| {
            records().map(|(_, digest, finding)| (*digest, finding.clone())).collect()
        })
    }

    /// Problems and time-outs are left out: either may be the machine's fault, and pass.
    pub fn save(site: &Site, scope: Scope, surveyed: &[Surveyed]) {
        let remembered = |Surveyed { source, stamp, entries }: &Surveyed| {
            let lasting = entries
                .iter()
                .filter(|entry| entry.finding.problems.is_empty() && !entry.finding.timed_out);
            let records: Vec<_> =
                lasting.map(|entry| (entry.place, entry.digest, entry.finding.clone())).collect();
            (
                name(site, source),
                Remembered { stamp: stamp.filter(|_| records.len() == entries.len()), records },
            )
        };
        cache::save(
            &path(site),
            &Self {
                sources: surveyed.iter().map(remembered).collect(),
                ..Self::empty(site, scope)
            },
        );
    }
}
