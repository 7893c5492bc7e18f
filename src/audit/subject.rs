//! A mechanism that can be audited: its stages, all its fixtures, and its judge.

use std::collections::HashSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprStringLiteral};
use serde::{Deserialize, Serialize};

use crate::load::python::entry::{self, Definition};
use crate::load::python::{self, StandaloneSolve, literal};
use crate::model::{
    Case, Digest, DomainKind, Fixture, Implementation, Language, Prose, RunnerSettings, Stage,
    Stages, Table, ValidFile, Value,
};
use crate::solvers::{self, Solver};
use crate::verify::runner::{PythonCode, Runner, Solve};
use crate::verify::{self, Judge};

pub struct Subject<'s> {
    pub family: &'s str,
    /// The fixtures of every variant, with each input once.
    pub fixtures: Vec<Fixture>,
    /// The doctest examples, in order. They only test mutants, and suggest no new inputs.
    pub examples: Vec<Fixture>,
    pub hidden: Table,
    /// The smallest failing input that was saved with those.
    pub saved_smallest: Option<Fixture>,
    /// What the domain of the hidden checks was when they were saved.
    pub saved_domain: Option<DomainKind>,
    pub broken: StandaloneSolve,
    pub attempt: Option<StandaloneSolve>,
    pub repair: StandaloneSolve,
    pub runner: Runner<'s>,
    pub language: Language,
    stages: &'s Stages<Implementation>,
    solver: Option<&'static Solver>,
    pub judge: Judge<'s>,
    pub has_tolerance: bool,
    /// A solver that serves a Python record, and should agree with it.
    pub second_solver: Option<&'static Solver>,
    pub valid: Option<ValidFile>,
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
        if valid.is_some() && runner.python().is_none() {
            return Err(Obstacle::NoPython);
        }
        Ok(Self {
            family: case.fields.trimmed(Prose::Family).unwrap_or_default(),
            saved_domain: case.hidden.as_ref().and_then(|hidden| hidden.domain),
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
            valid,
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

    /// Returns the names of the entry's parameters, if the failing stage's source shows them.
    pub fn parameters(&self) -> Vec<String> {
        let entry = self.stages.broken.entry().unwrap_or(RunnerSettings::DEFAULT_ENTRY);
        match python::with_valid_module(&self.broken.text, |module| Ok(entry::find(module, entry)))
        {
            Ok(Definition::Function(function)) => function.parameters,
            _ => Vec::new(),
        }
    }

    /// Returns the numbers and the short texts that the Python stages and `valid` hold.
    pub fn constants(&self, valid: Option<&ValidFile>) -> Vec<Value> {
        let stages = [&self.repair, &self.broken].into_iter().chain(&self.attempt);
        let mut constants = Vec::new();
        for source in stages.map(|stage| &*stage.text).chain(valid.map(|file| &*file.source)) {
            // A Rust stage does not parse, and gives none.
            _ = python::with_valid_module(source, |module| {
                ConstantFinder { source, found: &mut constants }.visit_body(&module.body);
                Ok(())
            });
        }
        let mut written = HashSet::new();
        constants.retain(|constant| written.insert(constant.to_string()));
        constants
    }

    /// Tells whether a check holds a text that only the repair's source has.
    pub fn quotes_repair(&self, check: &Fixture) -> bool {
        let is_public = |text: &str| {
            let has_it = |part: &Value| part.as_str().is_some_and(|own| own.contains(text));
            let mut values = self.fixtures.iter().flat_map(|own| [&own.input, &own.expected]);
            self.broken.text.contains(text) || values.any(|value| value.contains(has_it))
        };
        let is_quote = |part: &Value| {
            part.as_str().is_some_and(|text| self.repair.text.contains(text) && !is_public(text))
        };
        check.input.contains(is_quote) || check.expected.contains(is_quote)
    }

    /// Returns a cache key for all of it that the cases' own sources do not cover.
    pub fn key(&self) -> Digest {
        let checks =
            [&self.fixtures[..], &self.examples, &self.hidden, self.saved_smallest.as_slice()]
                .map(Fixture::key);
        let valid = self.valid.as_ref().map(|valid| &valid.source);
        Digest::key(&(
            self.family,
            self.saved_domain.map(DomainKind::name),
            checks,
            valid,
            self.stages.broken.runner.as_ref().map(|settings| settings.to_value().to_string()),
            Vec::from_iter(self.stages.iter().map(|stage| stage.modules_value().to_string())),
            self.second_solver.map(|solver| solver.name),
        ))
    }
}

struct ConstantFinder<'f> {
    source: &'f str,
    found: &'f mut Vec<Value>,
}

impl Visitor<'_> for ConstantFinder<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        /// A longer text is a docstring or a message, and no part of an input.
        const LONGEST_TEXT: usize = 24;
        let is_short = |text: &ExprStringLiteral| text.value.len() <= LONGEST_TEXT;
        if expression.is_number_literal_expr()
            || expression.as_bin_op_expr().is_some_and(|operation| operation.op.is_pow())
            || expression.as_string_literal_expr().is_some_and(is_short)
        {
            self.found.extend(literal::value(expression, self.source).ok());
        }
        visitor::walk_expr(self, expression);
    }
}
