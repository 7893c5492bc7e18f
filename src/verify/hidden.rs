//! Whether a case's repair passes its hidden checks, and its smallest failing input still fails.
//!
//! No problem here quotes a check: an open case's problems are public.

use std::slice;

use super::Verifier;
use super::judge::Judge;
use super::python::{Keeping, Patience};
use crate::load::python::SolveAlone;
use crate::model::{
    Answer, Case, Fixture, Hidden, HiddenEvidence, Implementation, Kind, Language, Limit, Problem,
    Result, SmallestFailing, Stage, Standing,
};
use crate::solvers;

/// One stage's answer to one check.
struct Tried {
    answer: Answer,
    is_passed: bool,
}

impl Verifier {
    pub fn try_hidden(&self, case: &Case) -> (HiddenEvidence, Vec<Problem>) {
        let (mut evidence, mut problems) = (HiddenEvidence::default(), Vec::new());
        problems.extend(case.record.has_foreign_hidden_checks().then(|| {
            let message =
                "`hidden_checks` is not in Casebook's format, so it is neither run nor published";
            Problem::warning(Kind::Shape, message)
                .remedy("rename the field, if it is meant to be public")
        }));
        let Some(hidden) = &case.hidden else { return (evidence, problems) };
        problems.extend(also_public(case, hidden));
        let mut try_both = || {
            evidence.are_passed = self.try_checks(case, hidden, &mut problems)?;
            if let Some(smallest) = &hidden.smallest_failing {
                evidence.smallest_failing = self.try_smallest(case, smallest)?;
            }
            Ok(())
        };
        let trouble: Option<Problem> = try_both().err();
        let is_stale =
            hidden.smallest_failing.is_some() && evidence.smallest_failing == Standing::Void;
        // The first variant speaks for its whole mechanism.
        if trouble.is_none() && is_stale && case.fields.variant.is_none_or(|variant| variant == 1) {
            let message = "the smallest failing input is out of date, so pages leave it out";
            let problem = Problem::warning(Kind::NoEvidence, message);
            problems.push(hidden.place(problem, None).remedy("run `casebook audit --write`"));
        }
        problems.extend(trouble);
        (evidence, problems)
    }

    fn try_checks(
        &self,
        case: &Case,
        hidden: &Hidden,
        problems: &mut Vec<Problem>,
    ) -> Result<bool> {
        let Some(repair) = case.stages.fixed.as_ref().filter(|_| !hidden.checks.is_empty()) else {
            return Ok(false);
        };
        let Some(tried) = self.try_stage(case, repair, &hidden.checks, Keeping::AllButTimeOuts)?
        else {
            return Ok(false);
        };
        let Some(at) = tried.iter().position(|tried| !tried.is_passed) else { return Ok(true) };
        problems.push(hidden.failure(at));
        Ok(false)
    }

    fn try_smallest(&self, case: &Case, smallest: &SmallestFailing) -> Result<Standing> {
        let (fixture, broken) = (smallest.to_fixture(), &case.stages.broken);
        let hangs = smallest.actual == Limit::Time.mishap();
        let try_stage = |stage: &Implementation| {
            let is_foretold = hangs && stage.stage == Stage::Broken;
            let keeping = if is_foretold { Keeping::All } else { Keeping::AllButTimeOuts };
            let tried = self.try_stage(case, stage, slice::from_ref(&fixture), keeping)?;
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
        keeping: Keeping,
    ) -> Result<Option<Vec<Tried>>> {
        let caller = self.python().map(|python| python.keeping_caller(keeping));
        let Some(judge) = Judge::new(stage, caller) else { return Ok(None) };
        let inputs = Fixture::inputs(checks);
        let answers = match (stage.language, case.solver.and_then(solvers::named), caller) {
            (Language::Rust, Some(solver), _) => {
                inputs.iter().map(|input| solver.stage(stage.stage).answer(input)).collect()
            }
            (Language::Python, _, Some(caller)) => {
                let Some(solve) = SolveAlone::new(stage) else { return Ok(None) };
                caller.call(&solve.text, judge.call, &[inputs], Patience::UntilLost)?
            }
            (Language::Rust, None, _) | (Language::Python, _, None) => return Ok(None),
        };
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
