//! A stage that never came to its bug is no failure. That is an error where it is certain, and a
//! warning where the mishap could be the bug itself.

use super::quote;
use crate::model::traceback::Traceback;
use crate::model::{Code, Evidence, Implementation, Kind, Problem, Run, Severity, Stage, Witness};

const TRACEBACK: &str = "Traceback (most recent call last)";

struct Shortfall {
    severity: Severity,
    cause: String,
    line: Option<u32>,
    remedy: &'static str,
}

pub fn shortfall(implementation: &Implementation, evidence: &Evidence) -> Option<Problem> {
    let (stage, run) = (implementation.stage, evidence.latest());
    let found = match quote::mishap(run) {
        Some(mishap) => without_table(implementation, run, mishap)?,
        None => unrunnable(implementation, evidence)
            .or_else(|| alike_on_every_row(implementation, run))?,
    };
    // A repair that fails is an error in any case.
    if stage == Stage::Fixed && !run.passed() && found.severity == Severity::Warning {
        return None;
    }
    let doubt = if found.severity == Severity::Error { "never reaches" } else { "may never reach" };
    let aim = if stage == Stage::Fixed { "its checks" } else { "its bug" };
    let message = format!("stage {stage} {doubt} {aim}: {}", found.cause);
    let problem = Problem::error(Kind::NotReached, message).stage(stage).remedy(found.remedy);
    Some(Problem {
        severity: found.severity,
        ..problem.in_program(&implementation.source, found.line)
    })
}

fn without_table(implementation: &Implementation, run: &Run, mishap: String) -> Option<Shortfall> {
    use Severity::{Error, Warning};
    let (outline, line) = (&implementation.outline, last_line_named(implementation, run));
    let found = |severity, cause, remedy| Some(Shortfall { severity, cause, line, remedy });
    let at_line = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    let last_words = quote::text(run.last_words().unwrap_or_default());
    match (&outline.code, run.exception()) {
        // One that `eval` raises inside `solve` comes with a traceback.
        (_, Some("SyntaxError" | "IndentationError" | "TabError"))
            if !run.stderr.contains(TRACEBACK) =>
        {
            found(
                Error,
                format!("it does not compile{at_line}: {last_words}"),
                "correct the Python",
            )
        }
        (Code::Invalid { line, cause }, _) => found(
            Error,
            format!("it does not compile at line {line}: {cause}"),
            "correct the Python",
        ),
        (Code::Empty, _) => {
            found(Error, "the program is empty".into(), "give it a `solve`, and checks")
        }
        (_, Some("ModuleNotFoundError")) => found(Error, last_words, ONLY_THE_LIBRARY),
        _ if run.has_unreadable_table => found(
            Error,
            "it printed a table that cannot be read".into(),
            "print JSON whose `observations` each have `check`, `actual`, `expected` and a boolean `passed`",
        ),
        // The harness outlives whatever `solve` does, so this came before or after the calls.
        _ if outline.harness.is_some() => {
            found(Error, format!("it {mishap}"), "keep what can fail or take time inside `solve`")
        }
        (_, Some(exception)) if is_suspect(exception, run) => {
            found(Warning, last_words, IF_NOT_THE_BUG)
        }
        _ if run.exit_code == Some(0) => found(Warning, format!("it {mishap}"), IF_NOT_THE_BUG),
        _ => None,
    }
}

/// For a source that has a table only by another witness's word.
fn unrunnable(implementation: &Implementation, evidence: &Evidence) -> Option<Shortfall> {
    let (severity, cause) = match &implementation.outline.code {
        _ if evidence.seen_by(Witness::Program).is_some() => return None,
        Code::Valid => return None,
        Code::Empty => (Severity::Error, "the program is empty".into()),
        // It may have been recorded by a Python with another grammar.
        Code::Invalid { line, cause } => {
            (Severity::Warning, format!("line {line} is not Python 3: {cause}"))
        }
    };
    Some(Shortfall { severity, cause, line: None, remedy: "restore the source that was recorded" })
}

fn alike_on_every_row(implementation: &Implementation, run: &Run) -> Option<Shortfall> {
    let mut failures = run.table.iter().filter(|row| !row.passed);
    let exception = failures.next()?.exception()?;
    if !failures.all(|row| row.exception() == Some(exception)) {
        return None;
    }
    let (severity, rows, remedy) = match exception {
        "ModuleNotFoundError" => (Severity::Error, "failing fixture", ONLY_THE_LIBRARY),
        _ if run.passes() == 0 && is_suspect(exception, run) => {
            (Severity::Warning, "fixture", IF_NOT_THE_BUG)
        }
        _ => return None,
    };
    let told = if run.exception() == Some(exception) { run.last_words() } else { None };
    let cause = format!("every {rows} raises {}", quote::text(told.unwrap_or(exception)));
    Some(Shortfall { severity, cause, line: last_line_named(implementation, run), remedy })
}

const ONLY_THE_LIBRARY: &str = "a program can import only the standard library";
const IF_NOT_THE_BUG: &str = "unless that is the bug, correct it";

/// A slip of the pen, something that the sandbox denies, or a `solve` called in the wrong way.
fn is_suspect(exception: &str, run: &Run) -> bool {
    let is_miscalled =
        || run.last_words().is_some_and(|words| words.starts_with("TypeError: solve()"));
    matches!(exception, "NameError" | "ImportError" | "PermissionError" | "NotImplementedError")
        || (exception == "TypeError" && is_miscalled())
}

fn last_line_named(implementation: &Implementation, run: &Run) -> Option<u32> {
    Traceback::split(&run.stderr)
        .filter_map(|traceback| own_line(implementation, &traceback))
        .last()
}

/// The innermost line that it names of the author's own text.
pub fn own_line(stage: &Implementation, traceback: &Traceback) -> Option<u32> {
    let own_end =
        stage.outline.harness.as_ref().map_or(stage.source.len(), |harness| harness.start);
    let own_lines = stage.source.get(..own_end)?.lines().count();
    traceback.program_lines().filter(|line| *line as usize <= own_lines).last()
}
