//! Hidden checks, which no public file holds, and their public summary.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Digest, Fixture, Kind, Problem, Table, Value};

/// The hidden checks that `audit --write` saved for a mechanism.
#[derive(Clone)]
pub struct Hidden {
    /// The checks. Empty for a published record, which has only their count.
    pub checks: Table,
    pub count: usize,
    /// The smallest failing input, which is public.
    pub smallest_failing: Option<SmallestFailing>,
    /// The file that the checks were read from. `None` if they came from the record.
    pub file: Option<HiddenLocations>,
}

/// Where a mechanism's hidden checks are written.
#[derive(Clone)]
pub struct HiddenLocations {
    pub path: PathBuf,
    /// One row for each check.
    pub rows: Arc<[HiddenRow]>,
}

/// The line number and source text of a hidden check.
#[derive(Clone)]
pub struct HiddenRow {
    pub line: u32,
    pub text: Box<str>,
}

/// The smallest input found on which `broken` fails.
#[derive(Clone)]
pub struct SmallestFailing {
    pub input: Value,
    /// The answer of `broken`, as an [`Answer`](super::Answer) displays.
    pub actual: String,
    pub expected: Value,
    /// The [`Self::code_digest`] of the `broken` that gave `actual`. It shows whether that answer
    /// is current when `broken` cannot be run.
    pub code: String,
}

/// The result of verifying a case's hidden checks.
#[derive(Clone, Copy, Default)]
pub struct HiddenEvidence {
    /// Whether the repair was run on the checks and passed them.
    pub repair_passed: bool,
    pub smallest_failing: SmallestFailingStatus,
}

/// How far the saved smallest failing input was confirmed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SmallestFailingStatus {
    /// There is none, or it is out of date.
    #[default]
    Invalid,
    /// `broken` was not run on it, but has not changed since it was saved.
    Saved,
    /// `broken` was run on it, and gave the saved answer.
    Run,
}

impl Hidden {
    /// The name and version of the format, in a file and in a record.
    pub const FORMAT: &str = "casebook-hidden 1";
    /// The record field that holds the checks, which is secret.
    pub const CHECKS_KEY: &str = "hidden_checks";
    /// The record field that holds their public summary.
    pub const SUMMARY_KEY: &str = "hidden_summary";

    pub fn without_checks(&self) -> Self {
        Self { checks: Table::default(), file: None, ..self.clone() }
    }

    /// Points a problem at the checks' file, and at the line of `check` if one is given.
    pub fn locate(&self, problem: Problem, check: Option<usize>) -> Problem {
        let Some(file) = &self.file else { return problem };
        let line = check.and_then(|at| file.rows.get(at).map(|row| row.line));
        Problem { line, ..problem }.file(&file.path)
    }

    /// Returns the error for a repair that fails the check at this index.
    pub fn failure(&self, check: usize) -> Problem {
        let message = format!("the repair does not pass hidden check {}", check + 1);
        self.locate(Problem::error(Kind::HiddenCheck, message), Some(check)).remedy(
            "mend the repair, or correct or remove the check; `casebook score ID fixed.py --edition member` shows its answer",
        )
    }

    pub(super) fn checks_value(&self) -> Option<Value> {
        let checks = self.checks.iter().map(Fixture::to_exact_value).collect();
        (!self.checks.is_empty())
            .then(|| Value::dict([("format", Self::FORMAT.into()), ("checks", checks)]))
    }

    pub(super) fn summary_value(&self) -> Value {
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
    /// Returns a short digest of the source of `solve` and what it needs.
    pub fn code_digest(solve_alone: &str) -> String {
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
