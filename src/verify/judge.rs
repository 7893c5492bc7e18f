//! The rules that evidence must meet: each witness agrees with itself and with the others, and the
//! case is sound.

use super::{Evidence, Observation, Run, Witness};
use crate::load::{Case, Stage};
use crate::problem::{Problem, clip, count};
use crate::value::Value;

const VALUE_WIDTH: usize = 300;

pub fn judge(case: &Case, evidence: &[Evidence]) -> Vec<Problem> {
    let mut problems: Vec<_> =
        evidence.iter().filter_map(|stage| contradiction(case, stage)).collect();
    // Soundness means little while it is unsettled what the stages do.
    if problems.is_empty() {
        problems.extend(evidence.iter().filter_map(unsoundness));
        problems.extend(unshared_fixtures(evidence));
        problems.extend(miscount(case, evidence));
    }
    problems
}

/// Oddities that are no error, since a program's own verdict stands.
pub fn doubts(evidence: &[Evidence]) -> impl Iterator<Item = Problem> {
    evidence
        .iter()
        .filter(|stage| stage.others.is_empty() && stage.shown.0 == Witness::Recorded)
        .filter_map(|stage| {
            let is_odd = |row: &Observation| {
                row.passed && !row.actual.same(&row.expected) && !row.actual.equals(&row.expected)
            };
            let (at, row) = stage.run().table.iter().enumerate().find(|(_, row)| is_odd(row))?;
            let (name, actual, expected) =
                (stage.stage.name(), shown(&row.actual), shown(&row.expected));
            Some(Problem::new(format!(
                "stage {name}, {}: recorded as passed, though {actual} is not {expected}",
                fixture(at, row)
            )))
        })
}

fn contradiction(case: &Case, evidence: &Evidence) -> Option<Problem> {
    let (shown, run) = &evidence.shown;
    let cause = (evidence.others.iter())
        .find_map(|(witness, other)| {
            // A solver answers in lists, so it cannot tell how a program's answer compares to a tuple.
            let cause = difference(
                (witness.subject(), other),
                (shown.subject(), run),
                *witness == Witness::Solver,
            )?;
            Some(
                cause
                    + &other_python(case, evidence)
                        .filter(|_| *witness == Witness::Program)
                        .unwrap_or_default(),
            )
        })
        .or_else(|| {
            evidence.witnesses().find_map(|(witness, run)| inconsistency(witness.subject(), run))
        })
        .or_else(|| against_stdout(case, evidence))?;
    let problem = Problem::new(format!("stage {}{cause}", evidence.stage.name()));
    Some(problem.remedy("correct the source or its fixtures, or record the stage again"))
}

/// The likeliest reason for a program to disagree with its own recording.
fn other_python(case: &Case, evidence: &Evidence) -> Option<String> {
    fn version(name: &str) -> &str {
        name.rsplit(' ').next().unwrap_or(name)
    }
    let now = version(evidence.of(Witness::Program)?.by.as_deref()?);
    let then = version(
        evidence
            .of(Witness::Recorded)?
            .by
            .as_deref()
            .or(case.record.get("provenance").and_then(|made| made.text("python")))?,
    );
    (now != then).then(|| {
        format!(
            " (the recording was made by another Python version: {}, and this is {now})",
            clip(then, 40)
        )
    })
}

fn inconsistency(subject: &str, run: &Run) -> Option<String> {
    let outcome = match run.mishap() {
        Some(_) => "has no checks".into(),
        None => format!("passes {} of {}", run.passes(), count(run.table.len(), "check")),
    };
    if let Some(verdict) = run.verdict.filter(|verdict| *verdict != run.passed()) {
        return Some(format!(": {subject} says `passed` is {verdict}, but {outcome}"));
    }
    let code =
        run.exit_code.filter(|code| run.mishap().is_none() && (*code == 0) != run.passed())?;
    Some(format!(": {subject} has `exit_code` {code}, but {outcome}"))
}

fn against_stdout(case: &Case, evidence: &Evidence) -> Option<String> {
    let recorded = evidence.of(Witness::Recorded)?;
    let stdout = case.record.get("verification")?.get(evidence.stage.name())?.text("stdout")?;
    if stdout.trim().is_empty() {
        return None;
    }
    let printed = Run::of_stdout(stdout).unwrap_or_default();
    let subject = "the recording's `stdout`";
    difference((subject, &printed), ("its `observations`", recorded), false)
        .or_else(|| inconsistency(subject, &printed))
}

