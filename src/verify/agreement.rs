//! Checks that each run of a stage is consistent in itself, and agrees with the other runs.

use super::quote;
use crate::load::python::literal;
use crate::model::words::{clip, count};
use crate::model::{
    Case, Evidence, Implementation, Kind, Limit, Observation, Problem, Run, Stage, Stages, Value,
    Witness, WitnessRun,
};

/// A run, with the name that a message calls it by.
#[derive(Clone, Copy)]
pub struct NamedRun<'r> {
    pub subject: &'r str,
    pub witness: Witness,
    pub run: &'r Run,
}

impl<'r> From<&'r WitnessRun> for NamedRun<'r> {
    fn from(WitnessRun { witness, run }: &'r WitnessRun) -> Self {
        let subject = match witness {
            Witness::Solver => "the solver",
            Witness::Program => "the program",
            Witness::Recorded => "the recording",
        };
        Self { subject, witness: *witness, run }
    }
}

/// A difference between two runs, or an inconsistency within one.
pub struct Disagreement {
    /// The fixture that it is about, unless it is about the runs as a whole.
    fixture: Option<String>,
    description: String,
}

impl Disagreement {
    /// Returns the message for a problem in this stage.
    pub fn in_stage(&self, stage: Stage) -> String {
        match &self.fixture {
            Some(fixture) => format!("stage {stage}, {fixture}: {}", self.description),
            None => format!("stage {stage}: {}", self.description),
        }
    }

    fn overall(description: String) -> Self {
        Self { fixture: None, description }
    }
}

/// Returns the first contradiction in each stage.
pub fn check(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let contradiction = |(implementation, evidence): (&Implementation, &Evidence)| {
        let disagreement = between_witnesses(case, evidence)
            .or_else(|| evidence.witness_runs().find_map(|seen| inconsistency(seen.into())))
            .or_else(|| against_stdout(implementation))?;
        let problem = Problem::error(Kind::Contradiction, disagreement.in_stage(evidence.stage));
        let remedy = format!(
            "correct the source or its fixtures, or record the case again with `casebook check --record {}`",
            case.id
        );
        Some(problem.stage(evidence.stage).remedy(remedy))
    };
    case.stages.iter().zip(evidence.iter()).filter_map(contradiction).collect()
}

fn between_witnesses(case: &Case, evidence: &Evidence) -> Option<Disagreement> {
    evidence.others.iter().find_map(|other| {
        let mut disagreement = first_disagreement(other.into(), (&evidence.shown).into())?;
        if other.witness == Witness::Program {
            disagreement.description.extend(python_version_note(case, evidence));
        }
        Some(disagreement)
    })
}

/// Notes that another Python version made the recording: the likeliest cause of a disagreement.
fn python_version_note(case: &Case, evidence: &Evidence) -> Option<String> {
    fn version(name: &str) -> &str {
        name.rsplit(' ').next().unwrap_or(name)
    }
    let now = version(evidence.run_by(Witness::Program)?.by.as_deref()?);
    let recorded_by = evidence.run_by(Witness::Recorded)?.by.as_deref();
    let then = version(recorded_by.or(case.fields.provenance.python.as_deref())?);
    (now != then).then(|| {
        let then = clip(then, 40);
        format!(" (the recording was made by another Python version: {then}, and this is {now})")
    })
}

/// Checks that a run's verdict and exit code follow from its table.
fn inconsistency(NamedRun { subject, run, .. }: NamedRun) -> Option<Disagreement> {
    let claim = match (run.verdict, run.exit_code) {
        (Some(verdict), _) if verdict != run.passed() => format!("says `passed` is {verdict}"),
        (_, Some(code)) if run.no_table_reason().is_none() && (code == 0) != run.passed() => {
            format!("has `exit_code` {code}")
        }
        _ => return None,
    };
    let outcome = match run.no_table_reason() {
        Some(_) => "has no checks".into(),
        None => format!("passes {} of {}", run.passed_count(), count(run.table.len(), "check")),
    };
    Some(Disagreement::overall(format!("{subject} {claim}, but {outcome}")))
}

/// Checks a recording's `observations` against its own `stdout`.
fn against_stdout(implementation: &Implementation) -> Option<Disagreement> {
    let recording = implementation.recording.as_ref()?;
    let stdout = recording.stdout.as_deref().filter(|stdout| !stdout.trim().is_empty())?;
    let run = &Run::from_stdout(stdout).unwrap_or_default();
    let printed = NamedRun { subject: "the recording's `stdout`", witness: Witness::Recorded, run };
    let listed = NamedRun { subject: "its `observations`", run: &recording.run, ..printed };
    first_disagreement(printed, listed).or_else(|| inconsistency(printed))
}

/// Returns the first difference between two runs, with both values.
pub fn first_disagreement(first: NamedRun, second: NamedRun) -> Option<Disagreement> {
    let contrast = |one: String, other: String| {
        format!("{} has {one}, but {} has {other}", first.subject, second.subject)
    };
    for (at, (a, b)) in first.run.table.iter().zip(second.run.table.iter()).enumerate() {
        if let Some((name, [one, other])) = differing_column(a, b, first.witness) {
            let description = contrast(format!("{name} {one}"), other);
            return Some(Disagreement { fixture: Some(quote::fixture(at, &b.check)), description });
        }
    }
    let describe_table = |run: &Run| match quote::why_no_table(run) {
        Some(why) => format!("no table (it {why})"),
        None => count(run.table.len(), "check"),
    };
    let (a, b) = (first.run, second.run);
    (a.table.len() != b.table.len() || (a.table.is_empty() && crash_differently(a, b)))
        .then(|| Disagreement::overall(contrast(describe_table(a), describe_table(b))))
}

/// Returns the name of the first column in which two rows differ, and both values.
fn differing_column(
    a: &Observation,
    b: &Observation,
    a_seen_by: Witness,
) -> Option<(&'static str, [String; 2])> {
    // Whether a runaway call hits the time or the memory limit first depends on the machine.
    let both_hit_limits = a.limit.is_some() && b.limit.is_some();
    let differing = |name, first: &Value, second: &Value| {
        (!first.same(second)).then(|| (name, [first, second].map(quote::value)))
    };
    // A solver answers in lists, so it cannot tell how a program's answer compares to a tuple.
    let holds_tuple = |repr: &str| {
        literal::parse(repr)
            .is_some_and(|real| real.contains(|part| matches!(part, Value::Tuple(_))))
    };
    let cannot_tell =
        || a_seen_by == Witness::Solver && a.expected.repr.as_deref().is_some_and(holds_tuple);
    let is_other_verdict = || a.passed != b.passed && !cannot_tell();
    differing("label", &a.check, &b.check)
        .or_else(|| {
            differing("actual", &a.actual.json, &b.actual.json).filter(|_| !both_hit_limits)
        })
        .or_else(|| differing("expected", &a.expected.json, &b.expected.json))
        .or_else(|| {
            is_other_verdict().then(|| ("`passed`", [a, b].map(|row| row.passed.to_string())))
        })
}

/// Tells whether two runs without tables ended differently. The test is loose, since tracebacks
/// differ between Python versions and a foreign recording does not name its limit.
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
    let named = |run| NamedRun { subject: "", witness: Witness::Program, run };
    first_disagreement(named(run), named(other)).or_else(|| inconsistency(named(run))).is_none()
}

/// Tells whether a run has a time-out that the recording lacks, as a busy machine can cause.
pub fn is_unrecorded_time_out(stage: &Implementation, run: &Run) -> bool {
    run.timed_out()
        && !stage.recording.as_ref().is_some_and(|recording| is_confirmed_by(run, &recording.run))
}
