//! `casebook score`: someone's own `solve` against all the fixtures of a mechanism.
//!
//! Only the `broken` stage and the fixtures are consulted, so there is no repair here to give away.

mod answers;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::check::no_such_case;
use crate::cli::{self, Format};
use crate::load::fixtures::Table;
use crate::load::{Case, Language, Stage, literal};
use crate::problem::{Problem, Problems, Result, clip, count};
use crate::site::Site;
use crate::survey::{Scope, Survey};
use crate::verify::python::Python;
use crate::{console, files, verify};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Mended,
    Broke,
    StillFailing,
    StillPassing,
}

#[derive(Serialize)]
struct Check {
    variant: usize,
    /// From 1.
    position: usize,
    check: String,
    change: Change,
    actual: String,
    expected: String,
}

#[derive(Serialize)]
struct Report {
    id: String,
    full_repair: bool,
    variants: usize,
    mended: usize,
    broke: usize,
    still_failing: usize,
    still_passing: usize,
    checks: Vec<Check>,
}

pub fn run(site: &Site, args: &cli::Score) -> Result<(), Problems> {
    let verifier = args.common.verifier(site)?;
    let python = verifier.require_python("score")?;
    let candidate = files::read_text(&args.candidate)?;
    literal::with_module(&candidate, |parsed| literal::syntax_error(parsed, &candidate))
        .map_err(|problem| problem.file(&args.candidate))?;
    let (case, tables) = mechanism(site, args)?;
    let broken = case
        .stage(Stage::Broken)
        .filter(|stage| stage.language == Language::Python)
        .map(|stage| &*stage.source);
    let solver = case.solver;

    let scored = tables.par_iter().map(|(variant, table)| {
        let before = match (broken, solver) {
            (Some(source), _) => {
                passes(&answers::of(python, source, table, spreads(broken))?, table)
            }
            (None, Some(solver)) => verify::solve(solver, Stage::Broken, table)?
                .table
                .iter()
                .map(|row| row.passed)
                .collect(),
            (None, None) => {
                return Err(Problem::new(
                    "its failure is not Python and has no solver, so there is no baseline",
                ));
            }
        };
        score(python, (&candidate, spreads(broken)), (*variant, table), &before)
    });
    let checks: Vec<_> = scored.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let total = |change| checks.iter().filter(|check| check.change == change).count();
    let [mended, broke, still_failing, still_passing] =
        [Change::Mended, Change::Broke, Change::StillFailing, Change::StillPassing].map(total);
    let (id, full_repair) = (case.id.to_string(), broke + still_failing == 0);
    let report = Report {
        id,
        full_repair,
        variants: tables.len(),
        mended,
        broke,
        still_failing,
        still_passing,
        checks,
    };
    match args.format {
        Format::Text => print(&report),
        Format::Json => console::emit_json(&report),
    }
    if full_repair { Ok(()) } else { Err(Problems::default()) }
}

/// The case, and its mechanism's fixtures by variant: those in its own program, then its siblings'.
fn mechanism(site: &Site, args: &cli::Score) -> Result<(Case, BTreeMap<usize, Table>)> {
    let survey = Survey::take(site, Scope::Nothing);
    let entry = survey
        .entries
        .iter()
        .find(|entry| entry.finding.id.as_ref() == Some(&args.id))
        .ok_or_else(|| no_such_case(&args.id))?;
    // The problems themselves might quote the repair.
    let case = entry.case().map_err(|_| {
        entry.blame(Problem::new("the case does not load").remedy("`casebook check` says why"))
    })?;
    let in_program = case
        .stage(Stage::Broken)
        .and_then(|stage| stage.outline()?.tables.clone())
        .unwrap_or_default();
    let mut tables: BTreeMap<_, _> = (1..).zip(in_program.iter().cloned()).collect();
    let family = entry.finding.claim.as_ref().map(|claim| &claim.family);
    let siblings = survey
        .entries
        .iter()
        .filter(|other| other.finding.claim.as_ref().map(|claim| &claim.family) == family);
    for (position, sibling) in (1..).zip(siblings.filter_map(|sibling| sibling.case().ok())) {
        let Some(stage) = sibling.stage(Stage::Broken) else { continue };
        let stated = sibling
            .record
            .get("variant")
            .and_then(|variant| usize::try_from(variant.as_int()?).ok());
        let variant =
            stage.outline().and_then(|outline| outline.variant).or(stated).unwrap_or(position);
        tables.extend(sibling.fixtures(stage).map(|table| (variant, table)));
    }
    if tables.values().all(|table| table.is_empty()) {
        return Err(entry.blame(Problem::new("its fixtures are not known: the program has no `fixtures` literal, and the record no `fixtures`")));
    }
    Ok((case, tables))
}

fn spreads(broken: Option<&str>) -> bool {
    broken.is_some_and(|source| source.contains("solve(*"))
}

fn passes(answers: &[answers::Answer], table: &Table) -> Vec<bool> {
    answers
        .iter()
        .zip(table.iter())
        .map(|(answer, fixture)| answer.as_ref().is_ok_and(|value| value.equals(&fixture.expected)))
        .collect()
}

fn score(
    python: &Python,
    (source, spreads): (&str, bool),
    (variant, table): (usize, &Table),
    before: &[bool],
) -> Result<Vec<Check>> {
    let answers = answers::of(python, source, table, spreads)?;
    let changes = before.iter().zip(passes(&answers, table)).map(|outcomes| match outcomes {
        (false, true) => Change::Mended,
        (true, false) => Change::Broke,
        (false, false) => Change::StillFailing,
        (true, true) => Change::StillPassing,
    });
    let rows = (1..).zip(table.iter()).zip(answers).zip(changes);
    Ok(rows
        .map(|(((position, fixture), answer), change)| Check {
            variant,
            position,
            check: fixture.label.to_label(),
            change,
            actual: answer.map_or_else(|mishap| mishap, |value| value.to_string()),
            expected: fixture.expected.to_string(),
        })
        .collect())
}

fn print(report: &Report) {
    for (change, heading) in [
        (Change::Mended, "Now passing"),
        (Change::Broke, "Newly broken"),
        (Change::StillFailing, "Still failing"),
    ] {
        for (at, check) in report.checks.iter().filter(|check| check.change == change).enumerate() {
            if at == 0 {
                console::say(format!("{heading}:"));
            }
            let values =
                format!(": {}, expected {}", clip(&check.actual, 200), clip(&check.expected, 200));
            let detail = if change == Change::Mended { "" } else { &values };
            console::say(format!(
                "  variant {}, fixture {} ({}){detail}",
                check.variant, check.position, check.check
            ));
        }
    }
    let Report { id, mended, broke, still_failing, .. } = report;
    let verdict = if report.full_repair { "a full repair" } else { "not a full repair" };
    let extent =
        format!("{} in {}", count(report.checks.len(), "check"), count(report.variants, "variant"));
    console::say(format!(
        "{id}: {verdict}. Of {extent}: {mended} mended, {broke} broken, {still_failing} still failing"
    ));
}
