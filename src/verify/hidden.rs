//! Whether a case's repair passes its hidden checks, and its smallest failing input still fails.
//!
//! No problem here quotes a check: an open case's problems are public.

use std::slice;

use super::Verifier;
use super::judge::Judge;
use super::runner::{Caching, OnLimit, Runner};
use crate::load::python::SolveAlone;
use crate::model::{
    Answer, Case, Fixture, Hidden, HiddenEvidence, Implementation, Kind, Limit, Problem, Result,
    SmallestFailing, Stage, Standing,
};
use crate::solvers;

/// One stage's answer to one check.
struct Tried {
    answer: Answer,
    is_passed: bool,
}

/// Tries a mechanism's hidden checks, once for all the variants that would give the same result.
pub struct HiddenRuns<'c> {
    verifier: &'c Verifier,
    done: Vec<(&'c Case, HiddenRun)>,
}

#[derive(Clone, Default)]
struct HiddenRun {
    evidence: HiddenEvidence,
    /// The position of the first check that the repair fails.
    failed_check: Option<usize>,
}

impl<'c> HiddenRuns<'c> {
    pub fn new(verifier: &'c Verifier) -> Self {
        Self { verifier, done: Vec::new() }
    }

    /// Gives what can be said of a case's hidden checks, and every problem with them.
    pub fn check(&mut self, case: &'c Case) -> (HiddenEvidence, Vec<Problem>) {
        let mut problems = Vec::from_iter(case.record.has_foreign_hidden_checks().then(|| {
            let message =
                "`hidden_checks` is not in Casebook's format, so it is neither run nor published";
            Problem::warning(Kind::Shape, message)
                .remedy("rename the field, if it is meant to be public")
        }));
        let Some(hidden) = &case.hidden else { return (HiddenEvidence::default(), problems) };
        problems.extend(also_public(case, hidden));
        let HiddenRun { evidence, failed_check } = match self.run(case, hidden) {
            Ok(run) => run,
            Err(problem) => return (HiddenEvidence::default(), [problems, vec![problem]].concat()),
        };
        problems.extend(failed_check.map(|at| hidden.failure(at)));
        let is_stale =
            hidden.smallest_failing.is_some() && evidence.smallest_failing == Standing::Void;
        // The first variant speaks for its whole mechanism.
        if is_stale && case.fields.variant.is_none_or(|variant| variant == 1) {
            let message = "the smallest failing input is out of date, so pages leave it out";
            let problem = Problem::warning(Kind::NoEvidence, message);
            problems.push(hidden.place(problem, None).remedy("run `casebook audit --write`"));
        }
        (evidence, problems)
    }

    fn run(&mut self, case: &'c Case, hidden: &Hidden) -> Result<HiddenRun> {
        if let Some((_, run)) =
            self.done.iter().find(|(other, _)| self.gives_same_result(case, other))
        {
            return Ok(run.clone());
        }
        let mut run = HiddenRun::default();
        if let Some(repair) = case.stages.fixed.as_ref().filter(|_| !hidden.checks.is_empty())
            && let Some(tried) =
                self.try_stage(case, repair, &hidden.checks, Caching::UnlessTimedOut)?
        {
            run.failed_check = tried.iter().position(|tried| !tried.is_passed);
            run.evidence.are_passed = run.failed_check.is_none();
        }
        if let Some(smallest) = &hidden.smallest_failing {
            run.evidence.smallest_failing = self.try_smallest(case, smallest)?;
        }
        self.done.push((case, run.clone()));
        Ok(run)
    }

    /// Tells whether two variants have one file of checks, and stages in which `N` plays no part.
    fn gives_same_result(&self, case: &Case, other: &Case) -> bool {
        let has_file =
            |case: &Case| case.hidden.as_ref().is_some_and(|hidden| hidden.file.is_some());
        let ignores_variant = |stage: &Implementation| {
            !stage.outline.solve_depends_on_variant()
                && Judge::new(stage, self.verifier.runner())
                    .is_none_or(|judge| judge.compares_values())
        };
        has_file(case)
            && case.solver == other.solver
            && case.stages.are_same_programs(&other.stages)
            && case.stages.iter().all(ignores_variant)
    }

    fn try_smallest(&self, case: &Case, smallest: &SmallestFailing) -> Result<Standing> {
        let (fixture, broken) = (smallest.to_fixture(), &case.stages.broken);
        let hangs = smallest.actual == Limit::Time.mishap();
        let try_stage = |stage: &Implementation| {
            let is_known_to_hang = hangs && stage.stage == Stage::Broken;
            let caching = if is_known_to_hang { Caching::Always } else { Caching::UnlessTimedOut };
            let tried = self.try_stage(case, stage, slice::from_ref(&fixture), caching)?;
            Ok::<_, Problem>(tried.and_then(|mut tried| tried.pop()))
        };
        let repair = case.stages.fixed.as_ref().map(try_stage).transpose()?.flatten();
        let has_its_code = || {
            SolveAlone::new(broken)
                .is_some_and(|solve| SmallestFailing::code_of(&solve.text) == smallest.code)
        };
        Ok(match try_stage(broken)? {
            _ if repair.is_some_and(|repair| !repair.is_passed) => Standing::Void,
            Some(Tried { answer, is_passed: false }) if answer.brief() == smallest.actual => {
                Standing::Run
            }
            None if has_its_code() => Standing::Saved,
            Some(_) | None => Standing::Void,
        })
    }

    /// Nothing if the stage cannot be called here.
    fn try_stage(
        &self,
        case: &Case,
        stage: &Implementation,
        checks: &[Fixture],
        caching: Caching,
    ) -> Result<Option<Vec<Tried>>> {
        let (runner, solver) =
            (Runner::new(self.verifier.python(), caching), case.solver.and_then(solvers::named));
        let (Some(judge), Some(alone)) = (Judge::new(stage, runner), SolveAlone::new(stage)) else {
            return Ok(None);
        };
        let Some(solve) = runner.stage(stage.stage, stage.language, &alone.text, solver) else {
            return Ok(None);
        };
        let answers = runner.call(solve, judge.call, &[Fixture::inputs(checks)], OnLimit::Stop)?;
        let passes = judge.passes(checks.iter().zip(&answers))?;
        let tried = answers.into_iter().zip(passes);
        Ok(Some(tried.map(|(answer, is_passed)| Tried { answer, is_passed }).collect()))
    }
}

fn also_public(case: &Case, hidden: &Hidden) -> Option<Problem> {
    let fixtures = case.stages.broken.fixtures.iter().flat_map(|table| table.iter());
    let smallest = hidden.smallest_failing.iter().map(|smallest| &smallest.input);
    let public: Vec<_> = fixtures.map(|fixture| &fixture.input).chain(smallest).collect();
    let is_public = |check: &Fixture| public.iter().any(|input| input.same(&check.input));
    let at = hidden.checks.iter().position(is_public)?;
    let message = format!("the input of hidden check {} is also on the page", at + 1);
    Some(
        hidden
            .place(Problem::warning(Kind::Shape, message), Some(at))
            .remedy("run `casebook audit --write`, which replaces it"),
    )
}
