//! Fixtures: a label, an input and the expected value.

use std::sync::Arc;

use crate::problem::{Problem, Result};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Fixture {
    pub label: Value,
    pub input: Value,
    pub expected: Value,
}

/// The fixtures of one variant.
pub type Table = Arc<[Fixture]>;

impl Fixture {
    fn of(row: &Value) -> Option<Self> {
        let (label, input, expected) = match row.items() {
            Some([label, input, expected]) => (label, input, expected),
            _ => (row.entry("check")?, row.entry("input")?, row.entry("expected")?),
        };
        Some(Self { label: label.clone(), input: input.clone(), expected: expected.clone() })
    }

    pub fn to_value(&self) -> Value {
        Value::dict([
            ("check", self.label.clone()),
            ("input", self.input.clone()),
            ("expected", self.expected.clone()),
        ])
    }
}

pub fn table(rows: &[Value]) -> Result<Table> {
    let fixture = |(at, row): (usize, &Value)| {
        Fixture::of(row).ok_or_else(|| {
            Problem::new(format!("fixture {} has the wrong shape", at + 1)).remedy(
                "write (label, input, expected), or an object with `check`, `input` and `expected`",
            )
        })
    };
    rows.iter().enumerate().map(fixture).collect()
}

/// One table per variant, from the value of a `fixtures` literal.
pub fn tables(literal: &Value) -> Result<Vec<Table>> {
    let misshapen = || {
        Problem::new("`fixtures` is not a list of variants, each a list of fixtures")
            .remedy("write fixtures = [[(label, input, expected), …], …]")
    };
    let variant = |(at, rows): (usize, &Value)| {
        table(rows.items().filter(|rows| !rows.is_empty()).ok_or_else(misshapen)?).map_err(
            |problem| Problem {
                message: format!("variant {}: {}", at + 1, problem.message).into(),
                ..problem
            },
        )
    };
    literal
        .items()
        .filter(|variants| !variants.is_empty())
        .ok_or_else(misshapen)?
        .iter()
        .enumerate()
        .map(variant)
        .collect()
}
