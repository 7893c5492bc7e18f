//! Says what the right answer to an input is, by asking the repair, and which programs give another.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;

use super::subject::Subject;
use super::tolerance::Settled;
use crate::model::value::Tolerance;
use crate::model::{Answer, Fixture, Result, Stage, Value};
use crate::verify::python::HASH_SEED;
use crate::verify::runner::{Candidate, Divergence, OnLimit, Reference, Solve, TracedAnswer};

/// The most lines that the repair may run for a fixture.
const FIXTURE_STEPS: usize = 1_000_000;
/// For a new input it may run a few times as many as for any fixture, within these bounds.
const HEAVIER: usize = 4;
const LEAST_STEPS: usize = 3000;
const MOST_STEPS: usize = 10_000;
/// How many hash seeds are tried once any answer has varied. Two strings in a set keep their order
/// under all of them once in 65,536 times.
const SEEDS_ONCE_VARIED: u32 = 16;

/// A `solve` that may differ from the repair.
#[derive(Clone, Copy)]
pub enum Program<'p> {
    Stage(Stage),
    /// A mutant, by its source.
    Mutant(&'p str),
}

/// A program, and the positions of the inputs to try it on, best first.
#[derive(Clone)]
pub struct Trial<'t> {
    pub program: Program<'t>,
    pub inputs: Vec<usize>,
}

impl<'t> Trial<'t> {
    /// Returns a trial of each program on all of so many inputs.
    pub fn of_each(programs: &[Program<'t>], inputs: usize) -> Vec<Self> {
        programs.iter().map(|&program| Self { program, inputs: (0..inputs).collect() }).collect()
    }
}

/// What programs are tried on.
#[derive(Clone, Copy)]
enum Inputs<'i> {
    Checks(&'i [Fixture]),
    /// The repair's answer to each is the right one.
    New(&'i [Value]),
}

/// A check that a program fails.
#[derive(Clone)]
pub struct Failure {
    pub check: Fixture,
    pub answer: Answer,
    pub repairs_answer: Answer,
}

/// How hard to look for an answer that varies.
#[derive(Clone, Copy)]
pub enum Thoroughness {
    /// For the many inputs of a search.
    Quick,
    /// For the few that are about to be saved.
    Thorough,
}

pub struct Oracle<'o> {
    pub subject: &'o Subject<'o>,
    pub tolerance: Settled,
    steps: usize,
    last_hash_seed: Cell<u32>,
    has_varied: Cell<bool>,
}

impl<'o> Oracle<'o> {
    pub fn new(subject: &'o Subject<'o>) -> Self {
        Self {
            subject,
            tolerance: Settled::new(&subject.fixtures),
            steps: FIXTURE_STEPS,
            last_hash_seed: Cell::new(HASH_SEED),
            has_varied: Cell::new(false),
        }
    }

    /// Limits the repair's work on a new input to a few times its work on these fixtures.
    pub fn limit_steps(&mut self, fixtures: &[TracedAnswer]) {
        let steps = || fixtures.iter().map(|traced| traced.steps);
        let (lightest, heaviest) = (steps().min().unwrap_or(0), steps().max().unwrap_or(0));
        self.steps = (heaviest * HEAVIER).clamp(LEAST_STEPS, MOST_STEPS).max(2 * lightest);
    }

    /// Drops the tolerance if it would excuse what the fixtures count as a failure.
    pub fn keep_failing<'f>(&mut self, mut failures: impl Iterator<Item = &'f Failure>) {
        let is_excused = |Failure { check, answer, .. }: &Failure| {
            let both = answer.returned().zip(self.tolerance.expected(&check.expected));
            both.is_some_and(|(wrong, loosened)| {
                !check.expected.is_met_by(wrong) && loosened.is_met_by(wrong)
            })
        };
        if failures.any(is_excused) {
            self.tolerance = match self.tolerance {
                Settled::FloatNoise | Settled::Exact => Settled::Exact,
                Settled::Shared(_) | Settled::Unsettled => Settled::Unsettled,
            };
        }
    }

