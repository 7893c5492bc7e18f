//! Running the repair and its rivals, and judging them as the mechanism's own checks would.

use std::borrow::Cow;

use super::subject::Subject;
use crate::model::value::{Expectation, Tolerance};
use crate::model::{Answer, Fixture, Result, Stage, Value};
use crate::verify::runner::{Candidate, Divergence, OnLimit, Reference, Solve, TracedAnswer};

/// Lines that the repair may run for a fixture.
const FIXTURE_STEPS: usize = 1_000_000;
/// For a new input it may run a few times as many as for any fixture, within these bounds.
const HEAVIER: usize = 4;
const LEAST_STEPS: usize = 3000;
const MOST_STEPS: usize = 10_000;
/// Correct programs differ in the last digits of a float.
const FLOAT_NOISE: f64 = 1e-9;

const EVERY: usize = usize::MAX;

/// What entrants are tried on.
#[derive(Clone, Copy)]
enum Course<'c> {
    Checks(&'c [Fixture]),
    /// The repair's answer to each is the right one.
    New(&'c [Value]),
}

/// A `solve` that may differ from the repair.
#[derive(Clone, Copy)]
pub enum Contender<'c> {
    Stage(Stage),
    Mutant(&'c str),
}

#[derive(Clone)]
pub struct Entrant<'e> {
    pub contender: Contender<'e>,
    /// Positions of the inputs to try it on, best first.
    pub inputs: Vec<usize>,
}

impl<'e> Entrant<'e> {
    /// To be tried on all of so many inputs.
    pub fn each(contenders: &[Contender<'e>], inputs: usize) -> Vec<Self> {
        let entrant = |&contender| Self { contender, inputs: (0..inputs).collect() };
        contenders.iter().map(entrant).collect()
    }
}

/// An input that a contender fails.
#[derive(Clone)]
pub struct Miss {
    pub check: Fixture,
    pub answer: Answer,
    pub repairs_answer: Answer,
}

pub struct Arena<'a> {
    pub subject: &'a Subject<'a>,
    steps: usize,
    /// For floats. Absent if the bug is in their last digits.
    tolerance: Option<Tolerance>,
}

