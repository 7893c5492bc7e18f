//! A mechanism that can be audited: its stages, all its fixtures, and its judge.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::valid::{Valid, ValidFile};
use crate::load::python::StandaloneSolve;
use crate::model::{Case, Digest, Fixture, Implementation, Language, Prose, Stage, Stages, Table};
use crate::solvers::{self, Solver};
use crate::verify::runner::{PythonCode, Runner, Solve};
use crate::verify::{self, Judge};

pub struct Subject<'s> {
    pub family: &'s str,
    pub contract: &'s str,
    /// Of every variant, each input once.
    pub fixtures: Vec<Fixture>,
    /// The doctest examples, in order. They only test mutants, and suggest no new inputs.
    pub examples: Vec<Fixture>,
    pub hidden: Table,
    /// The smallest failing input that was saved with those.
    pub saved_smallest: Option<Fixture>,
    pub broken: StandaloneSolve,
    pub attempt: Option<StandaloneSolve>,
    pub repair: StandaloneSolve,
    pub runner: Runner<'s>,
    pub language: Language,
    stages: &'s Stages<Implementation>,
    solver: Option<&'static Solver>,
    pub judge: Judge<'s>,
    pub has_tolerance: bool,
    /// One that serves a Python record, and should agree with it.
    pub second_solver: Option<&'static Solver>,
    pub valid: Option<Valid<'s>>,
}

/// Why a mechanism is not audited.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Faulty,
    NoRepair,
    UnknownFixtures,
    NoPython,
    NoSolver,
    RepairFails,
    RepairIsSlow,
    RepairVaries,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Faulty => "it has an error",
            Self::NoRepair => "it has no repair",
            Self::UnknownFixtures => "its program does not pass known fixtures straight to `solve`",
            Self::RepairIsSlow => {
                "its repair takes over a million lines, or a second, for a fixture"
            }
            Self::RepairVaries => "its repair gives another answer when it is asked again",
            Self::NoPython => "programs are not run",
            Self::NoSolver => "it is not Python, and has no solver",
            Self::RepairFails => {
                "one repair, called by itself, does not pass the fixtures of every variant"
            }
        }
    }
}

impl<'s> Subject<'s> {
    pub fn new(
        cases: &'s [Case],
        runner: Runner<'s>,
        valid: Option<ValidFile>,
    ) -> Result<Self, Obstacle> {
        let with_repair = cases.iter().find_map(|case| Some((case, case.stages.fixed.as_ref()?)));
        let (case, repair) = with_repair.ok_or(Obstacle::NoRepair)?;
        let solver = case.solver.and_then(solvers::by_name);
        let judge = Judge::new(repair, runner).ok_or(Obstacle::UnknownFixtures)?;
        runner.solve_for_stage(repair, "", solver).ok_or(match repair.language {
            Language::Python => Obstacle::NoPython,
            Language::Rust => Obstacle::NoSolver,
        })?;
        let mut inputs = HashSet::new();
        let tables = verify::fixtures_by_variant(cases).into_iter().map(|variant| variant.fixtures);
        let mut fixtures: Vec<_> = tables.flat_map(|table| table.to_vec()).collect();
        fixtures
            .retain(|fixture| !fixture.is_doctest() && inputs.insert(fixture.input.to_string()));
        let own_table = repair.fixtures.as_deref().unwrap_or_default();
        let examples: Vec<_> =
            own_table.iter().filter(|fixture| fixture.is_doctest()).cloned().collect();
        if fixtures.is_empty() && examples.is_empty() {
            return Err(Obstacle::UnknownFixtures);
        }
        let alone = |stage| StandaloneSolve::new(stage).ok_or(Obstacle::UnknownFixtures);
        let valid = valid
            .map(|file| runner.python().map(|_| Valid { file, runner }).ok_or(Obstacle::NoPython));
        Ok(Self {
            family: case.fields.trimmed(Prose::Family).unwrap_or_default(),
            contract: case.fields.text(Prose::Contract).unwrap_or_default(),
            fixtures,
            examples,
            stages: &case.stages,
            hidden: case.hidden.as_ref().map(|hidden| hidden.checks.clone()).unwrap_or_default(),
            saved_smallest: case
                .hidden
                .as_ref()
                .and_then(|hidden| Some(hidden.smallest_failing.as_ref()?.to_fixture())),
            broken: alone(&case.stages.broken)?,
            attempt: case.stages.attempt.as_ref().map(alone).transpose()?,
            repair: alone(repair)?,
            runner,
            language: repair.language,
            solver,
            judge,
            has_tolerance: repair.outline.has_tolerance,
            second_solver: solver.filter(|_| repair.language == Language::Python),
            valid: valid.transpose()?,
        })
    }

    /// Gives the entry of an author's own file, if the fixtures call nothing else in it.
    pub fn only_entry(&self) -> Option<&str> {
        self.stages.broken.runner.as_ref()?.entry.as_deref().filter(|_| self.examples.is_empty())
    }

    /// Gives the function that is called for one of its stages.
    pub fn solve(&self, stage: Stage) -> Solve<'_> {
        let alone = match (stage, &self.attempt) {
            (Stage::Attempt, Some(attempt)) => attempt,
            (Stage::Fixed, _) => &self.repair,
            _ => &self.broken,
        };
        self.in_place_of(stage, &alone.text)
    }

    /// Gives the function in `source`, loaded and called as one of its stages is.
    pub fn in_place_of<'c>(&'c self, stage: Stage, source: &'c str) -> Solve<'c> {
        let stage = self.stages.get(stage).unwrap_or(&self.stages.broken);
        let solve = self.runner.solve_for_stage(stage, source, self.solver);
        solve.unwrap_or(Solve::Python(PythonCode::like(stage, source)))
    }

    /// Covers all of it that the cases' own sources do not.
    pub fn key(&self) -> Digest {
        let checks =
            [&self.fixtures[..], &self.examples, &self.hidden, self.saved_smallest.as_slice()]
                .map(Fixture::key);
        let valid = self.valid.as_ref().map(|valid| &valid.file.source);
        Digest::key(&(
            self.family,
            self.contract,
            checks,
            valid,
            self.stages.broken.runner.as_ref().map(|settings| settings.to_value().to_string()),
            Vec::from_iter(self.stages.iter().map(|stage| stage.modules_value().to_string())),
            self.second_solver.map(|solver| solver.name),
        ))
    }
}
