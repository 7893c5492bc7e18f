//! One line of the dataset.
//!
//! Arrow wants one type per column and strict JSON has no `NaN`, while a record has neither
//! property. So the record travels whole as a string, beside columns that are never null.

use std::sync::Arc;

use super::prompt;
use crate::edition::Published;
use crate::load::python::StandaloneSolve;
use crate::model::value::json;
use crate::model::{Call, Fixture, Implementation, Prose, Stage, Value};

struct Column {
    name: &'static str,
    content: Content,
}

/// How a column gets its value from a case.
enum Content {
    Prose(Prose),
    Source(Stage),
    Solve(Stage),
    Text(fn(&Published) -> String),
    /// A list as a JSON string. Arrow cannot tell an item's type from a shard of empty lists.
    Texts(fn(&Published) -> &[String]),
    Integer(fn(&Published) -> i64),
    Flag(fn(&Published) -> bool),
    /// The indices of the checks that the broken stage passes, fails, or has no result for.
    Checks(Option<bool>),
}

const fn column(name: &'static str, content: Content) -> Column {
    Column { name, content }
}

const fn prose(field: Prose) -> Column {
    column(field.key(), Content::Prose(field))
}

const COLUMNS: [Column; 38] = [
    column("id", Content::Text(|case| case.id.to_string())),
    prose(Prose::Title),
    prose(Prose::Category),
    prose(Prose::Family),
    prose(Prose::EvaluationGroup),
    column("variant", Content::Integer(|case| case.fields.variant.unwrap_or(0))),
    column("checks", Content::Integer(|case| case.checks() as i64)),
    prose(Prose::Abstract),
    prose(Prose::Contract),
    prose(Prose::RootCause),
    prose(Prose::FailedApproach),
    prose(Prose::Repair),
    column("sha256", Content::Text(|case| text_or_empty(&case.fields.case_digest))),
    column("repair_withheld", Content::Flag(|case| case.repair_withheld)),
    column("evidence", Content::Text(|case| case.strength().name().into())),
    column("language", Content::Text(|case| case.language().name().into())),
    column("broken_source", Content::Source(Stage::Broken)),
    column("attempt_source", Content::Source(Stage::Attempt)),
    column("fixed_source", Content::Source(Stage::Fixed)),
    column("fail_to_pass", Content::Checks(Some(false))),
    column("pass_to_pass", Content::Checks(Some(true))),
    column("record", Content::Text(record)),
    column("no_result", Content::Checks(None)),
    column("broken_solve", Content::Solve(Stage::Broken)),
    column("attempt_solve", Content::Solve(Stage::Attempt)),
    column("fixed_solve", Content::Solve(Stage::Fixed)),
    column("call", Content::Text(|case| failure(case).call().map_or("", Call::name).into())),
    column("fixtures", Content::Text(|case| checks(case.stages.broken.fixtures.as_deref()))),
    column("prompt", Content::Text(prompt::prompt)),
    column(
        "hidden_count",
        Content::Integer(|case| case.hidden.as_ref().map_or(0, |hidden| hidden.count as i64)),
    ),
    column(
        "hidden_checks",
        Content::Text(|case| checks(case.hidden.as_ref().map(|hidden| &*hidden.checks))),
    ),
    column("entry", Content::Text(|case| failure(case).entry().unwrap_or_default().into())),
    column("modules", Content::Text(|case| json_text(&failure(case).modules_value()))),
    column("source", Content::Text(|case| text_or_empty(&case.fields.credit.source))),
    column("authors", Content::Texts(|case| &case.fields.credit.authors)),
    column("tags", Content::Texts(|case| &case.fields.credit.tags)),
    column("license", Content::Text(|case| text_or_empty(&case.fields.provenance.license))),
    column("license_text", Content::Text(|case| text_or_empty(&case.fields.credit.license_text))),
];

fn failure(case: &Published) -> &Implementation {
    &case.stages.broken.implementation
}

fn text_or_empty(text: &Option<Arc<str>>) -> String {
    text.as_deref().unwrap_or_default().into()
}

fn json_text(value: &Value) -> String {
    String::from_utf8_lossy(&json::to_vec(value)).into()
}

fn checks(checks: Option<&[Fixture]>) -> String {
    json_text(&checks.unwrap_or_default().iter().map(Fixture::to_exact_value).collect())
}

fn record(case: &Published) -> String {
    let mut json = Vec::new();
    case.write_json(&mut json);
    String::from_utf8_lossy(&json).into()
}

impl Content {
    fn value(&self, case: &Published) -> Value {
        match self {
            Self::Prose(field) => case.fields.text(*field).unwrap_or_default().into(),
            Self::Source(stage) => {
                let source = case.stages.get(*stage).map(|stage| stage.source().clone());
                source.unwrap_or_default().into()
            }
            Self::Solve(stage) => {
                let stage = case.stages.get(*stage);
                let alone = stage.and_then(|stage| StandaloneSolve::new(&stage.implementation));
                alone.map(|alone| alone.text).unwrap_or_default().into()
            }
            Self::Text(text) => text(case).into(),
            Self::Texts(texts) => json_text(&texts(case).to_vec().into()).into(),
            Self::Integer(integer) => integer(case).into(),
            Self::Flag(flag) => flag(case).into(),
            Self::Checks(outcome) => {
                let table = &case.stages.broken.evidence.run().table;
                let has_outcome = |at: &usize| table.get(*at).map(|row| row.passed) == *outcome;
                (0..case.checks()).filter(has_outcome).collect()
            }
        }
    }

    fn declared_type(&self) -> &'static str {
        match self {
            Self::Prose(_) | Self::Source(_) | Self::Solve(_) | Self::Text(_) | Self::Texts(_) => {
                "dtype: string"
            }
            Self::Integer(_) => "dtype: int64",
            Self::Flag(_) => "dtype: bool",
            Self::Checks(_) => "sequence: int64",
        }
    }
}

pub fn write(case: &Published, out: &mut Vec<u8>) {
    let cells = COLUMNS.iter().map(|column| (column.name, column.content.value(case)));
    json::write(&Value::dict(cells), out);
    out.push(b'\n');
}

/// Returns the columns as a dataset card declares them.
pub fn features() -> String {
    let feature = |Column { name, content }: &Column| {
        format!("  - name: {name}\n    {}\n", content.declared_type())
    };
    COLUMNS.iter().map(feature).collect()
}
