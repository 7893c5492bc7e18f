//! Open repairs that give gated ones away.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Gates;
use crate::model::words::clip;
use crate::model::{CaseId, Digest, Entry, Finding, Kind, Problem};

/// The first case of each sort in an evaluation group.
#[derive(Default)]
struct Group<'e> {
    open: Option<&'e Entry>,
    gated: Option<&'e Entry>,
}

/// Warnings, since mechanisms of one group usually share the correct program.
pub fn open_beside_gated(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let mut groups: HashMap<&str, Group> = HashMap::default();
    for entry in entries {
        let finding = &entry.finding;
        let Some(name) = finding.group() else { continue };
        if gates.withholds_repair(finding) {
            groups.entry(name).or_default().gated.get_or_insert(entry);
        } else if finding.offers_repair() {
            groups.entry(name).or_default().open.get_or_insert(entry);
        }
    }
    let warning = |group: Group| {
        let gated = group.gated?.finding.id()?;
        let message =
            format!("its repair is open, but {gated} in the same evaluation group is gated");
        let problem = Problem::warning(Kind::Gating, message)
            .remedy("gate the whole group if its mechanisms share the correct program");
        Some(group.open?.blame(problem))
    };
    groups.retain(|_, group| group.open.is_some() && group.gated.is_some());
    BTreeMap::from_iter(groups).into_values().filter_map(warning).collect()
}

/// An error for each open mechanism whose repair is a gated one, unless it says that it is meant to
/// be. It may be a copy of a folder, or a sibling whose `family` is mistyped.
pub fn open_copies<'e>(entries: &'e [Arc<Entry>], gates: &Gates) -> Vec<(&'e Entry, Problem)> {
    let (gated, open): (Vec<_>, Vec<_>) = entries
        .iter()
        .map(|entry| &**entry)
        .partition(|entry| gates.withholds_repair(&entry.finding));
    let mut originals: HashMap<Digest, &Finding> = HashMap::default();
    for finding in gated.iter().map(|entry| &*entry.finding) {
        for key in repair_keys(finding) {
            originals.entry(key).or_insert(finding);
        }
    }
    let mut excused = meant_copies(&open, &gated);
    let mut errors = Vec::new();
    for entry in open.into_iter().filter(|entry| entry.finding.offers_repair()) {
        let (finding, family) = (&entry.finding, entry.finding.family());
        let Some(original) = shown_keys(finding).find_map(|key| originals.get(&key)) else {
            continue;
        };
        if !shown_keys(finding).any(|key| excused.contains(&(family, key))) {
            // Once is enough for a mechanism.
            excused.extend(shown_keys(finding).map(|key| (family, key)));
            errors.extend(copy_error(original).map(|problem| (entry, problem)));
        }
    }
    errors
}

/// The repairs that each open family says it means to show.
fn meant_copies<'e>(open: &[&'e Entry], gated: &[&Entry]) -> HashSet<(Option<&'e str>, Digest)> {
    let mut claimants: BTreeMap<&CaseId, Vec<_>> = BTreeMap::new();
    for kinship in open.iter().filter_map(|entry| entry.finding.kinship()) {
        if let Some(original) = &kinship.open_copy_of {
            claimants.entry(original).or_default().push(Some(kinship.family.as_str()));
        }
    }
    let mut meant = HashSet::default();
    for finding in gated.iter().map(|entry| &entry.finding) {
        for &family in finding.id().and_then(|id| claimants.get(id)).into_iter().flatten() {
            meant.extend(repair_keys(finding).map(|key| (family, key)));
        }
    }
    meant
}

/// Two repairs that share any of these are one.
pub fn repair_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    let keys = finding.repair_traces().map(|repair| [Some(repair.program), repair.functions]);
    keys.into_iter().flatten().flatten()
}

/// An open copy may have comments added. One that lacks the gated repair's comments is taken for
/// another program: a generated archive can hold both.
fn shown_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    repair_keys(finding).chain(finding.repair_traces().and_then(|repair| repair.bare_functions))
}

fn copy_error(original: &Finding) -> Option<Problem> {
    let (id, family) = (original.id()?, clip(original.family()?, 80));
    let message =
        format!("its open repair is a copy of the gated repair of {id}, of the family `{family}`");
    Some(Problem::error(Kind::Gating, message).remedy(format!(
        "gate it too, or correct its `family`; if it is meant to be open, set its `open_copy_of` to \"{id}\""
    )))
}