/// The first thing on which two runs differ, with both values.
pub fn difference(
    (first, a): (&str, &Run),
    (second, b): (&str, &Run),
    blind_to_tuples: bool,
) -> Option<String> {
    for (at, (x, y)) in a.table.iter().zip(&b.table).enumerate() {
        let cells = [
            ("label", &x.check, &y.check),
            ("actual", &x.actual, &y.actual),
            ("expected", &x.expected, &y.expected),
        ];
        if let Some((cell, p, q)) = cells.into_iter().find(|(_, p, q)| !p.same(q)) {
            return Some(format!(
                ", {}: {first} has {cell} {}, but {second} has {}",
                fixture(at, y),
                shown(p),
                shown(q)
            ));
        }
        if x.passed != y.passed
            && !(blind_to_tuples && x.expected.holds(|value| matches!(value, Value::Tuple(_))))
        {
            return Some(format!(
                ", {}: {first} has `passed` {}, but {second} has {}",
                fixture(at, y),
                x.passed,
                y.passed
            ));
        }
    }
    let extent = |run: &Run| match run.mishap() {
        Some(mishap) => format!("no table (it {mishap}{})", last_words(run)),
        None => count(run.table.len(), "check"),
    };
    // Tracebacks differ between Python versions, and a foreign recording does not name its limit.
    let crash_differently = a.table.is_empty()
        && ((b.limit.is_some() && a.limit.is_none())
            || exception(a).zip(exception(b)).is_some_and(|(a, b)| a != b));
    (a.table.len() != b.table.len() || crash_differently)
        .then(|| format!(": {first} has {}, but {second} has {}", extent(a), extent(b)))
}

fn unsoundness(evidence: &Evidence) -> Option<Problem> {
    let (run, name) = (evidence.run(), evidence.stage.name());
    if evidence.stage != Stage::Fixed {
        let subject = evidence.stage.heading().to_lowercase();
        return run.passed().then(|| {
            Problem::new(format!("stage {name}: {subject} passes every check"))
                .remedy("add a fixture that exposes its fault")
        });
    }
    let cause = match (run.mishap(), run.table.iter().enumerate().find(|(_, row)| !row.passed)) {
        (Some(mishap), _) => format!("{mishap}{}", last_words(run)),
        (_, Some((at, row))) => {
            format!(
                "fails {}: it gives {}, expected {}",
                fixture(at, row),
                shown(&row.actual),
                shown(&row.expected)
            )
        }
        _ => return None,
    };
    Some(
        Problem::new(format!("stage {name}: the repair {cause}"))
            .remedy("correct the repair, or the fixture's expected value"),
    )
}

fn unshared_fixtures(evidence: &[Evidence]) -> Option<Problem> {
    let mut with_tables = evidence.iter().filter(|stage| stage.run().mishap().is_none());
    let first = with_tables.next()?;
    let cause = with_tables.find_map(|other| {
        let (a, b) = (&first.run().table, &other.run().table);
        let (name, other_name) = (first.stage.name(), other.stage.name());
        let differs = |(_, (x, y)): &(usize, (&Observation, &Observation))| {
            !x.check.same(&y.check) || !x.expected.same(&y.expected)
        };
        match a.iter().zip(b).enumerate().find(differs) {
            Some((at, (x, y))) => Some(format!(
                "stage {name} has {} expecting {}, but stage {other_name} has {} expecting {}",
                fixture(at, x),
                shown(&x.expected),
                fixture(at, y),
                shown(&y.expected)
            )),
            None => (a.len() != b.len()).then(|| {
                format!(
                    "stage {name} has {}, but stage {other_name} has {}",
                    count(a.len(), "check"),
                    b.len()
                )
            }),
        }
    })?;
    Some(Problem::new(cause).remedy("run every stage on the same fixtures"))
}

fn miscount(case: &Case, evidence: &[Evidence]) -> Option<Problem> {
    let claimed = case.record.get("checks")?.as_int()?;
    let stage = evidence.iter().find(|stage| stage.run().mishap().is_none())?;
    let found = stage.run().table.len();
    (usize::try_from(claimed) != Ok(found)).then(|| {
        Problem::new(format!(
            "`checks` is {claimed}, but stage {} has {}",
            stage.stage.name(),
            count(found, "check")
        ))
        .remedy("correct `checks`, or leave it out")
    })
}

fn fixture(at: usize, row: &Observation) -> String {
    format!("fixture {} {}", at + 1, clip(&row.check.to_string(), 80))
}

fn shown(value: &Value) -> String {
    clip(&value.to_string(), VALUE_WIDTH)
}

/// The type of the exception that ended a run.
fn exception(run: &Run) -> Option<&str> {
    let name = run.stderr.trim_end().lines().next_back()?.split(':').next()?.rsplit('.').next()?;
    (name.ends_with("Error") && !name.contains(' ')).then_some(name)
}

fn last_words(run: &Run) -> String {
    run.stderr
        .trim_end()
        .lines()
        .next_back()
        .map(|line| format!(": {}", clip(line, VALUE_WIDTH)))
        .unwrap_or_default()
}
