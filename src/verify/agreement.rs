//! Each witness of a stage must agree with itself, and with the others.

use std::fmt;

use super::quote;
use crate::load::python::literal;
use crate::model::words::{clip, count};
use crate::model::{
    Case, Evidence, Implementation, Kind, Limit, Observation, Problem, Run, Stage, Stages,
    Testimony, Value, Witness,
};

/// A run, and what to call it in a sentence.
#[derive(Clone, Copy)]
pub struct Account<'r> {
    pub subject: &'r str,
    pub witness: Witness,
    pub run: &'r Run,
}

impl<'r> From<&'r Testimony> for Account<'r> {
    fn from(Testimony { witness, run }: &'r Testimony) -> Self {
        let subject = match witness {
            Witness::Solver => "the solver",
            Witness::Program => "the program",
            Witness::Recorded => "the recording",
        };
        Self { subject, witness: *witness, run }
    }
}

pub struct Disagreement {
    /// Absent if it is about the runs as wholes.
    fixture: Option<String>,
    what: String,
}

impl Disagreement {
    pub fn in_stage(&self, stage: Stage) -> impl fmt::Display {
        match &self.fixture {
            Some(fixture) => format!("stage {stage}, {fixture}: {}", self.what),
            None => format!("stage {stage}: {}", self.what),
        }
    }

    fn overall(what: String) -> Self {
        Self { fixture: None, what }
    }
}

/// At most one per stage.
pub fn contradictions(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let contradiction = |(implementation, evidence): (&Implementation, &Evidence)| {
        let disagreement = between_witnesses(case, evidence)
            .or_else(|| evidence.testimonies().find_map(|seen| inconsistency(seen.into())))
            .or_else(|| against_stdout(implementation))?;
        let problem = Problem::error(Kind::Contradiction, disagreement.in_stage(evidence.stage));
        Some(
            problem
                .stage(evidence.stage)
                .remedy("correct the source or its fixtures, or record the case again with `casebook check --record ID`"),
        )
    };
    case.stages.iter().zip(evidence.iter()).filter_map(contradiction).collect()
}

fn between_witnesses(case: &Case, evidence: &Evidence) -> Option<Disagreement> {
    evidence.others.iter().find_map(|other| {
        let mut disagreement = difference(other.into(), (&evidence.shown).into())?;
        if other.witness == Witness::Program {
            disagreement.what.extend(other_python(case, evidence));
        }
        Some(disagreement)
    })
}

/// The likeliest reason for a program to disagree with its own recording.
fn other_python(case: &Case, evidence: &Evidence) -> Option<String> {
    fn version(name: &str) -> &str {
        name.rsplit(' ').next().unwrap_or(name)
    }
    let now = version(evidence.seen_by(Witness::Program)?.by.as_deref()?);
    let recorded_by = evidence.seen_by(Witness::Recorded)?.by.as_deref();
    let then = version(recorded_by.or(case.fields.provenance.python.as_deref())?);
    (now != then).then(|| {
        let then = clip(then, 40);
        format!(" (the recording was made by another Python version: {then}, and this is {now})")
    })
}

/// A run's verdict and exit code must follow from its table.
fn inconsistency(Account { subject, run, .. }: Account) -> Option<Disagreement> {
    let claim = match (run.verdict, run.exit_code) {
        (Some(verdict), _) if verdict != run.passed() => format!("says `passed` is {verdict}"),
        (_, Some(code)) if run.mishap().is_none() && (code == 0) != run.passed() => {
            format!("has `exit_code` {code}")
        }
        _ => return None,
    };
    let outcome = match run.mishap() {
        Some(_) => "has no checks".into(),
        None => format!("passes {} of {}", run.passes(), count(run.table.len(), "check")),
    };
    Some(Disagreement::overall(format!("{subject} {claim}, but {outcome}")))
}

