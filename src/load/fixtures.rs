//! Reads tables of fixtures, from a record's `fixtures` field or a program's literal.

use super::python::literal;
use crate::model::value::Expectation;
use crate::model::words::count;
use crate::model::{FaultyPart, Fixture, Kind, Problem, Result, Table, Value};

pub const LITERAL_REMEDY: &str =
    "write fixtures = [[(label, input, expected), …], …], with an inner list for each variant";
pub const MISPLACED_EXPECTATION_REMEDY: &str =
    "use `approx` only inside the expected value, and `raises` only as the whole expected value";

pub fn table(rows: &[Value]) -> Result<Table> {
    let read = |(at, row)| fixture(row).ok_or_else(|| wrong_shape(at, row, ""));
    rows.iter().enumerate().map(read).collect()
}

/// Reads one table per variant from the value of a `fixtures` literal.
pub fn tables(literal: &Value) -> Result<Vec<Table>> {
    non_empty_list(literal)?.iter().enumerate().map(|(at, rows)| variant_table(at, rows)).collect()
}

fn variant_table(variant: usize, rows: &Value) -> Result<Table> {
    let part = |at| FaultyPart::Fixture { variant, at };
    let rows = non_empty_list(rows).map_err(|problem| problem.about(part(0)))?;
    let error = |at, row| {
        let prefix = format!("variant {}: ", variant + 1);
        wrong_shape(at, row, &prefix).remedy(LITERAL_REMEDY).about(part(at))
    };
    rows.iter().enumerate().map(|(at, row)| fixture(row).ok_or_else(|| error(at, row))).collect()
}

/// Reads a fixture from `(label, input, expected)`, or from what [`Fixture::to_value`] gives.
pub fn fixture(row: &Value) -> Option<Fixture> {
    if let Some([label, input, expected]) = row.items() {
        let [label, input, expected] = [label, input, expected].map(Value::clone);
        return Some(Fixture { label, input, expected });
    }
    let is_doctest = row.get("doctest").and_then(Value::as_bool) == Some(true);
    let exact_value = |name, repr_name| match row.text(repr_name) {
        _ if is_doctest => row.shared_text(name).map(Value::Doctest),
        Some(repr) => literal::parse(repr),
        None => row.entry(name).cloned(),
    };
    Some(Fixture {
        label: row.entry("check")?.clone(),
        input: exact_value("input", "input_repr")?,
        expected: exact_value("expected", "expected_repr")?,
    })
}

/// Tells whether a fixture has `approx` or `raises` where neither is allowed.
pub fn misplaces_an_expectation(Fixture { label, input, expected }: &Fixture) -> bool {
    fn is_raises(value: &Value) -> bool {
        matches!(value, Value::Expectation(expectation) if matches!(**expectation, Expectation::Raises { .. }))
    }
    label.contains(Value::is_expectation)
        || input.contains(Value::is_expectation)
        || (!is_raises(expected) && expected.contains(is_raises))
}

fn non_empty_list(value: &Value) -> Result<&[Value]> {
    value.items().filter(|items| !items.is_empty()).ok_or_else(|| {
        Problem::error(Kind::Shape, "`fixtures` is not a list of variants, each a list of fixtures")
            .remedy(LITERAL_REMEDY)
    })
}

/// Returns the error for a row that is not a fixture. `prefix` names its table.
fn wrong_shape(at: usize, row: &Value, prefix: &str) -> Problem {
    let length = row.items().map(|items| format!(": it has {}, not 3", count(items.len(), "item")));
    let message =
        format!("{prefix}fixture {} has the wrong shape{}", at + 1, length.unwrap_or_default());
    Problem::error(Kind::Shape, message)
        .remedy("write (label, input, expected), or an object with `check`, `input` and `expected`")
}