impl<'a> Arena<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Self {
        let noise = Some(Value::Float(FLOAT_NOISE));
        let noise = Tolerance { relative: noise.clone(), absolute: noise, nan_ok: false };
        let own = subject.fixtures.iter().find_map(|fixture| tolerance_in(&fixture.expected));
        Self { subject, steps: FIXTURE_STEPS, tolerance: Some(own.unwrap_or(noise)) }
    }

    pub fn keep_within(&mut self, fixtures: &[TracedAnswer]) {
        let steps = || fixtures.iter().map(|surveyed| surveyed.steps);
        let (lightest, heaviest) = (steps().min().unwrap_or(0), steps().max().unwrap_or(0));
        self.steps = (heaviest * HEAVIER).clamp(LEAST_STEPS, MOST_STEPS).max(2 * lightest);
    }

    /// A tolerance must not excuse what the fixtures count as a failure.
    pub fn keep_failing<'m>(&mut self, mut misses: impl Iterator<Item = &'m Miss>) {
        let is_excused = |miss: &Miss| {
            miss.answer.returned().is_some_and(|wrong| {
                let expected = &miss.check.expected;
                !expected.is_met_by(wrong) && self.loosened(expected).is_met_by(wrong)
            })
        };
        if misses.any(is_excused) {
            self.tolerance = None;
        }
    }

    fn solve(&self, contender: Contender<'a>) -> Solve<'a> {
        match contender {
            Contender::Stage(stage) => self.subject.solve(stage),
            Contender::Mutant(source) => self.subject.in_place_of(Stage::Fixed, source),
        }
    }

    fn reference(&self) -> Reference<'a> {
        Reference {
            solve: self.subject.solve(Stage::Fixed),
            call: self.subject.judge.call,
            steps: self.steps,
        }
    }

    pub fn survey(&self, inputs: &[Value]) -> Result<Vec<TracedAnswer>> {
        self.subject.runner.trace(self.reference(), inputs)
    }

    /// As a build or `score` calls it: in a process of its own, with the site's limits.
    pub fn call(&self, contender: Contender<'a>, inputs: Vec<Value>) -> Result<Vec<Answer>> {
        self.subject.runner.call(
            self.solve(contender),
            self.subject.judge.call,
            &[inputs],
            OnLimit::Stop,
        )
    }

    /// The check that each of the repair's answers makes. One that is no plain value makes none.
    pub fn checks(&self, answered: &[(&Value, &Answer)]) -> Result<Vec<Option<Fixture>>> {
        let check = |input: &Value, expected| Fixture {
            label: "audit".into(),
            input: input.clone(),
            expected,
        };
        let judge = &self.subject.judge;
        let mut checks: Vec<_> = answered
            .iter()
            .map(|(input, answer)| Some(check(input, answer.returned()?.clone())))
            .collect();
        let returned = || {
            answered.iter().map(|(_, answer)| *answer).filter(|answer| answer.returned().is_some())
        };
        let rows = judge.rows(checks.iter().flatten().zip(returned()))?;
        for (slot, row) in checks.iter_mut().filter(|slot| slot.is_some()).zip(rows) {
            *slot = slot.take().zip(row).and_then(|(check, row)| match row.passed {
                true if !judge.compares_values() && self.subject.has_tolerance => Some(check),
                true => Some(Fixture { expected: self.loosened(&check.expected), ..check }),
                // The program makes something of an answer before it compares it.
                false => (!judge.compares_values())
                    .then_some(Fixture { expected: row.actual.json, ..check }),
            });
        }
        Ok(checks)
    }

    fn loosened(&self, expected: &Value) -> Value {
        self.tolerance
            .clone()
            .map_or_else(|| expected.clone(), |tolerance| expected.approx(tolerance))
    }

    /// Some of the fixtures that each contender fails. Nothing for one that cannot get through them.
    pub fn misses_among(
        &self,
        contenders: &[Contender<'a>],
        checks: &[Fixture],
        enough: usize,
    ) -> Result<Vec<Option<Vec<Miss>>>> {
        self.judged(&Entrant::each(contenders, checks.len()), Course::Checks(checks), enough)
    }

    /// The same for new inputs.
    pub fn misses(
        &self,
        entrants: &[Entrant<'a>],
        inputs: &[Value],
        enough: usize,
    ) -> Result<Vec<Vec<Miss>>> {
        let misses = self.judged(entrants, Course::New(inputs), enough)?;
        Ok(misses.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// A difference may be one that the checks allow, so an entrant with only such is tried on.
    fn judged(
        &self,
        entrants: &[Entrant<'a>],
        course: Course,
        enough: usize,
    ) -> Result<Vec<Option<Vec<Miss>>>> {
        let differences = self.differences(entrants, course, enough)?;
        let all: Vec<_> = differences.iter().flatten().flatten().collect();
        let mut failures = self.failures(&all, course)?.into_iter();
        let (mut misses, mut cut_short) = (Vec::new(), Vec::new());
        for (at, (own, entrant)) in differences.iter().zip(entrants).enumerate() {
            let count = own.as_ref().map_or(0, Vec::len);
            let failed: Vec<_> = failures.by_ref().take(count).flatten().collect();
            if failed.is_empty() && count >= enough && enough < entrant.inputs.len() {
                cut_short.push(at);
            }
            misses.push(own.is_some().then_some(failed));
        }
        if !cut_short.is_empty() {
            let again: Vec<_> = cut_short.iter().map(|at| entrants[*at].clone()).collect();
            for (at, found) in cut_short.into_iter().zip(self.judged(&again, course, EVERY)?) {
                misses[at] = found;
            }
        }
        Ok(misses)
    }

    /// For each difference, the check that it fails.
    fn failures(&self, differences: &[&Divergence], course: Course) -> Result<Vec<Option<Miss>>> {
        let checks = match course {
            Course::Checks(checks) => {
                differences.iter().map(|found| checks.get(found.at).cloned()).collect()
            }
            Course::New(inputs) => {
                let answered: Vec<_> =
                    differences.iter().map(|found| (&inputs[found.at], &found.reference)).collect();
                self.checks(&answered)?
            }
        };
        let answered = checks.iter().zip(differences);
        let answered =
            answered.filter_map(|(check, found)| Some((check.as_ref()?, &found.candidate)));
        let mut passes = self.subject.judge.passes(answered)?.into_iter();
        let miss = |(check, found): (Option<Fixture>, &&Divergence)| {
            let check = check.filter(|_| passes.next() == Some(false))?;
            Some(Miss {
                check,
                answer: found.candidate.clone(),
                repairs_answer: found.reference.clone(),
            })
        };
        Ok(checks.into_iter().zip(differences).map(miss).collect())
    }

    fn differences(
        &self,
        entrants: &[Entrant<'a>],
        course: Course,
        enough: usize,
    ) -> Result<Vec<Option<Vec<Divergence>>>> {
        let (inputs, steps) = match course {
            Course::Checks(checks) => (Fixture::inputs(checks).into(), FIXTURE_STEPS),
            Course::New(inputs) => (Cow::from(inputs), self.steps),
        };
        let candidate = |entrant: &Entrant<'a>| Candidate {
            solve: self.solve(entrant.contender),
            inputs: entrant.inputs.clone(),
        };
        let candidates: Vec<_> = entrants.iter().map(candidate).collect();
        self.subject.runner.compare(
            Reference { steps, ..self.reference() },
            &candidates,
            &inputs,
            enough,
        )
    }
}

fn tolerance_in(expected: &Value) -> Option<Tolerance> {
    match expected {
        Value::Expectation(asked) => match &**asked {
            Expectation::Approx { tolerance, .. } => Some(tolerance.clone()),
            Expectation::Raises { .. } => None,
        },
        Value::Dict(pairs) => pairs.iter().find_map(|(_, value)| tolerance_in(value)),
        _ => expected.items()?.iter().find_map(tolerance_in),
    }
}
