//! Looks among the samples for inputs that a mutant or a failing stage fails.

use std::collections::HashSet;

use fastrand::Rng;

use super::domain::{Domain, Effort, Sample};
use super::oracle::{Failure, Oracle, Program, Trial};
use super::shrink::{self, Shrinker};
use crate::model::{Fixture, Result, Value};

/// How many inputs that one program fails are enough to choose from.
const ENOUGH_FAILURES: usize = 12;
/// With fewer failures than this, the only one may turn out to be public.
const FEW_FAILURES: usize = 2;
const NEAR_BOUNDARIES: Effort = Effort { samples: 300, rounds: 2 };

/// A program that may be wrong, and the inputs that it was found to fail.
pub struct Target<'t> {
    pub program: Program<'t>,
    pub failed_fixtures: Vec<Failure>,
    /// In the order in which they were found, which puts the nearest to a fixture first.
    pub failed_samples: Vec<Failure>,
    /// The smallest failure, confirmed in a process of its own.
    pub smallest: Option<Failure>,
    /// A hidden check that was saved earlier.
    pub failed_check: Option<Failure>,
}

impl<'t> Target<'t> {
    pub fn new(program: Program<'t>, failed_fixtures: Vec<Failure>) -> Self {
        Self {
            program,
            failed_fixtures,
            failed_samples: Vec::new(),
            smallest: None,
            failed_check: None,
        }
    }

    fn smallest_known(&self) -> Option<&Failure> {
        let known = self.failed_samples.iter().chain(&self.failed_fixtures).chain(&self.smallest);
        known.min_by_key(|failure| failure.rank())
    }
}

pub fn programs<'t>(targets: &[&mut Target<'t>]) -> Vec<Program<'t>> {
    targets.iter().map(|target| target.program).collect()
}

/// Tries each target on the samples, and notes in it what it fails.
pub fn search<'t>(
    targets: &mut [&mut Target<'t>],
    samples: &[Sample],
    oracle: &Oracle<'t>,
    domain: &Domain,
    rng: &mut Rng,
) -> Result<()> {
    let inputs_of =
        |samples: &[Sample]| samples.iter().map(|sample| sample.input.clone()).collect::<Vec<_>>();
    try_inputs(targets, &inputs_of(samples), oracle, domain)?;

    // Shrinking ends on boundaries that no sample may have hit.
    let shrunk = targets.iter().filter_map(|target| target.smallest.as_ref());
    let mut boundaries = Fixture::inputs(
        shrunk.map(|failure| &failure.check).filter(|check| check.expects_a_value()),
    );
    let mut known = HashSet::new();
    boundaries.retain(|input| known.insert(input.to_string()));
    let seldom_failed =
        targets.iter_mut().filter(|target| target.failed_samples.len() < FEW_FAILURES);
    let mut seldom_failed: Vec<_> = seldom_failed.map(|target| &mut **target).collect();
    if seldom_failed.is_empty() {
        return Ok(());
    }
    boundaries.extend(inputs_of(&domain.explore(&boundaries, NEAR_BOUNDARIES, rng)?));
    try_inputs(&mut seldom_failed, &boundaries, oracle, domain)
}

fn try_inputs<'t>(
    targets: &mut [&mut Target<'t>],
    inputs: &[Value],
    oracle: &Oracle<'t>,
    domain: &Domain,
) -> Result<()> {
    let trials = Trial::of_each(&programs(targets), inputs.len());
    let found = oracle.failed_inputs(&trials, inputs, ENOUGH_FAILURES)?;
    let (mut failing, mut shrinkers) = (Vec::new(), Vec::new());
    for (target, failures) in targets.iter_mut().zip(found) {
        target.failed_samples.extend(failures);
        if let Some(start) = target.smallest_known() {
            shrinkers.push(Shrinker::new(target.program, start.clone()));
            failing.push(target);
        }
    }
    // A smaller input could be one whose answer varies, and only the samples are known not to be.
    if !oracle.has_varied() {
        shrink::shrink(&mut shrinkers, oracle, domain)?;
    }
    for (target, shrunk) in failing.into_iter().zip(shrinkers) {
        target.smallest = confirm(target.program, shrunk.smallest, oracle)?;
    }
    Ok(())
}

/// Repeats a failure in a process of its own. In the search a program may only have been slow, or
/// have remembered an earlier input.
fn confirm<'p>(
    program: Program<'p>,
    failure: Failure,
    oracle: &Oracle<'p>,
) -> Result<Option<Failure>> {
    let Some(answer) = oracle.call(program, vec![failure.check.input.clone()])?.pop() else {
        return Ok(None);
    };
    let passes = oracle.subject.judge.passes([(&failure.check, &answer)].into_iter())?;
    Ok((passes == [false]).then_some(Failure { answer, ..failure }))
}
