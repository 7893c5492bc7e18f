//! Finds records that are valid alone but clash with each other.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::words::clip;
use crate::model::{CaseId, Entry, Kind, Problem};

fn clash(entry: &Entry, message: String, remedy: &str) -> Problem {
    entry.locate(Problem::error(Kind::Clash, message).remedy(remedy))
}

/// Returns the entries in ID order, and reports every clash. All entries that share an ID are left
/// out, since there is no telling which of them is meant.
pub fn without_clashes<'e>(
    entries: &'e [Arc<Entry>],
    free_id: &dyn Fn() -> Option<CaseId>,
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let mut named: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry.finding.id()?, entry))).collect();
    named.sort_by_key(|(id, _)| *id);
    let mut unique = Vec::with_capacity(named.len());
    for sharing in named.chunk_by(|(a, _), (b, _)| a == b) {
        let [(id, first), others @ ..] = sharing else { continue };
        if others.is_empty() {
            unique.push(*first);
            continue;
        }
        let message = format!("duplicate ID: {id} is in {} too", first.location());
        let next = free_id().map(|id| format!(": the next free one is {id}")).unwrap_or_default();
        let remedy =
            format!("give each case its own ID{next}. Letter case does not tell IDs apart");
        problems.extend(others.iter().map(|(_, other)| clash(other, message.clone(), &remedy)));
    }
    report_shared_folder_names(&unique, problems);
    unique
}

/// Reports authored folders that share a family name, which would merge them into one mechanism.
fn report_shared_folder_names(entries: &[&Arc<Entry>], problems: &mut Vec<Problem>) {
    let (mut owners, mut reported) = (HashMap::default(), HashSet::default());
    for entry in entries.iter().filter(|entry| entry.source.is_authored()) {
        let Some(family) = entry.finding.family() else { continue };
        let path = entry.source.path();
        let owner = *owners.entry(family).or_insert(path);
        if owner != path && reported.insert(path) {
            let message =
                format!("its family `{}` is also that of {}", clip(family, 80), owner.display());
            let remedy = "rename one folder, or set `family` in one case.md";
            problems.push(clash(entry, message, remedy));
        }
    }
}