fn against_stdout(implementation: &Implementation) -> Option<Disagreement> {
    let recording = implementation.recording.as_ref()?;
    let stdout = recording.stdout.as_deref().filter(|stdout| !stdout.trim().is_empty())?;
    let run = &Run::from_stdout(stdout).unwrap_or_default();
    let printed = Account { subject: "the recording's `stdout`", witness: Witness::Recorded, run };
    let listed = Account { subject: "its `observations`", run: &recording.run, ..printed };
    difference(printed, listed).or_else(|| inconsistency(printed))
}

/// The first thing on which two runs differ, with both values.
pub fn difference(first: Account, second: Account) -> Option<Disagreement> {
    let contrast = |one: String, other: String| {
        format!("{} has {one}, but {} has {other}", first.subject, second.subject)
    };
    for (at, (a, b)) in first.run.table.iter().zip(second.run.table.iter()).enumerate() {
        if let Some(cell) = differing_cell(a, b, first.witness) {
            let what = contrast(format!("{} {}", cell.name, cell.first), cell.second);
            return Some(Disagreement { fixture: Some(quote::fixture(at, &b.check)), what });
        }
    }
    let extent = |run: &Run| match quote::mishap(run) {
        Some(mishap) => format!("no table (it {mishap})"),
        None => count(run.table.len(), "check"),
    };
    let (a, b) = (first.run, second.run);
    (a.table.len() != b.table.len() || (a.table.is_empty() && crash_differently(a, b)))
        .then(|| Disagreement::overall(contrast(extent(a), extent(b))))
}

struct Cell {
    name: &'static str,
    first: String,
    second: String,
}

fn differing_cell(a: &Observation, b: &Observation, a_seen_by: Witness) -> Option<Cell> {
    // Whether a runaway call meets its time or its memory first depends on the machine.
    let both_ran_away = a.limit.is_some() && b.limit.is_some();
    let differing = |name, first: &Value, second: &Value| {
        (!first.same(second)).then(|| Cell {
            name,
            first: quote::value(first),
            second: quote::value(second),
        })
    };
    let in_values = differing("label", &a.check, &b.check)
        .or_else(|| differing("actual", &a.actual.json, &b.actual.json).filter(|_| !both_ran_away))
        .or_else(|| differing("expected", &a.expected.json, &b.expected.json));
    if in_values.is_some() {
        return in_values;
    }
    // A solver answers in lists, so it cannot tell how a program's answer compares to a tuple.
    let holds_tuple = |repr: &str| {
        literal::parse(repr).is_some_and(|real| real.holds(|part| matches!(part, Value::Tuple(_))))
    };
    let is_blind =
        || a_seen_by == Witness::Solver && a.expected.repr.as_deref().is_some_and(holds_tuple);
    (a.passed != b.passed && !is_blind()).then(|| Cell {
        name: "`passed`",
        first: a.passed.to_string(),
        second: b.passed.to_string(),
    })
}

/// Tracebacks differ between Python versions, and a foreign recording does not name its limit.
fn crash_differently(now: &Run, recorded: &Run) -> bool {
    match (now.exception(), recorded.exception()) {
        _ if recorded.limit.is_some() && now.limit.is_none() => true,
        (Some(now), Some(recorded)) => now != recorded,
        (None, Some(_)) => now.limit == Some(Limit::Time),
        (_, None) => false,
    }
}

/// Tells whether a program's run agrees with itself and with another witness's run.
pub fn is_confirmed_by(run: &Run, other: &Run) -> bool {
    let account = |run| Account { subject: "", witness: Witness::Program, run };
    difference(account(run), account(other)).or_else(|| inconsistency(account(run))).is_none()
}

/// Tells whether a run has a time-out that the stage's recording lacks. A busy machine may be to blame.
pub fn is_unrecorded_time_out(stage: &Implementation, run: &Run) -> bool {
    run.timed_out()
        && !stage.recording.as_ref().is_some_and(|recording| is_confirmed_by(run, &recording.run))
}
