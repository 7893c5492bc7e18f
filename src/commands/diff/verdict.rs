//! Verifies the changed cases, and checks that they are safe to publish.

use std::collections::BTreeSet;

use serde::Serialize;

use super::changes::{CaseChanges, Snapshot};
use crate::archive::{Archive, leaks};
use crate::commands::tally::Tally;
use crate::edition;
use crate::model::{CaseId, Edition, Entry, Problem};
use crate::site::Site;

#[derive(Serialize)]
pub struct Verdict {
    pub ok: bool,
    pub cases: usize,
    pub stages: Tally,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Verdict {
    /// Verifies the changed cases. All other cases are dropped from `archive`.
    pub fn new(
        site: &Site,
        archive: &mut Archive,
        before: &Snapshot,
        changes: &CaseChanges,
        edition: Edition,
    ) -> Self {
        let ids = changes.ids();
        let is_open =
            |entry: &Entry| archive.is_open(entry) && before.marker(&entry.finding).is_none();
        let restricted = archive.entries().iter().filter(|entry| !is_open(entry));
        let restricted: BTreeSet<_> =
            restricted.filter_map(|entry| entry.finding.id().cloned()).collect();
        let mut found = clashes_and_leaks(archive, before, &ids);
        found.extend(archive.hidden().errors.iter().cloned());
        let public = archive.view(Edition::Public).catalog;
        found.extend(leaks::scan_site_files(site, &public, &archive.secrets()));

        archive.keep(&ids, |_nameless| true);
        archive.verify();
        let is_public = edition == Edition::Public;
        let screen = |problem: Problem| {
            let is_restricted = problem.case_id().is_none_or(|id| restricted.contains(&id));
            if is_restricted && is_public { edition::redact_problem(problem) } else { problem }
        };
        found.extend(archive.errors().chain(archive.warnings()).map(screen));
        let (problems, warnings): (Vec<_>, _) = found.into_iter().partition(Problem::is_error);
        let stages = Tally::new(archive);
        Self { ok: problems.is_empty(), cases: ids.len(), stages, problems, warnings }
    }
}

/// Returns the clashes and leaks that involve the changed cases, and any new leak: gating one case
/// can turn an unchanged one into a leak.
fn clashes_and_leaks(
    archive: &mut Archive,
    before: &Snapshot,
    ids: &BTreeSet<CaseId>,
) -> Vec<Problem> {
    let old_leaks: BTreeSet<_> = before.leaks.errors.iter().map(Problem::case_id).collect();
    let mut problems = archive.view(Edition::Member).catalog.clashes.clone();
    problems.retain(|clash| clash.is_about_any(ids));
    let is_relevant =
        |leak: &&Problem| leak.is_about_any(ids) || !old_leaks.contains(&leak.case_id());
    problems.extend(archive.leaks().errors.iter().filter(is_relevant).cloned());
    problems
}
