//! The exceptions that a case's page names, which search finds it by.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::traceback::{Traceback, exception_type};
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
        let in_tracebacks = tracebacks
            .filter(|found| !found.frames.is_empty())
            .flat_map(|found| found.message_lines());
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

/// Returns a few distinct lines, each cut short. The first line of each type goes before the others.
fn first_few<'l>(lines: impl Iterator<Item = &'l str>) -> Vec<Box<str>> {
    let (mut seen_lines, mut seen_types) = (HashSet::new(), HashSet::new());
    let distinct = lines.map(str::trim).filter(|line| !line.is_empty() && seen_lines.insert(*line));
    let (first_of_type, others): (Vec<_>, Vec<_>) =
        distinct.partition(|line| seen_types.insert(exception_type(line)));
    let kept = first_of_type.into_iter().chain(others).take(MOST_LINES);
    kept.map(|line| clip(line, LINE_LENGTH).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_lines_of_one_type_leave_room_for_another() {
        let lines = Vec::from_iter((0..20).map(|key| format!("KeyError: {key}")));
        let kept = first_few(lines.iter().map(String::as_str).chain(["KeyError: 0", "OSError"]));
        assert_eq!((kept.len(), &*kept[1], &*kept[2]), (MOST_LINES, "OSError", "KeyError: 1"));
    }
}
