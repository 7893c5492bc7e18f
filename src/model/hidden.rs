//! Hidden checks, which no public file holds, and their public summary.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::words::count;
use super::{CaseId, Digest, Fixture, Kind, Problem, Stage, Table, Value};

/// The hidden checks that `audit --write` saved for a mechanism.
#[derive(Clone)]
pub struct Hidden {
    /// The checks. Empty for a published record, which has only their count.
    pub checks: Table,
    pub count: usize,
    /// The smallest failing input, which is public.
    pub smallest_failing: Option<SmallestFailing>,
    /// What decided which inputs may be checks. `None` if the file does not say.
    pub domain: Option<DomainKind>,
    pub made_for: Option<MadeFor>,
    /// The file that the checks were read from. `None` if they came from the record.
    pub file: Option<HiddenLocations>,
}

/// Where a mechanism's domain, the set of its valid inputs, comes from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DomainKind {
    /// The author wrote a `valid` function.
    Stated,
    /// The audit wrote one from the fixtures.
    Inferred,
}

/// A file that defines `valid(input)`, which states a mechanism's domain.
#[derive(Clone)]
pub struct ValidFile {
    pub path: PathBuf,
    pub source: Arc<str>,
}

/// The mechanism as it was when its hidden checks were last saved.
#[derive(Clone)]
pub struct MadeFor {
    /// Its first case, by which it is found again if its family is renamed.
    pub case: String,
    /// The [`Self::contract_digest`] of each contract that its variants have.
    pub contracts: Vec<String>,
}

/// Why the audit made a check. It is written as the check's label, and a check with any other
/// label is the author's.
#[derive(Clone, Copy)]
pub enum AuditLabel {
    Survivor { line: usize },
    FailingStage(Stage),
    NewInput,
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

    /// Returns the error for a repair that fails the checks at these positions, if there are any.
    pub fn failure(&self, failed: &[usize], id: &CaseId) -> Option<Problem> {
        let (first, others) = failed.split_first()?;
        let (verb, more) = match others.len() {
            0 => ("is", String::new()),
            more => ("are", format!(" and {more} more")),
        };
        let message = format!(
            "{} of {} {verb} out of date: the repair does not pass hidden check {}{more}",
            failed.len(),
            count(self.count, "hidden check"),
            first + 1,
        );
        let is_renewable = |at: &usize| self.checks.get(*at).is_some_and(AuditLabel::is_on);
        let remedy = if failed.iter().any(is_renewable) {
            format!(
                "if you changed the case on purpose, run `casebook audit --renew {id}`; otherwise mend the repair"
            )
        } else {
            "the audit renews only its own checks, so correct or remove this one, or mend the repair".into()
        };
        Some(self.locate(Problem::error(Kind::HiddenCheck, message), Some(*first)).remedy(remedy))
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
        let fields = [
            ("format", Value::Int(1)),
            ("count", self.count.into()),
            ("smallest_failing", smallest_failing.into()),
        ];
        let domain = self.domain.map(|domain| ("domain", domain.name().into()));
        Value::dict(fields.into_iter().chain(domain))
    }
}

impl DomainKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stated => "stated",
            Self::Inferred => "inferred",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let is_named = |kind: &Self| kind.name().eq_ignore_ascii_case(name.trim());
        [Self::Stated, Self::Inferred].into_iter().find(is_named)
    }
}

impl MadeFor {
    /// Returns a short digest of a contract's words, which rewrapping its lines does not change.
    pub fn contract_digest(contract: &str) -> String {
        Digest::sha256(Vec::from_iter(contract.split_whitespace()).join(" ")).short()
    }
}

impl AuditLabel {
    /// Tells whether a check has one of the audit's labels.
    pub fn is_on(check: &Fixture) -> bool {
        let label = check.label.as_str().unwrap_or_default();
        let line = label.rsplit(' ').next().and_then(|word| word.parse().ok());
        let mut possible = (Stage::ALL.into_iter().map(Self::FailingStage))
            .chain([Self::NewInput])
            .chain(line.map(|line| Self::Survivor { line }));
        possible.any(|own| own.to_string() == label)
    }
}

impl fmt::Display for AuditLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Survivor { line } => write!(f, "a slip in line {line}"),
            Self::FailingStage(stage) => write!(f, "{stage} fails here"),
            Self::NewInput => f.write_str("a new input"),
        }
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
