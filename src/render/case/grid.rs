//! "At a glance": what each stage did to each of the failure's checks.

use serde::Serialize;

use crate::edition::Published;
use crate::model::{Observation, Stages};

#[derive(Serialize)]
pub struct Grid {
    rows: Vec<Row>,
    /// What the unsuccessful fix did to the failure's checks.
    mended: usize,
    missed: usize,
    broke: usize,
    /// Checks on which it cannot be compared, since either stage has no result.
    no_result: usize,
}

#[derive(Serialize)]
struct Row {
    label: String,
    /// One per stage.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cell {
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
    let mut grid = Grid { rows: Vec::new(), mended: 0, missed: 0, broke: 0, no_result: 0 };
    for (at, seen) in longest.iter().enumerate() {
        let cells = cells(&tables, at);
        match cells.attempt {
            _ if cells.failing().contains(&&Cell::NoResult) => grid.no_result += 1,
            Cell::Mended => grid.mended += 1,
            Cell::Missed => grid.missed += 1,
            Cell::Broke => grid.broke += 1,
            Cell::Passed | Cell::Failed | Cell::NoResult => {}
        }
        grid.rows.push(Row { label: seen.label(), cells: cells.iter().copied().collect() });
    }
    grid
}

fn cells(tables: &Stages<&[Observation]>, at: usize) -> Stages<Cell> {
    let passed = tables.map(|table| table.get(at).map(|row| row.passed));
    let cell = |before, now| match (before, now) {
        (_, None) => Cell::NoResult,
        (None | Some(true), Some(true)) => Cell::Passed,
        (None, Some(false)) => Cell::Failed,
        (Some(false), Some(true)) => Cell::Mended,
        (Some(false), Some(false)) => Cell::Missed,
        (Some(true), Some(false)) => Cell::Broke,
    };
    Stages {
        broken: cell(None, passed.broken),
        attempt: cell(passed.broken, passed.attempt),
        fixed: passed.fixed.map(|fixed| cell(passed.broken, fixed)),
    }
}
