//! A table reaches us as JSON, which has no tuples, sets or dates. Wherever the real values are
//! known, their `repr`s are put beside it.

use std::sync::Arc;

use crate::load::python::literal;
use crate::model::value::repr;
use crate::model::{Cell, Fixture, Observation};

/// `reported` has the `repr`s of each row's actual and expected value, from the program's memory.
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

fn with_repr(cell: &Cell, repr: &str) -> Cell {
    let says_more = cell.repr.is_none() && repr != repr::text(&cell.json);
    let is_what_was_printed = || match literal::parse(repr) {
        // The program may have changed a value after it printed it.
        Some(real) => real.could_print_as(&cell.json),
        // A named tuple or a `Counter`, say. An address would differ from run to run.
        None => !repr.contains(" at 0x"),
    };
    if says_more && is_what_was_printed() {
        Cell { json: cell.json.clone(), repr: Some(repr.into()) }
    } else {
        cell.clone()
    }
}

/// What a program has just seen counts for more than what its recording says of the same values.
pub fn with_fresher(recorded: &[Observation], fresh: &[Observation]) -> Arc<[Observation]> {
    let row = |(at, recorded): (usize, &Observation)| match fresh.get(at) {
        Some(fresh)
            if fresh.passed == recorded.passed
                && fresh.actual.json.same(&recorded.actual.json)
                && fresh.expected.json.same(&recorded.expected.json) =>
        {
            Observation { check: recorded.check.clone(), ..fresh.clone() }
        }
        _ => recorded.clone(),
    };
    recorded.iter().enumerate().map(row).collect()
}

/// The literal in a program has each expected value as it really is.
pub fn with_written(table: &Arc<[Observation]>, fixtures: &[Fixture]) -> Arc<[Observation]> {
    let is_lossy = |fixture: &Fixture| fixture.expected.holds(|part| !part.is_json());
    if fixtures.len() != table.len() || !fixtures.iter().any(is_lossy) {
        return table.clone();
    }
    let row = |(row, fixture): (&Observation, &Fixture)| {
        let mut row = row.clone();
        if row.expected.repr.is_none() && row.asks(fixture) {
            row.expected.repr = Cell::new(&fixture.expected).repr;
            // It printed alike, and the program found it equal.
            if row.passed && row.actual.repr.is_none() && row.actual.json.same(&row.expected.json) {
                row.actual.repr = row.expected.repr.clone();
            }
        }
        row
    };
    table.iter().zip(fixtures).map(row).collect()
}
