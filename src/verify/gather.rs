//! Collects each stage's runs from its witnesses: the solver, the program and the recording.

use super::python::StageProgram;
use super::{Execution, Verifier, quote, reprs};
use crate::model::{
    Case, Evidence, Fixture, Implementation, Kind, Language, Observation, Problem, Problems,
    Result, Run, Stage, Stages, Strength, Witness, WitnessRun,
};
use crate::solvers::{self, Solver};

/// One stage of one case, and the runs that have been made of it.
struct StageRuns<'c> {
    stage: &'c Implementation,
    solver: Option<&'static Solver>,
    by_solver: Option<Result<Run>>,
    by_program: Option<Result<Run>>,
}

impl Verifier {
    /// Returns the evidence for each of a mechanism's cases.
    pub fn gather(&self, cases: &[&Case]) -> Vec<Result<Stages<Evidence>, Problems>> {
        let mut all: Vec<_> =
            cases.iter().map(|case| case.stages.map(|stage| StageRuns::new(stage, case))).collect();
        if let Some(python) = self.python() {
            let stages = all.iter_mut().flat_map(Stages::iter_mut);
            let mut in_python: Vec<_> =
                stages.filter(|runs| runs.stage.language == Language::Python).collect();
            let programs: Vec<_> = in_python.iter().map(|runs| runs.program()).collect();
            for (run, runs) in python.run_all(&programs).into_iter().zip(&mut in_python) {
                runs.by_program = Some(run);
            }
        }
        let evidence = |runs: StageRuns| {
            let stage = runs.stage.stage;
            self.evidence(runs).map_err(|problem| problem.stage(stage))
        };
        all.into_iter().map(|stages| Ok(stages.into_map(evidence).transpose()?)).collect()
    }

    fn evidence(&self, runs: StageRuns) -> Result<Evidence> {
        let StageRuns { stage, solver, by_solver, by_program } = runs;
        let (by_solver, by_program) = (by_solver.transpose()?, by_program.transpose()?);
        let is_the_solvers_source =
            solver.is_some_and(|solver| *stage.source == *solver.stage(stage.stage).source);
        let strength = match (&by_program, &by_solver) {
            (Some(_), _) => Strength::Executed,
            (None, Some(_)) if is_the_solvers_source => Strength::Executed,
            (None, Some(_)) => Strength::Reproduced,
            (None, None) => Strength::Recorded,
        };
        let recorded = stage.recording.as_ref().map(|recording| recording.run.clone());
        let runs = [
            (Witness::Solver, by_solver),
            (Witness::Program, by_program),
            (Witness::Recorded, recorded),
        ];
        let mut others: Vec<_> = runs
            .into_iter()
            .filter_map(|(witness, run)| Some(WitnessRun { witness, run: run? }))
            .collect();

        let Some(mut shown) = others.pop() else {
            let missing = "there is no evidence: no run of this source is recorded";
            let remedy = "build with Python, or record a run: `casebook check --record` does so for an authored case";
            return Err(self.not_run_error(stage, missing).remedy(remedy));
        };
        if strength == Strength::Recorded && self.deny_recorded_only {
            let remedy = "build with Python, or turn `deny_recorded_only` off in casebook.toml";
            return Err(self.not_run_error(stage, "it is only recorded").remedy(remedy));
        }
        let table = &mut shown.run.table;
        if let Some(program) = others.iter().find(|seen| seen.witness == Witness::Program) {
            *table = reprs::with_fresh_rows(table, &program.run.table);
        }
        if let Some(written) = stage.written_fixtures() {
            *table = reprs::with_written(table, written);
        }
        Ok(Evidence { stage: stage.stage, strength, shown, others })
    }

    fn not_run_error(&self, stage: &Implementation, missing: &str) -> Problem {
        let cause = match (&self.programs, stage.language) {
            (Execution::Skipped { cause }, Language::Python) => cause,
            _ => "it is not Python, and no solver has its fixtures",
        };
        let message = format!("stage {}: {missing}, and it was not run ({cause})", stage.stage);
        Problem::error(Kind::NoEvidence, message)
    }
}

impl<'c> StageRuns<'c> {
    /// Runs the case's solver on the stage's fixtures, if both are known.
    fn new(stage: &'c Implementation, case: &Case) -> Self {
        let solver = case.solver.and_then(solvers::by_name);
        let by_solver = solver
            .zip(stage.fixtures.as_ref())
            .map(|(solver, fixtures)| run_solver(solver, stage.stage, fixtures));
        Self { stage, solver, by_solver, by_program: None }
    }

    fn program(&self) -> StageProgram<'_> {
        let recorded = self.stage.recording.as_ref().map(|recording| &recording.run);
        let other_runs = self.by_solver.iter().flatten().chain(recorded).collect();
        StageProgram { stage: self.stage, other_runs }
    }
}

fn run_solver(solver: &Solver, stage: Stage, fixtures: &[Fixture]) -> Result<Run> {
    let observe = |(at, fixture): (usize, &Fixture)| {
        let actual = (solver.stage(stage).solve)(&fixture.input).map_err(|fault| {
            let fixture = quote::fixture(at, &fixture.label);
            Problem::error(Kind::Unsound, format!("stage {stage}, {fixture}: {fault}"))
                .remedy(format!("give the solver `{}` an input within its contract", solver.name))
        })?;
        Ok(Observation::judged(fixture, &actual))
    };
    let table = fixtures.iter().enumerate().map(observe).collect::<Result<_>>()?;
    Ok(Run { by: Some("the built-in solver".into()), ..Run::from_table(table) })
}
