//! Runs the programs of a mechanism's stages.
//!
//! Forking costs more than most programs do, so a stage's variants share one child, each with new
//! globals. Only state left in the standard library could change an answer there. Such a run is
//! therefore accepted only if its stderr is empty and every other witness confirms it. Otherwise
//! the program runs again in a child of its own.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::worker::Variants;
use super::{HASH_SEED, Lifetime, ProgramOutput, Python, Request, WorkerKind};
use crate::model::{Digest, Fixture, Implementation, Limit, Result, Run};
use crate::verify::runner::{Driver, driver};
use crate::verify::{agreement, reprs};

/// A stage to run, with the runs of its other witnesses.
pub struct StageProgram<'p> {
    pub stage: &'p Implementation,
    pub other_runs: Vec<&'p Run>,
}

impl StageProgram<'_> {
    fn may_share_a_child(&self) -> bool {
        !self.other_runs.is_empty() && self.other_runs.iter().all(|run| is_clean(run))
    }

    /// Tells whether a run from a shared child can be trusted.
    fn accepts_shared(&self, run: &Run) -> bool {
        self.may_share_a_child()
            && is_clean(run)
            && self.other_runs.iter().all(|other| agreement::is_confirmed_by(run, other))
    }
}

/// Tells whether a run has a table, no error output and no call that hit a limit.
fn is_clean(run: &Run) -> bool {
    !run.table.is_empty()
        && run.stderr.is_empty()
        && run.table.iter().all(|row| row.limit.is_none())
}

fn fixtures_of(stage: &Implementation) -> &[Fixture] {
    stage.fixtures.as_deref().unwrap_or_default()
}

fn worker_for(stage: &Implementation, hash_seed: u32) -> WorkerKind {
    WorkerKind { has_runner: stage.runner.is_some(), hash_seed }
}

/// Returns what a worker runs for a stage: its own source, or a program that calls the runner.
fn program_text(stage: &Implementation) -> Cow<'_, str> {
    match &stage.runner {
        Some(settings) => driver(stage, settings, &[fixtures_of(stage)]).source.into(),
        None => Cow::from(&*stage.source),
    }
}

/// Returns one program for all `variants` of the stage `first`, and the values of `N` to run it with.
fn shared_program<'s>(
    first: &'s Implementation,
    variants: &[&Implementation],
) -> Option<(Cow<'s, str>, Variants)> {
    let Some(settings) = &first.runner else {
        let values = variants.iter().filter_map(|stage| stage.variant).collect();
        let digits = first.outline.variant_digits.clone()?;
        return Some((Cow::from(&*first.source), Variants { digits, values }));
    };
    let tables: Vec<_> = variants.iter().map(|stage| fixtures_of(stage)).collect();
    let Driver { source, table_digits } = driver(first, settings, &tables);
    Some((source.into(), Variants { digits: table_digits, values: (1..=tables.len()).collect() }))
}

impl Python {
    /// Returns a run for each program of one mechanism, from the cache if it has run before.
    pub fn run_all(&self, programs: &[StageProgram]) -> Vec<Result<Run>> {
        let mut runs: Vec<_> = programs.iter().map(|program| self.cached_run(program)).collect();
        let mut waiting: Vec<_> = (0..programs.len())
            .filter(|&at| runs[at].is_none() && programs[at].may_share_a_child())
            .collect();
        while let Some(first) = waiting.first().map(|&at| programs[at].stage) {
            let is_a_variant = |at: &mut usize| {
                programs[*at].stage.stage == first.stage
                    && programs[*at].stage.is_same_program(first)
            };
            let variants: Vec<_> = waiting.extract_if(.., is_a_variant).collect();
            let sharing: Vec<_> = variants.iter().map(|&at| &programs[at]).collect();
            for (at, run) in variants.into_iter().zip(self.run_in_one_child(&sharing)) {
                runs[at] = run;
            }
        }
        if runs.iter().all(Option::is_some) {
            return runs.into_iter().flatten().map(Ok).collect();
        }
        let or_alone = |(run, program): (Option<Run>, &StageProgram)| {
            run.map_or_else(|| Ok(self.run_alone(program.stage)?.0), Ok)
        };
        runs.into_par_iter().zip(programs).map(or_alone).collect()
    }

