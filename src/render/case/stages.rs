//! A stage, as `case.html` sees it.

use serde::Serialize;

use super::cells;
use super::diff::{self, Diff, Touch};
use super::errors::ErrorOutput;
use super::highlight::Highlighted;
use super::source::{self, Touches};
use crate::edition::{Published, VerifiedStage};
use crate::model::{Cell, Fixture, Observation, Stage, Strength, Witness};

/// Changed lines that the failure's key names for one stage.
const NAMED_LINES: usize = 6;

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
    mishap: Option<String>,
    signal: Option<String>,
    stderr: String,
    stderr_html: String,
    stderr_folds: bool,
    /// Its last line.
    last_words: Option<String>,
    /// Whether tracebacks were left out of it for repeating another.
    stderr_repeats: bool,
    /// In the failure: where each published stage after it differs.
    changed_by: Vec<ChangedBy>,
    diff: Vec<diff::Line>,
    source_html: String,
    folds: bool,
    /// Whether the fold holds the harness too.
    folds_checks: bool,
    rows: Vec<Row>,
    sha256: String,
}

#[derive(Serialize)]
struct ChangedBy {
    stage: Stage,
    lines: Vec<Touch>,
    /// How many lines more.
    more: usize,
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
    let (mut views, mut in_failure) = (Vec::new(), Vec::new());
    for (verified, own_code) in case.stages.iter().zip(code.iter()).skip(1) {
        let (stage, diff) = (verified.stage(), Diff::new(&code.broken, own_code));
        in_failure.push(Touches { stage, lines: diff.old_touches() });
        let own = [Touches { stage, lines: diff.new_touches() }];
        views.push(stage_view(verified, own_code, &own, Some(&diff)));
    }
    views.insert(0, stage_view(&case.stages.broken, &code.broken, &in_failure, None));
    views
}

fn changed_by(Touches { stage, lines }: &Touches) -> ChangedBy {
    let (named, more) = lines.split_at(lines.len().min(NAMED_LINES));
    ChangedBy { stage: *stage, lines: named.into(), more: more.len() }
}

fn stage_view(
    verified: &VerifiedStage,
    code: &Highlighted,
    touches: &[Touches],
    diff: Option<&Diff>,
) -> StageView {
    let (stage, evidence) = (verified.stage(), &verified.evidence);
    let fixture = |at: usize| verified.fixtures.as_ref()?.get(at);
    let errors = ErrorOutput::new(&evidence.latest().stderr);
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
        signal: evidence.latest().signal(),
        stderr_html: errors.html(stage, code),
        stderr_folds: errors.is_long(),
        last_words: evidence.latest().last_words().map(String::from),
        stderr_repeats: errors.had_repeats,
        stderr: errors.text,
        changed_by: touches.iter().filter(|by| by.stage != stage).map(changed_by).collect(),
        diff: diff.map(Diff::lines).unwrap_or_default(),
        source_html: source::listing(code, stage, touches),
        folds: !code.folded_lines().is_empty(),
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
