//! `casebook check`: verifying, with no site written.

mod record;
mod repeat;
mod tables;

use std::collections::BTreeSet;

use serde_json::json;

use super::tally::{self, Tally};
use crate::archive::{Archive, Scope};
use crate::cli::{self, Format};
use crate::model::words::count;
use crate::model::{Edition, Evidence, Kind, Problems, Stages};
use crate::site::Site;
use crate::{console, load};

pub fn run(site: &Site, args: &cli::Check) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let ids: BTreeSet<_> = args.ids.iter().cloned().collect();
    if args.record {
        for path in record::save(site, &verifier, &ids)? {
            console::notice(format!("recorded {}", path.display()));
        }
    }
    let scope = if ids.is_empty() { Scope::All } else { Scope::Only(ids.clone()) };
    let mut archive = Archive::open(site, verifier, scope);
    let mut problems = if ids.is_empty() { Problems::default() } else { archive.narrow(&ids) };
    problems.extend(archive.view(Edition::Member).errors.iter().cloned());
    if let Some(times) = args.repeat {
        problems.extend(repeat::flaky(&archive, times)?);
    }
    let tables = if ids.len() == 1 { first_evidence(&archive) } else { None };
    let tables: Vec<_> = tables.iter().flat_map(Stages::iter).collect();

    match args.format {
        Format::Text => {
            print_text(&archive, &problems, &tables);
            problems.or(())
        }
        Format::Json => {
            print_json(&archive, &problems, &tables);
            // They have been told, and only the exit status is left.
            problems.or(()).map_err(|_| Problems::default())
        }
    }
}

fn first_evidence(archive: &Archive) -> Option<Stages<Evidence>> {
    let case = archive.entries().iter().find_map(|entry| load::case_at(entry).ok())?;
    archive.verifier().gather(&case).ok()
}

fn print_text(archive: &Archive, problems: &Problems, tables: &[&Evidence]) {
    tables.iter().copied().for_each(tables::print);
    console::report(&archive.warnings());
    let cases = count(archive.entries().len(), "case");
    console::say(format!("Checked {cases}: {}", count(problems.0.len(), "problem")));
    tally::report(archive);
}

fn print_json(archive: &Archive, problems: &Problems, tables: &[&Evidence]) {
    let python = archive.verifier().python();
    let flaky = problems.0.iter().filter(|problem| problem.kind == Kind::Flaky);
    console::emit_json(&json!({
        "ok": problems.is_empty(),
        "cases": archive.entries().len(),
        "stages": Tally::new(archive),
        "interpreter": python.map(|python| &python.name),
        "programs_run": python.map_or(0, |python| python.runs()),
        "problems": problems.0,
        "warnings": archive.warnings(),
        "flaky": flaky.map(|problem| &problem.case).collect::<Vec<_>>(),
        "tables": tables.iter().copied().map(tables::to_json).collect::<Vec<_>>(),
    }));
}
