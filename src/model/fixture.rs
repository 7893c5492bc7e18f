//! Fixtures: a label, an input and the expected value.

use std::sync::Arc;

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
    pub fn to_value(&self) -> Value {
        let row = Value::dict([
            ("check", self.label.clone()),
            ("input", self.input.as_printed()),
            ("expected", self.expected.as_printed()),
        ]);
        // To a solver a tuple is a list. Anything else that JSON would lose goes along as a literal.
        let is_lost = |part: &Value| !part.is_json() && !matches!(part, Value::Tuple(_));
        let texts = [("input_repr", &self.input), ("expected_repr", &self.expected)];
        let lost = texts.into_iter().filter(|(_, value)| value.holds(is_lost));
        lost.fold(row, |row, (key, value)| row.with(key, value.to_string()))
    }

    /// Changes whenever any of these checks does.
    pub fn key(checks: &[Self]) -> Digest {
        let parts = checks.iter().flat_map(|check| [&check.label, &check.input, &check.expected]);
        Digest::key(&parts.map(Value::to_string).collect::<Vec<_>>())
    }

    pub fn inputs<'f>(checks: impl IntoIterator<Item = &'f Self>) -> Vec<Value> {
        checks.into_iter().map(|check| check.input.clone()).collect()
    }

    /// With both literals, so that nothing is lost.
    pub fn to_exact_value(&self) -> Value {
        let row = self.to_value().with("input_repr", self.input.to_string());
        row.with("expected_repr", self.expected.to_string())
    }
}
