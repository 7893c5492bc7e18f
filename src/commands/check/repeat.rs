//! `check --repeat`: finds programs whose results vary from run to run.

use rayon::prelude::*;

use crate::archive::Archive;
use crate::console::Progress;
use crate::load;
use crate::model::{Entry, Kind, Language, Problem, Problems, Witness};
use crate::verify::python::{HASH_SEED, Python};
use crate::verify::{NamedRun, first_disagreement};

/// Reruns each program under `times` other hash seeds, and returns one problem per flaky case.
pub fn find_flaky(archive: &Archive, times: u32) -> Result<Vec<Problem>, Problems> {
    let python = archive.verifier().require_python("check --repeat")?;
    let entries: Vec<_> = (archive.entries().iter())
        .filter(|entry| entry.finding.summary().is_some_and(|summary| summary.python_stages > 0))
        .collect();
    let mut problems = vec![None; entries.len()];
    let progress = Progress::start("Repeating", entries.len() as u64 * u64::from(times));
    // Seeds are the outer loop, since each needs workers of its own.
    for seed in (1..=times).map(|round| HASH_SEED + round) {
        entries.par_iter().zip(&mut problems).try_for_each(|(entry, problem)| {
            progress.advance(1);
            if problem.is_none() {
                *problem = rerun(entry, python, seed)?;
            }
            Ok::<_, Problems>(())
        })?;
    }
    Ok(problems.into_iter().flatten().collect())
}

/// Runs a case's programs under another hash seed, and reports the first whose result differs.
fn rerun(entry: &Entry, python: &Python, seed: u32) -> Result<Option<Problem>, Problems> {
    let [usual_name, new_name] =
        [HASH_SEED, seed].map(|seed| format!("the run under hash seed {seed}"));
    let Some(case) = load::case_if_valid(entry)? else { return Ok(None) };
    for program in case.stages.iter().filter(|stage| stage.language == Language::Python) {
        let usual = &python.run_alone(program)?.0;
        let again = &python.rerun(program, seed)?;
        let usual = NamedRun { subject: &usual_name, witness: Witness::Program, run: usual };
        if let Some(found) =
            first_disagreement(usual, NamedRun { subject: &new_name, run: again, ..usual })
        {
            let problem =
                Problem::error(Kind::Flaky, format!("flaky: {}", found.in_stage(program.stage)))
                    .stage(program.stage)
                    .remedy("keep set order, the clock and randomness out of the answer");
            return Ok(Some(entry.locate(problem)));
        }
    }
    Ok(None)
}
