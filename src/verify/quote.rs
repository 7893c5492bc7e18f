//! Formats parts of a run for a problem's message, clipped to a readable length.

use crate::model::words::clip;
use crate::model::{ObservedValue, Run, Value};

const VALUE_WIDTH: usize = 300;
const LABEL_WIDTH: usize = 80;

/// Names a fixture by its number and label. `at` counts from 0.
pub fn fixture(at: usize, label: &Value) -> String {
    format!("fixture {} {}", at + 1, clip(&label.to_string(), LABEL_WIDTH))
}

pub fn value(value: &Value) -> String {
    text(&value.to_string())
}

pub fn cell(cell: &ObservedValue) -> String {
    text(&cell.text())
}

pub fn text(text: &str) -> String {
    clip(text, VALUE_WIDTH)
}

/// Says why a run has no table, with its last line of error output. Returns `None` if it has one.
pub fn why_no_table(run: &Run) -> Option<String> {
    let why = run.no_table_reason()?;
    Some(match run.last_error_line() {
        Some(line) => format!("{why}: {}", text(line)),
        None => why,
    })
}
