//! Asks every witness of each stage for its run: the solver, the program and the recording.

use super::python::Program;
use super::{Programs, Verifier, quote, real_values};
use crate::model::{
    Case, Evidence, Fixture, Implementation, Kind, Language, Observation, Problem, Problems,
    Result, Run, Stage, Stages, Strength, Testimony, Witness,
};
use crate::solvers::{self, Solver};

/// One stage of one case, and the runs that have been made of it.
struct Gathering<'c> {
    stage: &'c Implementation,
    solver: Option<&'static Solver>,
    by_solver: Option<Result<Run>>,
    by_program: Option<Result<Run>>,
}

impl Verifier {
    /// Gives the evidence for each of a mechanism's cases.
    pub fn gather(&self, cases: &[&Case]) -> Vec<Result<Stages<Evidence>, Problems>> {
        let mut all: Vec<_> =
            cases.iter().map(|case| case.stages.map(|stage| Gathering::new(stage, case))).collect();
        if let Some(python) = self.python() {
            let stages = all.iter_mut().flat_map(Stages::iter_mut);
            let mut in_python: Vec<_> =
                stages.filter(|own| own.stage.language == Language::Python).collect();
            let runs = python.run_all(&Vec::from_iter(in_python.iter().map(|own| own.program())));
            in_python.iter_mut().zip(runs).for_each(|(own, run)| own.by_program = Some(run));
        }
        let evidence = |own: Gathering| {
            let stage = own.stage.stage;
            self.evidence(own).map_err(|problem| problem.stage(stage))
        };
        all.into_iter().map(|stages| Ok(stages.into_map(evidence).transpose()?)).collect()
    }

    fn evidence(
        &self,
        Gathering { stage, solver, by_solver, by_program }: Gathering,
    ) -> Result<Evidence> {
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
            .filter_map(|(witness, run)| Some(Testimony { witness, run: run? }))
            .collect();

        let Some(mut shown) = others.pop() else {
            let lack = "there is no evidence: no run of this source is recorded";
            return Err(self.not_run(stage, lack).remedy(
                "build with Python, or record a run: `casebook check --record` does so for an authored case",
            ));
        };
        if strength == Strength::Recorded && self.deny_recorded_only {
            let problem = self.not_run(stage, "it is only recorded");
            return Err(problem
                .remedy("build with Python, or turn `deny_recorded_only` off in casebook.toml"));
        }
        let table = &mut shown.run.table;
        if let Some(program) = others.iter().find(|seen| seen.witness == Witness::Program) {
            *table = real_values::with_fresher(table, &program.run.table);
        }
        if let Some(written) = stage.written_fixtures() {
            *table = real_values::with_written(table, written);
        }
        Ok(Evidence { stage: stage.stage, strength, shown, others })
    }

    fn not_run(&self, stage: &Implementation, lack: &str) -> Problem {
        let cause = match (&self.programs, stage.language) {
            (Programs::Skipped { cause }, Language::Python) => cause,
            _ => "it is not Python, and no solver has its fixtures",
        };
        let message = format!("stage {}: {lack}, and it was not run ({cause})", stage.stage);
        Problem::error(Kind::NoEvidence, message)
    }
}

impl<'c> Gathering<'c> {
    /// Runs the case's solver on the stage's fixtures, if both are known.
    fn new(stage: &'c Implementation, case: &Case) -> Self {
        let solver = case.solver.and_then(solvers::named);
        let by_solver = solver
            .zip(stage.fixtures.as_ref())
            .map(|(solver, fixtures)| solve(solver, stage.stage, fixtures));
        Self { stage, solver, by_solver, by_program: None }
    }

    fn program(&self) -> Program<'_> {
        let recorded = self.stage.recording.as_ref().map(|recording| &recording.run);
        Program {
            stage: self.stage,
            other_runs: self.by_solver.iter().flatten().chain(recorded).collect(),
        }
    }
}

fn solve(solver: &Solver, stage: Stage, fixtures: &[Fixture]) -> Result<Run> {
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
