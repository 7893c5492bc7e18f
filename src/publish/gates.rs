//! Finds the withheld repairs that a publish makes public, and whether that was deliberate.
//!
//! A marker gates its whole family, so deleting one case can open its siblings. The receipt
//! therefore remembers which cases held each gate.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::edition::{Catalog, Listing, Repair};
use crate::model::{CaseId, Edition, Entry, FamilyGating, Finding, MarkerState, Route};
use crate::output::receipt::{GatedFamilies, Receipt, Tag, Withheld};

/// How a publish changes which repairs are withheld.
#[derive(Default)]
pub struct GateChanges<'c> {
    /// Cases whose repair was withheld and becomes public, in ID order.
    pub opened: Vec<OpenedRepair<'c>>,
    /// Cases that are new to the target and have a public repair.
    pub new: Vec<&'c CaseId>,
    /// The gates for the next receipt. A gate outlives its cases, in case they come back.
    pub gates: GatedFamilies,
}

/// A case whose withheld repair becomes public.
pub struct OpenedRepair<'c> {
    pub case: Listing<'c>,
    pub cause: OpenReason,
}

/// Why a repair is no longer withheld.
#[derive(Clone, Copy, PartialEq)]
pub enum OpenReason {
    /// The marker was removed from a case that still exists.
    Unmarked,
    /// Every case that held its marker was deleted or withdrawn.
    MarkerLost,
    /// The case was withdrawn, and is back.
    Restored,
    /// The receipt is version 1, which records no gates, and none of its gated cases is gone.
    Unknown,
}

impl<'c> GateChanges<'c> {
    pub fn new(old: &Receipt, catalog: &'c Catalog, entries: &[Arc<Entry>]) -> Self {
        if catalog.edition == Edition::Member {
            return Self::default();
        }
        let last = PreviousGates::new(old, catalog, entries);
        let mut changes = Self { gates: old.gates.clone(), ..Self::default() };
        for case in catalog.cases() {
            changes.gates.remove(&page_tag(case.id));
            if case.repair() != Repair::Open {
                continue;
            }
            if let Some(cause) = last.open_reason(&case) {
                changes.gates.remove(&Tag::of(case.family()));
                changes.opened.push(OpenedRepair { case, cause });
            } else if last.old_page(case.id).is_none() {
                changes.new.push(case.id);
            }
        }
        changes.gates.extend(last.removed_gated.iter().map(|id| (page_tag(id), BTreeSet::new())));
        changes.gates.extend(current_gates(catalog, entries));
        changes
    }

    /// Returns the repairs that open only because the marked case was deleted or withdrawn.
    pub fn by_lost_markers(&self) -> impl Iterator<Item = &OpenedRepair<'c>> {
        self.opened.iter().filter(|opened| opened.cause == OpenReason::MarkerLost)
    }
}

fn holds_marker(finding: &Finding) -> bool {
    finding.family_gating().is_some_and(
        |kinship| matches!(&kinship.marker_state, MarkerState::Marked(marker) if marker.repair),
    )
}

fn case_tag(finding: &Finding) -> Option<Tag> {
    finding.id().map(|id| Tag::of(&id.lower()))
}

/// Returns the key, used in place of a family's, for a gated case removed from the target.
fn page_tag(id: &CaseId) -> Tag {
    Tag::of(&Route::case_page(id).path())
}

/// What the last publish withheld, and what has become of the cases that held its markers.
struct PreviousGates<'p> {
    old: &'p Receipt<'p>,
    /// Cases that held a marker, and still exist without one.
    unmarked: HashMap<Tag, &'p FamilyGating>,
    /// Gated cases that this publish removes.
    removed_gated: Vec<CaseId>,
    /// Whether this publish removes the notice of a withdrawn case, which may have held a marker.
    removes_notice: bool,
}

