//! Which mechanisms are gated, from the markers of all records: sound or not, published or not.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::{Entry, Finding, Gating, Marker, Marking, Visibility};

#[derive(Default)]
pub struct Gates {
    /// By family.
    markers: HashMap<String, Marker>,
    /// Families with a marker that could not be understood. None of their cases is public.
    barred: HashSet<String>,
    /// Whether some record could not be read far enough to know its marker.
    pub incomplete: bool,
}

#[derive(PartialEq)]
struct SolverUse<'e> {
    family: &'e str,
    solver: &'e str,
    /// Whether the repair on the case's page may be the solver's.
    shows_it: bool,
}

impl Gates {
    pub fn new(entries: &[Arc<Entry>]) -> Self {
        let mut gates = Self::default();
        let mut uses = Vec::new();
        for entry in entries {
            let Gating::Known(kinship) = &entry.finding.gating else {
                gates.incomplete = true;
                continue;
            };
            if let Some(solver) = &kinship.solver {
                let shows_it = entry.finding.has_rust_repair();
                uses.push(SolverUse { family: &kinship.family, solver, shows_it });
            }
            match &kinship.marking {
                Marking::Open => {}
                Marking::Marked(marker) => gates.close(&kinship.family, marker),
                Marking::Unclear => {
                    gates.barred.insert(kinship.family.clone());
                    gates.close(&kinship.family, &Marker::for_repair());
                }
            }
        }
        // Variants are alike, and as a rule lie side by side.
        uses.dedup();
        gates.close_shared_solvers(&uses);
        gates
    }

    fn close(&mut self, family: &str, marker: &Marker) {
        match self.markers.get_mut(family) {
            Some(merged) if merged == marker => {}
            Some(merged) => merged.merge(marker),
            None => drop(self.markers.insert(family.into(), marker.clone())),
        }
    }

    /// A solver has one `fixed` text. If any gated family uses it, no family may show it; and a
    /// family gated for that reason may use a second solver, hence the loop.
    fn close_shared_solvers(&mut self, uses: &[SolverUse]) {
        let mut gated_solvers = HashSet::default();
        loop {
            let known = gated_solvers.len();
            let gated = uses.iter().filter(|used| self.withholds_repair_of(used.family));
            gated_solvers.extend(gated.map(|used| used.solver));
            if gated_solvers.len() == known {
                return;
            }
            for used in
                uses.iter().filter(|used| used.shows_it && gated_solvers.contains(used.solver))
            {
                self.close(used.family, &Marker::for_repair());
            }
        }
    }

    pub fn marker(&self, family: &str) -> Option<&Marker> {
        self.markers.get(family)
    }

    pub fn withholds_repair(&self, finding: &Finding) -> bool {
        finding.family().is_some_and(|family| self.withholds_repair_of(family))
    }

    fn withholds_repair_of(&self, family: &str) -> bool {
        self.marker(family).is_some_and(|marker| marker.repair)
    }

    /// Whether nothing of a record is withheld, as far as can be known.
    pub fn leaves_open(&self, finding: &Finding) -> bool {
        let is_open = finding.kinship().is_some_and(|kinship| {
            kinship.visibility == Visibility::Public && self.marker(&kinship.family).is_none()
        });
        is_open && !self.incomplete
    }

    pub fn bars(&self, family: &str) -> bool {
        self.barred.contains(family)
    }
}
