//! Finds how much a mechanism's fixtures really test, and makes hidden checks for the rest.
//!
//! ```text
//! Subject ─┬─> mutants ──> those that pass every fixture ─┬─> search ──> shrink ──> Findings
//!          └─> domain (`valid`, inputs) ──> samples ──────┴─> choose ──> proposal ──┘
//! ```
//!
//! The repair's answer is taken for the truth, so every new input has to be inside the domain.

mod choose;
mod coverage;
mod domain;
mod findings;
mod inputs;
mod mutants;
mod oracle;
mod proposal;
mod search;
mod second_solver;
mod shrink;
mod subject;
mod tolerance;

pub use findings::{Catch, Counterexample, Findings, SolverComparison, Survivor};
pub use mutants::Change;
pub use subject::{Obstacle, Subject};

use fastrand::Rng;

use crate::model::{AuditLabel, CallResult, Digest, Fixture, Language, Result, Stage};
use crate::verify::runner::TracedAnswer;
use domain::{Domain, Effort};
use mutants::Mutant;
use oracle::{Failure, Oracle, Program};
use proposal::Proposer;
use search::Target;
use tolerance::Settled;

const AROUND_FIXTURES: Effort = Effort { samples: 700, rounds: 8 };

/// What becomes of the checks that an earlier audit saved.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum SavedChecks {
    Keep,
    /// They are made afresh. Those that the author wrote stay.
    Renew,
}

/// The programs that the search looks for failures of.
struct Targets<'t> {
    /// `broken`, and then `attempt` if there is one.
    stages: Vec<(Stage, Target<'t>)>,
    /// The mutants that pass every fixture.
    mutants: Vec<(&'t Change, Target<'t>)>,
}

impl<'t> Targets<'t> {
    fn all(&mut self) -> Vec<&mut Target<'t>> {
        let stages = self.stages.iter_mut().map(|(_, target)| target);
        stages.chain(self.mutants.iter_mut().map(|(_, target)| target)).collect()
    }

    fn smallest_failure(&self, wanted: Stage) -> Option<&Failure> {
        self.stages.iter().find(|(stage, _)| *stage == wanted)?.1.smallest.as_ref()
    }
}

/// Audits a mechanism, unless there is an obstacle.
pub fn audit(
    subject: &Subject,
    seed: u64,
    saved: SavedChecks,
) -> Result<Result<Findings, Obstacle>> {
    let mut oracle = Oracle::new(subject);
    let repairs = match try_repair(&oracle)? {
        Ok(repairs) => repairs,
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    oracle.limit_steps(&repairs);
    let stages = failing_stages(&oracle)?;
    oracle.keep_failing(stages.iter().flat_map(|(_, target)| &target.failed_fixtures));
    let mutants = (subject.language == Language::Python)
        .then(|| mutants::mutants(&subject.repair, subject.only_entry()));
    let mut targets =
        Targets { stages, mutants: surviving(mutants.as_deref().unwrap_or_default(), &oracle)? };

    let lines_run =
        oracle.lines_run(&Fixture::inputs(subject.fixtures.iter().chain(&subject.examples)))?;
    let unreached =
        |lines| coverage::unreached_lines(&subject.repair, subject.only_entry(), &lines);
    let mut findings = Findings {
        fixtures: subject.fixtures.len() + subject.examples.len(),
        mutants: mutants.as_ref().map(Vec::len),
        unreached_lines: lines_run.map(unreached).unwrap_or_default(),
        ..Findings::default()
    };
    if !subject.fixtures.is_empty() {
        let rng = Rng::with_seed(u64::from(Digest::sha256(subject.family).number()) << 32 ^ seed);
        try_new_inputs(&oracle, &repairs, &mut targets, rng, saved, &mut findings)?;
    }
    for (change, _) in targets.mutants.iter().filter(|(_, target)| failure_of(target).is_none()) {
        let is_unreached =
            findings.unreached_lines.iter().any(|lines| lines.contains(&change.line));
        let list =
            if is_unreached { &mut findings.unreached_mutants } else { &mut findings.equivalent };
        list.push((*change).clone());
    }
    Ok(Ok(findings))
}

/// Searches the domain for inputs that the targets fail, and proposes hidden checks.
fn try_new_inputs<'t>(
    oracle: &'t Oracle<'t>,
    repairs: &[TracedAnswer],
    targets: &mut Targets<'t>,
    mut rng: Rng,
    saved: SavedChecks,
    findings: &mut Findings,
) -> Result<()> {
    let subject = oracle.subject;
    let domain = Domain::new(oracle, repairs)?;
    // A fixture that a stage fails is near the bug, so it is varied more often than the others.
    let failed = targets.stages.iter().flat_map(|(_, target)| &target.failed_fixtures);
    let failed = failed.filter(|failure| failure.repairs_answer.returned().is_some());
    let starts =
        [domain.examples.clone(), Fixture::inputs(failed.map(|failure| &failure.check))].concat();
    let mut samples = domain.explore(&starts, AROUND_FIXTURES, &mut rng)?;
    findings.inputs = samples.len();
    findings.solver =
        subject.second_solver.map(|solver| second_solver::compare(solver, &mut samples));
    search::search(&mut targets.all(), &samples, oracle, &domain, &mut rng)?;

    // Pages show this one, and the repair may be withheld now or later.
    let is_publishable = |failure: &&Failure| !subject.quotes_repair(&failure.check);
    let smallest_failing = targets.smallest_failure(Stage::Broken).filter(is_publishable).cloned();
    let mut proposer = Proposer::new(oracle, &domain, saved, smallest_failing)?;
    proposer.try_saved(&mut targets.all())?;
    let survivors = targets
        .mutants
        .iter()
        .filter_map(|(change, target)| survivor(change, target, &mut proposer));
    findings.survivors = survivors.collect();
    let uncaught =
        targets.stages.iter().filter(|(stage, target)| !proposer.catch_stage(*stage, target));
    let perhaps_uncaught: Vec<_> = uncaught.map(|(stage, _)| *stage).collect();
    findings.odd_inputs = proposer.add_varied(&samples, repairs)?;
    proposer.drop_unsteady()?;
    for stage in perhaps_uncaught {
        // The search gives up on a slow program, so it may have missed a check that fails this one.
        findings.uncaught_stages.extend(proposer.is_passed_by(stage)?.then_some(stage));
    }
    findings.proposal = proposer.finish();

    [findings.broken, findings.attempt] = [Stage::Broken, Stage::Attempt].map(|stage| {
        Some(Counterexample::new(targets.smallest_failure(stage)?, "the smallest failing input"))
    });
    findings.has_varying_answers = oracle.has_varied();
    findings.has_unsettled_tolerance = matches!(oracle.tolerance, Settled::Unsettled);
    findings.refused_fixtures = domain.refused_fixtures;
    (findings.domain, findings.draft) = (domain.kind, domain.draft.clone());
    Ok(())
}

