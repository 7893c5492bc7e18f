//! Results that depend on all records together: leaks, gating warnings and the next free ID.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::leaks::{Leaks, Secrets};
use super::{Archive, Scope};
use crate::edition;
use crate::load::hidden::StrayFile;
use crate::members::MemberSecrets;
use crate::model::{CaseId, Entry, Kind, Problem, Severity};

/// A cache of those results. It stays valid when records are verified or the archive is narrowed.
#[derive(Default)]
pub(super) struct CrossRecordResults {
    leaks: OnceLock<Leaks>,
    gating_warnings: OnceLock<Vec<Problem>>,
    next_free_id: OnceLock<Option<CaseId>>,
}

impl Archive {
    pub fn next_free_id(&self) -> Option<CaseId> {
        self.cross_record.next_free_id.get_or_init(|| edition::next_free_id(self.entries())).clone()
    }

    pub fn member_secrets(&self) -> &MemberSecrets {
        self.member_secrets.get_or_init(|| MemberSecrets::load(self.site()))
    }

    /// Returns a searcher for all that the public edition must not contain.
    pub fn secrets(&self) -> Secrets<'_> {
        Secrets::new(
            self.entries(),
            self.gates(),
            self.member_secrets(),
            self.hidden(),
            self.leaks(),
        )
    }

    /// Returns the leaks in the records, which are errors only for the public edition.
    pub fn leaks(&self) -> &Leaks {
        self.cross_record.leaks.get_or_init(|| {
            Leaks::find(self.entries(), self.gates(), self.member_secrets(), self.hidden())
        })
    }

    fn own_warnings(&self) -> impl Iterator<Item = Problem> {
        self.entries().iter().flat_map(|entry| entry.problems(Severity::Warning))
    }

    pub fn gating_warnings(&self) -> &[Problem] {
        self.cross_record.gating_warnings.get_or_init(|| {
            let own = self.own_warnings().filter(|warning| warning.kind == Kind::Gating);
            own.chain(edition::partly_gated_groups(self.entries(), self.gates())).collect()
        })
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let stray_files =
            if self.context.scope == Scope::Named { Vec::new() } else { self.stray_hidden_files() };
        let others = self.own_warnings().filter(|warning| warning.kind != Kind::Gating);
        others
            .chain(self.first_refresh.warnings.iter().cloned())
            .chain(stray_files.into_iter().map(|file| file.warning))
            .chain(self.gating_warnings().iter().cloned())
            .collect()
    }

    /// Returns the files of hidden checks that belong to no family, if every family is known.
    pub fn stray_hidden_files(&self) -> Vec<StrayFile<'_>> {
        if self.gates().incomplete { Vec::new() } else { self.hidden().stray_files(self.entries()) }
    }

    /// Tells whether a record's problems may be shown to the public unredacted.
    pub fn is_open(&self, entry: &Entry) -> bool {
        self.gates().leaves_open(&entry.finding) && !self.leaks().affects(&entry.finding)
    }

    /// Returns the results for the whole archive, keeping only the problems about `ids`.
    pub(super) fn cross_record_for(&self, ids: &BTreeSet<CaseId>) -> CrossRecordResults {
        let about_these = |problems: &[Problem]| -> Vec<_> {
            problems.iter().filter(|problem| problem.is_about_any(ids)).cloned().collect()
        };
        let Leaks { errors, families } = self.leaks();
        CrossRecordResults {
            leaks: Leaks { errors: about_these(errors), families: families.clone() }.into(),
            gating_warnings: about_these(self.gating_warnings()).into(),
            next_free_id: self.next_free_id().into(),
        }
    }
}
