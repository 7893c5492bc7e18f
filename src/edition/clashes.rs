//! Records that are fine alone and wrong together.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::words::clip;
use crate::model::{CaseId, Entry, Kind, Problem};

/// The entries that can stand together, in ID order.
pub fn settle<'e>(
    entries: &'e [Arc<Entry>],
    free_id: &dyn Fn() -> Option<CaseId>,
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let settled = unique_ids(entries, free_id, problems);
    report_shared_folder_names(&settled, problems);
    settled
}

fn clash(entry: &Entry, message: String, remedy: &str) -> Problem {
    entry.blame(Problem::error(Kind::Clash, message).remedy(remedy))
}

/// Leaves out all that share an ID: there is no telling which of them is meant.
fn unique_ids<'e>(
    entries: &'e [Arc<Entry>],
    free_id: &dyn Fn() -> Option<CaseId>,
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let mut named: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry.finding.id()?, entry))).collect();
    named.sort_by_key(|(id, _)| *id);
    let mut unique = Vec::with_capacity(named.len());
    for sharing in named.chunk_by(|(a, _), (b, _)| a == b) {
        match sharing {
            [] => {}
            [(_, only)] => unique.push(*only),
            [(id, first), others @ ..] => {
                let message = format!("duplicate ID: {id} is in {} too", first.place());
                let next =
                    free_id().map(|id| format!(": the next free one is {id}")).unwrap_or_default();
                let remedy = &format!(
                    "give each case its own ID{next}. Letter case does not tell IDs apart"
                );
                problems
                    .extend(others.iter().map(|(_, other)| clash(other, message.clone(), remedy)));
            }
        }
    }
    unique
}

/// Folders of one name in different places would merge into one mechanism.
fn report_shared_folder_names(entries: &[&Arc<Entry>], problems: &mut Vec<Problem>) {
    let (mut owners, mut reported) = (HashMap::default(), HashSet::default());
    for entry in entries.iter().filter(|entry| entry.source.is_authored()) {
        let Some(family) = entry.finding.family() else { continue };
        let path = entry.source.path();
        let owner = *owners.entry(family).or_insert(path);
        if owner != path && reported.insert(path) {
            let message =
                format!("its family `{}` is also that of {}", clip(family, 80), owner.display());
            problems.push(clash(
                entry,
                message,
                "rename one folder, or set `family` in one case.md",
            ));
        }
    }
}
