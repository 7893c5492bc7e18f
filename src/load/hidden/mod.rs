//! Loads a mechanism's hidden checks, from its file in `content/hidden/` or from a member's record.

mod folder;
pub mod text;

pub use folder::{HiddenFolder, StrayFile};

use super::fixtures;
use super::python::literal;
use crate::model::{DomainKind, Hidden, Kind, Problem, Result, SmallestFailing, Table, Value};

/// The most hidden checks for one mechanism. Each is run for every candidate that is scored.
const CHECK_LIMIT: usize = 1000;

/// Reads a record's `hidden_checks` and `hidden_summary`. Either is ignored if it is in an unknown
/// format, since it may be another tool's field.
pub fn in_record(record: &Value) -> Result<Option<Hidden>> {
    let secret = record.get(Hidden::CHECKS_KEY);
    let secret = secret.filter(|field| field.text("format") == Some(Hidden::FORMAT));
    let summary = record.get(Hidden::SUMMARY_KEY);
    let summary = summary.filter(|field| field.get("format").and_then(Value::as_int) == Some(1));
    let checks = match secret {
        Some(field) => {
            let rows = field.get("checks").and_then(Value::items).unwrap_or_default();
            fixtures::table(rows).and_then(within_limit).map_err(|problem| {
                let message = format!("`{}`: {}", Hidden::CHECKS_KEY, problem.message).into();
                Problem { message, ..problem }
            })?
        }
        None if summary.is_some() => Table::default(),
        None => return Ok(None),
    };
    let stated_count = || usize::try_from(summary?.get("count")?.as_int()?).ok();
    let smallest_failing = || {
        let fields = summary?.get("smallest_failing")?;
        Some(SmallestFailing {
            input: literal::parse(fields.text("input_repr")?)?,
            actual: fields.text("actual")?.into(),
            expected: literal::parse(fields.text("expected_repr")?)?,
            code: fields.text("code")?.into(),
        })
    };
    Ok(Some(Hidden {
        count: if secret.is_some() { checks.len() } else { stated_count().unwrap_or(0) },
        checks,
        smallest_failing: smallest_failing(),
        domain: summary.and_then(|summary| DomainKind::from_name(summary.text("domain")?)),
        made_for: None,
        file: None,
    }))
}

fn within_limit(checks: Table) -> Result<Table> {
    if checks.len() <= CHECK_LIMIT {
        return Ok(checks);
    }
    let message = format!("there are {} checks, past the limit of {CHECK_LIMIT}", checks.len());
    Err(Problem::error(Kind::Limit, message).remedy("keep only the most useful ones"))
}
