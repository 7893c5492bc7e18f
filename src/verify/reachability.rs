//! Checks that each stage gets as far as its bug, since one that stops earlier shows nothing.
//!
//! Stopping early is an error where it is certain, and a warning where the crash could be the bug.

use super::quote;
use crate::model::Severity::{Error, Warning};
use crate::model::traceback::Traceback;
use crate::model::{
    Evidence, Implementation, Kind, Problem, Run, Severity, Stage, SyntaxStatus, Witness,
};

const TRACEBACK: &str = "Traceback (most recent call last)";
const STDLIB_ONLY: &str =
    "a program can import only the standard library, and an authored one the modules beside it";
const IF_NOT_THE_BUG: &str = "unless that is the bug, correct it";

/// Why a stage stopped, or may have stopped, before its bug.
struct EarlyStop {
    severity: Severity,
    cause: String,
    line: Option<u32>,
    remedy: &'static str,
}

pub fn check(implementation: &Implementation, evidence: &Evidence) -> Option<Problem> {
    let (stage, run) = (implementation.stage, evidence.diagnostic_run());
    let EarlyStop { severity, cause, line, remedy } = match quote::why_no_table(run) {
        Some(why) => without_table(implementation, run, &why)?,
        None => unrunnable(implementation, evidence)
            .or_else(|| same_exception_on_every_row(implementation, run))?,
    };
    // A failing repair is reported as unsound, so a warning would add nothing.
    if stage == Stage::Fixed && !run.passed() && severity == Warning {
        return None;
    }
    let verb = if severity == Error { "never reaches" } else { "may never reach" };
    let goal = if stage == Stage::Fixed { "its checks" } else { "its bug" };
    let message = format!("stage {stage} {verb} {goal}: {cause}");
    let problem = Problem::error(Kind::NotReached, message).stage(stage).remedy(remedy);
    Some(Problem { severity, ..problem.in_program(&implementation.source, line) })
}

/// Classifies a run that printed no table. Returns `None` if its crash looks like the bug.
fn without_table(implementation: &Implementation, run: &Run, why: &str) -> Option<EarlyStop> {
    let (outline, line) = (&implementation.outline, last_author_line(implementation, run));
    let at_line = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    let last_error = quote::text(run.last_error_line().unwrap_or_default());
    let (severity, cause, remedy) = match (&outline.syntax, run.exception()) {
        // One that `eval` raises inside `solve` comes with a traceback.
        (_, Some("SyntaxError" | "IndentationError" | "TabError"))
            if !run.stderr.contains(TRACEBACK) =>
        {
            (Error, format!("it does not compile{at_line}: {last_error}"), "correct the Python")
        }
        (SyntaxStatus::Invalid { line, cause }, _) => {
            (Error, format!("it does not compile at line {line}: {cause}"), "correct the Python")
        }
        (SyntaxStatus::Empty, _) => {
            (Error, "the program is empty".into(), "give it a `solve`, and checks")
        }
        (_, Some("ModuleNotFoundError")) => (Error, last_error, STDLIB_ONLY),
        _ if run.has_unreadable_table => (
            Error,
            "it printed a table that cannot be read".into(),
            "print JSON whose `observations` each have `check`, `actual`, `expected` and a boolean `passed`",
        ),
        // Casebook's checks survive whatever a call does, so this happened outside the calls.
        _ if implementation.is_checked_by_casebook() => (
            Error,
            format!("it {why}"),
            "keep what can fail or take time inside a function, or under `if __name__ == \"__main__\":`",
        ),
        (_, Some(exception)) if looks_accidental(exception, implementation, run) => {
            (Warning, last_error, IF_NOT_THE_BUG)
        }
        _ if run.exit_code == Some(0) => (Warning, format!("it {why}"), IF_NOT_THE_BUG),
        _ => return None,
    };
    Some(EarlyStop { severity, cause, line, remedy })
}

/// Detects an empty or invalid source that was not run, and has its table from another witness.
fn unrunnable(implementation: &Implementation, evidence: &Evidence) -> Option<EarlyStop> {
    let (severity, cause) = match &implementation.outline.syntax {
        _ if evidence.run_by(Witness::Program).is_some() => return None,
        SyntaxStatus::Valid => return None,
        SyntaxStatus::Empty => (Error, "the program is empty".into()),
        // It may have been recorded by a Python with another grammar.
        SyntaxStatus::Invalid { line, cause } => {
            (Warning, format!("line {line} is not Python 3: {cause}"))
        }
    };
    Some(EarlyStop { severity, cause, line: None, remedy: "restore the source that was recorded" })
}

/// Detects failing rows that all raise one exception, which is unlikely to be the bug.
fn same_exception_on_every_row(implementation: &Implementation, run: &Run) -> Option<EarlyStop> {
    let mut failures = run.table.iter().filter(|row| !row.passed);
    let exception = failures.next()?.exception()?;
    if !failures.all(|row| row.exception() == Some(exception)) {
        return None;
    }
    let (severity, rows, remedy) = match exception {
        "ModuleNotFoundError" => (Error, "failing fixture", STDLIB_ONLY),
        _ if run.passed_count() == 0 && looks_accidental(exception, implementation, run) => {
            (Warning, "fixture", IF_NOT_THE_BUG)
        }
        _ => return None,
    };
    let detail = if run.exception() == Some(exception) { run.last_error_line() } else { None };
    let cause = format!("every {rows} raises {}", quote::text(detail.unwrap_or(exception)));
    Some(EarlyStop { severity, cause, line: last_author_line(implementation, run), remedy })
}

/// Tells whether an exception suggests a typo, a denial by the sandbox, or a miscalled `solve`.
fn looks_accidental(exception: &str, stage: &Implementation, run: &Run) -> bool {
    let miscall = format!("TypeError: {}()", stage.entry().unwrap_or_default());
    let is_miscalled = || run.last_error_line().is_some_and(|line| line.starts_with(&miscall));
    matches!(exception, "NameError" | "ImportError" | "PermissionError" | "NotImplementedError")
        || (exception == "TypeError" && is_miscalled())
}

fn last_author_line(stage: &Implementation, run: &Run) -> Option<u32> {
    Traceback::split(&run.stderr).filter_map(|found| author_line(stage, &found)).last()
}

/// Returns the innermost line of a traceback that is in the author's code, not in the harness.
pub fn author_line(stage: &Implementation, traceback: &Traceback) -> Option<u32> {
    let end = stage.outline.harness.as_ref().map_or(stage.source.len(), |harness| harness.start);
    let line_count = stage.source.get(..end)?.lines().count();
    traceback.lines_in(&stage.file_name()).filter(|line| *line as usize <= line_count).last()
}
