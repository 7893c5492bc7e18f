//! The three stages and the grid, as `case.html` sees them.

use serde::Serialize;

use super::highlight::Highlighted;
use super::{cells, diff};
use crate::edition::{Published, PublishedStage};
use crate::verify::{Observation, Strength, Witness};

#[derive(Serialize)]
pub struct StageView {
    name: &'static str,
    number: usize,
    heading: &'static str,
    language: &'static str,
    witnesses: Vec<&'static str>,
    strength: Strength,
    exit_code: Option<i64>,
    passes: usize,
    /// Why there are no rows.
    mishap: Option<&'static str>,
    stderr: String,
    diff: Vec<diff::Line>,
    source_html: String,
    folds: bool,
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
}

pub fn stages(case: &Published) -> Vec<StageView> {
    let code: Vec<_> =
        case.stages.iter().map(|stage| Highlighted::of(&stage.implementation)).collect();
    let view = |(at, stage): (usize, &PublishedStage)| {
        let (evidence, run) = (&stage.evidence, stage.evidence.run());
        let latest = evidence.of(Witness::Program).unwrap_or(run);
        let input = |row: usize| Some(cells::plain(&stage.fixtures.as_ref()?.get(row)?.input));
        StageView {
            name: evidence.stage.name(),
            number: at + 1,
            heading: evidence.stage.heading(),
            language: stage.implementation.language.name(),
            witnesses: evidence.witnesses().map(|(witness, _)| witness.name()).collect(),
            strength: evidence.strength,
            exit_code: latest.exit_code,
            passes: run.passes(),
            mishap: latest.mishap(),
            stderr: without_folders(&latest.stderr),
            diff: if at == 0 { Vec::new() } else { diff::diff(&code[0], &code[at]) },
            source_html: code[at].whole(),
            folds: code[at].folds,
            rows: run
                .table
                .iter()
                .enumerate()
                .map(|(number, seen)| row(seen, input(number)))
                .collect(),
            sha256: stage.implementation.digest.to_string(),
        }
    };
    case.stages.iter().enumerate().map(view).collect()
}

fn row(seen: &Observation, input_html: Option<String>) -> Row {
    let cell =
        |value, other| if seen.passed { cells::plain(value) } else { cells::against(value, other) };
    Row {
        label: seen.label(),
        input_html,
        actual_html: cell(&seen.actual, &seen.expected),
        expected_html: cell(&seen.expected, &seen.actual),
        passed: seen.passed,
    }
}

/// A recorded traceback names files on the machine that made it.
fn without_folders(stderr: &str) -> String {
    let line = |line: &str| {
        let (indent, rest) = line.split_once("File \"")?;
        let (path, rest) = rest.split_once('"')?;
        Some(format!("{indent}File \"{}\"{rest}", path.rsplit(['/', '\\']).next()?))
    };
    stderr
        .trim_end()
        .lines()
        .map(|text| line(text).unwrap_or_else(|| text.into()))
        .collect::<Vec<_>>()
        .join("\n")
}

#[derive(Serialize)]
pub struct Grid {
    rows: Vec<GridRow>,
    /// What the unsuccessful fix did to the failure's checks.
    mended: usize,
    missed: usize,
    broke: usize,
}

#[derive(Serialize)]
struct GridRow {
    label: String,
    /// Per stage: `passed`, `failed`, `mended`, `missed` or `broke`.
    cells: Vec<&'static str>,
}

pub fn grid(case: &Published) -> Grid {
    let tables: Vec<_> = case.stages.iter().map(|stage| &stage.evidence.run().table[..]).collect();
    let row = |(at, seen): (usize, &Observation)| {
        // A stage without a table fails every check.
        let passed = |stage: usize| tables[stage].get(at).is_some_and(|row| row.passed);
        let cell = |stage| match (stage, passed(0), passed(stage)) {
            (0, _, false) => "failed",
            (_, true, true) => "passed",
            (_, false, true) => "mended",
            (_, false, false) => "missed",
            (_, true, false) => "broke",
        };
        GridRow { label: seen.label(), cells: (0..tables.len()).map(cell).collect() }
    };
    let longest = tables.iter().max_by_key(|table| table.len()).copied().unwrap_or_default();
    let rows: Vec<_> = longest.iter().enumerate().map(row).collect();
    let total = |change| rows.iter().filter(|row| row.cells.get(1) == Some(&change)).count();
    Grid { mended: total("mended"), missed: total("missed"), broke: total("broke"), rows }
}
