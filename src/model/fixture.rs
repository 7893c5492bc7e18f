//! Fixtures: a label, an input and the expected value.

use std::sync::Arc;

use super::value::Expectation;
use super::{Digest, Value};

#[derive(Clone, Debug)]
pub struct Fixture {
    pub label: Value,
    pub input: Value,
    pub expected: Value,
}

/// The fixtures of one variant.
pub type Table = Arc<[Fixture]>;

impl Fixture {
    /// Tells whether it is a doctest example, whose input is code and whose expected value is output.
    pub fn is_doctest(&self) -> bool {
        matches!(self.input, Value::Doctest(_))
    }

    /// Tells whether it expects a call to return, and so has an input inside the contract.
    pub fn expects_a_value(&self) -> bool {
        let expects_raise = matches!(&self.expected, Value::Expectation(asked) if matches!(**asked, Expectation::Raises { .. }));
        !expects_raise && !self.is_doctest()
    }

    /// Returns `(label, input, expected)`, as `fixtures.py` has it.
    pub fn to_tuple(&self) -> Value {
        Value::Tuple([&self.label, &self.input, &self.expected].map(Value::clone).into())
    }

    /// Returns the fixture as a record stores it for a solver, which treats a tuple as a list.
    pub fn to_solver_value(&self) -> Value {
        self.with_literals(|part| !part.is_json() && !matches!(part, Value::Tuple(_)))
    }

    /// Returns the fixture as a record stores it for a Python stage.
    pub fn to_value(&self) -> Value {
        // JSON would join two lone surrogates into one character.
        self.with_literals(|part| !part.is_json() || matches!(part, Value::Surrogates(_)))
    }

    /// Returns the fixture as JSON, with a Python literal beside each value that has such a part.
    fn with_literals(&self, needs_literal: fn(&Value) -> bool) -> Value {
        let mut row = Value::dict([
            ("check", self.label.clone()),
            ("input", self.input.json_round_trip()),
            ("expected", self.expected.json_round_trip()),
        ]);
        if self.is_doctest() {
            return row.with("doctest", true);
        }
        for (key, value) in [("input_repr", &self.input), ("expected_repr", &self.expected)] {
            if value.contains(needs_literal) {
                row = row.with(key, value.to_string());
            }
        }
        row
    }

    /// Returns a digest that changes whenever any of these checks does.
    pub fn key(checks: &[Self]) -> Digest {
        let parts = checks.iter().flat_map(|check| [&check.label, &check.input, &check.expected]);
        Digest::key(&parts.map(Value::to_string).collect::<Vec<_>>())
    }

    pub fn inputs<'f>(checks: impl IntoIterator<Item = &'f Self>) -> Vec<Value> {
        checks.into_iter().map(|check| check.input.clone()).collect()
    }

    /// Returns the fixture as JSON, with both Python literals always included.
    pub fn to_exact_value(&self) -> Value {
        let row = self.to_solver_value().with("input_repr", self.input.to_string());
        row.with("expected_repr", self.expected.to_string())
    }
}
