//! Which mechanisms are gated, from the markers of all records: sound or not, published or not.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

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

impl Gates {
    pub fn new(entries: &[Arc<Entry>]) -> Self {
        let mut gates = Self::default();
        for entry in entries {
            let Gating::Known(kinship) = &entry.finding.gating else {
                gates.incomplete = true;
                continue;
            };
            match &kinship.marking {
                Marking::Open => {}
                Marking::Marked(marker) => gates.close(&kinship.family, marker),
                Marking::Unclear => {
                    gates.barred.insert(kinship.family.clone());
                    gates.close(&kinship.family, &Marker::for_repair());
                }
            }
        }
        gates.close_shared_solvers(entries);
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
    fn close_shared_solvers(&mut self, entries: &[Arc<Entry>]) {
        let uses = || {
            entries.iter().filter_map(|entry| {
                let kinship = entry.finding.kinship()?;
                Some((&*entry.finding, &kinship.family, kinship.solver.as_deref()?))
            })
        };
        let mut gated_solvers = HashSet::new();
        loop {
            let known = gated_solvers.len();
            for (finding, _, solver) in uses() {
                if self.withholds_repair(finding) {
                    gated_solvers.insert(solver);
                }
            }
            if gated_solvers.len() == known {
                return;
            }
            for (finding, family, solver) in uses() {
                if finding.has_rust_repair() && gated_solvers.contains(solver) {
                    self.close(family, &Marker::for_repair());
                }
            }
        }
    }

    pub fn marker(&self, family: &str) -> Option<&Marker> {
        self.markers.get(family)
    }

    pub fn withholds_repair(&self, finding: &Finding) -> bool {
        finding.family().and_then(|family| self.marker(family)).is_some_and(|marker| marker.repair)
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
