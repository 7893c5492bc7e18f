//! `check --repeat`: finding programs that do not always do the same thing.

use std::sync::Arc;

use rayon::prelude::*;

use crate::console::Progress;
use crate::load::Language;
use crate::problem::{Problem, Problems};
use crate::survey::Entry;
use crate::verify::difference;
use crate::verify::python::{HASH_SEED, Python};

/// One problem per flaky case. Seeds are the outer loop, since each needs workers of its own.
pub fn flaky(
    entries: &[Arc<Entry>],
    python: &Python,
    times: u32,
) -> Result<Vec<Problem>, Problems> {
    let mut cases: Vec<_> = entries
        .iter()
        .filter(|entry| entry.finding.summary.as_ref().is_some_and(|summary| summary.programs > 0))
        .map(|entry| (entry, None))
        .collect();
    let progress = Progress::start("Repeating", cases.len() as u64 * u64::from(times));
    for seed in (1..=times).map(|round| HASH_SEED + round) {
        cases.par_iter_mut().try_for_each(|(entry, found)| {
            progress.advance(1);
            if found.is_none() {
                *found = rerun(entry, python, seed)?;
            }
            Ok::<_, Problems>(())
        })?;
    }
    Ok(cases.into_iter().filter_map(|(_, found)| found).collect())
}

fn rerun(entry: &Entry, python: &Python, seed: u32) -> Result<Option<Problem>, Problems> {
    for stage in entry.case()?.stages.iter().filter(|stage| stage.language == Language::Python) {
        let (usual, again) =
            (python.witness(stage)?, python.read(python.execute(&stage.source, seed)?));
        let subjects = [HASH_SEED, seed].map(|seed| format!("the run under hash seed {seed}"));
        if let Some(cause) = difference((&subjects[0], &usual), (&subjects[1], &again), false) {
            let problem = Problem::new(format!("flaky: stage {}{cause}", stage.stage.name()));
            return Ok(Some(entry.blame(
                problem.remedy("keep set order, the clock and randomness out of the answer"),
            )));
        }
    }
    Ok(None)
}
