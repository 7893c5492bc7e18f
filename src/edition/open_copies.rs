//! Finds public stages that are copies of a gated repair.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Gates;
use crate::model::words::clip;
use crate::model::{CaseId, Digest, Entry, Finding, Kind, Problem, Stage};

/// The first open case and the first gated case of an evaluation group.
#[derive(Default)]
struct GroupCases<'e> {
    open: Option<&'e Entry>,
    gated: Option<&'e Entry>,
}

/// Warns of each evaluation group that has both an open and a gated repair, since its mechanisms
/// usually share the correct program.
pub fn partly_gated_groups(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let mut groups: HashMap<&str, GroupCases> = HashMap::default();
    for entry in entries {
        let finding = &entry.finding;
        let Some(name) = finding.group() else { continue };
        if gates.withholds_repair(finding) {
            groups.entry(name).or_default().gated.get_or_insert(entry);
        } else if finding.offers_repair() {
            groups.entry(name).or_default().open.get_or_insert(entry);
        }
    }
    let warning = |group: GroupCases| {
        let gated = group.gated?.finding.id()?;
        let message =
            format!("its repair is open, but {gated} in the same evaluation group is gated");
        let problem = Problem::warning(Kind::Gating, message)
            .remedy("gate the whole group if its mechanisms share the correct program");
        Some(group.open?.locate(problem))
    };
    groups.retain(|_, group| group.open.is_some() && group.gated.is_some());
    BTreeMap::from_iter(groups).into_values().filter_map(warning).collect()
}

/// Returns an error for each mechanism that publishes a gated repair as one of its own stages,
/// unless it declares that with `open_copy_of`. It may be a copy of a folder, a sibling whose
/// `family` is mistyped, or a follow-up whose failure is an earlier repair.
pub fn open_copies<'e>(entries: &'e [Arc<Entry>], gates: &Gates) -> Vec<(&'e Entry, Problem)> {
    let findings = || entries.iter().map(|entry| &*entry.finding);
    let gated: Vec<_> = findings().filter(|finding| gates.withholds_repair(finding)).collect();
    let mut originals: HashMap<Digest, &Finding> = HashMap::default();
    for &finding in &gated {
        for key in withheld_keys(finding) {
            originals.entry(key).or_insert(finding);
        }
    }
    let mut excused = declared_copies(findings(), &gated);
    let mut errors = Vec::new();
    for entry in entries.iter().filter(|entry| entry.finding.is_public()) {
        let (finding, family) = (&entry.finding, entry.finding.family());
        for stage in Stage::ALL {
            let keys = shown_keys(finding, stage, gates);
            let Some(original) = keys.iter().find_map(|key| originals.get(key)) else { continue };
            if !keys.iter().any(|&key| excused.contains(&(family, key))) {
                // Report each mechanism once, and not once for each variant.
                excused.extend(keys.iter().map(|&key| (family, key)));
                errors.extend(copy_error(stage, original).map(|problem| (&**entry, problem)));
            }
        }
    }
    errors
}

/// Returns each family that sets `open_copy_of`, paired with each key of the repair that it names.
fn declared_copies<'e>(
    all: impl Iterator<Item = &'e Finding>,
    gated: &[&Finding],
) -> HashSet<(Option<&'e str>, Digest)> {
    let mut declaring_families: BTreeMap<&CaseId, Vec<_>> = BTreeMap::new();
    for gating in all.filter_map(Finding::family_gating) {
        if let Some(original) = &gating.open_copy_of {
            declaring_families.entry(original).or_default().push(Some(gating.family.as_str()));
        }
    }
    let mut declared = HashSet::default();
    for finding in gated {
        for &family in finding.id().and_then(|id| declaring_families.get(id)).into_iter().flatten()
        {
            declared.extend(withheld_keys(finding).map(|key| (family, key)));
        }
    }
    declared
}

/// Returns the keys that identify a gated repair in any stage of another case.
fn withheld_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    repair_keys(finding).chain(finding.repair_fingerprint().map(|repair| repair.code))
}

/// Returns the keys of a case's repair. Two repairs that share a key count as the same.
pub fn repair_keys(finding: &Finding) -> impl Iterator<Item = Digest> {
    let keys = finding.repair_fingerprint().map(|repair| [Some(repair.program), repair.functions]);
    keys.into_iter().flatten().flatten()
}

/// Returns the keys of a stage, or none if the public edition withholds it.
fn shown_keys(finding: &Finding, stage: Stage, gates: &Gates) -> Vec<Digest> {
    let Some(summary) = finding.summary() else { return Vec::new() };
    let repair = summary.fingerprints.repair.as_ref();
    let [broken, attempt] = summary.fingerprints.failing_code;
    // Only a whole copy counts in a failing stage: mechanisms that each break one line of a shared
    // program have most of each other's repair. A copy of its own repair is reported elsewhere.
    let failing = |code: Option<Digest>| {
        Vec::from_iter(code.filter(|code| repair.is_none_or(|own| own.code != *code)))
    };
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
        Stage::Fixed => {
            ("open repair", "give it a `member_only` marker too, or correct its `family`")
        }
    };
    let message =
        format!("its {copy} is a copy of the gated repair of {id}, of the family `{family}`");
    let remedy = format!("{remedy}; if it is meant to be open, set its `open_copy_of` to \"{id}\"");
    Some(Problem::error(Kind::Gating, message).remedy(remedy))
}
