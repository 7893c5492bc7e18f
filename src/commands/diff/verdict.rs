//! Whether the cases that changed are sound, and safe to publish.

use std::collections::BTreeSet;

use serde::Serialize;

use super::changes::{Changes, Side};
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
    /// Leaves only those cases in the archive.
    pub fn reach(
        site: &Site,
        archive: &mut Archive,
        then: &Side,
        changes: &Changes,
        edition: Edition,
    ) -> Self {
        let ids = changes.ids();
        let is_open =
            |entry: &Entry| archive.is_open(entry) && then.marker(&entry.finding).is_none();
        let guarded = archive.entries().iter().filter(|entry| !is_open(entry));
        let guarded: BTreeSet<_> =
            guarded.filter_map(|entry| entry.finding.id().cloned()).collect();
        let mut found = between_records(archive, then, &ids);
        found.extend(archive.hidden().errors.iter().cloned());
        let public = archive.view(Edition::Public).catalog;
        found.extend(leaks::scan_site_files(site, &public, &archive.secrets()));

        archive.keep(&ids, |_nameless| true);
        archive.verify();
        let screen = |problem: Problem| {
            let is_guarded = problem.case_id().is_none_or(|id| guarded.contains(&id));
            if is_guarded && edition == Edition::Public {
                edition::screened(problem)
            } else {
                problem
            }
        };
        found.extend(archive.errors().chain(archive.warnings()).map(screen));
        let (problems, warnings): (Vec<_>, _) = found.into_iter().partition(Problem::is_error);
        Self {
            ok: problems.is_empty(),
            cases: ids.len(),
            stages: Tally::new(archive),
            problems,
            warnings,
        }
    }
}

/// Gating one case can make a leak of another, which has not changed.
fn between_records(archive: &mut Archive, then: &Side, ids: &BTreeSet<CaseId>) -> Vec<Problem> {
    let old_leaks: BTreeSet<_> = then.leaks.errors.iter().map(Problem::case_id).collect();
    let mut problems = archive.view(Edition::Member).catalog.clashes.clone();
    problems.retain(|clash| clash.is_about_any(ids));
    let leaks = archive.leaks().errors.iter();
    problems.extend(
        leaks
            .filter(|leak| leak.is_about_any(ids) || !old_leaks.contains(&leak.case_id()))
            .cloned(),
    );
    problems
}
