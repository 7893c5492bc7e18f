//! Renders an edition as a dataset: shards of JSON lines, a card and their checksums.

mod card;
mod licence;
mod prompt;
mod row;
mod splits;

pub use splits::Splits;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::archive::{MOST_VARIANTS, View};
use crate::edition::{Catalog, Listing};
use crate::model::{DatasetSplit, Digest, Edition, File, Problems, Route};
use crate::site::Config;

/// The most cases in a shard. A shard is made in memory, and this many come to some 20 MB.
const CASES_PER_SHARD: usize = 500;

pub struct Shard<'c> {
    pub split: DatasetSplit,
    part: usize,
    pub cases: Vec<Listing<'c>>,
}

/// What the card and the checksums need to know about a written shard.
pub struct ShardSummary {
    split: DatasetSplit,
    path: String,
    digest: Digest,
    cases: usize,
    withheld: usize,
    /// The number of cases under each licence, or under none.
    licences: BTreeMap<Option<Arc<str>>, usize>,
}

pub fn shards<'c>(catalog: &'c Catalog, splits: &mut Splits<'c>) -> Vec<Shard<'c>> {
    let mut by_split: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in catalog.cases() {
        by_split.entry(splits.split_for(case.family())).or_default().push(case);
    }
    let mut shards = Vec::new();
    for (split, cases) in by_split {
        let parts = cases.chunks(CASES_PER_SHARD).enumerate();
        shards.extend(parts.map(|(part, cases)| Shard { split, part, cases: cases.to_vec() }));
    }
    shards
}

impl Shard<'_> {
    pub fn render(&self, view: &View) -> Result<(File, ShardSummary), Problems> {
        let (mut bytes, mut withheld, mut licences) = (Vec::new(), 0, BTreeMap::new());
        let families = self.cases.chunk_by(|a, b| a.family() == b.family());
        for mechanism in families.flat_map(|family| family.chunks(MOST_VARIANTS)) {
            for case in view.published(mechanism)? {
                row::write(&case, &mut bytes);
                withheld += usize::from(case.repair_withheld);
                *licences.entry(case.fields.provenance.license).or_default() += 1;
            }
        }
        let route = Route::Shard { split: self.split, part: self.part };
        let summary = ShardSummary {
            split: self.split,
            path: route.path(),
            digest: Digest::sha256(&bytes),
            cases: self.cases.len(),
            withheld,
            licences,
        };
        Ok((File { route, bytes }, summary))
    }
}

/// The dataset's version, derived from its shards. `datasets` caches a folder by its card and not
/// by its shards, so the card has to change with them.
pub struct Version {
    /// The digest of the shards' lines in `SHA256SUMS`.
    pub digest: Digest,
}

impl Version {
    pub fn new(shards: &[ShardSummary]) -> Self {
        Self { digest: Digest::sha256(sums(shards)) }
    }

    /// Returns the version of a dataset, given the text of its `SHA256SUMS`.
    pub fn of_sums(sums: &str) -> Self {
        let card = format!("  {}", Route::DatasetCard.path());
        let shards = sums.lines().filter(|line| !line.is_empty() && !line.ends_with(&card));
        Self { digest: Digest::sha256(shards.flat_map(|line| [line, "\n"]).collect::<String>()) }
    }
}

/// Writes the version as three numbers, the only form that `datasets` accepts.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.0.{}", self.digest.number())
    }
}

fn sums(shards: &[ShardSummary]) -> String {
    shards.iter().map(|shard| format!("{}  {}\n", shard.digest, shard.path)).collect()
}

pub fn card_and_sums(config: &Config, edition: Edition, shards: &[ShardSummary]) -> [File; 2] {
    let card = card::card(config, edition, shards);
    let mut sums = sums(shards);
    sums += &format!("{}  {}\n", Digest::sha256(&card), Route::DatasetCard.path());
    [
        File { route: Route::DatasetCard, bytes: card.into() },
        File { route: Route::DatasetSums, bytes: sums.into() },
    ]
}
