//! A sound case fails, fails and passes, on the same fixtures.

use super::{quote, reach};
use crate::model::traceback::{Traceback, exception_type};
use crate::model::words::count;
use crate::model::{
    Case, Evidence, Fixture, Implementation, Kind, Observation, Part, Problem, Stages,
};

pub fn faults(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut faults: Vec<_> = evidence.failing().into_iter().filter_map(fails_nothing).collect();
    faults.extend(evidence.fixed.as_ref().and_then(|fixed| repair_fails(case, fixed)));

    let mut with_tables = evidence.iter().filter(|stage| stage.run().mishap().is_none());
    if let Some(first) = with_tables.next() {
        faults.extend(with_tables.find_map(|other| unshared_fixtures(first, other)));
        faults.extend(miscount(case, first));
    }
    if let Some(listed) = &case.listed_fixtures {
        let mut stages = case.stages.iter().zip(evidence.iter());
        faults
            .extend(stages.find_map(|(stage, evidence)| drifted_fixtures(listed, stage, evidence)));
    }
    faults
}

fn unsound(evidence: &Evidence, message: String) -> Problem {
    Problem::error(Kind::Unsound, message).stage(evidence.stage)
}

fn fails_nothing(evidence: &Evidence) -> Option<Problem> {
    evidence.run().passed().then(|| {
        let (stage, subject) = (evidence.stage, evidence.stage.heading().to_lowercase());
        unsound(evidence, format!("stage {stage}: {subject} passes every check"))
            .remedy("add a fixture that exposes its fault")
    })
}

/// An exception is blamed on the line that raised it, and a wrong answer on its fixture.
fn repair_fails(case: &Case, evidence: &Evidence) -> Option<Problem> {
    let (repair, run) = (case.stages.fixed.as_ref()?, evidence.run());
    let fault =
        |cause: String| unsound(evidence, format!("stage {}: the repair {cause}", evidence.stage));
    let mut tracebacks = Traceback::split(&evidence.latest().stderr);
    if let Some(mishap) = quote::mishap(run) {
        let line = tracebacks.last().and_then(|traceback| reach::own_line(repair, &traceback));
        return Some(fault(mishap).in_program(&repair.source, line).remedy("correct the repair"));
    }
    let (at, row) = run.table.iter().enumerate().find(|(_, row)| !row.passed)?;
    let (fixture, expected) = (quote::fixture(at, &row.check), quote::cell(&row.expected));
    let remedy = "correct the repair, or the fixture's expected value";

    let is_its_own = |traceback: &Traceback| {
        let kind = exception_type(traceback.exception()).filter(|_| !traceback.frames.is_empty());
        row.actual.json.as_str().zip(kind).is_some_and(|(actual, kind)| actual.contains(kind))
    };
    if let Some(traceback) = tracebacks.find(is_its_own) {
        let raised = quote::text(traceback.exception());
        let problem = fault(format!("fails {fixture}: it raises {raised}, expected {expected}"));
        return Some(
            problem.in_program(&repair.source, reach::own_line(repair, &traceback)).remedy(remedy),
        );
    }
    let why = row.explanation().map(|why| format!(". {}", quote::text(&why))).unwrap_or_default();
    let actual = quote::cell(&row.actual);
    let variant = case
        .fields
        .variant
        .and_then(|number| usize::try_from(number).ok()?.checked_sub(1))
        .unwrap_or(0);
    let problem = fault(format!("fails {fixture}: it gives {actual}, expected {expected}{why}"));
    Some(problem.about(Part::Expected { variant, at }).remedy(remedy))
}

fn unshared_fixtures(earlier: &Evidence, later: &Evidence) -> Option<Problem> {
    let (ours, theirs) = (&earlier.run().table, &later.run().table);
    let asks_the_same = |(a, b): (&Observation, &Observation)| {
        a.check.same(&b.check) && a.expected.json.same(&b.expected.json)
    };
    let question = |table: &[Observation], at: usize| {
        let row = &table[at];
        format!("{} expecting {}", quote::fixture(at, &row.check), quote::cell(&row.expected))
    };
    let (one, other) = match ours.iter().zip(theirs.iter()).position(|rows| !asks_the_same(rows)) {
        Some(at) => (question(ours, at), question(theirs, at)),
        None if ours.len() == theirs.len() => return None,
        None => (count(ours.len(), "check"), theirs.len().to_string()),
    };
    let message =
        format!("stage {} has {one}, but stage {} has {other}", earlier.stage, later.stage);
    Some(unsound(later, message).remedy("run every stage on the same fixtures"))
}

fn miscount(case: &Case, evidence: &Evidence) -> Option<Problem> {
    let (claimed, found) = (case.fields.checks?, evidence.run().table.len());
    (usize::try_from(claimed) != Ok(found)).then(|| {
        let found = count(found, "check");
        unsound(
            evidence,
            format!("`checks` is {claimed}, but stage {} has {found}", evidence.stage),
        )
        .remedy("correct `checks`, or leave it out")
    })
}

/// A record's `fixtures` must be those that its programs run.
fn drifted_fixtures(
    listed: &[Fixture],
    implementation: &Implementation,
    evidence: &Evidence,
) -> Option<Problem> {
    let (stage, table) = (evidence.stage, &evidence.run().table);
    let written =
        implementation.written_fixtures().filter(|_| implementation.outline.feed.is_some());
    let drift = |(at, fixture): (usize, &Fixture)| {
        let other_input = written.as_ref().and_then(|written| written.get(at)).filter(|own| {
            !own.input.same(&fixture.input) && !own.input.could_print_as(&fixture.input)
        });
        let contrast = match (other_input, table.get(at)) {
            (Some(own), _) => {
                let (given, ran) = (quote::value(&fixture.input), quote::value(&own.input));
                format!("the input {given}, but stage {stage} runs {ran}")
            }
            (None, Some(row)) if !row.asks(fixture) => {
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
    let message = listed.iter().enumerate().find_map(drift).or_else(other_length)?;
    Some(
        unsound(evidence, message).remedy("make `fixtures` what the programs run, or leave it out"),
    )
}
