//! Fixtures: a label, an input and the expected value.

use std::sync::Arc;

use super::Value;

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
}
