//! Finds the IDs that a new mechanism can take.

use std::sync::Arc;

use crate::model::{CaseId, Entry};

/// How many IDs an authored mechanism reserves, so that its author can add variants.
pub const RESERVED_IDS: usize = 5;

/// Returns the ID after the highest one in use, with the same prefix.
pub fn next_free_id(entries: &[Arc<Entry>]) -> Option<CaseId> {
    highest_id(entries.iter().filter_map(|entry| first_id_after(entry)))
}

/// Returns the ID after the highest one in use that has this prefix.
pub fn next_free_id_with(prefix: &str, entries: &[Arc<Entry>]) -> Option<CaseId> {
    let after_each = entries.iter().filter_map(|entry| first_id_after(entry));
    highest_id(after_each.filter(|id| id.parts().0.eq_ignore_ascii_case(prefix)))
}

/// Returns the ID with the highest number, whatever its prefix.
pub fn highest_id(ids: impl Iterator<Item = CaseId>) -> Option<CaseId> {
    ids.max_by_key(|id| id.parts().1.parse::<usize>().ok())
}

/// Returns the first ID after an entry's own and those that its mechanism reserves.
fn first_id_after(entry: &Entry) -> Option<CaseId> {
    let variant = entry.finding.summary().and_then(|summary| summary.variant).unwrap_or(1);
    let unwritten = RESERVED_IDS.saturating_sub(usize::try_from(variant).unwrap_or(1));
    entry.finding.id()?.after(1 + if entry.source.is_authored() { unwritten } else { 0 }).ok()
}
