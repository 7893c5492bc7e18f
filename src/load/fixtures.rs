//! Tables of fixtures, from a record's `fixtures` field or a program's literal.

use super::python::literal;
use crate::model::value::Expectation;
use crate::model::{Fixture, Kind, Problem, Result, Table, Value};

pub const WHERE_EXPECTATIONS_STAND: &str =
    "`approx` stands within the expected value, and `raises` for the whole of it";

pub fn table(rows: &[Value]) -> Result<Table> {
    labelled_table(rows, "")
}

/// One table per variant, from the value of a `fixtures` literal.
pub fn tables(literal: &Value) -> Result<Vec<Table>> {
    let variant =
        |(number, rows)| labelled_table(filled_list(rows)?, &format!("variant {number}: "));
    (1..).zip(filled_list(literal)?).map(variant).collect()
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

/// `label` says which table it is, in a problem.
fn labelled_table(rows: &[Value], label: &str) -> Result<Table> {
    let misshapen = |number: usize| {
        Problem::error(Kind::Shape, format!("{label}fixture {number} has the wrong shape")).remedy(
            "write (label, input, expected), or an object with `check`, `input` and `expected`",
        )
    };
    (1..).zip(rows).map(|(number, row)| fixture(row).ok_or_else(|| misshapen(number))).collect()
}
