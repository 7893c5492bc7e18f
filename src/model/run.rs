//! What one witness saw of one stage.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::value::json;
use super::{Fixture, Value};

#[derive(Clone, Debug)]
pub struct Observation {
    pub check: Value,
    pub actual: Value,
    pub expected: Value,
    pub passed: bool,
}

impl Observation {
    pub fn judged(fixture: &Fixture, actual: Value) -> Self {
        let passed = actual.equals(&fixture.expected);
        Self { check: fixture.label.clone(), actual, expected: fixture.expected.clone(), passed }
    }

    fn read(row: &Value) -> Option<Self> {
        Some(Self {
            check: row.entry("check")?.clone(),
            actual: row.entry("actual")?.clone(),
            expected: row.entry("expected")?.clone(),
            passed: row.entry("passed")?.as_bool()?,
        })
    }

    pub fn label(&self) -> String {
        self.check.to_label()
    }

    fn to_value(&self) -> Value {
        Value::dict([
            ("check", self.check.clone()),
            ("actual", self.actual.clone()),
            ("expected", self.expected.clone()),
            ("passed", self.passed.into()),
        ])
    }
}

/// A limit that ended a program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    Time,
    Memory,
    Output,
}

impl Limit {
    fn named(name: &str) -> Option<Self> {
        [Self::Time, Self::Memory, Self::Output].into_iter().find(|limit| limit.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Output => "output",
        }
    }

    /// As the end of a sentence about the program.
    pub fn mishap(self) -> &'static str {
        match self {
            Self::Time => "ran past its time limit",
            Self::Memory => "ran out of memory",
            Self::Output => "printed more than its output limit",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Empty if the stage crashed.
    pub table: Arc<[Observation]>,
    /// Negative for a signal.
    pub exit_code: Option<i64>,
    /// The run's own word on whether everything passed.
    pub verdict: Option<bool>,
    pub stderr: String,
    pub limit: Option<Limit>,
    /// What ran it, such as "CPython 3.12.1". An imported recording says so in its provenance instead.
    pub by: Option<Arc<str>>,
    /// Whether a program ran just now, rather than earlier.
    pub fresh: bool,
}

impl Run {
    pub fn from_table(table: Arc<[Observation]>) -> Self {
        let passed = table.iter().all(|row| row.passed);
        Self { table, exit_code: Some((!passed).into()), verdict: Some(passed), ..Self::default() }
    }

    /// The table that a program printed. Lines before it are the program's own business.
    pub fn from_stdout(stdout: &str) -> Option<Self> {
        let last_line = || stdout.trim_end().rsplit('\n').next().unwrap_or_default();
        let printed =
            json::parse(stdout.as_bytes()).or_else(|_| json::parse(last_line().as_bytes())).ok()?;
        Some(Self::with_table(read_table(printed.get("observations")?)?, &printed))
    }

    /// From a record's `verification.STAGE`, unless that tells of no run at all.
    pub fn from_recording(recording: &Value) -> Option<Self> {
        let table = match recording.get("observations") {
            Some(rows) => read_table(rows),
            None => recording.text("stdout").and_then(Self::from_stdout).map(|run| run.table),
        };
        let run = Self::with_table(table.unwrap_or_default(), recording);
        let is_blank = run.table.is_empty()
            && run.exit_code.is_none()
            && run.limit.is_none()
            && run.stderr.is_empty();
        (!is_blank).then_some(run)
    }

    fn with_table(table: Arc<[Observation]>, fields: &Value) -> Self {
        Self {
            table,
            exit_code: fields.get("exit_code").and_then(Value::as_int),
            verdict: fields.get("passed").and_then(Value::as_bool),
            stderr: fields.text("stderr").unwrap_or_default().to_owned(),
            limit: fields.text("limit").and_then(Limit::named),
            by: fields.shared_text("recorded_by"),
            fresh: false,
        }
    }

    pub fn to_recording(&self) -> Value {
        let mut fields = vec![
            ("observations", self.table.iter().map(Observation::to_value).collect()),
            ("passed", self.passed().into()),
            ("exit_code", self.exit_code.into()),
            ("stderr", self.stderr.as_str().into()),
        ];
        fields.extend(self.limit.map(|limit| ("limit", limit.name().into())));
        fields.extend(self.by.clone().map(|by| ("recorded_by", Value::Str(by))));
        Value::dict(fields)
    }

    /// A stage without a table counts as failing.
    pub fn passed(&self) -> bool {
        !self.table.is_empty() && self.table.iter().all(|row| row.passed)
    }

    pub fn passes(&self) -> usize {
        self.table.iter().filter(|row| row.passed).count()
    }

    /// Why there is no table, as the end of a sentence about the program.
    pub fn mishap(&self) -> Option<&'static str> {
        self.table.is_empty().then_some(match (self.limit, self.exit_code) {
            (Some(limit), _) => limit.mishap(),
            (_, Some(..0)) => "was ended by a signal",
            (_, Some(0)) => "ended without printing its checks",
            _ => "crashed before it printed its checks",
        })
    }

    /// The last line of the error output, which names the exception if there was one.
    pub fn last_words(&self) -> Option<&str> {
        self.stderr.trim_end().lines().next_back()
    }
}

fn read_table(rows: &Value) -> Option<Arc<[Observation]>> {
    rows.items()?.iter().map(Observation::read).collect()
}
