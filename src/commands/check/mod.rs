//! `casebook check`: verifies cases without writing a site.

mod bundle;
pub mod record;
mod repeat;
mod tables;

use std::sync::Arc;

use serde_json::json;

use super::tally::{self, Tally};
use super::verifying::{self, OnLoadErrors};
use crate::archive::{Archive, CaseSelector, Scope, View};
use crate::cli::{self, Format};
use crate::members::Membership;
use crate::model::words::count;
use crate::model::{Edition, Evidence, Kind, Problem, Problems, Result, Stages};
use crate::render::{self, Renderer};
use crate::site::{LockScope, Site};
use crate::verify::Verifier;
use crate::{console, load};
use record::JsonRecords;

pub fn run(site: &Site, args: &cli::Check) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let names: Vec<_> =
        args.cases.iter().map(|given| CaseSelector::find(given, site)).collect::<Result<_>>()?;
    let membership = Membership::load(site, Edition::Public)?;
    membership.notice().into_iter().for_each(console::notice);
    let mut problems = Problems::default();
    if args.record {
        let _lock = site.lock(LockScope::Content)?;
        let (mut archive, _) = open(site, &verifier, &names);
        let json_records = if names.is_empty() { JsonRecords::Skip } else { JsonRecords::Rewrite };
        problems = record::save(&mut archive, json_records)?;
    }
    let (mut archive, unmatched) = open(site, &verifier, &names);
    problems.extend(unmatched);
    verifying::verify(&mut archive, Edition::Member, OnLoadErrors::Continue);
    // If a case could not be recorded, report why, and not that its old runs are stale.
    let failed_ids: Vec<_> = problems.0.iter().filter_map(|problem| problem.case.clone()).collect();
    let errors = archive.view(Edition::Member).errors;
    let is_superseded =
        |case: &Option<Box<str>>| case.as_ref().is_some_and(|id| failed_ids.contains(id));
    problems.extend(errors.iter().filter(|problem| !is_superseded(&problem.case)).cloned());
    problems.extend(archive.leaks().errors.iter().cloned());
    problems.extend(archive.warnings());
    if names.is_empty() {
        let public = archive.view(Edition::Public);
        problems.extend(verifying::scan_site_files(site, &archive, &public));
        problems.extend(broken_note_links(site, &public));
    }
    if let Some(times) = args.repeat {
        problems.extend(repeat::find_flaky(&archive, times)?);
    }
    if args.bundle {
        problems.extend(bundle::check(site, &archive));
    }
    let (errors, warnings) = problems.into_iter().partition(Problem::is_error);
    let problems = Problems(errors);
    let is_single_case = matches!(names[..], [CaseSelector::Id(_)])
        || (!names.is_empty() && archive.entries().len() == 1);
    let tables = if is_single_case || args.bundle { first_evidence(&archive) } else { None };
    let tables: Vec<_> = tables.iter().flat_map(Stages::iter).collect();

    match args.format {
        Format::Text => {
            tables.iter().copied().for_each(tables::print);
            console::report(&warnings);
            let cases = count(archive.entries().len(), "case");
            console::say(format!("Checked {cases}: {}", count(problems.0.len(), "problem")));
            tally::report(&archive);
            if args.bundle {
                bundle::print_verdict(&problems);
            }
            problems.or(())
        }
        Format::Json => {
            print_json(&archive, &problems, &warnings, &tables);
            // The JSON holds the problems, so only the exit status is left to set.
            problems.or(()).map_err(|_| Problems::default())
        }
    }
}

/// Opens the named cases, or all if there are no names. Also reports the names that match none.
fn open(site: &Site, verifier: &Arc<Verifier>, names: &[CaseSelector]) -> (Archive, Problems) {
    if names.is_empty() {
        return (Archive::open(site, verifier.clone(), Scope::All), Problems::default());
    }
    let mut archive = Archive::open(site, verifier.clone(), Scope::Named);
    let unmatched = archive.narrow(names);
    (archive, unmatched)
}

/// Returns the broken links in the cases' notes. Errors in the theme are left for `build`.
fn broken_note_links(site: &Site, public: &View) -> Vec<Problem> {
    let has_links = public.catalog.cases().any(|case| case.owns_note_links());
    let options = render::Options { search: true, ..render::Options::default() };
    if has_links && let Ok(renderer) = Renderer::new(site, &options) {
        return renderer.broken_note_links(public.catalog.cases(), public);
    }
    Vec::new()
}

/// Runs the stages of the first case that loads.
fn first_evidence(archive: &Archive) -> Option<Stages<Evidence>> {
    let case = archive.entries().iter().find_map(|entry| load::case_if_valid(entry).ok()?)?;
    archive.verifier().gather(&[&case]).pop()?.ok()
}

fn print_json(archive: &Archive, problems: &Problems, warnings: &[Problem], tables: &[&Evidence]) {
    let python = archive.verifier().python();
    let flaky = problems.0.iter().filter(|problem| problem.kind == Kind::Flaky);
    console::emit_json(&json!({
        "ok": problems.is_empty(),
        "cases": archive.entries().len(),
        "stages": Tally::new(archive),
        "interpreter": python.map(|python| &python.name),
        "programs_run": python.map_or(0, |python| python.runs()),
        "problems": problems.0,
        "warnings": warnings,
        "flaky": flaky.map(|problem| &problem.case).collect::<Vec<_>>(),
        "tables": tables.iter().copied().map(tables::to_json).collect::<Vec<_>>(),
    }));
}
