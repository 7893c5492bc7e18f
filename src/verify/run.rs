//! What one witness saw of one stage.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::load::fixtures::Fixture;
use crate::load::shape;
use crate::problem::Problems;
use crate::value::{Value, json};

#[derive(Clone, Debug)]
pub struct Observation {
    pub check: Value,
    pub actual: Value,
    pub expected: Value,
    pub passed: bool,
}

impl Observation {
    pub fn of_answer(fixture: &Fixture, actual: Value) -> Self {
        let passed = actual.equals(&fixture.expected);
        Self { check: fixture.label.clone(), actual, expected: fixture.expected.clone(), passed }
    }

    fn of_row(row: &Value) -> Self {
        let field = |name| row.entry(name).cloned().unwrap_or_default();
        let passed = field("passed").as_bool() == Some(true);
        Self { check: field("check"), actual: field("actual"), expected: field("expected"), passed }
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
    const ALL: [Self; 3] = [Self::Time, Self::Memory, Self::Output];

    fn name(self) -> &'static str {
        ["time", "memory", "output"][self as usize]
    }

    pub fn mishap(self) -> &'static str {
        ["ran past its time limit", "ran out of memory", "printed more than its output limit"]
            [self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Empty if the stage crashed.
    pub table: Vec<Observation>,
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
    pub fn of_table(table: Vec<Observation>) -> Self {
        let passed = table.iter().all(|row| row.passed);
        Self { table, exit_code: Some((!passed).into()), verdict: Some(passed), ..Self::default() }
    }

    /// The table that a program printed. Lines before it are the program's own business.
    pub fn of_stdout(stdout: &str) -> Option<Self> {
        let last_line = || stdout.trim_end().rsplit('\n').next().unwrap_or_default();
        let printed =
            json::parse(stdout.as_bytes()).or_else(|_| json::parse(last_line().as_bytes())).ok()?;
        let mut problems = Problems::default();
        shape::OBSERVATIONS.check(printed.get("observations")?, &String::new, &mut problems);
        problems.or(Self::of_fields(&printed)).ok()
    }

    /// A record's `verification.STAGE`, unless it tells of no run at all.
    pub fn of_recording(fields: &Value) -> Option<Self> {
        let mut run = Self::of_fields(fields);
        if fields.get("observations").is_none() {
            run.table = fields.text("stdout").and_then(Self::of_stdout).unwrap_or_default().table;
        }
        (!run.table.is_empty()
            || run.exit_code.is_some()
            || run.limit.is_some()
            || !run.stderr.is_empty())
        .then_some(run)
    }

    fn of_fields(fields: &Value) -> Self {
        let rows = fields.get("observations").and_then(Value::items).unwrap_or_default();
        Self {
            table: rows.iter().map(Observation::of_row).collect(),
            exit_code: fields.get("exit_code").and_then(Value::as_int),
            verdict: fields.get("passed").and_then(Value::as_bool),
            stderr: fields.text("stderr").unwrap_or_default().to_owned(),
            limit: Limit::ALL.into_iter().find(|limit| fields.text("limit") == Some(limit.name())),
            by: fields.text("recorded_by").map(Arc::from),
            fresh: false,
        }
    }

    pub fn to_recording(&self) -> Value {
        let notes = [("limit", self.limit.map(Limit::name)), ("recorded_by", self.by.as_deref())];
        let fields = [
            ("observations", self.table.iter().map(Observation::to_value).collect()),
            ("passed", self.passed().into()),
            ("exit_code", self.exit_code.into()),
            ("stderr", self.stderr.as_str().into()),
        ];
        Value::dict(
            fields
                .into_iter()
                .chain(notes.into_iter().filter_map(|(name, note)| Some((name, note?.into())))),
        )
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
}
