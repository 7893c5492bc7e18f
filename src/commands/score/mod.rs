//! `casebook score`: someone's own `solve` against all the fixtures of a mechanism.
//!
//! Only the `broken` stage and the fixtures are consulted, so there is no repair here to give away.

mod report;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::archive::Archive;
use crate::cli::{self, Format};
use crate::load::{self, python};
use crate::model::{Answer, Case, Entry, Kind, Language, Problem, Problems, Result, Stage, Table};
use crate::site::Site;
use crate::system::files;
use crate::verify::python::Python;
use crate::{console, solvers, verify};
use report::{Change, Check, Report};

pub fn run(site: &Site, args: &cli::Score) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let python = verifier.require_python("score")?;
    let candidate = read_candidate(&args.candidate)?;
    let archive = Archive::unverified(site);
    let entry = archive.entry(&args.id)?;
    // The problems themselves might quote the repair.
    let case = load::case_at(entry).map_err(|_| {
        let problem = Problem::error(Kind::Shape, "the case does not load");
        entry.blame(problem.remedy("`casebook check` says why"))
    })?;
    let tables = tables_by_variant(&archive, entry, &case)?;

    let trial = Trial { python, case: &case, candidate: &candidate };
    let scored = tables.par_iter().map(|(variant, table)| trial.score(*variant, table));
    let checks = scored.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let report = Report::new(&case.id, tables.len(), checks);
    match args.format {
        Format::Text => report.print(),
        Format::Json => console::emit_json(&report),
    }
    if report.full_repair { Ok(()) } else { Err(Problems::default()) }
}

fn read_candidate(path: &Path) -> Result<String> {
    let source = files::read_text(path)?;
    python::with_module(&source, |parsed| python::check_syntax(parsed, &source))
        .map_err(|problem| problem.file(path))?;
    Ok(source)
}

/// The mechanism's fixtures: those in the case's own program, then its siblings'.
fn tables_by_variant(
    archive: &Archive,
    entry: &Entry,
    case: &Case,
) -> Result<BTreeMap<usize, Table>> {
    let in_program = case.stages.broken.outline.tables.as_deref().unwrap_or_default();
    let mut tables: BTreeMap<_, _> = (1..).zip(in_program.iter().cloned()).collect();
    let family = entry.finding.family();
    let siblings = archive.entries().iter().filter(|other| other.finding.family() == family);
    for (position, sibling) in (1..).zip(siblings.filter_map(|entry| load::case_at(entry).ok())) {
        let broken = sibling.stages.broken;
        let stated = sibling.fields.variant.and_then(|variant| usize::try_from(variant).ok());
        let variant = broken.outline.variant.or(stated).unwrap_or(position);
        tables.extend(broken.fixtures.map(|table| (variant, table)));
    }
    if tables.values().all(|table| table.is_empty()) {
        let message = "its fixtures are not known: the program has no `fixtures` literal, and the record no `fixtures`";
        return Err(entry.blame(Problem::error(Kind::NoEvidence, message)));
    }
    Ok(tables)
}

struct Trial<'t> {
    python: &'t Python,
    case: &'t Case,
    candidate: &'t str,
}

impl Trial<'_> {
    fn score(&self, variant: usize, table: &Table) -> Result<Vec<Check>> {
        let before = self.failure_answers(table)?;
        let after = self.answers(self.candidate, table)?;
        let mut checks = Vec::new();
        for (fixture, (before, after)) in table.iter().zip(before.iter().zip(&after)) {
            checks.push(Check {
                variant,
                position: checks.len() + 1,
                check: fixture.label.to_label(),
                change: match (before.meets(fixture), after.meets(fixture)) {
                    (false, true) => Change::Mended,
                    (true, false) => Change::Broke,
                    (false, false) => Change::StillFailing,
                    (true, true) => Change::StillPassing,
                },
                actual: after.to_string(),
                expected: fixture.expected.to_string(),
            });
        }
        Ok(checks)
    }

    fn failure_answers(&self, table: &Table) -> Result<Vec<Answer>> {
        let broken = &self.case.stages.broken;
        match (broken.language, self.case.solver.and_then(solvers::named)) {
            (Language::Python, _) => self.answers(&broken.source, table),
            (Language::Rust, Some(solver)) => {
                let run = verify::solve(solver, Stage::Broken, table)?;
                Ok(run.table.iter().map(|row| Answer::Returned(row.actual.clone())).collect())
            }
            (Language::Rust, None) => Err(Problem::error(
                Kind::NoEvidence,
                "its failure is not Python and has no solver, so there is no baseline",
            )),
        }
    }

    fn answers(&self, source: &str, table: &Table) -> Result<Vec<Answer>> {
        let inputs: Vec<_> = table.iter().map(|fixture| fixture.input.clone()).collect();
        self.python.call(source, self.case.call, &inputs)
    }
}