impl<'p> PreviousGates<'p> {
    fn new(old: &'p Receipt<'p>, catalog: &Catalog, entries: &'p [Arc<Entry>]) -> Self {
        let holders: HashSet<_> = old.gates.values().flatten().collect();
        let unmarked = (entries.iter().map(|entry| &*entry.finding))
            .filter(|finding| finding.summary().is_some() && !holds_marker(finding))
            .filter_map(|finding| Some((case_tag(finding)?, finding.family_gating()?)))
            .filter(|(tag, _)| holders.contains(tag))
            .collect();

        let mut last = Self { old, unmarked, removed_gated: Vec::new(), removes_notice: false };
        for (path, page) in old.files.iter().filter(|(_, page)| page.withheld.includes_repair()) {
            match (Route::from_path(path), page.withheld) {
                (Route::Case(id, _), _) if catalog.case(&id).is_some() => {}
                (Route::Case(id, _), Withheld::Repair { .. }) => last.removed_gated.push(id),
                (Route::Case(id, _), _) => last.removes_notice |= catalog.withdrawal(&id).is_none(),
                _ => {}
            }
        }
        last
    }

    /// Returns what the case's page withheld, or `None` if the target has no such page.
    fn old_page(&self, id: &CaseId) -> Option<Withheld> {
        self.old.files.get(&*Route::case_page(id).path()).map(|page| page.withheld)
    }

    /// Returns why a case's repair is public now, or `None` if the target was not withholding it.
    fn open_reason(&self, case: &Listing) -> Option<OpenReason> {
        let (gates, finding) = (&self.old.gates, &case.entry().finding);
        // The case that held the marker may now belong to an unrelated mechanism.
        let would_gate_it = |holder: &&FamilyGating| {
            let shares_solver = finding.has_rust_repair()
                && finding.family_gating().is_some_and(|own| own.solver == holder.solver);
            holder.family == case.family() || shares_solver
        };
        let is_deliberate = match (gates.get(&Tag::of(case.family())), self.old_page(case.id)) {
            (Some(holders), _) => {
                holders.iter().filter_map(|holder| self.unmarked.get(holder)).any(would_gate_it)
            }
            (None, _) if gates.contains_key(&page_tag(case.id)) => false,
            (None, None | Some(Withheld::Fields(_))) => return None,
            (None, Some(Withheld::Everything)) => return Some(OpenReason::Restored),
            // Its family has been renamed.
            (None, Some(Withheld::Repair { .. })) if !gates.is_empty() => {
                self.unmarked.values().any(would_gate_it)
            }
            (None, Some(Withheld::Repair { .. }))
                if self.removed_gated.is_empty() && !self.removes_notice =>
            {
                return Some(OpenReason::Unknown);
            }
            (None, Some(Withheld::Repair { .. })) => false,
        };
        Some(if is_deliberate { OpenReason::Unmarked } else { OpenReason::MarkerLost })
    }
}

/// Maps each gated family in `catalog` to the cases whose markers gate it.
fn current_gates(catalog: &Catalog, entries: &[Arc<Entry>]) -> GatedFamilies {
    let mut by_family: HashMap<&str, BTreeSet<Tag>> = HashMap::new();
    let mut by_solver = BTreeMap::new();
    for finding in entries.iter().map(|entry| &*entry.finding).filter(|found| holds_marker(found)) {
        let (Some(kinship), Some(holder)) = (finding.family_gating(), case_tag(finding)) else {
            continue;
        };
        by_family.entry(&kinship.family).or_default().insert(holder);
        if let Some(solver) = &kinship.solver {
            by_solver.entry(solver).or_insert(holder);
        }
    }
    let mut gates = GatedFamilies::new();
    for case in catalog.mechanisms().filter(|case| case.repair() == Repair::Gated) {
        // A family with no marker of its own is gated because it shares a solver with one that has.
        let holders = by_family.get(case.family()).cloned().unwrap_or_else(|| {
            let solver =
                case.entry().finding.family_gating().and_then(|kinship| kinship.solver.as_ref());
            solver.and_then(|solver| by_solver.get(solver)).copied().into_iter().collect()
        });
        gates.insert(Tag::of(case.family()), holders);
    }
    gates
}
