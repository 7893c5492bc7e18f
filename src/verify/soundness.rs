//! A sound case fails, fails and passes, on the same fixtures.

use super::quote;
use crate::model::words::count;
use crate::model::{Case, Evidence, Kind, Observation, Problem, Stages, Witness};

pub fn faults(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut faults: Vec<_> = evidence.failing().into_iter().filter_map(fails_nothing).collect();
    faults.extend(evidence.fixed.as_ref().and_then(repair_fails));

    let mut with_tables = evidence.iter().filter(|stage| stage.run().mishap().is_none());
    if let Some(first) = with_tables.next() {
        faults.extend(with_tables.find_map(|other| unshared_fixtures(first, other)));
        faults.extend(miscount(case, first));
    }
    faults
}

/// Oddities that are no error, since a program's own verdict stands.
pub fn doubts(evidence: &Stages<Evidence>) -> impl Iterator<Item = Problem> {
    let only_recorded = evidence.iter().filter(|stage| stage.witnesses().eq([Witness::Recorded]));
    only_recorded.filter_map(|evidence| {
        let is_odd = |row: &Observation| {
            row.passed && !row.actual.same(&row.expected) && !row.actual.equals(&row.expected)
        };
        let (at, row) = evidence.run().table.iter().enumerate().find(|(_, row)| is_odd(row))?;
        let message = format!(
            "stage {}, {}: recorded as passed, though {} is not {}",
            evidence.stage,
            quote::fixture(at, &row.check),
            quote::value(&row.actual),
            quote::value(&row.expected)
        );
        Some(Problem::warning(Kind::Unsound, message).stage(evidence.stage))
    })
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

fn repair_fails(evidence: &Evidence) -> Option<Problem> {
    let run = evidence.run();
    let first_failure = || {
        let (at, row) = run.table.iter().enumerate().find(|(_, row)| !row.passed)?;
        let (actual, expected) = (quote::value(&row.actual), quote::value(&row.expected));
        let fixture = quote::fixture(at, &row.check);
        Some(format!("fails {fixture}: it gives {actual}, expected {expected}"))
    };
    let cause = quote::mishap(run).or_else(first_failure)?;
    let problem = unsound(evidence, format!("stage {}: the repair {cause}", evidence.stage));
    Some(problem.remedy("correct the repair, or the fixture's expected value"))
}

fn unshared_fixtures(earlier: &Evidence, later: &Evidence) -> Option<Problem> {
    let (ours, theirs) = (&earlier.run().table, &later.run().table);
    let asks_the_same = |(a, b): (&Observation, &Observation)| {
        a.check.same(&b.check) && a.expected.same(&b.expected)
    };
    let question = |table: &[Observation], at: usize| {
        let row = &table[at];
        format!("{} expecting {}", quote::fixture(at, &row.check), quote::value(&row.expected))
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
