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
    /// From `(label, input, expected)`, or from what [`Self::to_value`] gives.
    pub fn read(row: &Value) -> Option<Self> {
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
