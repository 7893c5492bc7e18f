//! Which repairs a publish makes public, and whether someone meant it to.
//!
//! A marker gates its whole family, so deleting one case can open its siblings. The receipt
//! therefore remembers which cases held each gate.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::edition::{Catalog, Listing, Repair};
use crate::model::{CaseId, Edition, Entry, Finding, Marking, Route};
use crate::output::receipt::{Gates, Receipt, Tag, Withheld};

#[derive(Default)]
pub struct Openings<'c> {
    /// Cases whose repair the target has been withholding, in ID order.
    pub opened: Vec<Opening<'c>>,
    /// Cases that come with an open repair, and that the target has never had.
    pub new: Vec<&'c CaseId>,
    /// For the next receipt. A gate stays in it when its cases go, in case they come back.
    pub gates: Gates,
}

pub struct Opening<'c> {
    pub case: Listing<'c>,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// Its marker was taken out of a case that is still there.
    Unmarked,
    /// Every case that held its marker was deleted or withdrawn.
    MarkerLost,
    /// It was withdrawn, and is back.
    Restored,
}

impl<'c> Openings<'c> {
    pub fn new(old: &Receipt, catalog: &'c Catalog, entries: &[Arc<Entry>]) -> Self {
        if catalog.edition == Edition::Member {
            return Self::default();
        }
        let live =
            entries.iter().map(|entry| &*entry.finding).filter(|found| found.summary().is_some());
        let unmarked: HashSet<_> =
            live.filter(|finding| !holds_marker(finding)).filter_map(case_tag).collect();
        let cause_without_gate =
            if has_lost_gated_case(old, catalog) { Cause::MarkerLost } else { Cause::Unmarked };

        let mut openings = Self { gates: old.gates.clone(), ..Self::default() };
        for case in catalog.cases().filter(|case| case.repair() == Repair::Open) {
            let family = Tag::of(case.family());
            let page = old.files.get(&*Route::case_page(case.id).path());
            let cause = match (old.gates.get(&family), page.map(|page| page.withheld)) {
                (Some(holders), _) if holders.iter().any(|holder| unmarked.contains(holder)) => {
                    Cause::Unmarked
                }
                (Some(_), _) => Cause::MarkerLost,
                (None, Some(Withheld::Everything)) => Cause::Restored,
                (None, Some(Withheld::Repair { .. })) => cause_without_gate,
                (None, Some(Withheld::Fields(_))) => continue,
                (None, None) => {
                    openings.new.push(case.id);
                    continue;
                }
            };
            openings.gates.remove(&family);
            openings.opened.push(Opening { case, cause });
        }
        openings.gates.extend(current_gates(catalog, entries));
        openings
    }

    pub fn by_lost_markers(&self) -> impl Iterator<Item = &Opening<'c>> {
        self.opened.iter().filter(|opening| opening.cause == Cause::MarkerLost)
    }
}

fn holds_marker(finding: &Finding) -> bool {
    finding
        .kinship()
        .is_some_and(|kinship| matches!(&kinship.marking, Marking::Marked(marker) if marker.repair))
}

fn case_tag(finding: &Finding) -> Option<Tag> {
    finding.id().map(|id| Tag::of(&id.lower()))
}

/// All that can be known where the receipt has no gate: it is of version 1, or the family is renamed.
fn has_lost_gated_case(old: &Receipt, catalog: &Catalog) -> bool {
    old.files.iter().any(|(path, page)| match (Route::in_site(path), page.withheld) {
        (Route::Case(id, _), Withheld::Repair { .. }) => catalog.case(&id).is_none(),
        (Route::Case(id, _), Withheld::Everything) => {
            catalog.case(&id).is_none() && catalog.withdrawal(&id).is_none()
        }
        _ => false,
    })
}

fn current_gates(catalog: &Catalog, entries: &[Arc<Entry>]) -> Gates {
    let mut by_family: HashMap<&str, BTreeSet<Tag>> = HashMap::new();
    let mut by_solver = BTreeMap::new();
    for finding in entries.iter().map(|entry| &*entry.finding).filter(|found| holds_marker(found)) {
        let (Some(kinship), Some(holder)) = (finding.kinship(), case_tag(finding)) else {
            continue;
        };
        by_family.entry(&kinship.family).or_default().insert(holder);
        if let Some(solver) = &kinship.solver {
            by_solver.entry(solver).or_insert(holder);
        }
    }
    // A family with no marker of its own is gated for sharing a solver.
    let gate = |case: Listing| {
        let solver = case.entry().finding.kinship().and_then(|kinship| kinship.solver.as_ref());
        let through_solver =
            || solver.and_then(|solver| by_solver.get(solver)).copied().into_iter().collect();
        (
            Tag::of(case.family()),
            by_family.get(case.family()).cloned().unwrap_or_else(through_solver),
        )
    };
    catalog.mechanisms().filter(|case| case.repair() == Repair::Gated).map(gate).collect()
}
