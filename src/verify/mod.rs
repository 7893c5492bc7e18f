//! Step two: find out what each stage really does.
//!
//! ```text
//! Case ──> gather (solver, program, recording) ──> Stages<Evidence>
//!      ──> judge: agreement (of the witnesses), reach (of the bug), soundness (fail, fail, pass)
//! ```

mod agreement;
mod doubts;
mod hidden;
mod judge;
pub mod python;
mod quote;
mod reach;
mod real_values;
mod soundness;
mod variants;

pub use agreement::{Account, difference, is_foretold};
pub use judge::Judge;
pub use variants::{Variant, variants};

use std::ffi::OsStr;

use crate::model::{
    Case, Digest, Evidence, Fixture, Implementation, Kind, Language, Observation, Problem,
    Problems, Result, Run, Stage, Stages, Strength, Testimony, Witness,
};
use crate::site::Site;
use crate::solvers::{self, Solver};
use python::{Confinement, Programs, Python};

pub struct Verifier {
    pub programs: Programs,
    deny_recorded_only: bool,
    key: Digest,
}

impl Verifier {
    /// `python` is `auto`, `off` or a path.
    pub fn new(site: &Site, python: &OsStr, confinement: Confinement) -> Result<Self> {
        Ok(Self::with(Programs::find(site, python, confinement)?, site))
    }

    pub fn without_python(site: &Site) -> Self {
        Self::with(Programs::off(), site)
    }

    fn with(programs: Programs, site: &Site) -> Self {
        let deny_recorded_only = site.config.deny_recorded_only;
        let key = Digest::key(&(programs.python().map(|python| python.key), deny_recorded_only));
        Self { programs, deny_recorded_only, key }
    }

    pub fn python(&self) -> Option<&Python> {
        self.programs.python()
    }

    /// Covers all that decides a finding, apart from the record.
    pub fn key(&self) -> Digest {
        self.key
    }

    /// For a command that is nothing without running programs.
    pub fn require_python(&self, command: &str) -> Result<&Python> {
        match &self.programs {
            Programs::Run(python) => Ok(python),
            Programs::Skipped { cause } => Err(Problem::error(
                Kind::Interpreter,
                format!("`{command}` has to run programs, but {cause}"),
            )),
        }
    }

    /// Consults every witness of every stage.
    pub fn gather(&self, case: &Case) -> Result<Stages<Evidence>, Problems> {
        let solver = case.solver.and_then(solvers::named);
        let gathered = case.stages.map(|implementation| {
            self.gather_stage(implementation, solver)
                .map_err(|problem| problem.stage(implementation.stage))
        });
        Ok(gathered.transpose()?)
    }

    fn gather_stage(
        &self,
        implementation: &Implementation,
        solver: Option<&Solver>,
    ) -> Result<Evidence> {
        let stage = implementation.stage;
        let mut testimonies = Vec::new();
        let mut hear = |witness, run| testimonies.push(Testimony { witness, run });
        let mut strength = Strength::Recorded;
        if let (Some(solver), Some(fixtures)) = (solver, &implementation.fixtures) {
            hear(Witness::Solver, solve(solver, stage, fixtures)?);
            let is_on_the_page = *implementation.source == *solver.stage(stage).source;
            strength = if is_on_the_page { Strength::Executed } else { Strength::Reproduced };
        }
        if let (Some(python), Language::Python) = (self.python(), implementation.language) {
            hear(Witness::Program, python.witness(implementation)?);
            strength = Strength::Executed;
        }
        if let Some(recording) = &implementation.recording {
            hear(Witness::Recorded, recording.run.clone());
        }

        let Some(mut shown) = testimonies.pop() else {
            let lack = "there is no evidence: no run of this source is recorded";
            return Err(self.not_run(implementation, lack).remedy(
                "build with Python, or record a run: `casebook check --record` does so for an authored case",
            ));
        };
        if strength == Strength::Recorded && self.deny_recorded_only {
            let problem = self.not_run(implementation, "it is only recorded");
            return Err(problem
                .remedy("build with Python, or turn `deny_recorded_only` off in casebook.toml"));
        }
        let table = &mut shown.run.table;
        if let Some(program) = testimonies.iter().find(|seen| seen.witness == Witness::Program) {
            *table = real_values::with_fresher(table, &program.run.table);
        }
        if let Some(written) = implementation.outline.table() {
            *table = real_values::with_written(table, &written);
        }
        Ok(Evidence { stage, strength, shown, others: testimonies })
    }

    fn not_run(&self, implementation: &Implementation, lack: &str) -> Problem {
        let cause = match (&self.programs, implementation.language) {
            (Programs::Skipped { cause }, Language::Python) => cause,
            _ => "it is not Python, and no solver has its fixtures",
        };
        let message =
            format!("stage {}: {lack}, and it was not run ({cause})", implementation.stage);
        Problem::error(Kind::NoEvidence, message)
    }
}

/// Every error and warning that the evidence gives.
pub fn judge(case: &Case, evidence: &Stages<Evidence>) -> Vec<Problem> {
    let mut problems = agreement::contradictions(case, evidence);
    // Each question means little while the one before it is unsettled.
    if problems.is_empty() {
        let stages = case.stages.iter().zip(evidence.iter());
        problems.extend(stages.filter_map(|(stage, evidence)| reach::shortfall(stage, evidence)));
    }
    if !problems.iter().any(Problem::is_error) {
        problems.extend(soundness::faults(case, evidence));
    }
    problems.extend(doubts::doubts(case, evidence));
    problems
}

/// Calls a built-in solver's `solve` on each fixture.
pub fn solve(solver: &Solver, stage: Stage, fixtures: &[Fixture]) -> Result<Run> {
    let observe = |(at, fixture): (usize, &Fixture)| {
        let actual = (solver.stage(stage).solve)(&fixture.input).map_err(|fault| {
            let fixture = quote::fixture(at, &fixture.label);
            Problem::error(Kind::Unsound, format!("stage {stage}, {fixture}: {fault}"))
                .stage(stage)
                .remedy(format!("give the solver `{}` an input within its contract", solver.name))
        })?;
        Ok(Observation::judged(fixture, &actual))
    };
    let table = fixtures.iter().enumerate().map(observe).collect::<Result<_>>()?;
    Ok(Run { by: Some("the built-in solver".into()), ..Run::from_table(table) })
}
