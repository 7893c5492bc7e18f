//! Checks that no public file holds, and the little that the public is told of them.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Digest, Fixture, Kind, Problem, Table, Value};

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
    pub rows: Arc<[HiddenRow]>,
}

/// A check as its file has it.
#[derive(Clone)]
pub struct HiddenRow {
    pub line: u32,
    pub text: Box<str>,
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
    /// The name and version of the format, in a file and in a record.
    pub const FORMAT: &str = "casebook-hidden 1";
    /// A record's secret field, and its public one.
    pub const CHECKS_KEY: &str = "hidden_checks";
    pub const SUMMARY_KEY: &str = "hidden_summary";

    pub fn without_checks(&self) -> Self {
        Self { checks: Table::default(), file: None, ..self.clone() }
    }

    /// At the line of a check, or else in the file.
    pub fn place(&self, problem: Problem, check: Option<usize>) -> Problem {
        let Some(file) = &self.file else { return problem };
        let line = check.and_then(|at| file.rows.get(at).map(|row| row.line));
        Problem { line, ..problem }.file(&file.path)
    }

    pub fn failure(&self, check: usize) -> Problem {
        let message = format!("the repair does not pass hidden check {}", check + 1);
        self.place(Problem::error(Kind::HiddenCheck, message), Some(check)).remedy(
            "mend the repair, or correct or remove the check; `casebook score ID fixed.py --edition member` shows its answer",
        )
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
