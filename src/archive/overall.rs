//! What is known only from all records together: leaks, gating warnings and the next free ID.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::leaks::{Leaks, Secrets};
use super::{Archive, Scope};
use crate::edition;
use crate::members::Confidences;
use crate::model::{CaseId, Entry, Kind, Problem, Severity};

/// It outlasts verifying the records, and keeping only some.
#[derive(Default)]
pub(super) struct Overall {
    leaks: OnceLock<Leaks>,
    gating_warnings: OnceLock<Vec<Problem>>,
    next_free_id: OnceLock<Option<CaseId>>,
}

impl Archive {
    pub fn next_free_id(&self) -> Option<CaseId> {
        self.overall.next_free_id.get_or_init(|| edition::next_free_id(self.entries())).clone()
    }

    pub fn confidences(&self) -> &Confidences {
        self.confidences.get_or_init(|| Confidences::load(self.site()))
    }

    pub fn secrets(&self) -> Secrets<'_> {
        Secrets::new(self.entries(), self.gates(), self.confidences(), self.hidden())
            .without_pages_of(self.leaks().families.clone())
    }

    /// The errors that only the public edition has.
    pub fn leaks(&self) -> &Leaks {
        self.overall.leaks.get_or_init(|| {
            Leaks::find(self.entries(), self.gates(), self.confidences(), self.hidden())
        })
    }

    fn own_warnings(&self) -> impl Iterator<Item = Problem> {
        self.entries().iter().flat_map(|entry| entry.problems(Severity::Warning))
    }

    pub fn gating_warnings(&self) -> &[Problem] {
        self.overall.gating_warnings.get_or_init(|| {
            let own = self.own_warnings().filter(|warning| warning.kind == Kind::Gating);
            own.chain(edition::open_beside_gated(self.entries(), self.gates())).collect()
        })
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let others = self.own_warnings().filter(|warning| warning.kind != Kind::Gating);
        others
            .chain(self.opening.warnings.iter().cloned())
            .chain(self.stray_hidden_files())
            .chain(self.gating_warnings().iter().cloned())
            .collect()
    }

    /// Only all of the records can tell.
    fn stray_hidden_files(&self) -> Vec<Problem> {
        if self.context.scope != Scope::All || self.gates().incomplete {
            return Vec::new();
        }
        self.hidden().strays(self.entries().iter().filter_map(|entry| entry.finding.family()))
    }

    /// Whether the public may be told all that is wrong with a record.
    pub fn is_open(&self, entry: &Entry) -> bool {
        self.gates().leaves_open(&entry.finding) && !self.leaks().taint(&entry.finding)
    }

    /// With only the problems of these cases.
    pub(super) fn overall_for(&self, ids: &BTreeSet<CaseId>) -> Overall {
        let about_these = |problems: &[Problem]| -> Vec<_> {
            problems.iter().filter(|problem| problem.is_about_any(ids)).cloned().collect()
        };
        let Leaks { errors, families } = self.leaks();
        Overall {
            leaks: Leaks { errors: about_these(errors), families: families.clone() }.into(),
            gating_warnings: about_these(self.gating_warnings()).into(),
            next_free_id: self.next_free_id().into(),
        }
    }
}
