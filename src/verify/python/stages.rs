//! Runs the programs of a mechanism's stages.
//!
//! Forking costs more than most programs do, so a stage's variants share one child, each with new
//! globals. Only state left in the standard library could change an answer there. Such a run
//! therefore counts only if it is silent on stderr and every other witness confirms it. Any other
//! is made again in a child of its own, and that one counts.

use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::worker::Variants;
use super::{HASH_SEED, Lifetime, Outcome, Purpose, Python, Request};
use crate::model::{Digest, Implementation, Limit, Result, Run};
use crate::verify::{agreement, real_values};

/// A stage to run, with what its other witnesses saw.
pub struct Program<'p> {
    pub stage: &'p Implementation,
    pub other_runs: Vec<&'p Run>,
}

impl Program<'_> {
    fn may_share_a_child(&self) -> bool {
        !self.other_runs.is_empty() && self.other_runs.iter().all(|run| is_uneventful(run))
    }

    /// Tells whether a run from a shared child counts.
    fn accepts_shared(&self, run: &Run) -> bool {
        self.may_share_a_child()
            && is_uneventful(run)
            && self.other_runs.iter().all(|other| agreement::is_confirmed_by(run, other))
    }
}

fn is_uneventful(run: &Run) -> bool {
    !run.table.is_empty()
        && run.stderr.is_empty()
        && run.table.iter().all(|row| row.limit.is_none())
}

impl Python {
    /// Gives a run for each program of one mechanism, from the store if it has run before.
    pub fn run_all(&self, programs: &[Program]) -> Vec<Result<Run>> {
        let mut runs: Vec<_> = programs.iter().map(|program| self.recall_run(program)).collect();
        let mut waiting: Vec<_> = (0..programs.len())
            .filter(|&at| runs[at].is_none() && programs[at].may_share_a_child())
            .collect();
        while let Some(first) = waiting.first().map(|&at| programs[at].stage) {
            let is_a_variant = |at: &mut usize| {
                programs[*at].stage.stage == first.stage
                    && programs[*at].stage.is_same_program(first)
            };
            let variants: Vec<_> = waiting.extract_if(.., is_a_variant).collect();
            let shared =
                self.run_in_one_child(&Vec::from_iter(variants.iter().map(|&at| &programs[at])));
            variants.into_iter().zip(shared).for_each(|(at, run)| runs[at] = run);
        }
        if runs.iter().all(Option::is_some) {
            return runs.into_iter().flatten().map(Ok).collect();
        }
        let or_alone = |(run, program): (Option<Run>, &Program)| {
            run.map_or_else(|| Ok(self.run_alone(program.stage)?.0), Ok)
        };
        runs.into_par_iter().zip(programs).map(or_alone).collect()
    }

    fn key_of(&self, stage: &Implementation) -> Digest {
        Digest::key(&(self.key, stage.digest))
    }

    /// A stored run from a shared child has to be confirmed again, since the recording may have changed.
    fn recall_run(&self, program: &Program) -> Option<Run> {
        let outcome: Outcome = self.store.get(self.key_of(program.stage))?;
        Some(self.read(&outcome)).filter(|run| !outcome.shared_child || program.accepts_shared(run))
    }

    /// Runs variants of one program in one child, and gives the runs that count, in order.
    fn run_in_one_child(&self, programs: &[&Program]) -> Vec<Option<Run>> {
        let [first, _, ..] = programs else { return Vec::new() };
        let Some(digits) = first.stage.outline.variant_digits.clone() else { return Vec::new() };
        let values = programs.iter().filter_map(|program| program.stage.variant).collect();
        let request = Request {
            variants: Some(Variants { digits, values }),
            ..Request::new(&first.stage.source, 0)
        };
        // If the machine is at fault, running alone will say so.
        let outcome =
            self.execute(&request, Purpose::Stages { hash_seed: HASH_SEED }).unwrap_or_default();
        let accepted = |(program, outcome): (&&Program, Outcome)| {
            let run = Some(self.read(&outcome)).filter(|run| program.accepts_shared(run))?;
            self.runs.fetch_add(1, Ordering::Relaxed);
            self.keep(self.key_of(program.stage), &outcome, Lifetime::Lasting);
            Some(run)
        };
        programs.iter().zip(outcome.of_each_variant()).map(accepted).collect()
    }

    /// Gives a stage's run in a child of its own, with the outcome that it was read from.
    pub fn run_alone(&self, stage: &Implementation) -> Result<(Run, Outcome)> {
        let key = self.key_of(stage);
        let mut stored =
            [&self.store, &self.temporary_store].into_iter().filter_map(|store| store.get(key));
        let earlier = stored.find(|outcome: &Outcome| !outcome.shared_child);
        let outcome = earlier.map_or_else(|| self.run_now(stage, HASH_SEED), Ok)?;
        let run = self.read(&outcome);
        // An earlier time-out is weighed again, since `check --record` may have recorded it meanwhile.
        let may_not_recur = agreement::is_unrecorded_time_out(stage, &run);
        self.keep(
            key,
            &outcome,
            if may_not_recur { Lifetime::ThisCommand } else { Lifetime::Lasting },
        );
        Ok((run, outcome))
    }

    /// Gives a stage's run under another hash seed, which is never stored.
    pub fn rerun(&self, stage: &Implementation, hash_seed: u32) -> Result<Run> {
        self.run_now(stage, hash_seed).map(|outcome| self.read(&outcome))
    }

    /// If the program ends in one of the fixtures that it announces, it is run again without that
    /// one, so that the others keep their results.
    fn run_now(&self, stage: &Implementation, hash_seed: u32) -> Result<Outcome> {
        let announced = stage.written_fixtures().filter(|_| stage.outline.harness.is_some());
        let mut request = Request::new(&stage.source, announced.map_or(0, |table| table.len()));
        self.runs.fetch_add(1, Ordering::Relaxed);
        loop {
            let outcome = self.execute(&request, Purpose::Stages { hash_seed })?;
            match outcome.unfinished_fixture.filter(|at| !request.lost.contains_key(at)) {
                Some(at) => request.lost.insert(at, outcome.limit.unwrap_or(Limit::Crash)),
                None => return Ok(outcome),
            };
        }
    }

    /// Reads the table that a program printed.
    pub fn read(&self, outcome: &Outcome) -> Run {
        let printed = Run::from_stdout(&outcome.stdout).filter(|_| outcome.limit.is_none());
        let has_unreadable_table = printed.is_none() && Run::attempts_a_table(&outcome.stdout);
        let printed = printed.unwrap_or_default();
        Run {
            table: real_values::with_reported(&printed.table, &outcome.reports),
            exit_code: outcome.exit_code,
            stderr: outcome.stderr.clone(),
            limit: outcome.limit,
            by: Some(self.name.clone()),
            has_unreadable_table,
            ..printed
        }
    }
}
