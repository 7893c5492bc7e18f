//! The template variables of a case's stages.

use std::sync::Arc;

use serde::Serialize;

use super::errors::ErrorOutput;
use super::highlight::Highlighted;
use super::source_views::{ChangedBy, ModuleView, SourceView, SourceViews};
use super::{cells, diff};
use crate::edition::{Published, VerifiedStage};
use crate::model::value::repr;
use crate::model::{Fixture, Observation, Stage, Strength, Witness};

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
    /// The last line of the error output.
    last_words: Option<String>,
    /// Whether repeated tracebacks were left out of the error output.
    stderr_repeats: bool,
    /// For the broken stage, the lines that each later published stage changes.
    pub(super) changed_by: Vec<ChangedBy>,
    diff: Vec<diff::Line>,
    source_html: String,
    folds: bool,
    /// Whether the fold holds the harness too.
    folds_checks: bool,
    modules: Vec<ModuleView>,
    rows: Vec<Row>,
    sha256: String,
}

#[derive(Serialize)]
struct Row {
    label: String,
    input_html: Option<String>,
    /// Whether the input is the code of a doctest example.
    is_example: bool,
    actual_html: String,
    expected_html: String,
    passed: bool,
    /// Why the check failed, if its two cells do not show that.
    note: Option<String>,
}

pub fn stages(case: &Published, sources: &mut SourceViews) -> Vec<StageView> {
    let sources = sources.of(case.stages.map(|stage| stage.implementation.clone()));
    // The stages usually share one table of fixtures, whose inputs are then rendered once.
    let table = |stage: &VerifiedStage| stage.fixtures.as_ref().map(Arc::as_ptr);
    let broken_inputs = input_cells(&case.stages.broken);
    let view = |((stage, source), number)| {
        if table(stage) == table(&case.stages.broken) {
            stage_view(stage, number, source, &broken_inputs)
        } else {
            stage_view(stage, number, source, &input_cells(stage))
        }
    };
    case.stages.iter().zip(sources).zip(1..).map(view).collect()
}

/// Returns the HTML of each fixture's input, or nothing if the stage's fixtures are not known.
fn input_cells(stage: &VerifiedStage) -> Vec<String> {
    let fixtures = stage.fixtures.as_deref().unwrap_or_default();
    fixtures.iter().map(|fixture| cells::plain(&repr::text(&fixture.input))).collect()
}

fn stage_view(
    verified: &VerifiedStage,
    number: usize,
    source: SourceView,
    inputs: &[String],
) -> StageView {
    let (stage, evidence) = (verified.stage(), &verified.evidence);
    let errors = ErrorOutput::new(&evidence.diagnostic_run().stderr);
    let fixtures = verified.fixtures.as_deref().unwrap_or_default();
    let is_example = |at: usize| fixtures.get(at).is_some_and(Fixture::is_doctest);
    let rows = evidence.run().table.iter().enumerate();
    StageView {
        name: stage,
        number,
        heading: stage.heading(),
        language: verified.implementation.language.name(),
        witnesses: evidence.witnesses().collect(),
        strength: evidence.strength,
        exit_code: evidence.diagnostic_run().exit_code,
        passes: evidence.run().passed_count(),
        mishap: evidence.diagnostic_run().no_table_reason(),
        signal: evidence.diagnostic_run().signal(),
        stderr_html: if errors.text.is_empty() {
            String::new()
        } else {
            errors.html(stage, &Highlighted::new(&verified.implementation))
        },
        stderr_folds: errors.is_long(),
        last_words: evidence.diagnostic_run().last_error_line().map(String::from),
        stderr_repeats: errors.had_repeats,
        stderr: errors.text,
        changed_by: source.changed_by,
        diff: source.diff,
        source_html: source.html,
        folds: source.folds,
        modules: source.modules,
        folds_checks: verified.implementation.outline.harness.is_some(),
        rows: rows
            .map(|(at, observation)| row(observation, inputs.get(at).cloned(), is_example(at)))
            .collect(),
        sha256: verified.digest().to_string(),
    }
}

fn row(observation: &Observation, input_html: Option<String>, is_example: bool) -> Row {
    let [actual_html, expected_html] = if observation.passed {
        [&observation.actual, &observation.expected].map(|cell| cells::plain(&cell.text()))
    } else {
        cells::compared(&observation.actual, &observation.expected)
    };
    Row {
        label: observation.label(),
        input_html,
        is_example,
        actual_html,
        expected_html,
        passed: observation.passed,
        note: observation.explanation().map(String::from),
    }
}
