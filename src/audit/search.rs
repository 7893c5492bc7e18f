//! Looking among the probes for inputs that a contender fails.

use std::collections::HashSet;

use fastrand::Rng;

use super::arena::{Arena, Contender, Entrant, Miss};
use super::contract::{Contract, Probe};
use super::shrink::{self, Shrinking};
use crate::model::{Fixture, Result, Value};

/// Inputs on which one contender fails that are enough to choose from.
const MISSES: usize = 12;
/// With fewer, the only one may turn out to be public.
const FEW_MISSES: usize = 2;

/// A contender, and what has been found against it.
pub struct Suspect<'s> {
    pub contender: Contender<'s>,
    pub failed_fixtures: Vec<Miss>,
    /// As they were found, the nearest to a fixture first.
    pub failed_probes: Vec<Miss>,
    /// Shrunk, and confirmed in a process of its own.
    pub smallest: Option<Miss>,
    /// A hidden check that was saved earlier.
    pub failed_check: Option<Miss>,
}

impl<'s> Suspect<'s> {
    pub fn new(contender: Contender<'s>, failed_fixtures: Vec<Miss>) -> Self {
        Self {
            contender,
            failed_fixtures,
            failed_probes: Vec::new(),
            smallest: None,
            failed_check: None,
        }
    }

    fn best_start(&self) -> Option<&Miss> {
        let known = self.failed_probes.iter().chain(&self.failed_fixtures).chain(&self.smallest);
        known.min_by_key(|miss| miss.rank())
    }
}

pub fn contenders<'s>(suspects: &[&mut Suspect<'s>]) -> Vec<Contender<'s>> {
    suspects.iter().map(|suspect| suspect.contender).collect()
}

pub fn search<'s>(
    suspects: &mut [&mut Suspect<'s>],
    probes: &[Probe],
    arena: &Arena<'s>,
    contract: &Contract,
    rng: &mut Rng,
) -> Result<()> {
    let inputs_of =
        |probes: &[Probe]| probes.iter().map(|probe| probe.input.clone()).collect::<Vec<_>>();
    try_inputs(suspects, &inputs_of(probes), arena, contract)?;

    // Shrinking ends on boundaries that no probe may have hit.
    let shrunk = suspects.iter().filter_map(|suspect| suspect.smallest.as_ref());
    let mut boundaries = Fixture::inputs(shrunk.map(|miss| &miss.check));
    let mut known = HashSet::new();
    boundaries.retain(|input| known.insert(input.to_string()));
    let elusive = suspects.iter_mut().filter(|suspect| suspect.failed_probes.len() < FEW_MISSES);
    let mut elusive: Vec<_> = elusive.map(|suspect| &mut **suspect).collect();
    if !elusive.is_empty() {
        boundaries.extend(inputs_of(&contract.explore_near(&boundaries, rng)?));
    }
    try_inputs(&mut elusive, &boundaries, arena, contract)
}

fn try_inputs<'s>(
    suspects: &mut [&mut Suspect<'s>],
    inputs: &[Value],
    arena: &Arena<'s>,
    contract: &Contract,
) -> Result<()> {
    let found =
        arena.misses(&Entrant::each(&contenders(suspects), inputs.len()), inputs, MISSES)?;
    let (mut failing, mut shrinking) = (Vec::new(), Vec::new());
    for (suspect, misses) in suspects.iter_mut().zip(found) {
        suspect.failed_probes.extend(misses);
        if let Some(start) = suspect.best_start() {
            shrinking.push(Shrinking::new(suspect.contender, start.clone()));
            failing.push(suspect);
        }
    }
    shrink::shrink(&mut shrinking, arena, contract)?;
    for (suspect, shrunk) in failing.into_iter().zip(shrinking) {
        suspect.smallest = confirm(suspect.contender, shrunk.smallest, arena)?;
    }
    Ok(())
}

/// In the search a contender may only have been slow, or have remembered an earlier input.
fn confirm<'c>(contender: Contender<'c>, miss: Miss, arena: &Arena<'c>) -> Result<Option<Miss>> {
    let Some(answer) = arena.call(contender, vec![miss.check.input.clone()])?.pop() else {
        return Ok(None);
    };
    let passes = arena.subject.judge.passes([(&miss.check, &answer)].into_iter())?;
    Ok((passes == [false]).then_some(Miss { answer, ..miss }))
}