    fn solve(&self, program: Program<'o>) -> Solve<'o> {
        match program {
            Program::Stage(stage) => self.subject.solve(stage),
            Program::Mutant(source) => self.subject.in_place_of(Stage::Fixed, source),
        }
    }

    fn reference(&self) -> Reference<'o> {
        Reference {
            solve: self.subject.solve(Stage::Fixed),
            call: self.subject.judge.call,
            steps: self.steps,
        }
    }

    /// Calls the repair on each input, and notes its path through the code.
    pub fn trace(&self, inputs: &[Value]) -> Result<Vec<TracedAnswer>> {
        self.subject.runner.trace(self.reference(), inputs)
    }

    /// Returns the lines of the repair that these inputs run, if they can be known.
    pub fn lines_run(&self, inputs: &[Value]) -> Result<Option<BTreeSet<usize>>> {
        self.subject.runner.lines_run(self.reference(), inputs)
    }

    /// Calls a program as a build or `score` does: in a process of its own, with the site's limits.
    pub fn call(&self, program: Program<'o>, inputs: Vec<Value>) -> Result<Vec<Answer>> {
        let Subject { runner, judge, .. } = self.subject;
        runner.call(self.solve(program), judge.call, &[inputs], OnLimit::Stop)
    }

    /// Tells for each check whether a program passes it, when it is called in that way.
    pub fn passes(&self, program: Program<'o>, checks: &[Fixture]) -> Result<Vec<bool>> {
        let answers = self.call(program, Fixture::inputs(checks))?;
        self.subject.judge.passes(checks.iter().zip(&answers))
    }

    /// Tells whether the repair has given two answers to some input.
    pub fn has_varied(&self) -> bool {
        self.has_varied.get()
    }

    /// Tells for each answer whether the repair gives it again, in other runs with other hash seeds.
    pub fn are_steady(
        &self,
        answered: &[(&Value, &Answer)],
        thoroughness: Thoroughness,
    ) -> Result<Vec<bool>> {
        let (seeds, repeats) = match thoroughness {
            Thoroughness::Quick => (1, 1),
            Thoroughness::Thorough => (4, 4),
        };
        let inputs = Vec::from_iter(answered.iter().map(|(input, _)| (*input).clone()));
        let (tables, mut are_steady) = (vec![inputs; repeats], vec![true; answered.len()]);
        let Reference { solve, call, .. } = self.reference();
        let mut tried = 0;
        while tried < if self.has_varied() { SEEDS_ONCE_VARIED } else { seeds } {
            tried += 1;
            self.last_hash_seed.update(|seed| seed + 1);
            let runner = self.subject.runner.with_hash_seed(self.last_hash_seed.get());
            let answers = runner.call(solve, call, &tables, OnLimit::Stop)?;
            for (at, again) in (0..answered.len()).cycle().zip(answers) {
                let both = answered[at].1.returned().zip(again.returned());
                are_steady[at] &= both.is_some_and(|(first, again)| {
                    first.approx(Tolerance::rounding()).is_met_by(again)
                });
            }
            self.has_varied.update(|earlier| earlier || are_steady.contains(&false));
        }
        Ok(are_steady)
    }

    /// Returns the check that each of the repair's answers makes. An answer makes none if it is no
    /// plain value, or if its tolerance is not settled.
    pub fn checks(&self, answered: &[(&Value, &Answer)]) -> Result<Vec<Option<Fixture>>> {
        let check = |(input, answer): &(&Value, &Answer)| {
            let expected = answer.returned()?.clone();
            Some(Fixture { label: "audit".into(), input: (*input).clone(), expected })
        };
        let judge = &self.subject.judge;
        let mut checks: Vec<_> = answered.iter().map(check).collect();
        let returned =
            answered.iter().map(|(_, answer)| *answer).filter(|answer| answer.returned().is_some());
        let rows = judge.rows(checks.iter().flatten().zip(returned))?;
        for (slot, row) in checks.iter_mut().filter(|slot| slot.is_some()).zip(rows) {
            *slot = slot.take().zip(row).and_then(|(check, row)| match row.passed {
                true if !judge.compares_values() && self.subject.has_tolerance => Some(check),
                true => {
                    Some(Fixture { expected: self.tolerance.expected(&check.expected)?, ..check })
                }
                // The program makes something of an answer before it compares it.
                false => (!judge.compares_values())
                    .then_some(Fixture { expected: row.actual.json, ..check }),
            });
        }
        Ok(checks)
    }

