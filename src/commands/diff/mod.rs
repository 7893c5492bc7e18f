//! `casebook diff`: what the work tree changes against a git revision, in the archive's terms.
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
use crate::cli::{self, DiffFormat};
use crate::console;
use crate::model::{Edition, Kind, Problem, Problems};
use crate::site::Site;
use changes::{Changes, Side};
use revision::Revision;
use verdict::Verdict;

#[derive(Serialize)]
struct Report<'r> {
    format: u32,
    revision: &'r str,
    commit: &'r str,
    edition: Edition,
    #[serde(flatten)]
    changes: Changes,
    verdict: Verdict,
}

pub fn run(site: &Site, args: &cli::Diff) -> Result<(), Problems> {
    let scratch = tempfile::tempdir().map_err(|error| {
        Problem::error(Kind::System, format!("cannot make a temporary folder: {error}"))
    })?;
    let revision = Revision::find(site, &args.revision, scratch.path())?;
    // Not even a cache is written in the work tree.
    let verifier = args.common.verifier(&site.with_cache(scratch.path().join("cache")))?;
    let mut archive = Archive::open(site, verifier, Scope::Named);

    let hidden_before = revision.hidden(site)?.map_or_else(|| archive.hidden().clone(), Arc::new);
    let before = Side::new(revision.entries(site, &archive)?, hidden_before, archive.confidences());
    let after =
        Side::new(archive.entries().into(), archive.hidden().clone(), archive.confidences());
    let changes =
        Changes::between(&before, &after, |path| revision.in_work_tree(site, path), args.edition)?;
    let verdict = Verdict::reach(site, &mut archive, &before, &changes, args.edition);
    let report = Report {
        format: 1,
        revision: &args.revision,
        commit: &revision.commit,
        edition: args.edition,
        changes,
        verdict,
    };
    match args.format {
        DiffFormat::Text => report::text(&report).iter().for_each(console::say),
        DiffFormat::Markdown => report::markdown(&report).iter().for_each(console::say),
        DiffFormat::Json => console::emit_json(&report),
    }
    // The problems have been told, and only the exit status is left.
    if report.verdict.ok { Ok(()) } else { Err(Problems::default()) }
}
