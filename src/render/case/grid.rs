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
}

#[derive(Serialize)]
struct Row {
    label: String,
    /// One per stage.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cell {
    Passed,
    Failed,
    Mended,
    Missed,
    Broke,
}

pub fn grid(case: &Published) -> Grid {
    let tables = case.stages.map(|stage| &*stage.evidence.run().table);
    let longest = tables.iter().max_by_key(|table| table.len()).copied().unwrap_or_default();
    let mut grid = Grid { rows: Vec::new(), mended: 0, missed: 0, broke: 0 };
    for (at, seen) in longest.iter().enumerate() {
        let cells = cells(&tables, at);
        match cells.attempt {
            Cell::Mended => grid.mended += 1,
            Cell::Missed => grid.missed += 1,
            Cell::Broke => grid.broke += 1,
            Cell::Passed | Cell::Failed => {}
        }
        grid.rows.push(Row { label: seen.label(), cells: cells.iter().copied().collect() });
    }
    grid
}

fn cells(tables: &Stages<&[Observation]>, at: usize) -> Stages<Cell> {
    // A stage without a table fails every check.
    let passed = tables.map(|table| table.get(at).is_some_and(|row| row.passed));
    let after_failure = |passes_now| match (passed.broken, passes_now) {
        (true, true) => Cell::Passed,
        (false, true) => Cell::Mended,
        (false, false) => Cell::Missed,
        (true, false) => Cell::Broke,
    };
    Stages {
        broken: if passed.broken { Cell::Passed } else { Cell::Failed },
        attempt: after_failure(passed.attempt),
        fixed: passed.fixed.map(after_failure),
    }
}