    /// Returns up to `enough` of the checks that each program fails, or `None` for a program that
    /// cannot get through them.
    pub fn failed_checks(
        &self,
        programs: &[Program<'o>],
        checks: &[Fixture],
        enough: usize,
    ) -> Result<Vec<Option<Vec<Failure>>>> {
        self.run_trials(&Trial::of_each(programs, checks.len()), Inputs::Checks(checks), enough)
    }

    /// Returns up to `enough` of the new inputs that the program of each trial fails.
    pub fn failed_inputs(
        &self,
        trials: &[Trial<'o>],
        inputs: &[Value],
        enough: usize,
    ) -> Result<Vec<Vec<Failure>>> {
        let failures = self.run_trials(trials, Inputs::New(inputs), enough)?;
        Ok(failures.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// Runs trials. One that stopped after differences that the checks allow is run again in full.
    fn run_trials(
        &self,
        trials: &[Trial<'o>],
        inputs: Inputs,
        enough: usize,
    ) -> Result<Vec<Option<Vec<Failure>>>> {
        let differences = self.differences(trials, inputs, enough)?;
        let all: Vec<_> = differences.iter().flatten().flatten().collect();
        let mut judged = self.judge_differences(&all, inputs)?.into_iter();
        let (mut failures, mut cut_short) = (Vec::new(), Vec::new());
        for (at, (own, trial)) in differences.iter().zip(trials).enumerate() {
            let count = own.as_ref().map_or(0, Vec::len);
            let failed: Vec<_> = judged.by_ref().take(count).flatten().collect();
            if failed.is_empty() && count >= enough && enough < trial.inputs.len() {
                cut_short.push(at);
            }
            failures.push(own.is_some().then_some(failed));
        }
        if !cut_short.is_empty() {
            let again: Vec<_> = cut_short.iter().map(|at| trials[*at].clone()).collect();
            for (at, found) in
                cut_short.into_iter().zip(self.run_trials(&again, inputs, usize::MAX)?)
            {
                failures[at] = found;
            }
        }
        Ok(failures)
    }

    /// Returns for each difference the check that it fails, if any.
    fn judge_differences(
        &self,
        differences: &[&Divergence],
        inputs: Inputs,
    ) -> Result<Vec<Option<Failure>>> {
        let checks = match inputs {
            Inputs::Checks(checks) => {
                differences.iter().map(|found| checks.get(found.at).cloned()).collect()
            }
            Inputs::New(inputs) => {
                let answered: Vec<_> =
                    differences.iter().map(|found| (&inputs[found.at], &found.reference)).collect();
                self.checks(&answered)?
            }
        };
        let answered = checks.iter().zip(differences);
        let answered =
            answered.filter_map(|(check, found)| Some((check.as_ref()?, &found.candidate)));
        let mut passes = self.subject.judge.passes(answered)?.into_iter();
        let failure = |(check, found): (Option<Fixture>, &&Divergence)| {
            let check = check.filter(|_| passes.next() == Some(false))?;
            Some(Failure {
                check,
                answer: found.candidate.clone(),
                repairs_answer: found.reference.clone(),
            })
        };
        Ok(checks.into_iter().zip(differences).map(failure).collect())
    }

    fn differences(
        &self,
        trials: &[Trial<'o>],
        inputs: Inputs,
        enough: usize,
    ) -> Result<Vec<Option<Vec<Divergence>>>> {
        let (inputs, steps) = match inputs {
            Inputs::Checks(checks) => (Fixture::inputs(checks).into(), FIXTURE_STEPS),
            Inputs::New(inputs) => (Cow::from(inputs), self.steps),
        };
        let candidate = |trial: &Trial<'o>| Candidate {
            solve: self.solve(trial.program),
            inputs: trial.inputs.clone(),
        };
        let candidates: Vec<_> = trials.iter().map(candidate).collect();
        let reference = Reference { steps, ..self.reference() };
        self.subject.runner.compare(reference, &candidates, &inputs, enough)
    }
}
