//! Making a failing input as small as the contract allows. All are shrunk side by side, so that a
//! round costs one process.

use std::collections::HashSet;

use super::arena::{Arena, Contender, Entrant, Miss};
use super::contract::Contract;
use super::thinned;
use crate::model::{CallResult, Result, Value};

const ROUNDS: usize = 40;
const TRIED_IN_A_ROUND: usize = 40;
/// Characters of all that is considered in one, unless that leaves too few inputs.
const LENGTH_IN_A_ROUND: usize = 40_000;
const FEWEST_IN_A_ROUND: usize = 8;
/// In case the repair's answer rules the first out.
const MISSES_IN_A_ROUND: usize = 2;

/// What inputs are ordered by: the shorter as written, and then the lesser.
pub fn size(input: &Value) -> (usize, String) {
    let written = input.to_string();
    (written.len(), written)
}

impl Miss {
    /// A hang costs the time limit to confirm, so any other failure comes first.
    pub fn rank(&self) -> (bool, (usize, String)) {
        (matches!(self.answer.result, CallResult::HitLimit(_)), size(&self.check.input))
    }
}

pub struct Shrinking<'s> {
    contender: Contender<'s>,
    pub smallest: Miss,
    tried: HashSet<String>,
}

impl<'s> Shrinking<'s> {
    pub fn new(contender: Contender<'s>, smallest: Miss) -> Self {
        Self { contender, smallest, tried: HashSet::new() }
    }

    /// Untried inputs inside the contract, smallest first.
    fn next_tries(&mut self, contract: &Contract, is_inferred: bool) -> Vec<Value> {
        let own_size = size(&self.smallest.check.input);
        let simpler = contract.domain.simpler(&self.smallest.check.input).into_iter();
        let mut sized: Vec<_> = simpler.map(|input| (size(&input), input)).collect();
        sized.retain(|(size, _)| *size < own_size && !self.tried.contains(&size.1));
        sized.sort_by(|(a, _), (b, _)| a.cmp(b));
        sized.dedup_by(|(a, _), (b, _)| a == b);
        let mut sized =
            thinned(sized, (LENGTH_IN_A_ROUND / own_size.0.max(1)).max(FEWEST_IN_A_ROUND));
        sized.retain(|((_, written), input)| {
            !is_inferred || contract.domain.admits(input) || !self.tried.insert(written.clone())
        });
        let tries = thinned(sized, TRIED_IN_A_ROUND);
        self.tried.extend(tries.iter().map(|((_, written), _)| written.clone()));
        tries.into_iter().map(|(_, input)| input).collect()
    }
}

pub fn shrink<'s>(all: &mut [Shrinking<'s>], arena: &Arena<'s>, contract: &Contract) -> Result<()> {
    let mut open: Vec<_> = all.iter_mut().collect();
    for _ in 0..ROUNDS {
        let (mut inputs, mut entrants) = (Vec::new(), Vec::new());
        open.retain_mut(|shrinking| {
            let first = inputs.len();
            inputs.extend(shrinking.next_tries(contract, arena.subject.valid.is_none()));
            let has_tries = inputs.len() > first;
            entrants.extend(has_tries.then(|| Entrant {
                contender: shrinking.contender,
                inputs: (first..inputs.len()).collect(),
            }));
            has_tries
        });
        if open.is_empty() {
            break;
        }
        if let Some(valid) = &arena.subject.valid {
            let verdicts = valid.verdicts(&inputs)?;
            entrants.iter_mut().for_each(|entrant| entrant.inputs.retain(|at| verdicts[*at]));
        }
        let misses = arena.misses(&entrants, &inputs, MISSES_IN_A_ROUND)?;
        let answered: Vec<_> =
            misses.iter().flatten().map(|miss| (&miss.check.input, &miss.repairs_answer)).collect();
        let mut confirmed = contract.confirmed(&answered)?.into_iter();
        for (shrinking, own) in open.iter_mut().zip(misses) {
            for miss in own {
                if confirmed.next() == Some(true) && miss.rank() < shrinking.smallest.rank() {
                    shrinking.smallest = miss;
                }
            }
        }
    }
    Ok(())
}
