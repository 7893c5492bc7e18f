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
    /// Returns the fixture as a record stores it.
    pub fn to_value(&self) -> Value {
        let mut row = Value::dict([
            ("check", self.label.clone()),
            ("input", self.input.json_round_trip()),
            ("expected", self.expected.json_round_trip()),
        ]);
        // A solver treats a tuple as a list. Anything else that JSON loses is added as a literal.
        let is_lost = |part: &Value| !part.is_json() && !matches!(part, Value::Tuple(_));
        for (key, value) in [("input_repr", &self.input), ("expected_repr", &self.expected)] {
            if value.contains(is_lost) {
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

    /// Returns [`Self::to_value`] with both Python literals always included, so nothing is lost.
    pub fn to_exact_value(&self) -> Value {
        let row = self.to_value().with("input_repr", self.input.to_string());
        row.with("expected_repr", self.expected.to_string())
    }
}