/// Returns the repair's answer to each fixture. Each is asked for twice, since a repair with a
/// memory has no one answer.
fn try_repair(oracle: &Oracle) -> Result<Result<Vec<TracedAnswer>, Obstacle>> {
    let Subject { fixtures, examples, judge, .. } = oracle.subject;
    if oracle.passes(Program::Stage(Stage::Fixed), examples)?.contains(&false) {
        return Ok(Err(Obstacle::RepairFails));
    }
    let mut repairs =
        oracle.trace(&Fixture::inputs(fixtures.iter().chain(fixtures.iter().rev())))?;
    let again = repairs.split_off(fixtures.len());
    let answers = || repairs.iter().map(|repair| &repair.answer);
    let again = again.iter().rev().map(|repair| &repair.answer);
    Ok(if answers().any(|answer| matches!(answer.result, CallResult::HitLimit(_))) {
        Err(Obstacle::RepairIsSlow)
    } else if judge.passes(fixtures.iter().zip(answers()))?.contains(&false) {
        Err(Obstacle::RepairFails)
    } else if judge.passes(fixtures.iter().zip(again))?.contains(&false) {
        Err(Obstacle::RepairVaries)
    } else {
        Ok(repairs)
    })
}

/// Returns each failing stage, with the fixtures that it fails.
fn failing_stages<'t>(oracle: &Oracle<'t>) -> Result<Vec<(Stage, Target<'t>)>> {
    let Subject { fixtures, attempt, .. } = oracle.subject;
    let stages =
        Vec::from_iter([Stage::Broken].into_iter().chain(attempt.as_ref().map(|_| Stage::Attempt)));
    let programs = Vec::from_iter(stages.iter().copied().map(Program::Stage));
    let found = oracle.failed_checks(&programs, fixtures, fixtures.len())?;
    let target = |(stage, failures): (Stage, Option<_>)| {
        (stage, Target::new(Program::Stage(stage), failures.unwrap_or_default()))
    };
    Ok(stages.into_iter().zip(found).map(target).collect())
}

/// Returns the mutants that pass every fixture.
fn surviving<'m>(
    mutants: &'m [Mutant],
    oracle: &Oracle<'m>,
) -> Result<Vec<(&'m Change, Target<'m>)>> {
    let program = |mutant: &'m Mutant| Program::Mutant(&mutant.source);
    let mut passing: Vec<_> = mutants.iter().collect();
    for checks in [&oracle.subject.fixtures, &oracle.subject.examples] {
        let programs: Vec<_> = passing.iter().copied().map(program).collect();
        let mut found = oracle.failed_checks(&programs, checks, 1)?.into_iter();
        passing.retain(|_| found.next().flatten().is_some_and(|failures| failures.is_empty()));
    }
    let target = |mutant: &'m Mutant| (&mutant.change, Target::new(program(mutant), Vec::new()));
    Ok(passing.into_iter().map(target).collect())
}

/// Returns the failure that tells a mutant from the repair, if one is known.
fn failure_of<'t>(target: &'t Target) -> Option<&'t Failure> {
    target.smallest.as_ref().or(target.failed_check.as_ref())
}

/// Describes a mutant that is known to be wrong, and proposes a check that catches it.
fn survivor(change: &Change, target: &Target, proposer: &mut Proposer) -> Option<Survivor> {
    let label = AuditLabel::Survivor { line: change.line };
    Some(Survivor {
        change: change.clone(),
        counterexample: Counterexample::new(failure_of(target)?, &label.to_string()),
        catch: proposer.catch_survivor(target, label),
    })
}

/// Returns at most `limit` of the items, evenly spread and in their order.
fn thinned<T>(items: Vec<T>, limit: usize) -> Vec<T> {
    let stride = items.len().div_ceil(limit).max(1);
    items.into_iter().step_by(stride).collect()
}
