//! One line of the dataset.
//!
//! Arrow wants one type per column and strict JSON has no `NaN`, while a record has neither
//! property. So the record travels whole as a string, beside columns that are never null.

use crate::edition::Published;
use crate::load::Stage;
use crate::value::{Value, json};

enum Cell {
    /// The record's field of the column's name.
    Field,
    Text(fn(&Published) -> String),
    Integer(fn(&Published) -> i64),
    Flag(fn(&Published) -> bool),
    /// Positions of the checks on which the failure has this outcome.
    Checks {
        passed: bool,
    },
}

const COLUMNS: [(&str, Cell); 22] = [
    ("id", Cell::Field),
    ("title", Cell::Field),
    ("category", Cell::Field),
    ("family", Cell::Field),
    ("evaluation_group", Cell::Field),
    (
        "variant",
        Cell::Integer(|case| case.record.get("variant").and_then(Value::as_int).unwrap_or(0)),
    ),
    ("checks", Cell::Integer(|case| case.checks() as i64)),
    ("abstract", Cell::Field),
    ("contract", Cell::Field),
    ("root_cause", Cell::Field),
    ("failed_approach", Cell::Field),
    ("repair", Cell::Field),
    ("sha256", Cell::Field),
    ("repair_withheld", Cell::Flag(|case| case.repair_withheld)),
    ("evidence", Cell::Text(|case| case.strength().name().into())),
    ("language", Cell::Text(|case| case.language().name().into())),
    ("broken_source", Cell::Text(|case| source(case, Stage::Broken))),
    ("attempt_source", Cell::Text(|case| source(case, Stage::Attempt))),
    ("fixed_source", Cell::Text(|case| source(case, Stage::Fixed))),
    ("fail_to_pass", Cell::Checks { passed: false }),
    ("pass_to_pass", Cell::Checks { passed: true }),
    ("record", Cell::Text(|case| String::from_utf8_lossy(&json::to_vec(&case.record)).into())),
];

fn source(case: &Published, stage: Stage) -> String {
    case.stages
        .get(stage as usize)
        .map(|stage| stage.implementation.source.to_string())
        .unwrap_or_default()
}

pub fn write(case: &Published, out: &mut Vec<u8>) {
    // A failure that crashed has no table, and fails every check.
    let failure = case.stages.first().map_or(&[][..], |stage| &stage.evidence.run().table);
    let value = |name, cell: &Cell| match cell {
        Cell::Field => case.text(name).unwrap_or_default().into(),
        Cell::Text(text) => text(case).into(),
        Cell::Integer(integer) => integer(case).into(),
        Cell::Flag(flag) => flag(case).into(),
        Cell::Checks { passed } => (0..case.checks())
            .filter(|at| failure.get(*at).is_some_and(|row| row.passed) == *passed)
            .collect(),
    };
    json::write(&Value::dict(COLUMNS.iter().map(|(name, cell)| (*name, value(name, cell)))), out);
    out.push(b'\n');
}

/// The columns, as a dataset card declares them.
pub fn features() -> String {
    let feature = |(name, cell): &(&str, Cell)| {
        let kind = match cell {
            Cell::Field | Cell::Text(_) => "dtype: string",
            Cell::Integer(_) => "dtype: int64",
            Cell::Flag(_) => "dtype: bool",
            Cell::Checks { .. } => "sequence: int64",
        };
        format!("  - name: {name}\n    {kind}\n")
    };
    COLUMNS.iter().map(feature).collect()
}
