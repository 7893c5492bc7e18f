//! Tables of fixtures, from a record's `fixtures` field or a program's literal.

use super::python::literal;
use crate::model::value::Expectation;
use crate::model::words::count;
use crate::model::{Fixture, Kind, Part, Problem, Result, Table, Value};

pub const WHERE_EXPECTATIONS_STAND: &str =
    "`approx` stands within the expected value, and `raises` for the whole of it";

pub fn table(rows: &[Value]) -> Result<Table> {
    let read = |(at, row)| fixture(row).ok_or_else(|| misshapen(at, row, ""));
    rows.iter().enumerate().map(read).collect()
}

/// One table per variant, from the value of a `fixtures` literal.
pub fn tables(literal: &Value) -> Result<Vec<Table>> {
    let table = |(variant, rows)| {
        let rows =
            filled_list(rows).map_err(|problem| problem.about(Part::Fixture { variant, at: 0 }))?;
        let refusal = |at, row| {
            misshapen(at, row, &format!("variant {}: ", variant + 1))
                .about(Part::Fixture { variant, at })
        };
        rows.iter()
            .enumerate()
            .map(|(at, row)| fixture(row).ok_or_else(|| refusal(at, row)))
            .collect()
    };
    filled_list(literal)?.iter().enumerate().map(table).collect()
}

/// From `(label, input, expected)`, or from what [`Fixture::to_value`] gives.
pub fn fixture(row: &Value) -> Option<Fixture> {
    if let Some([label, input, expected]) = row.items() {
        return Some(Fixture {
            label: label.clone(),
            input: input.clone(),
            expected: expected.clone(),
        });
    }
    let real = |name, repr_name| match row.text(repr_name) {
        Some(repr) => literal::parse(repr),
        None => row.entry(name).cloned(),
    };
    Some(Fixture {
        label: row.entry("check")?.clone(),
        input: real("input", "input_repr")?,
        expected: real("expected", "expected_repr")?,
    })
}

pub fn misplaces_an_expectation(Fixture { label, input, expected }: &Fixture) -> bool {
    fn is_raises(value: &Value) -> bool {
        matches!(value, Value::Expectation(asked) if matches!(**asked, Expectation::Raises { .. }))
    }
    label.holds(Value::is_expectation)
        || input.holds(Value::is_expectation)
        || (!is_raises(expected) && expected.holds(is_raises))
}

fn filled_list(value: &Value) -> Result<&[Value]> {
    value.items().filter(|items| !items.is_empty()).ok_or_else(|| {
        Problem::error(Kind::Shape, "`fixtures` is not a list of variants, each a list of fixtures")
            .remedy("write fixtures = [[(label, input, expected), …], …]")
    })
}

/// `table` says which table it is in.
fn misshapen(at: usize, row: &Value, table: &str) -> Problem {
    let length = row.items().map(|items| format!(": it has {}, not 3", count(items.len(), "item")));
    let message =
        format!("{table}fixture {} has the wrong shape{}", at + 1, length.unwrap_or_default());
    Problem::error(Kind::Shape, message)
        .remedy("write (label, input, expected), or an object with `check`, `input` and `expected`")
}
