//! Parts of a run, as a problem quotes them.

use crate::model::words::clip;
use crate::model::{Cell, Run, Value};

const VALUE_WIDTH: usize = 300;
const LABEL_WIDTH: usize = 80;

/// `at` counts from 0.
pub fn fixture(at: usize, label: &Value) -> String {
    format!("fixture {} {}", at + 1, clip(&label.to_string(), LABEL_WIDTH))
}

pub fn value(value: &Value) -> String {
    text(&value.to_string())
}

pub fn cell(cell: &Cell) -> String {
    text(&cell.text())
}

pub fn text(text: &str) -> String {
    clip(text, VALUE_WIDTH)
}

/// Why a run has no table, with its last words.
pub fn mishap(run: &Run) -> Option<String> {
    let mishap = run.mishap()?;
    Some(match run.last_words() {
        Some(words) => format!("{mishap}: {}", text(words)),
        None => mishap,
    })
}
