//! Step two: find out what each stage really does.
//!
//! ```text
//! case ──> gather (solver, program, recording) ──> judge (do they agree? is the case sound?)
//! ```

mod evidence;
mod judge;
pub mod python;
mod run;

pub use evidence::{Evidence, Strength, Witness};
pub use judge::{difference, doubts, judge};
pub use run::{Limit, Observation, Run};

use std::ffi::OsStr;

use crate::digest::Digest;
use crate::load::fixtures::Fixture;
use crate::load::{Case, Implementation, Language, Stage};
use crate::problem::{Problem, Problems, Result, clip};
use crate::site::Site;
use crate::solvers::Solver;
use python::Python;

pub struct Verifier {
    /// Or why no program runs.
    pub python: Result<Python, String>,
    deny_recorded_only: bool,
}

impl Verifier {
    pub fn new(site: &Site, python: &OsStr, sandboxed: bool) -> Result<Self> {
        Ok(Self {
            python: Python::find(site, python, sandboxed)?,
            deny_recorded_only: site.config.deny_recorded_only,
        })
    }

    /// Covers all that decides a finding, apart from the record.
    pub fn key(&self) -> Digest {
        Digest::key(&(self.python.as_ref().ok().map(|python| python.key), self.deny_recorded_only))
    }

    /// For a command that is nothing without running programs.
    pub fn require_python(&self, command: &str) -> Result<&Python> {
        self.python
            .as_ref()
            .map_err(|cause| Problem::new(format!("`{command}` has to run programs, but {cause}")))
    }

    /// Consults every witness of every stage. The result is in the order of `case.stages`.
    pub fn gather(&self, case: &Case) -> Result<Vec<Evidence>, Problems> {
        let mut problems = Problems::default();
        let evidence = case
            .stages
            .iter()
            .filter_map(|stage| problems.keep(self.gather_stage(case, stage)))
            .collect();
        problems.or(evidence)
    }

    fn gather_stage(&self, case: &Case, implementation: &Implementation) -> Result<Evidence> {
        let stage = implementation.stage;
        let mut runs = Vec::new();
        let mut strength = Strength::Recorded;
        if let Some((solver, fixtures)) =
            case.solver.and_then(|solver| Some((solver, case.fixtures(implementation)?)))
        {
            runs.push((Witness::Solver, solve(solver, stage, &fixtures)?));
            let is_on_the_page = *implementation.source == *solver.stage(stage).source;
            strength = if is_on_the_page { Strength::Executed } else { Strength::Reproduced };
        }
        if let (Ok(python), Language::Python) = (&self.python, implementation.language) {
            runs.push((Witness::Program, python.witness(implementation)?));
            strength = Strength::Executed;
        }
        let recording = case.record.get("verification").and_then(|runs| runs.get(stage.name()));
        runs.extend(recording.and_then(Run::of_recording).map(|run| (Witness::Recorded, run)));
        let not_run = |message| {
            let cause = match (&self.python, implementation.language) {
                (Err(cause), Language::Python) => cause,
                _ => "it is not Python, and no solver has its fixtures",
            };
            Problem::new(format!("stage {}: {message}, and it was not run ({cause})", stage.name()))
        };
        match runs.pop() {
            None => Err(not_run("there is no evidence: no run of this source is recorded")
                .remedy("build with Python, or record a run: `casebook check --record` does so for an authored case")),
            Some(_) if strength == Strength::Recorded && self.deny_recorded_only => {
                Err(not_run("it is only recorded").remedy("build with Python, or turn `deny_recorded_only` off in casebook.toml"))
            }
            Some(shown) => Ok(Evidence { stage, strength, shown, others: runs }),
        }
    }
}

pub fn solve(solver: &Solver, stage: Stage, fixtures: &[Fixture]) -> Result<Run> {
    let observe =
        |(at, fixture): (usize, &Fixture)| match (solver.stage(stage).solve)(&fixture.input) {
            Ok(actual) => Ok(Observation::of_answer(fixture, actual)),
            Err(fault) => {
                let (number, label) = (at + 1, clip(&fixture.label.to_string(), 80));
                Err(Problem::new(format!(
                    "stage {}, fixture {number} {label}: {fault}",
                    stage.name()
                ))
                .remedy(format!("give the solver `{}` an input within its contract", solver.name)))
            }
        };
    let table = fixtures.iter().enumerate().map(observe).collect::<Result<_>>()?;
    Ok(Run { by: Some("the built-in solver".into()), ..Run::of_table(table) })
}
