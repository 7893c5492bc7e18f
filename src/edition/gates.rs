//! Which mechanisms are gated, from the markers of all records: sound or not, published or not.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::load::{Marker, Marking};
use crate::survey::{Claim, Entry};

#[derive(Default)]
pub struct Gates<'e> {
    markers: HashMap<&'e str, Marker>,
    /// Families with a marker that could not be understood. None of their cases is public.
    barred: HashSet<&'e str>,
    /// Whether some record could not be read far enough to know its marker.
    pub incomplete: bool,
}

impl<'e> Gates<'e> {
    pub fn of(entries: &'e [Arc<Entry>]) -> Self {
        let mut gates = Self::default();
        let mut with_solver = Vec::new();
        for finding in entries.iter().map(|entry| &entry.finding) {
            let Some(claim) = &finding.claim else {
                gates.incomplete = true;
                continue;
            };
            match &claim.marking {
                Marking::Open => {}
                Marking::Marked(marker) => gates.close(claim, marker),
                Marking::Unclear => {
                    gates.barred.insert(&claim.family);
                    gates.close(claim, &Marker::for_repair());
                }
            }
            let shows_rust = finding.summary.as_ref().is_some_and(|summary| summary.repair_is_rust);
            with_solver.extend(claim.solver.as_deref().map(|solver| (claim, solver, shows_rust)));
        }
        gates.close_shared_solvers(&with_solver);
        gates
    }

    fn close(&mut self, claim: &'e Claim, marker: &Marker) {
        let merged = self.markers.entry(&claim.family).or_default();
        if merged != marker {
            merged.merge(marker);
        }
    }

    /// A solver has one `fixed` text. If any gated family uses it, no family may show it; and a
    /// family gated for that reason may use a second solver, hence the loop.
    fn close_shared_solvers(&mut self, uses: &[(&'e Claim, &str, bool)]) {
        let mut gated = HashSet::new();
        loop {
            let before = gated.len();
            gated.extend(
                uses.iter()
                    .filter(|(claim, ..)| self.withholds_repair(claim))
                    .map(|(_, solver, _)| *solver),
            );
            if gated.len() == before {
                return;
            }
            for (claim, ..) in
                uses.iter().filter(|(_, solver, shows_rust)| *shows_rust && gated.contains(solver))
            {
                self.close(claim, &Marker::for_repair());
            }
        }
    }

    pub fn withholds_repair(&self, claim: &Claim) -> bool {
        self.marker(claim).is_some_and(|marker| marker.repair)
    }

    pub fn marker(&self, claim: &Claim) -> Option<&Marker> {
        self.markers.get(claim.family.as_str())
    }

    pub fn bars(&self, claim: &Claim) -> bool {
        self.barred.contains(claim.family.as_str())
    }
}