    fn key_of(&self, stage: &Implementation) -> Digest {
        match stage.runner {
            Some(_) => Digest::key(&(self.key, program_text(stage))),
            None => Digest::key(&(self.key, stage.digest)),
        }
    }

    /// Returns a program's cached run. One from a shared child has to be confirmed again, since the
    /// recording may have changed.
    fn cached_run(&self, program: &StageProgram) -> Option<Run> {
        let output: ProgramOutput = self.store.get(self.key_of(program.stage))?;
        Some(self.parse_run(&output))
            .filter(|run| !output.shared_child || program.accepts_shared(run))
    }

    /// Runs variants of one program in one child, and returns each run that is accepted.
    fn run_in_one_child(&self, programs: &[&StageProgram]) -> Vec<Option<Run>> {
        let [first, _, ..] = programs else { return Vec::new() };
        let stages = Vec::from_iter(programs.iter().map(|program| program.stage));
        let Some((source, variants)) = shared_program(first.stage, &stages) else {
            return Vec::new();
        };
        let request = Request { source: &source, variants: Some(variants), ..Request::default() };
        // If the machine is at fault, running alone will say so.
        let output = self.execute(&request, worker_for(first.stage, HASH_SEED)).unwrap_or_default();
        let accepted = |(program, output): (&&StageProgram, ProgramOutput)| {
            let run = Some(self.parse_run(&output)).filter(|run| program.accepts_shared(run))?;
            self.runs.fetch_add(1, Ordering::Relaxed);
            self.cache(self.key_of(program.stage), &output, Lifetime::Persistent);
            Some(run)
        };
        programs.iter().zip(output.split_by_variant()).map(accepted).collect()
    }

    /// Returns a stage's run in a child of its own, with the output that it was parsed from.
    pub fn run_alone(&self, stage: &Implementation) -> Result<(Run, ProgramOutput)> {
        let key = self.key_of(stage);
        let mut stored =
            [&self.store, &self.temporary_store].into_iter().filter_map(|store| store.get(key));
        let earlier = stored.find(|output: &ProgramOutput| !output.shared_child);
        let output = earlier.map_or_else(|| self.run_uncached(stage, HASH_SEED), Ok)?;
        let run = self.parse_run(&output);
        // A cached time-out is checked again, since `check --record` may have recorded it by now.
        let may_not_recur = agreement::is_unrecorded_time_out(stage, &run);
        let lifetime = if may_not_recur { Lifetime::ThisCommand } else { Lifetime::Persistent };
        self.cache(key, &output, lifetime);
        Ok((run, output))
    }

    /// Runs a stage under another hash seed, without caching the run.
    pub fn rerun(&self, stage: &Implementation, hash_seed: u32) -> Result<Run> {
        self.run_uncached(stage, hash_seed).map(|output| self.parse_run(&output))
    }

    /// Runs a stage, bypassing the cache. If it dies in a fixture that it announced, it is run
    /// again without that one, so that the others keep their results.
    fn run_uncached(&self, stage: &Implementation, hash_seed: u32) -> Result<ProgramOutput> {
        let fixtures = if stage.is_checked_by_casebook() { fixtures_of(stage).len() } else { 0 };
        let source = program_text(stage);
        let mut request = Request { source: &source, fixtures, ..Request::default() };
        self.runs.fetch_add(1, Ordering::Relaxed);
        loop {
            let output = self.execute(&request, worker_for(stage, hash_seed))?;
            match output.unfinished_fixture.filter(|at| !request.lost.contains_key(at)) {
                Some(at) => request.lost.insert(at, output.limit.unwrap_or(Limit::Crash)),
                None => return Ok(output),
            };
        }
    }

    /// Parses a program's output into a run.
    pub fn parse_run(&self, output: &ProgramOutput) -> Run {
        let printed = Run::from_stdout(&output.stdout).filter(|_| output.limit.is_none());
        let has_unreadable_table = printed.is_none() && Run::mentions_table(&output.stdout);
        let printed = printed.unwrap_or_default();
        Run {
            table: reprs::with_reported(&printed.table, &output.reports),
            exit_code: output.exit_code,
            stderr: output.stderr.clone(),
            limit: output.limit,
            by: Some(self.name.clone()),
            has_unreadable_table,
            ..printed
        }
    }
}
