//! Warnings about open repairs that give gated ones away.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Gates;
use crate::model::words::clip;
use crate::model::{Entry, Kind, Problem};

pub fn giveaways(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    [open_beside_gated(entries, gates), open_copies(entries, gates)].concat()
}

/// The first case of each sort in an evaluation group.
#[derive(Default)]
struct Group<'e> {
    open: Option<&'e Entry>,
    gated: Option<&'e Entry>,
}

/// Mechanisms of one group usually share the correct program.
fn open_beside_gated(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let mut groups: BTreeMap<&str, Group> = BTreeMap::new();
    for entry in entries {
        let finding = &entry.finding;
        let Some(name) = finding.group() else { continue };
        if gates.withholds_repair(finding) {
            groups.entry(name).or_default().gated.get_or_insert(entry);
        } else if finding.is_public() && finding.repair().is_some() {
            groups.entry(name).or_default().open.get_or_insert(entry);
        }
    }
    let warning = |(name, group): (&str, Group)| {
        let (name, gated) = (clip(name, 100), group.gated?.finding.id()?);
        let message = format!(
            "its repair is open, but {gated} in the same evaluation group `{name}` is gated"
        );
        let problem = Problem::warning(Kind::Gating, message)
            .remedy("gate the whole group if its mechanisms share the correct program");
        Some(group.open?.blame(problem))
    };
    groups.into_iter().filter_map(warning).collect()
}

/// A copy of a gated mechanism, or a sibling whose `family` is mistyped.
fn open_copies(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let (gated, open): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| gates.withholds_repair(&entry.finding));
    let gated_repairs: HashMap<_, _> = (gated.iter())
        .filter_map(|entry| Some((entry.finding.repair()?.digest, entry.finding.id()?)))
        .collect();
    let warning = |entry: &Arc<Entry>| {
        let original = gated_repairs.get(&entry.finding.repair()?.digest)?;
        let message = format!("its open repair is byte for byte the gated repair of {original}");
        let problem = Problem::warning(Kind::Gating, message);
        Some(entry.blame(problem.remedy("gate it too, or check its `family`")))
    };
    open.into_iter().filter(|entry| entry.finding.is_public()).filter_map(warning).collect()
}
