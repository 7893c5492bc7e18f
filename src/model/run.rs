//! The result of running one stage.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::value::json;
use super::{Observation, Value, signal, traceback, words};

/// The most places in a program's output at which to look for a table. Each can cost a parse.
const TABLE_SEARCHES: usize = 8;
const TABLE_KEY: &str = "\"observations\"";

/// The reason why a program, or one call in it, was stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Time,
    Memory,
    Output,
    Scratch,
    /// One call ended the interpreter. For a whole program, the exit code shows this instead.
    Crash,
}

impl Limit {
    const ALL: [Self; 5] = [Self::Time, Self::Memory, Self::Output, Self::Scratch, Self::Crash];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|limit| limit.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Output => "output",
            Self::Scratch => "scratch",
            Self::Crash => "crash",
        }
    }

    /// Describes what happened, worded to follow "the program".
    pub fn description(self) -> &'static str {
        match self {
            Self::Time => "ran past its time limit",
            Self::Memory => "ran out of memory",
            Self::Output => "printed more than its output limit",
            Self::Scratch => "wrote more than its scratch folder holds",
            Self::Crash => "ended the interpreter",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// One row for each fixture. Empty if the stage crashed.
    pub table: Arc<[Observation]>,
    /// The exit code, which is negative for a signal.
    pub exit_code: Option<i64>,
    /// Whether everything passed, according to the run itself.
    pub verdict: Option<bool>,
    pub stderr: String,
    pub limit: Option<Limit>,
    /// What ran the stage, such as "CPython 3.12.1". An imported record has this in its provenance.
    pub by: Option<Arc<str>>,
    /// Whether the program printed something that looks like a table but cannot be parsed.
    pub has_unreadable_table: bool,
}

impl Run {
    pub fn from_table(table: Arc<[Observation]>) -> Self {
        let passed = table.iter().all(|row| row.passed);
        Self { table, exit_code: Some((!passed).into()), verdict: Some(passed), ..Self::default() }
    }

    /// Parses the last table that a program printed, ignoring any output around it.
    pub fn from_stdout(stdout: &str) -> Option<Self> {
        let table_at = |start: usize| {
            let printed = json::parse_printed(&stdout.as_bytes()[start..])?;
            let table = read_table(printed.get("observations")?).filter(|rows| !rows.is_empty())?;
            Some(Self::with_table(table, &printed))
        };
        stdout.rmatch_indices(TABLE_KEY).take(TABLE_SEARCHES).find_map(|(key, _)| {
            // Other JSON members, with braces of their own, may come before the key.
            let before = &stdout[..key];
            let at_line_start = before.rfind("\n{").map_or(0, |newline| newline + 1);
            before.rfind('{').and_then(table_at).or_else(|| table_at(at_line_start))
        })
    }

    /// Tells whether the output seems to contain a table, readable or not.
    pub fn mentions_table(stdout: &str) -> bool {
        stdout.contains(TABLE_KEY) || stdout.contains("'observations'")
    }

    /// Reads a record's `verification.STAGE`. Returns `None` if it describes no run at all.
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
        let has_unreadable_table =
            table.is_empty() && fields.text("stdout").is_some_and(Self::mentions_table);
        Self {
            table,
            exit_code: fields.get("exit_code").and_then(Value::as_int),
            verdict: fields.get("passed").and_then(Value::as_bool),
            stderr: fields.text("stderr").unwrap_or_default().to_owned(),
            limit: fields.text("limit").and_then(Limit::named),
            by: fields.shared_text("recorded_by"),
            has_unreadable_table,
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
        fields.extend(self.by.clone().map(|by| ("recorded_by", by.into())));
        Value::dict(fields)
    }

    /// Tells whether every row passed. A run without a table fails.
    pub fn passed(&self) -> bool {
        !self.table.is_empty() && self.table.iter().all(|row| row.passed)
    }

    pub fn passed_count(&self) -> usize {
        self.table.iter().filter(|row| row.passed).count()
    }

    /// Explains why there is no table, worded to follow "the program".
    pub fn no_table_reason(&self) -> Option<String> {
        self.table.is_empty().then(|| match (self.limit, self.signal(), self.exit_code) {
            (Some(limit), ..) => limit.description().into(),
            (_, Some(signal), _) => format!("was ended by a signal, {signal}"),
            (.., Some(0)) => "ended without printing its checks".into(),
            _ => "crashed before it printed its checks".into(),
        })
    }

    /// Returns the name of the signal that ended the run.
    pub fn signal(&self) -> Option<String> {
        signal::name(self.exit_code?)
    }

    /// Tells whether the run, or any call in it, ran out of time.
    pub fn timed_out(&self) -> bool {
        let limits = self.table.iter().map(|row| row.limit);
        limits.chain([self.limit]).any(|limit| limit == Some(Limit::Time))
    }

    /// Returns the type of the exception that ended the run.
    pub fn exception(&self) -> Option<&str> {
        let name = traceback::exception_type(self.last_error_line()?)?;
        (name.ends_with("Error") && !name.contains(' ')).then_some(name)
    }

    pub fn last_error_line(&self) -> Option<&str> {
        words::last_error_line(&self.stderr)
    }
}

fn read_table(rows: &Value) -> Option<Arc<[Observation]>> {
    rows.items()?.iter().map(Observation::read).collect()
}
