//! Works out which mechanisms are gated, from the markers of all records, even broken or private
//! ones.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::{Entry, Finding, Gating, Marker, MarkerState, Visibility};

/// What each family withholds from the public edition.
#[derive(Default)]
pub struct Gates {
    /// The merged marker of each gated family.
    markers: HashMap<String, Marker>,
    /// Families with a marker that could not be understood. None of their cases is public.
    unclear: HashSet<String>,
    /// Whether some record could not be read far enough to know its marker.
    pub incomplete: bool,
}

#[derive(PartialEq)]
struct SolverUse<'e> {
    family: &'e str,
    solver: &'e str,
    /// Whether the repair on the case's page may be the solver's.
    shows_repair: bool,
}

impl Gates {
    pub fn new(entries: &[Arc<Entry>]) -> Self {
        let mut gates = Self::default();
        let mut uses = Vec::new();
        for entry in entries {
            let Gating::Known(gating) = &entry.finding.gating else {
                gates.incomplete = true;
                continue;
            };
            if let Some(solver) = &gating.solver {
                let shows_repair = entry.finding.has_rust_repair();
                uses.push(SolverUse { family: &gating.family, solver, shows_repair });
            }
            match &gating.marker_state {
                MarkerState::Open => {}
                MarkerState::Marked(marker) => gates.add_marker(&gating.family, marker),
                MarkerState::Unclear => {
                    gates.unclear.insert(gating.family.clone());
                    gates.add_marker(&gating.family, &Marker::for_repair());
                }
            }
        }
        // A family's variants are usually adjacent, so this removes most repeats.
        uses.dedup();
        gates.gate_shared_solvers(&uses);
        gates
    }

    /// Merges `marker` into the family's marker.
    fn add_marker(&mut self, family: &str, marker: &Marker) {
        match self.markers.get_mut(family) {
            Some(merged) if merged == marker => {}
            Some(merged) => merged.merge(marker),
            None => drop(self.markers.insert(family.into(), marker.clone())),
        }
    }

    /// Gates every family that shows the repair of a gated family's solver, since a solver has only
    /// one `fixed` text. It loops because a newly gated family may use a second solver.
    fn gate_shared_solvers(&mut self, uses: &[SolverUse]) {
        let mut gated_solvers = HashSet::default();
        loop {
            let known = gated_solvers.len();
            let gated = uses.iter().filter(|used| self.withholds_repair_of(used.family));
            gated_solvers.extend(gated.map(|used| used.solver));
            if gated_solvers.len() == known {
                return;
            }
            for used in uses {
                if used.shows_repair && gated_solvers.contains(used.solver) {
                    self.add_marker(used.family, &Marker::for_repair());
                }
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

    /// Tells whether it is certain that nothing of a record is withheld.
    pub fn leaves_open(&self, finding: &Finding) -> bool {
        let is_open = finding.family_gating().is_some_and(|gating| {
            gating.visibility == Visibility::Public && self.marker(&gating.family).is_none()
        });
        is_open && !self.incomplete
    }

    /// Tells whether a record of the family has a marker that could not be understood.
    pub fn has_unclear_marker(&self, family: &str) -> bool {
        self.unclear.contains(family)
    }
}
