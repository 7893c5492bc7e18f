//! Which repairs a publish makes public, and whether someone meant it to.
//!
//! A marker gates its whole family, so deleting one case can open its siblings. The receipt
//! therefore remembers which cases held each gate.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::edition::{Catalog, Listing, Repair};
use crate::model::{CaseId, Edition, Entry, Finding, Kinship, Marking, Route};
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
    /// The receipt is of version 1, and no case that it lists is gone.
    Unknown,
}

impl<'c> Openings<'c> {
    pub fn new(old: &Receipt, catalog: &'c Catalog, entries: &[Arc<Entry>]) -> Self {
        if catalog.edition == Edition::Member {
            return Self::default();
        }
        let past = Past::new(old, catalog, entries);
        let mut openings = Self { gates: old.gates.clone(), ..Self::default() };
        for case in catalog.cases() {
            openings.gates.remove(&page_tag(case.id));
            if case.repair() != Repair::Open {
                continue;
            }
            if let Some(cause) = past.cause_of_opening(&case) {
                openings.gates.remove(&Tag::of(case.family()));
                openings.opened.push(Opening { case, cause });
            } else if past.page(case.id).is_none() {
                openings.new.push(case.id);
            }
        }
        openings.gates.extend(past.departed.iter().map(|id| (page_tag(id), BTreeSet::new())));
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

/// Stands in a family's place, for a gated case that has left the target.
fn page_tag(id: &CaseId) -> Tag {
    Tag::of(&Route::case_page(id).path())
}

/// What the target was withholding, beside what has become of the cases that held its markers.
struct Past<'p> {
    old: &'p Receipt<'p>,
    /// Cases that held a marker, and are still there without one.
    unmarked: HashMap<Tag, &'p Kinship>,
    /// Gated cases that this publish takes down.
    departed: Vec<CaseId>,
    /// Whether it takes down a withdrawn case's notice, which may have held a marker too.
    drops_notice: bool,
}

impl<'p> Past<'p> {
    fn new(old: &'p Receipt<'p>, catalog: &Catalog, entries: &'p [Arc<Entry>]) -> Self {
        let holders: HashSet<_> = old.gates.values().flatten().collect();
        let findings = entries.iter().map(|entry| &*entry.finding);
        let unmarked =
            findings.filter(|finding| finding.summary().is_some() && !holds_marker(finding));
        let unmarked =
            unmarked.filter_map(|finding| Some((case_tag(finding)?, finding.kinship()?)));
        let unmarked = unmarked.filter(|(tag, _)| holders.contains(tag)).collect();

        let mut past = Self { old, unmarked, departed: Vec::new(), drops_notice: false };
        for (path, page) in old.files.iter().filter(|(_, page)| page.withheld.includes_repair()) {
            match (Route::in_site(path), page.withheld) {
                (Route::Case(id, _), _) if catalog.case(&id).is_some() => {}
                (Route::Case(id, _), Withheld::Repair { .. }) => past.departed.push(id),
                (Route::Case(id, _), _) => past.drops_notice |= catalog.withdrawal(&id).is_none(),
                _ => {}
            }
        }
        past
    }

    fn page(&self, id: &CaseId) -> Option<Withheld> {
        self.old.files.get(&*Route::case_page(id).path()).map(|page| page.withheld)
    }

    /// For a case whose repair is open now. Nothing if the target has not been withholding it.
    fn cause_of_opening(&self, case: &Listing) -> Option<Cause> {
        let (gates, finding) = (&self.old.gates, &case.entry().finding);
        // An ID can be taken by another mechanism.
        let would_gate_it = |holder: &&Kinship| {
            let shares_solver = finding.has_rust_repair()
                && finding.kinship().is_some_and(|own| own.solver == holder.solver);
            holder.family == case.family() || shares_solver
        };
        let is_deliberate = match (gates.get(&Tag::of(case.family())), self.page(case.id)) {
            (Some(holders), _) => {
                holders.iter().filter_map(|holder| self.unmarked.get(holder)).any(would_gate_it)
            }
            (None, _) if gates.contains_key(&page_tag(case.id)) => false,
            (None, None | Some(Withheld::Fields(_))) => return None,
            (None, Some(Withheld::Everything)) => return Some(Cause::Restored),
            // Its family has been renamed.
            (None, Some(Withheld::Repair { .. })) if !gates.is_empty() => {
                self.unmarked.values().any(would_gate_it)
            }
            (None, Some(Withheld::Repair { .. }))
                if self.departed.is_empty() && !self.drops_notice =>
            {
                return Some(Cause::Unknown);
            }
            (None, Some(Withheld::Repair { .. })) => false,
        };
        Some(if is_deliberate { Cause::Unmarked } else { Cause::MarkerLost })
    }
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
