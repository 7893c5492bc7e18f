//! Checks that a repair passes its hidden checks, and that those are still up to date.
//!
//! No problem made here quotes a check, because an open case's problems are public.

use super::judge::Judge;
use super::runner::{Caching, OnLimit, Runner};
use super::{Valid, Verifier};
use crate::load::python::StandaloneSolve;
use crate::model::words::count;
use crate::model::{
    Answer, CallResult, Case, Fixture, Hidden, HiddenEvidence, Implementation, Kind, Limit,
    MadeFor, Problem, Prose, Result, Severity, SmallestFailing, SmallestFailingStatus, ValidFile,
};
use crate::solvers;

/// One stage's answer to one check.
struct CheckResult {
    answer: Answer,
    is_passed: bool,
}

/// Runs a mechanism's hidden checks, once for all variants that would give the same result.
pub struct HiddenChecker<'c> {
    verifier: &'c Verifier,
    valid: &'c Result<Option<ValidFile>>,
    done: Vec<(&'c Case, HiddenRun)>,
}

#[derive(Clone, Default)]
struct HiddenRun {
    evidence: HiddenEvidence,
    /// The positions of the checks that the repair fails.
    failed_checks: Vec<usize>,
}

impl<'c> HiddenChecker<'c> {
    pub fn new(verifier: &'c Verifier, valid: &'c Result<Option<ValidFile>>) -> Self {
        Self { verifier, valid, done: Vec::new() }
    }

    /// Returns the evidence from a case's hidden checks, and every problem with them.
    pub fn check(&mut self, case: &'c Case) -> (HiddenEvidence, Vec<Problem>) {
        let mut problems = Vec::new();
        if case.record.has_foreign_hidden_checks() {
            let message =
                "`hidden_checks` is not in Casebook's format, so it is neither run nor published";
            let remedy = "rename the field, if it is meant to be public";
            problems.push(Problem::warning(Kind::Shape, message).remedy(remedy));
        }
        // Only the first variant warns about the whole mechanism, so that each warning comes once.
        let is_first = case.fields.variant.is_none_or(|variant| variant == 1);
        if is_first && let Err(problem) = self.check_valid(case) {
            // No page depends on the function, so a fault in it stops only an audit.
            problems.push(Problem { severity: Severity::Warning, ..problem });
        }
        let Some(hidden) = &case.hidden else { return (HiddenEvidence::default(), problems) };
        problems.extend(public_input_warning(case, hidden));
        let HiddenRun { evidence, failed_checks } = match self.run(case, hidden) {
            Ok(run) => run,
            Err(problem) => return (HiddenEvidence::default(), [problems, vec![problem]].concat()),
        };
        match hidden.failure(&failed_checks, &case.id) {
            Some(failure) => problems.push(failure),
            None if is_first => problems.extend(staleness_warning(case, hidden, evidence)),
            None => {}
        }
        (evidence, problems)
    }

    /// Fails if the mechanism's `valid` function is faulty, or refuses a hidden check.
    fn check_valid(&self, case: &Case) -> Result<()> {
        let (Some(file), Some(python)) = (self.valid.clone()?, self.verifier.python()) else {
            return Ok(());
        };
        let valid = Valid { file, runner: Runner::new(Some(python), Caching::UnlessTimedOut) };
        let fixtures = case.stages.broken.fixtures.as_deref().unwrap_or_default();
        valid.count_refused_fixtures(&Fixture::inputs(
            fixtures.iter().filter(|fixture| fixture.expects_a_value()),
        ))?;
        let Some(hidden) = &case.hidden else { return Ok(()) };
        let admitted = valid.admits(&Fixture::inputs(&*hidden.checks))?;
        let is_refused = |at: &usize| !admitted[*at] && hidden.checks[*at].expects_a_value();
        let refused: Vec<_> = (0..admitted.len()).filter(is_refused).collect();
        let Some(&first) = refused.first() else { return Ok(()) };
        let message = format!("`valid` refuses {}", count(refused.len(), "hidden check"));
        let remedy = format!("run `casebook audit --write {}`, which replaces them", case.id);
        Err(hidden.locate(Problem::error(Kind::HiddenCheck, message), Some(first)).remedy(remedy))
    }

    fn run(&mut self, case: &'c Case, hidden: &Hidden) -> Result<HiddenRun> {
        let earlier = self.done.iter().find(|(other, _)| self.gives_same_result(case, other));
        if let Some((_, run)) = earlier {
            return Ok(run.clone());
        }
        let mut run = HiddenRun::default();
        if let Some(repair) = case.stages.fixed.as_ref().filter(|_| !hidden.checks.is_empty())
            && let Some(results) =
                self.run_stage(case, repair, &hidden.checks, Caching::UnlessTimedOut)?
        {
            // No check is tried after one that hits a limit.
            let hit_limit =
                |result: &CheckResult| matches!(result.answer.result, CallResult::HitLimit(_));
            let tried = results.iter().position(hit_limit).map_or(results.len(), |at| at + 1);
            run.failed_checks = (0..tried).filter(|at| !results[*at].is_passed).collect();
            run.evidence.repair_passed = run.failed_checks.is_empty();
        }
        if let Some(smallest) = &hidden.smallest_failing {
            run.evidence.smallest_failing = self.check_smallest(case, smallest)?;
        }
        self.done.push((case, run.clone()));
        Ok(run)
    }

