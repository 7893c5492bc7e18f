//! How much a mechanism's fixtures really test, and hidden checks for what they leave out.
//!
//! ```text
//! Subject ─┬─> mutants ──> those that pass every fixture ─┬─> misses ──> shrink ──> Findings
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
mod shrink;
mod subject;

pub use findings::{Catch, Findings, SolverComparison, Survivor, Witness};
pub use mutants::Change;
pub use subject::{Obstacle, Subject};

use fastrand::Rng;

use crate::load::hidden::text;
use crate::model::{Answer, Digest, Fixture, Result, SmallestFailing, Stage, Value};
use crate::solvers::Solver;
use arena::{Arena, Contender, Entrant, Miss};
use contract::{Contract, Probe};
use proposal::Proposer;
use shrink::Shrinking;
use subject::Runner;

const FAILING: [Contender; 2] = [Contender::Stage(Stage::Broken), Contender::Stage(Stage::Attempt)];
/// Inputs on which one contender fails that are enough to choose from.
const MISSES: usize = 12;

/// What the search found against one contender.
struct Evidence {
    /// Shrunk, and confirmed in a process of its own.
    smallest: Option<Miss>,
    /// As they were found, the nearest to a fixture first.
    others: Vec<Miss>,
}

pub fn audit(subject: &Subject, seed: u64) -> Result<Result<Findings, Obstacle>> {
    let mut arena = Arena::new(subject);
    let repairs = arena.survey(&Fixture::inputs(&subject.fixtures))?;
    let answers = repairs.iter().map(|repair| &repair.answer);
    if subject.judge.passes(subject.fixtures.iter().zip(answers))?.contains(&false) {
        return Ok(Err(Obstacle::RepairFails));
    }
    arena.keep_within(&repairs);
    let failing_fixtures =
        arena.misses_among(&FAILING, &subject.fixtures, subject.fixtures.len())?;
    let failing_fixtures: Vec<_> =
        failing_fixtures.into_iter().map(Option::unwrap_or_default).collect();
    arena.keep_failing(failing_fixtures.iter().flatten());

    let mutants =
        matches!(subject.runner, Runner::Python(_)).then(|| mutants::mutants(&subject.repair));
    let all: Vec<_> =
        mutants.iter().flatten().map(|mutant| Contender::Mutant(&mutant.source)).collect();
    let fates = arena.misses_among(&all, &subject.fixtures, 1)?;
    let survivors = mutants
        .iter()
        .flatten()
        .zip(fates)
        .filter(|(_, misses)| misses.as_ref().is_some_and(Vec::is_empty));
    let survivors: Vec<_> = survivors.map(|(mutant, _)| mutant).collect();

    let contract = Contract::learn(&arena, &repairs)?;
    let own_seed = u64::from(Digest::sha256(subject.family).number()) << 32 ^ seed;
    let mut probes = contract.explore(&mut Rng::with_seed(own_seed))?;
    let new_inputs = probes.len();
    let solver = subject.second_solver.map(|solver| compare_solver(solver, &mut probes));

    let surviving: Vec<_> =
        survivors.iter().map(|mutant| Contender::Mutant(&mutant.source)).collect();
    let mut evidence =
        search(&[&FAILING[..], &surviving].concat(), failing_fixtures, &probes, &arena, &contract)?;
    let against_survivors = evidence.split_off(FAILING.len());
    let [broken, attempt] =
        [0, 1].map(|at| evidence.get(at).and_then(|stage| stage.smallest.as_ref()));

    let mut proposer = Proposer::new(&arena, broken.map(|miss| &miss.check.input))?;
    let saved_misses =
        arena.misses_among(&[&FAILING[..], &surviving].concat(), proposer.kept(), 1)?;
    let mut saved_misses = saved_misses.into_iter().map(|misses| misses?.pop());
    let saved_for_stages: Vec<_> = saved_misses.by_ref().take(FAILING.len()).collect();
    let (mut told_apart, mut equivalent) = (Vec::new(), Vec::new());
    for ((mutant, found), saved) in survivors.iter().zip(&against_survivors).zip(saved_misses) {
        let change = mutant.change.clone();
        let Some(miss) = found.smallest.as_ref().or(saved.as_ref()) else {
            equivalent.push(change);
            continue;
        };
        let label = format!("a slip in line {}", change.line);
        let catch = match saved {
            Some(_) => Catch::Saved,
            None if proposer.include([miss].into_iter().chain(&found.others), 1, &label) => {
                Catch::Proposed
            }
            None => Catch::Never,
        };
        told_apart.push(Survivor { witness: Witness::new(miss, label), change, catch });
    }
    attempt.iter().for_each(|miss| proposer.leave_out(&miss.check.input));
    for ((stage, found), saved) in
        [Stage::Broken, Stage::Attempt].iter().zip(&evidence).zip(saved_for_stages)
    {
        let wanted = if saved.is_some() { 0 } else { 2 };
        proposer.include(found.others.iter(), wanted, &format!("{stage} fails here"));
    }
    let mut proposal = proposer.finish(&probes, &repairs, &contract)?;
    proposal.smallest_failing = broken.map(|miss| smallest_failing_entry(miss, subject));

    let seeds = subject
        .fixtures
        .iter()
        .zip(&repairs)
        .filter(|(_, repair)| repair.answer.returned().is_some());
    let admitted = contract.admitted(&Fixture::inputs(seeds.map(|(fixture, _)| fixture)))?;
    let witness = |miss: &Miss| Witness::new(miss, "the smallest failing input".into());
    Ok(Ok(Findings {
        fixtures: subject.fixtures.len(),
        inputs: new_inputs,
        mutants: mutants.as_ref().map(Vec::len),
        survivors: told_apart,
        equivalent,
        broken: broken.map(witness),
        attempt: attempt.map(witness),
        solver,
        refused_fixtures: admitted.iter().filter(|is_admitted| !**is_admitted).count(),
        proposal,
    }))
}

