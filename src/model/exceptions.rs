//! The exceptions that a case's page names, which search finds it by.

use serde::{Deserialize, Serialize};

use super::traceback::Traceback;
use super::words::clip;
use super::{Run, Stage};

/// The most lines that are kept of one table or one error output, and the length of each.
const MOST_LINES: usize = 10;
const LINE_LENGTH: usize = 200;

/// A line that names an exception, such as `KeyError: 'a'` or `raised KeyError`.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct ExceptionLine {
    pub stage: Stage,
    pub origin: ExceptionOrigin,
    pub text: Box<str>,
}

/// The part of a run that has the line. A marker can withhold the error output alone.
#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub enum ExceptionOrigin {
    Table,
    ErrorOutput,
}

impl ExceptionLine {
    /// Returns the lines of one run's error output, and then those of another's table.
    pub fn all(stage: Stage, error_output: &Run, table: &Run) -> Vec<Self> {
        let tracebacks = Traceback::split(&error_output.stderr);
        let in_tracebacks =
            tracebacks.filter(|found| !found.frames.is_empty()).map(|found| found.exception());
        let last_line = error_output.exception().and(error_output.last_error_line());
        let in_cells = table.table.iter().filter_map(|row| {
            let actual = row.actual.json.as_str()?;
            (actual.starts_with("raised ") || row.exception().is_some()).then_some(actual)
        });
        let line = |origin| move |text| Self { stage, origin, text };
        let printed = first_few(in_tracebacks.chain(last_line));
        let printed = printed.into_iter().map(line(ExceptionOrigin::ErrorOutput));
        printed.chain(first_few(in_cells).into_iter().map(line(ExceptionOrigin::Table))).collect()
    }
}

/// Returns the first distinct lines, each cut short.
fn first_few<'l>(lines: impl Iterator<Item = &'l str>) -> Vec<Box<str>> {
    let mut kept = Vec::new();
    for line in lines.map(|line| clip(line.trim(), LINE_LENGTH).into_boxed_str()) {
        if kept.len() == MOST_LINES {
            break;
        }
        if !line.is_empty() && !kept.contains(&line) {
            kept.push(line);
        }
    }
    kept
}
