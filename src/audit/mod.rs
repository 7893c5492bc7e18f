//! How much a mechanism's fixtures really test, and hidden checks for what they leave out.
//!
//! ```text
//! Subject ─┬─> mutants ──> those that pass every fixture ─┬─> search ──> shrink ──> Findings
//!          └─> contract (domain, hints) ──> probes ───────┴─> choose ──> proposal ──┘
//! ```
//!
//! The repair's answer is taken for the truth, so all rests on staying inside the contract.

mod arena;
mod choose;
mod contract;
mod domain;
mod findings;
mod hints;
mod mutants;
mod proposal;
mod search;
mod second_solver;
mod shrink;
mod subject;
mod valid;

pub use findings::{Catch, Findings, SolverComparison, Survivor, Witness};
pub use mutants::Change;
pub use subject::{Obstacle, Subject};
pub use valid::ValidFile;

use fastrand::Rng;

use crate::load::hidden::text;
use crate::model::{CallResult, Digest, Fixture, Language, Result, SmallestFailing, Stage};
use crate::verify::runner::TracedAnswer;
use arena::{Arena, Contender, Miss};
use contract::Contract;
use mutants::Mutant;
use proposal::Proposer;
use search::Suspect;

pub fn audit(subject: &Subject, seed: u64) -> Result<Result<Findings, Obstacle>> {
    let mut arena = Arena::new(subject);
    let repairs = match try_repair(&arena)? {
        Ok(repairs) => repairs,
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    arena.keep_within(&repairs);
    let mut broken = failing_stage(Stage::Broken, &arena)?;
    let mut attempt = failing_stage(Stage::Attempt, &arena)?;
    arena.keep_failing(broken.failed_fixtures.iter().chain(&attempt.failed_fixtures));
    let mutants = (subject.language == Language::Python).then(|| mutants::mutants(&subject.repair));
    let mut surviving = surviving(mutants.as_deref().unwrap_or_default(), &arena)?;

    let contract = Contract::learn(&arena, &repairs)?;
    let telling = [&broken, &attempt]
        .map(|stage| Fixture::inputs(stage.failed_fixtures.iter().map(|miss| &miss.check)));
    let own_seed = u64::from(Digest::sha256(subject.family).number()) << 32 ^ seed;
    let mut rng = Rng::with_seed(own_seed);
    let mut probes = contract.explore(&telling, &mut rng)?;
    let new_inputs = probes.len();
    let solver = subject.second_solver.map(|solver| second_solver::compare(solver, &mut probes));

    let mut suspects = vec![&mut broken, &mut attempt];
    suspects.extend(surviving.iter_mut().map(|(_, suspect)| suspect));
    search::search(&mut suspects, &probes, &arena, &contract, &mut rng)?;
    let smallest_failing = suspects.first().and_then(|broken| broken.smallest.clone());

    let mut proposer = Proposer::new(&arena, smallest_failing.as_ref())?;
    proposer.try_saved(&mut suspects)?;
    let (mut survivors, mut equivalent) = (Vec::new(), Vec::new());
    for (change, suspect) in surviving {
        match told_apart(change, &suspect, &mut proposer) {
            Some(survivor) => survivors.push(survivor),
            None => equivalent.push(change.clone()),
        }
    }
    let stages = [(Stage::Broken, &broken), (Stage::Attempt, &attempt)];
    let is_uncaught = |&(stage, suspect): &(Stage, &Suspect)| !proposer.catch_stage(stage, suspect);
    let uncaught_stages = stages.into_iter().filter(is_uncaught).map(|(stage, _)| stage).collect();
    let mut proposal = proposer.finish(&probes, &repairs, &contract)?;
    proposal.smallest_failing = smallest_failing.map(|miss| smallest_failing_entry(&miss, subject));

    let witness =
        |stage: Suspect| Some(Witness::new(&stage.smallest?, "the smallest failing input"));
    Ok(Ok(Findings {
        fixtures: subject.fixtures.len(),
        inputs: new_inputs,
        mutants: mutants.as_ref().map(Vec::len),
        survivors,
        equivalent,
        broken: witness(broken),
        attempt: witness(attempt),
        uncaught_stages,
        solver,
        refused_fixtures: contract.refused_fixtures,
        has_precondition: contract.has_precondition(),
        proposal,
    }))
}

/// Its answer to each fixture. Each is asked for twice: a repair with a memory has no one answer.
fn try_repair(arena: &Arena) -> Result<Result<Vec<TracedAnswer>, Obstacle>> {
    let Subject { fixtures, judge, .. } = arena.subject;
    let mut repairs =
        arena.survey(&Fixture::inputs(fixtures.iter().chain(fixtures.iter().rev())))?;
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

fn failing_stage<'a>(stage: Stage, arena: &Arena<'a>) -> Result<Suspect<'a>> {
    let (contender, fixtures) = (Contender::Stage(stage), &arena.subject.fixtures);
    let misses = arena.misses_among(&[contender], fixtures, fixtures.len())?.pop().flatten();
    Ok(Suspect::new(contender, misses.unwrap_or_default()))
}

/// Those that pass every fixture.
fn surviving<'m>(
    mutants: &'m [Mutant],
    arena: &Arena<'m>,
) -> Result<Vec<(&'m Change, Suspect<'m>)>> {
    let contender = |mutant: &'m Mutant| Contender::Mutant(&mutant.source);
    let contenders: Vec<_> = mutants.iter().map(contender).collect();
    let misses = arena.misses_among(&contenders, &arena.subject.fixtures, 1)?;
    let passing =
        mutants.iter().zip(misses).filter(|(_, own)| own.as_ref().is_some_and(Vec::is_empty));
    Ok(passing
        .map(|(mutant, _)| (&mutant.change, Suspect::new(contender(mutant), Vec::new())))
        .collect())
}

/// Nothing if no input tells it from the repair.
fn told_apart(change: &Change, suspect: &Suspect, proposer: &mut Proposer) -> Option<Survivor> {
    let miss = suspect.smallest.as_ref().or(suspect.failed_check.as_ref())?;
    let label = format!("a slip in line {}", change.line);
    Some(Survivor {
        change: change.clone(),
        witness: Witness::new(miss, &label),
        catch: proposer.catch_survivor(suspect, &label),
    })
}

fn smallest_failing_entry(miss: &Miss, subject: &Subject) -> String {
    text::smallest_failing_entry(&SmallestFailing {
        input: miss.check.input.clone(),
        actual: miss.answer.brief(),
        expected: miss.check.expected.clone(),
        code: SmallestFailing::code_digest(&subject.broken.text),
    })
}

/// At most `limit` of the items, evenly spread and in their order.
fn thinned<T>(items: Vec<T>, limit: usize) -> Vec<T> {
    let stride = items.len().div_ceil(limit).max(1);
    items.into_iter().step_by(stride).collect()
}
