//! Checks that a case's first two stages fail and its repair passes, all on the same fixtures.

use super::quote;
use super::reachability::author_line;
use crate::model::traceback::{Traceback, exception_type};
use crate::model::words::count;
use crate::model::{
    Call, Case, Evidence, FaultyPart, Fixture, Implementation, Kind, Observation, Problem, Stages,
    Value,
};

pub fn check(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut problems: Vec<_> = evidence.failing().filter_map(passes_every_check).collect();
    problems.extend(evidence.fixed.as_ref().and_then(|fixed| repair_fails(case, fixed)));

    let mut with_tables = evidence.iter().filter(|stage| !stage.run().table.is_empty());
    if let Some(first) = with_tables.next() {
        problems.extend(with_tables.find_map(|other| fixtures_differ(first, other)));
        problems.extend(wrong_check_count(case, first));
    }
    if let Some(listed) = &case.listed_fixtures {
        let mut stages = case.stages.iter().zip(evidence.iter());
        problems.extend(stages.find_map(|(stage, seen)| fixtures_outdated(listed, stage, seen)));
    }
    problems
}

fn unsound(evidence: &Evidence, message: String) -> Problem {
    Problem::error(Kind::Unsound, message).stage(evidence.stage)
}

fn passes_every_check(evidence: &Evidence) -> Option<Problem> {
    evidence.run().passed().then(|| {
        let (stage, subject) = (evidence.stage, evidence.stage.heading().to_lowercase());
        unsound(evidence, format!("stage {stage}: {subject} passes every check"))
            .remedy("add a fixture that exposes its fault")
    })
}

/// Reports a failing repair, at the line that raised or at the fixture with a wrong answer.
fn repair_fails(case: &Case, evidence: &Evidence) -> Option<Problem> {
    let (repair, run) = (case.stages.fixed.as_ref()?, evidence.run());
    let error =
        |cause: String| unsound(evidence, format!("stage {}: the repair {cause}", evidence.stage));
    let mut tracebacks = Traceback::split(&evidence.diagnostic_run().stderr);
    if let Some(cause) = quote::why_no_table(run) {
        let line = tracebacks.last().and_then(|last| author_line(repair, &last));
        return Some(error(cause).in_program(&repair.source, line).remedy("correct the repair"));
    }
    let (at, row) = run.table.iter().enumerate().find(|(_, row)| !row.passed)?;
    let (fixture, expected) = (quote::fixture(at, &row.check), quote::cell(&row.expected));
    let input = repair.fixtures.as_ref().and_then(|all| all.get(at)).map(|own| &own.input);
    let remedy = match (input, repair.runner.as_ref().map(|settings| settings.call)) {
        (Some(Value::Doctest(_)), _) => {
            "correct the repair or the example, which can use the stage's names without importing them"
        }
        (Some(Value::Tuple(_)), Some(Call::Whole)) => {
            "correct the repair, or the fixture's expected value; if its input stands for several arguments, set call = \"spread\" in case.md"
        }
        _ => "correct the repair, or the fixture's expected value",
    };

    let matches_row = |traceback: &Traceback| {
        let kind = exception_type(traceback.exception()).filter(|_| !traceback.frames.is_empty());
        row.actual.json.as_str().zip(kind).is_some_and(|(actual, kind)| actual.contains(kind))
    };
    if let Some(traceback) = tracebacks.find(matches_row) {
        let raised = quote::text(traceback.exception());
        let problem = error(format!("fails {fixture}: it raises {raised}, expected {expected}"));
        let line = author_line(repair, &traceback);
        return Some(problem.in_program(&repair.source, line).remedy(remedy));
    }
    let why = row.explanation().map(|why| format!(". {}", quote::text(&why))).unwrap_or_default();
    let actual = quote::cell(&row.actual);
    let variant = case.fields.variant.and_then(|number| usize::try_from(number).ok());
    let variant = variant.unwrap_or(1).saturating_sub(1);
    let problem = error(format!("fails {fixture}: it gives {actual}, expected {expected}{why}"));
    Some(problem.about(FaultyPart::Expected { variant, at }).remedy(remedy))
}

fn fixtures_differ(earlier: &Evidence, later: &Evidence) -> Option<Problem> {
    let (ours, theirs) = (&earlier.run().table, &later.run().table);
    let is_shared = |(a, b): (&Observation, &Observation)| {
        a.check.same(&b.check) && a.expected.json.same(&b.expected.json)
    };
    let describe = |at: usize, row: &Observation| {
        format!("{} expecting {}", quote::fixture(at, &row.check), quote::cell(&row.expected))
    };
    let (one, other) = match ours.iter().zip(theirs.iter()).position(|rows| !is_shared(rows)) {
        Some(at) => (describe(at, &ours[at]), describe(at, &theirs[at])),
        None if ours.len() == theirs.len() => return None,
        None => (count(ours.len(), "check"), theirs.len().to_string()),
    };
    let message =
        format!("stage {} has {one}, but stage {} has {other}", earlier.stage, later.stage);
    Some(unsound(later, message).remedy("run every stage on the same fixtures"))
}

fn wrong_check_count(case: &Case, evidence: &Evidence) -> Option<Problem> {
    let (claimed, found) = (case.fields.checks?, evidence.run().table.len());
    (usize::try_from(claimed) != Ok(found)).then(|| {
        let found = count(found, "check");
        let message = format!("`checks` is {claimed}, but stage {} has {found}", evidence.stage);
        unsound(evidence, message).remedy("correct `checks`, or leave it out")
    })
}

/// Reports the first difference between a record's `fixtures` and those that a stage runs.
fn fixtures_outdated(
    listed: &[Fixture],
    implementation: &Implementation,
    evidence: &Evidence,
) -> Option<Problem> {
    let (stage, table) = (evidence.stage, &evidence.run().table);
    let written =
        implementation.written_fixtures().filter(|_| implementation.outline.call_style.is_some());
    let mismatch = |(at, fixture): (usize, &Fixture)| {
        let other_input = written.as_ref().and_then(|written| written.get(at)).filter(|own| {
            !own.input.same(&fixture.input) && !own.input.could_print_as(&fixture.input)
        });
        let contrast = match (other_input, table.get(at)) {
            (Some(own), _) => {
                let (given, ran) = (quote::value(&fixture.input), quote::value(&own.input));
                format!("the input {given}, but stage {stage} runs {ran}")
            }
            (None, Some(row)) if !row.matches_fixture(fixture) => {
                let (given, asked) = (quote::value(&fixture.expected), quote::cell(&row.expected));
                let checked = quote::fixture(at, &row.check);
                format!(
                    "the expected value {given}, but stage {stage} has {checked} expecting {asked}"
                )
            }
            _ => return None,
        };
        Some(format!("{} in `fixtures` has {contrast}", quote::fixture(at, &fixture.label)))
    };
    let other_length = || {
        let (given, ran) = (count(listed.len(), "fixture"), table.len());
        (ran != 0 && ran != listed.len())
            .then(|| format!("`fixtures` has {given}, but stage {stage} runs {ran}"))
    };
    let message = listed.iter().enumerate().find_map(mismatch).or_else(other_length)?;
    let remedy = "make `fixtures` what the programs run, or leave it out";
    Some(unsound(evidence, message).remedy(remedy))
}
