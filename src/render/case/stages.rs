//! A stage, as `case.html` sees it.

use serde::Serialize;

use super::highlight::Highlighted;
use super::{cells, diff};
use crate::edition::{Published, VerifiedStage};
use crate::model::{Cell, Fixture, Observation, Stage, Strength, Witness};

#[derive(Serialize)]
pub struct StageView {
    name: Stage,
    number: usize,
    heading: &'static str,
    language: &'static str,
    witnesses: Vec<Witness>,
    strength: Strength,
    exit_code: Option<i64>,
    passes: usize,
    /// Why there are no rows.
    mishap: Option<&'static str>,
    stderr: String,
    diff: Vec<diff::Line>,
    source_html: String,
    folds: bool,
    /// Whether the fold holds the harness too.
    folds_checks: bool,
    rows: Vec<Row>,
    sha256: String,
}

#[derive(Serialize)]
struct Row {
    label: String,
    input_html: Option<String>,
    actual_html: String,
    expected_html: String,
    passed: bool,
    /// Why it failed, if its two cells do not show that.
    note: Option<String>,
}

pub fn stages(case: &Published) -> Vec<StageView> {
    let code = case.stages.map(|stage| Highlighted::new(&stage.implementation));
    let view = |(stage, own_code)| stage_view(stage, own_code, &code.broken);
    case.stages.iter().zip(code.iter()).map(view).collect()
}

fn stage_view(verified: &VerifiedStage, code: &Highlighted, failure: &Highlighted) -> StageView {
    let (stage, evidence) = (verified.stage(), &verified.evidence);
    let fixture = |at: usize| verified.fixtures.as_ref()?.get(at);
    let rows = evidence.run().table.iter().enumerate();
    StageView {
        name: stage,
        number: stage.number(),
        heading: stage.heading(),
        language: verified.implementation.language.name(),
        witnesses: evidence.witnesses().collect(),
        strength: evidence.strength,
        exit_code: evidence.latest().exit_code,
        passes: evidence.run().passes(),
        mishap: evidence.latest().mishap(),
        stderr: without_folders(&evidence.latest().stderr),
        diff: match stage {
            Stage::Broken => Vec::new(),
            Stage::Attempt | Stage::Fixed => diff::diff(failure, code),
        },
        source_html: code.whole(),
        folds: code.folds(),
        folds_checks: verified.implementation.outline.harness.is_some(),
        rows: rows.map(|(at, seen)| row(seen, fixture(at))).collect(),
        sha256: verified.digest().to_string(),
    }
}

fn row(seen: &Observation, fixture: Option<&Fixture>) -> Row {
    let cell = |value, other| {
        if seen.passed { cells::plain(&Cell::text(value)) } else { cells::against(value, other) }
    };
    Row {
        label: seen.label(),
        input_html: fixture.map(|fixture| cells::plain(&fixture.input.to_string())),
        actual_html: cell(&seen.actual, &seen.expected),
        expected_html: cell(&seen.expected, &seen.actual),
        passed: seen.passed,
        note: seen.explanation().map(String::from),
    }
}

/// A recorded traceback names files on the machine that made it.
fn without_folders(stderr: &str) -> String {
    let shortened = |line: &str| {
        let (indent, rest) = line.split_once("File \"")?;
        let (path, rest) = rest.split_once('"')?;
        Some(format!("{indent}File \"{}\"{rest}", path.rsplit(['/', '\\']).next()?))
    };
    let lines = stderr.trim_end().lines();
    lines.map(|line| shortened(line).unwrap_or_else(|| line.into())).collect::<Vec<_>>().join("\n")
}
