//! The programs that saved runs of formats 1 and 2 were recorded from.
//!
//! In those formats a stage was published with its fixtures and checks pasted in, and each run is
//! filed under the digest of that whole program. **No byte of the Python in this folder may change.**
//! The runner in `verify/runner/` has taken its place.

mod format1;
mod format2;

pub use format2::{Harness, HarnessLocation};

use crate::model::{Call, Fixture, Table, Value};

/// Returns a stage's whole program for one variant. `checks` is what follows its `N` line.
pub fn program(stage: &str, variant: usize, checks: &str) -> String {
    format!("{}\n\n\nN = {variant}\n{checks}", stage.trim_end())
}

/// Returns the checks of format 1. `tables` have to be read in that format's dialect.
pub fn format_1_checks(tables: &[Table], call: Call) -> String {
    format1::checks(&literal(tables), call)
}

pub fn format_2_checks(tables: &[Table], call: Call, keeps_input: bool) -> String {
    Harness { call, keeps_input }.text(&literal(tables))
}

/// Returns every variant's fixtures as the value of a `fixtures` literal.
fn literal(tables: &[Table]) -> Value {
    tables.iter().map(|table| table.iter().map(Fixture::to_tuple).collect::<Value>()).collect()
}
