//! Adds Python `repr`s to a table, which arrives as JSON and so has no tuples, sets or dates.

use std::sync::Arc;

use crate::load::python::literal;
use crate::model::value::repr;
use crate::model::{Fixture, Observation, ObservedValue};

/// Adds the `repr`s that a program reported: JSON with each row's actual and expected value.
pub fn with_reported(table: &Arc<[Observation]>, reported: &str) -> Arc<[Observation]> {
    let reprs: Vec<[String; 2]> = serde_json::from_str(reported).unwrap_or_default();
    if reprs.len() != table.len() {
        return table.clone();
    }
    let row = |(row, [actual, expected]): (&Observation, [String; 2])| Observation {
        actual: with_repr(&row.actual, &actual),
        expected: with_repr(&row.expected, &expected),
        ..row.clone()
    };
    table.iter().zip(reprs).map(row).collect()
}

fn with_repr(cell: &ObservedValue, repr: &str) -> ObservedValue {
    let adds_detail = cell.repr.is_none() && repr != repr::text(&cell.json);
    let matches_json = || match literal::parse(repr) {
        // The program may have changed a value after it printed it.
        Some(value) => value.could_print_as(&cell.json),
        // Not a literal, such as a `Counter`. An address would differ from run to run.
        None => !repr.contains(" at 0x"),
    };
    if adds_detail && matches_json() {
        ObservedValue { json: cell.json.clone(), repr: Some(repr.into()) }
    } else {
        cell.clone()
    }
}

/// Replaces each recorded row by the program's fresh one, where their values and verdicts agree.
pub fn with_fresh_rows(recorded: &[Observation], fresh: &[Observation]) -> Arc<[Observation]> {
    let agree = |a: &Observation, b: &Observation| {
        a.passed == b.passed
            && a.actual.json.same(&b.actual.json)
            && a.expected.json.same(&b.expected.json)
    };
    let row = |(at, recorded): (usize, &Observation)| {
        let preferred = fresh.get(at).filter(|fresh| agree(fresh, recorded)).unwrap_or(recorded);
        Observation { check: recorded.check.clone(), ..preferred.clone() }
    };
    recorded.iter().enumerate().map(row).collect()
}

/// Adds the `repr`s of the expected values, as the program's fixtures literal has them.
pub fn with_written(table: &Arc<[Observation]>, fixtures: &[Fixture]) -> Arc<[Observation]> {
    let is_lossy = |fixture: &Fixture| fixture.expected.contains(|part| !part.is_json());
    if fixtures.len() != table.len() || !fixtures.iter().any(is_lossy) {
        return table.clone();
    }
    let row = |(row, fixture): (&Observation, &Fixture)| {
        let mut row = row.clone();
        if row.expected.repr.is_none() && row.matches_fixture(fixture) {
            row.expected.repr = ObservedValue::new(&fixture.expected).repr;
            // The same JSON and a passed check imply the same `repr`.
            if row.passed && row.actual.repr.is_none() && row.actual.json.same(&row.expected.json) {
                row.actual.repr = row.expected.repr.clone();
            }
        }
        row
    };
    table.iter().zip(fixtures).map(row).collect()
}
