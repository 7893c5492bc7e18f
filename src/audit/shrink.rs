//! Makes failing inputs as small as the domain allows. All are shrunk side by side, so that they
//! share each round's processes.

use std::collections::HashSet;

use super::domain::Domain;
use super::oracle::{Failure, Oracle, Program, Trial};
use super::thinned;
use crate::model::{CallResult, Result, Value};

const ROUNDS: usize = 30;
/// The most inputs to try for one program in one round.
const TRIED_IN_A_ROUND: usize = 60;
/// The most characters of those together, unless that leaves too few inputs.
const LENGTH_IN_A_ROUND: usize = 20_000;
const FEWEST_IN_A_ROUND: usize = 8;
/// More than one failure is asked for, in case the repair's answer to the first is not usable.
const FAILURES_IN_A_ROUND: usize = 2;

/// What inputs are ordered by: the shorter as it is written, and then the lesser.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    length: usize,
    written: String,
}

impl Size {
    fn of(input: &Value) -> Self {
        let written = input.to_string();
        Self { length: written.len(), written }
    }
}

impl Failure {
    /// Returns a key that puts the smallest first. A hang comes last, since it costs the time limit
    /// to confirm.
    pub fn rank(&self) -> (bool, Size) {
        (matches!(self.answer.result, CallResult::HitLimit(_)), Size::of(&self.check.input))
    }
}

/// The smallest failure of one program so far.
pub struct Shrinker<'s> {
    program: Program<'s>,
    pub smallest: Failure,
    tried: HashSet<String>,
}

impl<'s> Shrinker<'s> {
    pub fn new(program: Program<'s>, smallest: Failure) -> Self {
        Self { program, smallest, tried: HashSet::new() }
    }

    /// Returns smaller inputs that have not been tried, the smallest first.
    fn next_tries(&mut self, domain: &Domain) -> Vec<Value> {
        let own_size = Size::of(&self.smallest.check.input);
        let simpler = domain.generator.simpler(&self.smallest.check.input).into_iter();
        let mut sized: Vec<_> = simpler.map(|input| (Size::of(&input), input)).collect();
        sized.retain(|(size, _)| *size < own_size && !self.tried.contains(&size.written));
        sized.sort_by(|(a, _), (b, _)| a.cmp(b));
        sized.dedup_by(|(a, _), (b, _)| a == b);
        let affordable = LENGTH_IN_A_ROUND / own_size.length.max(1);
        let tries = thinned(sized, affordable.clamp(FEWEST_IN_A_ROUND, TRIED_IN_A_ROUND));
        self.tried.extend(tries.iter().map(|(size, _)| size.written.clone()));
        tries.into_iter().map(|(_, input)| input).collect()
    }
}

pub fn shrink<'s>(all: &mut [Shrinker<'s>], oracle: &Oracle<'s>, domain: &Domain) -> Result<()> {
    let mut unfinished: Vec<_> = all.iter_mut().collect();
    for _ in 0..ROUNDS {
        let (mut inputs, mut trials) = (Vec::new(), Vec::new());
        unfinished.retain_mut(|shrinker| {
            let first = inputs.len();
            inputs.extend(shrinker.next_tries(domain));
            let has_tries = inputs.len() > first;
            trials.extend(has_tries.then(|| Trial {
                program: shrinker.program,
                inputs: (first..inputs.len()).collect(),
            }));
            has_tries
        });
        if unfinished.is_empty() {
            break;
        }
        let admitted = domain.admits(&inputs)?;
        trials.iter_mut().for_each(|trial| trial.inputs.retain(|at| admitted[*at]));
        let found = oracle.failed_inputs(&trials, &inputs, FAILURES_IN_A_ROUND)?;
        for (shrinker, failures) in unfinished.iter_mut().zip(found) {
            for failure in failures {
                if domain.is_usable(&failure.repairs_answer)
                    && failure.rank() < shrinker.smallest.rank()
                {
                    shrinker.smallest = failure;
                }
            }
        }
    }
    Ok(())
}
