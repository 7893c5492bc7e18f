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
    let attempt = subject.attempt.as_ref().map(|_| failing_stage(Stage::Attempt, &arena));
    let mut attempt = attempt.transpose()?;
    let failing = || [&broken].into_iter().chain(&attempt);
    arena.keep_failing(failing().flat_map(|stage| &stage.failed_fixtures));
    let mutants = (subject.language == Language::Python)
        .then(|| mutants::mutants(&subject.repair, subject.only_entry()));
    let mut surviving = surviving(mutants.as_deref().unwrap_or_default(), &arena)?;
    let counted = Findings {
        fixtures: subject.fixtures.len() + subject.examples.len(),
        mutants: mutants.as_ref().map(Vec::len),
        ..Findings::default()
    };
    if subject.fixtures.is_empty() {
        let equivalent = surviving.into_iter().map(|(change, _)| change.clone()).collect();
        return Ok(Ok(Findings { equivalent, ..counted }));
    }

    let contract = Contract::learn(&arena, &repairs)?;
    let failed_inputs =
        |stage: &Suspect| Fixture::inputs(stage.failed_fixtures.iter().map(|miss| &miss.check));
    let telling: Vec<_> = failing().map(failed_inputs).collect();
    let own_seed = u64::from(Digest::sha256(subject.family).number()) << 32 ^ seed;
    let mut rng = Rng::with_seed(own_seed);
    let mut probes = contract.explore(&telling, &mut rng)?;
    let new_inputs = probes.len();
    let solver = subject.second_solver.map(|solver| second_solver::compare(solver, &mut probes));

    let mut suspects = vec![&mut broken];
    suspects.extend(&mut attempt);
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
    let stages = Stage::ALL.into_iter().zip([&broken].into_iter().chain(&attempt));
    let is_uncaught = |&(stage, suspect): &(Stage, &Suspect)| !proposer.catch_stage(stage, suspect);
    let uncaught_stages = stages.filter(is_uncaught).map(|(stage, _)| stage).collect();
    let mut proposal = proposer.finish(&probes, &repairs, &contract)?;
    proposal.smallest_failing = smallest_failing.map(|miss| smallest_failing_entry(&miss, subject));

    let witness =
        |stage: Suspect| Some(Witness::new(&stage.smallest?, "the smallest failing input"));
    Ok(Ok(Findings {
        inputs: new_inputs,
        survivors,
        equivalent,
        broken: witness(broken),
        attempt: attempt.and_then(witness),
        uncaught_stages,
        solver,
        refused_fixtures: contract.refused_fixtures,
        has_precondition: contract.has_precondition(),
        proposal,
        ..counted
    }))
}

/// Its answer to each fixture. Each is asked for twice: a repair with a memory has no one answer.
fn try_repair(arena: &Arena) -> Result<Result<Vec<TracedAnswer>, Obstacle>> {
    let Subject { fixtures, examples, judge, .. } = arena.subject;
    let printed = arena.call(Contender::Stage(Stage::Fixed), Fixture::inputs(examples))?;
    if judge.passes(examples.iter().zip(&printed))?.contains(&false) {
        return Ok(Err(Obstacle::RepairFails));
    }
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
    let mut passing: Vec<_> = mutants.iter().collect();
    for checks in [&arena.subject.fixtures, &arena.subject.examples] {
        let contenders: Vec<_> = passing.iter().copied().map(contender).collect();
        let mut misses = arena.misses_among(&contenders, checks, 1)?.into_iter();
        passing.retain(|_| misses.next().flatten().is_some_and(|own| own.is_empty()));
    }
    let suspect =
        |mutant: &'m Mutant| (&mutant.change, Suspect::new(contender(mutant), Vec::new()));
    Ok(passing.into_iter().map(suspect).collect())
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