/// `known` has the fixtures that the first few contenders fail.
fn search<'s>(
    contenders: &[Contender<'s>],
    known: Vec<Vec<Miss>>,
    probes: &[Probe],
    arena: &Arena<'s>,
    contract: &Contract,
) -> Result<Vec<Evidence>> {
    let inputs: Vec<_> = probes.iter().map(|probe| probe.input.clone()).collect();
    let entrant = |contender: &Contender<'s>| Entrant {
        contender: *contender,
        inputs: (0..inputs.len()).collect(),
    };
    let misses =
        arena.misses(&contenders.iter().map(entrant).collect::<Vec<_>>(), &inputs, MISSES)?;
    let start = |at: usize| {
        misses[at].iter().chain(known.get(at).into_iter().flatten()).min_by_key(|miss| miss.rank())
    };
    let starts: Vec<_> = (0..contenders.len()).map(start).collect();
    let started = contenders
        .iter()
        .zip(&starts)
        .filter_map(|(contender, start)| Some(Shrinking::new(*contender, (*start)?.clone())));
    let mut shrinking: Vec<_> = started.collect();
    shrink::shrink(&mut shrinking, arena, contract)?;

    let mut shrunk = shrinking.into_iter().map(|shrinking| shrinking.smallest);
    let evidence =
        |((contender, start), others): ((&Contender<'s>, &Option<&Miss>), &Vec<Miss>)| {
            let smallest =
                start.and_then(|_| shrunk.next()).map(|miss| confirm(*contender, miss, arena));
            Ok(Evidence { smallest: smallest.transpose()?.flatten(), others: others.clone() })
        };
    contenders.iter().zip(&starts).zip(&misses).map(evidence).collect()
}

/// In the search a contender may only have been slow, or have remembered an earlier input.
fn confirm<'c>(contender: Contender<'c>, miss: Miss, arena: &Arena<'c>) -> Result<Option<Miss>> {
    let Some(answer) = arena.call(contender, vec![miss.check.input.clone()])?.pop() else {
        return Ok(None);
    };
    let passes = arena.subject.judge.passes([(&miss.check, &answer)].into_iter())?;
    Ok((passes == [false]).then_some(Miss { answer, ..miss }))
}

/// An input on which the two disagree makes no check, and is taken out of the probes.
fn compare_solver(solver: &Solver, probes: &mut Vec<Probe>) -> SolverComparison {
    let (mut refused, mut disagreements) = (0, Vec::new());
    probes.retain(|Probe { input, repair }| {
        let answer = solver.fixed_answer(input);
        let agrees = |own: &Value, repairs: &Value| repairs.as_printed().is_near(&own.as_printed());
        match (answer.returned(), repair.answer.returned()) {
            (Some(own), Some(repairs)) if agrees(own, repairs) => return true,
            (Some(_), _) => disagreements.push(disagreement(input, answer, &repair.answer)),
            (None, _) => refused += 1,
        }
        false
    });
    let smallest = disagreements.iter().min_by_key(|miss| miss.rank());
    SolverComparison {
        name: solver.name.into(),
        refused,
        disagreements: disagreements.len(),
        smallest: smallest.map(|miss| Witness::new(miss, "the solver disagrees".into())),
    }
}

fn disagreement(input: &Value, answer: Answer, repairs_answer: &Answer) -> Miss {
    let expected = repairs_answer.returned().cloned().unwrap_or_default();
    let check = Fixture { label: Value::None, input: input.clone(), expected };
    Miss { check, answer, repairs_answer: repairs_answer.clone() }
}

fn smallest_failing_entry(miss: &Miss, subject: &Subject) -> String {
    text::smallest_failing_entry(&SmallestFailing {
        input: miss.check.input.clone(),
        actual: miss.answer.brief(),
        expected: miss.check.expected.clone(),
        code: SmallestFailing::code_of(&subject.broken.text),
    })
}

/// At most `limit` of the items, evenly spread and in their order.
fn thinned<T>(items: Vec<T>, limit: usize) -> Vec<T> {
    let stride = items.len().div_ceil(limit).max(1);
    items.into_iter().step_by(stride).collect()
}
