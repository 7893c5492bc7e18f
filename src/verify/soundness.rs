//! A sound case fails, fails and passes, on the same fixtures.

use super::quote;
use crate::model::words::count;
use crate::model::{Case, Evidence, Fixture, Implementation, Kind, Observation, Problem, Stages};

pub fn faults(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut faults: Vec<_> = evidence.failing().into_iter().filter_map(fails_nothing).collect();
    faults.extend(evidence.fixed.as_ref().and_then(repair_fails));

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

fn repair_fails(evidence: &Evidence) -> Option<Problem> {
    let run = evidence.run();
    let first_failure = || {
        let (at, row) = run.table.iter().enumerate().find(|(_, row)| !row.passed)?;
        let (actual, expected) = (quote::cell(&row.actual), quote::cell(&row.expected));
        let fixture = quote::fixture(at, &row.check);
        let why =
            row.explanation().map(|why| format!(". {}", quote::text(&why))).unwrap_or_default();
        Some(format!("fails {fixture}: it gives {actual}, expected {expected}{why}"))
    };
    let cause = quote::mishap(run).or_else(first_failure)?;
    let problem = unsound(evidence, format!("stage {}: the repair {cause}", evidence.stage));
    Some(problem.remedy("correct the repair, or the fixture's expected value"))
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
    let written = implementation.outline.table().filter(|_| implementation.outline.feed.is_some());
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
