//! Checks that no public file holds, and the little that the public is told of them.

use std::path::PathBuf;

use super::{Digest, Fixture, Table, Value};

/// What `audit --write` saved for a mechanism.
#[derive(Clone)]
pub struct Hidden {
    /// A published record has only their count.
    pub checks: Table,
    pub count: usize,
    /// Public.
    pub smallest_failing: Option<SmallestFailing>,
    /// Absent if they came in the record.
    pub file: Option<HiddenPlaces>,
}

#[derive(Clone)]
pub struct HiddenPlaces {
    pub path: PathBuf,
    /// One for each check.
    pub lines: Vec<u32>,
}

/// The smallest input found on which `broken` fails.
#[derive(Clone)]
pub struct SmallestFailing {
    pub input: Value,
    /// As an [`Answer`](super::Answer) prints.
    pub actual: String,
    pub expected: Value,
    /// Tells whether `broken` is still the code that gave `actual`, where it cannot be run.
    pub code: String,
}

/// What a build found out about a case's hidden checks.
#[derive(Clone, Copy, Default)]
pub struct HiddenEvidence {
    /// Whether the repair was run on them, and passed.
    pub are_passed: bool,
    pub smallest_failing: Standing,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    /// It is no longer true, or there is none.
    #[default]
    Void,
    Saved,
    Run,
}

impl Hidden {
    /// Wherever this text is, hidden checks are, which lets the leak scan know a copy.
    pub const FORMAT: &str = "casebook-hidden 1";
    /// A record's secret field, and its public one.
    pub const CHECKS_KEY: &str = "hidden_checks";
    pub const SUMMARY_KEY: &str = "hidden_summary";

    pub fn without_checks(&self) -> Self {
        Self { checks: Table::default(), file: None, ..self.clone() }
    }

    pub fn checks_value(&self) -> Option<Value> {
        let checks = self.checks.iter().map(Fixture::to_exact_value).collect();
        (!self.checks.is_empty())
            .then(|| Value::dict([("format", Self::FORMAT.into()), ("checks", checks)]))
    }

    pub fn summary_value(&self) -> Value {
        let smallest_failing = self.smallest_failing.as_ref().map(|smallest| {
            Value::dict([
                ("input_repr", smallest.input.to_string().into()),
                ("actual", smallest.actual.as_str().into()),
                ("expected_repr", smallest.expected.to_string().into()),
                ("code", smallest.code.as_str().into()),
            ])
        });
        Value::dict([
            ("format", Value::Int(1)),
            ("count", self.count.into()),
            ("smallest_failing", smallest_failing.into()),
        ])
    }
}

impl SmallestFailing {
    pub fn code_of(solve_alone: &str) -> String {
        Digest::sha256(solve_alone).short()
    }

    pub fn to_fixture(&self) -> Fixture {
        Fixture {
            label: "the smallest failing input".into(),
            input: self.input.clone(),
            expected: self.expected.clone(),
        }
    }
}
