//! Which IDs a new mechanism can take.

use std::sync::Arc;

use crate::model::{CaseId, Entry};

/// IDs kept for an authored mechanism, so that its author can still add variants.
pub const KEPT_IDS: usize = 5;

/// One past the highest number in use, with that ID's prefix.
pub fn next_free_id(entries: &[Arc<Entry>]) -> Option<CaseId> {
    highest(entries.iter().filter_map(|entry| first_id_after(entry)))
}

/// By its number, whatever its prefix.
pub fn highest(ids: impl Iterator<Item = CaseId>) -> Option<CaseId> {
    ids.max_by_key(|id| id.parts().1.parse::<usize>().ok())
}

/// Past the variants that an authored mechanism may still be given.
fn first_id_after(entry: &Entry) -> Option<CaseId> {
    let variant = entry.finding.summary().and_then(|summary| summary.variant).unwrap_or(1);
    let unwritten = KEPT_IDS.saturating_sub(usize::try_from(variant).unwrap_or(1));
    entry.finding.id()?.after(1 + if entry.source.is_authored() { unwritten } else { 0 }).ok()
}
