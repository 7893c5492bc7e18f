//! Tables of fixtures, from a record's `fixtures` field or a program's literal.

use crate::model::{Fixture, Kind, Problem, Result, Table, Value};

pub fn table(rows: &[Value]) -> Result<Table> {
    labelled_table(rows, "")
}

/// One table per variant, from the value of a `fixtures` literal.
pub fn tables(literal: &Value) -> Result<Vec<Table>> {
    let variant =
        |(number, rows)| labelled_table(filled_list(rows)?, &format!("variant {number}: "));
    (1..).zip(filled_list(literal)?).map(variant).collect()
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
    (1..)
        .zip(rows)
        .map(|(number, row)| Fixture::read(row).ok_or_else(|| misshapen(number)))
        .collect()
}
