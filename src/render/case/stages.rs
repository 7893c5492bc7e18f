//! A stage, as `case.html` sees it.

use serde::Serialize;

use super::errors::ErrorOutput;
use super::highlight::Highlighted;
use super::source_views::{ChangedBy, SourceView, SourceViews};
use super::{cells, diff};
use crate::edition::{Published, VerifiedStage};
use crate::model::value::repr;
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
struct Row {
    label: String,
    input_html: Option<String>,
    actual_html: String,
    expected_html: String,
    passed: bool,
    /// Why it failed, if its two cells do not show that.
    note: Option<String>,
}

pub fn stages(case: &Published, sources: &mut SourceViews) -> Vec<StageView> {
    let sources = sources.of(case.stages.map(|stage| stage.implementation.clone()));
    case.stages.iter().zip(sources).map(|(stage, source)| stage_view(stage, source)).collect()
}

fn stage_view(verified: &VerifiedStage, source: SourceView) -> StageView {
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
        stderr_html: if errors.text.is_empty() {
            String::new()
        } else {
            errors.html(stage, &Highlighted::new(&verified.implementation))
        },
        stderr_folds: errors.is_long(),
        last_words: evidence.latest().last_words().map(String::from),
        stderr_repeats: errors.had_repeats,
        stderr: errors.text,
        changed_by: source.changed_by,
        diff: source.diff,
        source_html: source.html,
        folds: source.folds,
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
        input_html: fixture.map(|fixture| cells::plain(&repr::text(&fixture.input))),
        actual_html: cell(&seen.actual, &seen.expected),
        expected_html: cell(&seen.expected, &seen.actual),
        passed: seen.passed,
        note: seen.explanation().map(String::from),
    }
}
