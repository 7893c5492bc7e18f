//! Public stages that give a gated repair away.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Gates;
use crate::model::words::clip;
use crate::model::{CaseId, Digest, Entry, Finding, Kind, Problem, Stage};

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

/// Gives an error for each mechanism that publishes a gated repair as one of its own stages, unless
/// it says that it means to. It may be a copy of a folder, a sibling whose `family` is mistyped, or
/// a follow-up whose failure is an earlier repair.
pub fn open_copies<'e>(entries: &'e [Arc<Entry>], gates: &Gates) -> Vec<(&'e Entry, Problem)> {
    let findings = || entries.iter().map(|entry| &*entry.finding);
    let gated: Vec<_> = findings().filter(|finding| gates.withholds_repair(finding)).collect();
    let mut originals: HashMap<Digest, &Finding> = HashMap::default();
    for &finding in &gated {
        for key in withheld_keys(finding) {
            originals.entry(key).or_insert(finding);
        }
    }
    let mut excused = meant_copies(findings(), &gated);
    let mut errors = Vec::new();
    for entry in entries.iter().filter(|entry| entry.finding.is_public()) {
        let (finding, family) = (&entry.finding, entry.finding.family());
        for stage in Stage::ALL {
            let keys = shown_keys(finding, stage, gates);
            let Some(original) = keys.iter().find_map(|key| originals.get(key)) else { continue };
            if !keys.iter().any(|&key| excused.contains(&(family, key))) {
                // Once is enough for a mechanism.
                excused.extend(keys.iter().map(|&key| (family, key)));
                errors.extend(copy_error(stage, original).map(|problem| (&**entry, problem)));
            }
        }
    }
    errors
}

/// The gated repairs that each family says it means to show.
fn meant_copies<'e>(
    all: impl Iterator<Item = &'e Finding>,
    gated: &[&Finding],
) -> HashSet<(Option<&'e str>, Digest)> {
    let mut claimants: BTreeMap<&CaseId, Vec<_>> = BTreeMap::new();
    for kinship in all.filter_map(Finding::kinship) {
        if let Some(original) = &kinship.open_copy_of {
            claimants.entry(original).or_default().push(Some(kinship.family.as_str()));
        }
    }
    let mut meant = HashSet::default();
    for finding in gated {
        for &family in finding.id().and_then(|id| claimants.get(id)).into_iter().flatten() {
            meant.extend(withheld_keys(finding).map(|key| (family, key)));
        }
    }
    meant
}

/// The keys by which a gated repair is known in any stage of another case.
fn withheld_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    repair_keys(finding).chain(finding.repair_traces().map(|repair| repair.code))
}

/// Two repairs that share any of these are one.
pub fn repair_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    let keys = finding.repair_traces().map(|repair| [Some(repair.program), repair.functions]);
    keys.into_iter().flatten().flatten()
}

/// The keys of a stage that the public edition shows, and none for one that it does not.
fn shown_keys(finding: &Finding, stage: Stage, gates: &Gates) -> Vec<Digest> {
    let Some(traces) = finding.summary().map(|summary| &summary.traces) else { return Vec::new() };
    let repair = traces.repair.as_ref();
    let [broken, attempt] = traces.failing_code;
    // Only a whole copy counts in a failing stage: mechanisms that each break one line of a shared
    // program have most of each other's repair. A copy of its own repair is reported elsewhere.
    let failing = |code| Vec::from_iter(repair.is_none_or(|own| own.code != code).then_some(code));
    match stage {
        Stage::Broken => failing(broken),
        Stage::Attempt => failing(attempt),
        Stage::Fixed if gates.withholds_repair(finding) => Vec::new(),
        // An open copy may have comments added. One that lacks the gated repair's comments is taken
        // for another program: a generated archive can hold both.
        Stage::Fixed => {
            repair_keys(finding).chain(repair.and_then(|own| own.bare_functions)).collect()
        }
    }
}

fn copy_error(stage: Stage, original: &Finding) -> Option<Problem> {
    let (id, family) = (original.id()?, clip(original.family()?, 80));
    let (copy, remedy) = match stage {
        Stage::Broken => ("failure", "make the case private, or change that stage"),
        Stage::Attempt => ("unsuccessful fix", "make the case private, or change that stage"),
        Stage::Fixed => ("open repair", "gate it too, or correct its `family`"),
    };
    let message =
        format!("its {copy} is a copy of the gated repair of {id}, of the family `{family}`");
    Some(
        Problem::error(Kind::Gating, message).remedy(format!(
            "{remedy}; if it is meant to be open, set its `open_copy_of` to \"{id}\""
        )),
    )
}
