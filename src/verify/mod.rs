//! Step two: find out what each stage really does.
//!
//! ```text
//! case ──> gather (solver, program, recording) ──> judge (do they agree? is the case sound?)
//! ```

mod evidence;
mod judge;
mod run;

pub use evidence::{Evidence, Strength, Witness};
pub use judge::{doubts, judge};
pub use run::{Observation, Run};

use crate::load::fixtures::Fixture;
use crate::load::{Case, Implementation};
use crate::problem::{Problem, Problems, Result, clip};
use crate::solvers::Solver;

/// Consults every witness of every stage. The result is in the order of `case.stages`.
pub fn gather(case: &Case) -> Result<Vec<Evidence>, Problems> {
    let mut problems = Problems::default();
    let evidence = case.stages.iter().filter_map(|stage| problems.keep(gather_stage(case, stage))).collect();
    problems.or(evidence)
}

fn gather_stage(case: &Case, implementation: &Implementation) -> Result<Evidence> {
    let stage = implementation.stage;
    let mut runs = Vec::new();
    let mut strength = Strength::Recorded;
    if let Some((solver, fixtures)) = case.solver.and_then(|solver| Some((solver, case.fixtures(implementation)?))) {
        runs.push((Witness::Solver, solve(solver, implementation, &fixtures)?));
        let is_on_the_page = *implementation.source == *solver.stage(stage).source;
        strength = if is_on_the_page { Strength::Executed } else { Strength::Reproduced };
    }
    let recording = case.record.get("verification").and_then(|runs| runs.get(stage.name()));
    runs.extend(recording.and_then(Run::of_recording).map(|run| (Witness::Recorded, run)));
    let shown = runs.pop().ok_or_else(|| {
        Problem::new(format!("stage {}: there is no evidence: nothing ran it, and no run is recorded", stage.name()))
            .remedy("add its `verification`, or name a built-in `solver` and give it fixtures")
    })?;
    Ok(Evidence { stage, strength, shown, others: runs })
}

fn solve(solver: &Solver, implementation: &Implementation, fixtures: &[Fixture]) -> Result<Run> {
    let stage = implementation.stage;
    let observe = |(at, fixture): (usize, &Fixture)| match (solver.stage(stage).solve)(&fixture.input) {
        Ok(actual) => Ok(Observation::of_answer(fixture, actual)),
        Err(fault) => {
            let (number, label) = (at + 1, clip(&fixture.label.to_string(), 80));
            Err(Problem::new(format!("stage {}, fixture {number} {label}: {fault}", stage.name()))
                .remedy(format!("give the solver `{}` an input within its contract", solver.name)))
        }
    };
    fixtures.iter().enumerate().map(observe).collect::<Result<_>>().map(Run::of_table)
}