    /// Tells whether two variants share a file of checks, and stages that do not depend on `N`.
    fn gives_same_result(&self, case: &Case, other: &Case) -> bool {
        let ignores_variant = |stage: &Implementation| {
            !stage.outline.solve_depends_on_variant()
                && Judge::new(stage, self.verifier.runner())
                    .is_none_or(|judge| judge.compares_values())
        };
        case.hidden.as_ref().is_some_and(|hidden| hidden.file.is_some())
            && case.solver == other.solver
            && case.stages.are_same_programs(&other.stages)
            && case.stages.iter().all(ignores_variant)
    }

    /// Checks that the saved smallest input still fails as it did, and that the repair passes it.
    fn check_smallest(
        &self,
        case: &Case,
        smallest: &SmallestFailing,
    ) -> Result<SmallestFailingStatus> {
        let (checks, broken) = ([smallest.to_fixture()], &case.stages.broken);
        let by_repair = match &case.stages.fixed {
            Some(repair) => self.run_stage(case, repair, &checks, Caching::UnlessTimedOut)?,
            None => None,
        };
        let is_known_to_hang = smallest.actual == Limit::Time.description();
        let caching = if is_known_to_hang { Caching::Always } else { Caching::UnlessTimedOut };
        let by_broken = self.run_stage(case, broken, &checks, caching)?;
        let is_code_unchanged = || {
            StandaloneSolve::new(broken)
                .is_some_and(|solve| SmallestFailing::code_digest(&solve.text) == smallest.code)
        };
        Ok(match by_broken.unwrap_or_default().first() {
            _ if by_repair.iter().flatten().any(|result| !result.is_passed) => {
                SmallestFailingStatus::Invalid
            }
            Some(result) if !result.is_passed && result.answer.brief() == smallest.actual => {
                SmallestFailingStatus::Run
            }
            None if is_code_unchanged() => SmallestFailingStatus::Saved,
            Some(_) | None => SmallestFailingStatus::Invalid,
        })
    }

    /// Runs a stage on some checks. Returns `None` if the stage cannot be called here.
    fn run_stage(
        &self,
        case: &Case,
        stage: &Implementation,
        checks: &[Fixture],
        caching: Caching,
    ) -> Result<Option<Vec<CheckResult>>> {
        let runner = Runner::new(self.verifier.python(), caching);
        let solver = case.solver.and_then(solvers::by_name);
        let (Some(judge), Some(alone)) = (Judge::new(stage, runner), StandaloneSolve::new(stage))
        else {
            return Ok(None);
        };
        let Some(solve) = runner.solve_for_stage(stage, &alone.text, solver) else {
            return Ok(None);
        };
        let answers = runner.call(solve, judge.call, &[Fixture::inputs(checks)], OnLimit::Stop)?;
        let passes = judge.passes(checks.iter().zip(&answers))?;
        let results = answers.into_iter().zip(passes);
        Ok(Some(results.map(|(answer, is_passed)| CheckResult { answer, is_passed }).collect()))
    }
}

/// Warns if the contract or the failing stage has changed since the checks were saved.
fn staleness_warning(case: &Case, hidden: &Hidden, evidence: HiddenEvidence) -> Option<Problem> {
    let contract = MadeFor::contract_digest(case.fields.text(Prose::Contract).unwrap_or_default());
    let id = &case.id;
    let has_new_contract =
        hidden.made_for.as_ref().is_some_and(|saved| !saved.contracts.contains(&contract));
    let warning = if has_new_contract {
        let message = "the contract has changed since these checks were saved";
        Problem::warning(Kind::HiddenCheck, message).remedy(format!(
            "run `casebook audit --renew {id}`, or `casebook audit --write {id}` if only its wording changed"
        ))
    } else if hidden.smallest_failing.is_some()
        && evidence.smallest_failing == SmallestFailingStatus::Invalid
    {
        let message = "the smallest failing input is out of date, so pages leave it out";
        Problem::warning(Kind::NoEvidence, message)
            .remedy(format!("run `casebook audit --write {id}`"))
    } else {
        return None;
    };
    Some(hidden.locate(warning, None))
}

/// Warns about the first hidden check whose input is also on the page.
fn public_input_warning(case: &Case, hidden: &Hidden) -> Option<Problem> {
    let fixtures = case.stages.broken.fixtures.iter().flat_map(|table| table.iter());
    let smallest = hidden.smallest_failing.iter().map(|smallest| &smallest.input);
    let public: Vec<_> = fixtures.map(|fixture| &fixture.input).chain(smallest).collect();
    let is_public = |check: &Fixture| public.iter().any(|input| input.same(&check.input));
    let at = hidden.checks.iter().position(is_public)?;
    let message = format!("the input of hidden check {} is also on the page", at + 1);
    let problem = hidden.locate(Problem::warning(Kind::Shape, message), Some(at));
    Some(problem.remedy(format!("run `casebook audit --write {}`, which replaces it", case.id)))
}
