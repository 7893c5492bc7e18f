//! The "At a glance" table: each stage's result on each check, compared with the broken stage's.

use serde::Serialize;

use crate::edition::Published;
use crate::model::{Observation, Stages};

#[derive(Default, Serialize)]
pub struct Grid {
    rows: Vec<Row>,
    /// The numbers of checks that the attempt mended, left failing, and broke.
    mended: usize,
    missed: usize,
    broke: usize,
    /// The number of checks for which the broken stage or the attempt has no result.
    no_result: usize,
}

#[derive(Serialize)]
struct Row {
    label: String,
    /// One cell per stage.
    cells: Vec<Outcome>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    Mended,
    Missed,
    Broke,
    #[serde(rename = "no result")]
    NoResult,
}

pub fn grid(case: &Published) -> Grid {
    let tables = case.stages.map(|stage| &*stage.evidence.run().table);
    let longest = tables.iter().max_by_key(|table| table.len()).copied().unwrap_or_default();
    let mut grid = Grid::default();
    for (at, observation) in longest.iter().enumerate() {
        let cells = cells(&tables, at);
        match cells.attempt {
            _ if cells.failing().any(|cell| *cell == Outcome::NoResult) => grid.no_result += 1,
            Some(Outcome::Mended) => grid.mended += 1,
            Some(Outcome::Missed) => grid.missed += 1,
            Some(Outcome::Broke) => grid.broke += 1,
            Some(Outcome::Passed | Outcome::Failed | Outcome::NoResult) | None => {}
        }
        grid.rows.push(Row { label: observation.label(), cells: cells.iter().copied().collect() });
    }
    grid
}

fn cells(tables: &Stages<&[Observation]>, at: usize) -> Stages<Outcome> {
    let passed = tables.map(|table| table.get(at).map(|row| row.passed));
    let cell = |before, now| match (before, now) {
        (_, None) => Outcome::NoResult,
        (None | Some(true), Some(true)) => Outcome::Passed,
        (None, Some(false)) => Outcome::Failed,
        (Some(false), Some(true)) => Outcome::Mended,
        (Some(false), Some(false)) => Outcome::Missed,
        (Some(true), Some(false)) => Outcome::Broke,
    };
    Stages {
        broken: cell(None, passed.broken),
        attempt: passed.attempt.map(|attempt| cell(passed.broken, attempt)),
        fixed: passed.fixed.map(|fixed| cell(passed.broken, fixed)),
    }
}
