//! `casebook diff`: reports which cases the work tree changes against a git revision.
//!
//! ```text
//! revision (the records as they were) ─┬─> changes, case by case ──> parts ─┬─> report
//! archive (as they are) ───────────────┴─> verdict, on those cases ─────────┘
//! ```

mod changes;
mod parts;
mod report;
mod revision;
mod verdict;

use std::sync::Arc;

use serde::Serialize;

use crate::archive::{Archive, Scope};
use crate::cli::{self, PageFormat};
use crate::console;
use crate::model::{Edition, Kind, Problem, Problems};
use crate::site::Site;
use changes::{CaseChanges, Differ, Snapshot};
use revision::GitRevision;
use verdict::Verdict;

#[derive(Serialize)]
struct Report<'r> {
    format: u32,
    revision: &'r str,
    commit: &'r str,
    edition: Edition,
    #[serde(flatten)]
    changes: CaseChanges,
    verdict: Verdict,
}

pub fn run(site: &Site, args: &cli::Diff) -> Result<(), Problems> {
    let temp = tempfile::tempdir().map_err(|error| {
        Problem::error(Kind::System, format!("cannot make a temporary folder: {error}"))
    })?;
    let revision = GitRevision::find(site, &args.revision, temp.path())?;
    // Keep the cache out of the work tree too.
    let verifier = args.common.verifier(&site.with_cache(temp.path().join("cache")))?;
    let mut archive = Archive::open(site, verifier, Scope::Named);

    let hidden_before = revision.hidden(site)?.map_or_else(|| archive.hidden().clone(), Arc::new);
    let before =
        Snapshot::new(revision.entries(site, &archive)?, hidden_before, archive.member_secrets());
    let after =
        Snapshot::new(archive.entries().into(), archive.hidden().clone(), archive.member_secrets());
    let differ = Differ { before: &before, after: &after, edition: args.edition };
    let changes = differ.changes(|path| revision.in_work_tree(site, path))?;
    let verdict = Verdict::new(site, &mut archive, &before, &changes, args.edition);
    let (commit, edition) = (&revision.commit, args.edition);
    let report = Report { format: 1, revision: &args.revision, commit, edition, changes, verdict };
    match args.format {
        PageFormat::Text => report::text(&report).iter().for_each(console::say),
        PageFormat::Markdown => report::markdown(&report).iter().for_each(console::say),
        PageFormat::Json => console::emit_json(&report),
    }
    // The report holds the problems, so only the exit status is left to set.
    if report.verdict.ok { Ok(()) } else { Err(Problems::default()) }
}
