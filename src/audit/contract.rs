//! Whether an input is inside the contract: by the author's `valid`, or else by inference.

use std::collections::HashSet;

use fastrand::Rng;

use super::arena::Arena;
use super::domain::{Answers, Domain, Reach};
use super::hints::{Hints, Topic};
use super::subject::{Runner, Valid};
use crate::model::{Answer, Call, CallResult, Kind, Problem, Result, Value};
use crate::verify::python::{Reference, Surveyed};

/// New inputs to look for, and variations to try for each.
const POOL_SIZE: usize = 500;
const TRIES: usize = 8;
/// Characters of a new input or answer, unless a fixture's is longer.
const READABLE_LENGTH: usize = 400;
/// Characters of all new inputs together.
const POOL_LENGTH: usize = 200_000;
const VALID_STEPS: usize = 200_000;

pub struct Contract<'c> {
    pub domain: Domain,
    arena: &'c Arena<'c>,
    hints: Hints,
    /// The inputs of the fixtures on which the repair returns.
    seeds: Vec<Value>,
    answers: Answers,
    longest: usize,
    /// Whether no fixture's answer depends on the order of its items. An input whose answer does
    /// has a tie, which the contract leaves open.
    ignores_order: bool,
}

/// An input inside the contract that no fixture has.
pub struct Probe {
    pub input: Value,
    pub repair: Surveyed,
}

impl<'c> Contract<'c> {
    /// `repairs` has the repair's answer to each fixture.
    pub fn learn(arena: &'c Arena<'c>, repairs: &[Surveyed]) -> Result<Self> {
        let subject = arena.subject;
        let hints = match subject.runner {
            Runner::Python(_) => Hints::new(
                subject.contract,
                &subject.repair.text,
                &[&subject.broken.text, &subject.attempt.text],
            ),
            Runner::Solver(_) => Hints::new(subject.contract, "", &[]),
        };
        let returned = subject.fixtures.iter().zip(repairs).filter_map(|(fixture, repair)| {
            Some((fixture.input.clone(), repair.answer.returned()?))
        });
        let (seeds, answers): (Vec<_>, Vec<_>) = returned.unzip();
        let lengths =
            seeds.iter().chain(answers.iter().copied()).map(|value| value.to_string().len());
        let mut contract = Self {
            domain: Domain::learn(&seeds, subject.judge.call, &hints),
            answers: Answers::learn(&answers, &hints),
            longest: lengths.fold(READABLE_LENGTH, usize::max),
            ignores_order: false,
            arena,
            hints,
            seeds,
        };
        if subject.valid.is_none() && !contract.hints.allows(Topic::Ties) {
            let answered: Vec<_> = contract.seeds.iter().zip(answers).collect();
            let has_order =
                |seed: &&Value| contract.domain.mirrored(seed).to_string() != seed.to_string();
            contract.ignores_order = contract.seeds.iter().filter(has_order).count() >= 2
                && contract.are_same_mirrored(&answered)?.iter().all(|is_same| *is_same);
        }
        Ok(contract)
    }

    fn are_same_mirrored(&self, answered: &[(&Value, &Value)]) -> Result<Vec<bool>> {
        let mirrored: Vec<_> =
            answered.iter().map(|(input, _)| self.domain.mirrored(input)).collect();
        let is_same = |((_, answer), mirrored): (&(&Value, &Value), Surveyed)| {
            mirrored.answer.returned().is_some_and(|other| answer.is_near(other))
        };
        Ok(answered.iter().zip(self.arena.survey(&mirrored)?).map(is_same).collect())
    }

    /// Those that are inside, as far as can be told without running the repair.
    pub fn admitted(&self, inputs: &[Value]) -> Result<Vec<bool>> {
        match &self.arena.subject.valid {
            Some(valid) => valid.verdicts(inputs),
            None => Ok(inputs.iter().map(|input| self.domain.admits(input)).collect()),
        }
    }

    /// Those that the repair's answer shows to be inside as well.
    pub fn confirmed(&self, answered: &[(&Value, &Answer)]) -> Result<Vec<bool>> {
        let is_inferred = self.arena.subject.valid.is_none();
        let is_plausible = |input: &Value, answer: &Value| {
            !answer.holds(Value::is_nan)
                && answer.to_string().len() <= self.longest
                && (!is_inferred || self.answers.admit(input, answer))
        };
        let plausible = |(input, answer): &(&'_ Value, &'_ Answer)| {
            answer
                .returned()
                .filter(|answer| is_plausible(input, answer))
                .map(|answer| ((*input).clone(), answer.clone()))
        };
        let plausible: Vec<_> = answered.iter().map(plausible).collect();
        if !self.ignores_order {
            return Ok(plausible.iter().map(Option::is_some).collect());
        }
        let pairs: Vec<_> =
            plausible.iter().flatten().map(|(input, answer)| (input, answer)).collect();
        let mut are_same = self.are_same_mirrored(&pairs)?.into_iter();
        Ok(plausible.iter().map(|own| own.is_some() && are_same.next() == Some(true)).collect())
    }

    /// Variations of the fixtures, roughly the nearest first.
    pub fn explore(&self, rng: &mut Rng) -> Result<Vec<Probe>> {
        let mut inputs = self.variations(rng, Reach::Inferred, &[]);
        if let Some(valid) = &self.arena.subject.valid {
            inputs.extend(self.variations(rng, Reach::Wide, &inputs));
            let mut verdicts = valid.verdicts(&inputs)?.into_iter();
            inputs.retain(|_| verdicts.next() == Some(true));
        }
        let surveyed = self.arena.survey(&inputs)?;
        let answered: Vec<_> =
            inputs.iter().zip(surveyed.iter().map(|repair| &repair.answer)).collect();
        let confirmed = self.confirmed(&answered)?;
        let probes =
            inputs.into_iter().zip(surveyed).map(|(input, repair)| Probe { input, repair });
        Ok(probes
            .zip(confirmed)
            .filter(|(_, is_inside)| *is_inside)
            .map(|(probe, _)| probe)
            .collect())
    }

    /// A random walk: each step starts from a fixture, or from what an earlier step found.
    fn variations(&self, rng: &mut Rng, reach: Reach, known: &[Value]) -> Vec<Value> {
        let fixtures = self.arena.subject.fixtures.iter().map(|fixture| &fixture.input);
        let mut written: HashSet<_> = fixtures.chain(known).map(Value::to_string).collect();
        let (mut found, mut length): (Vec<Value>, usize) = (Vec::new(), 0);
        for _ in 0..POOL_SIZE * TRIES {
            let from_afar = rng.usize(..POOL_SIZE / 4) < found.len()
                && rng.u32(..4) > 0
                && reach == Reach::Inferred;
            let Some(start) = rng.choice(if from_afar { &found } else { &self.seeds }) else {
                break;
            };
            let edits = rng.usize(1..=3);
            let input = (0..edits)
                .fold(start.clone(), |input, _| self.domain.vary(&input, rng, &self.hints, reach));
            let text = input.to_string();
            let own_length = text.len();
            if own_length <= self.longest
                && written.insert(text)
                && (reach == Reach::Wide || self.domain.admits(&input))
            {
                found.push(input);
                length += own_length;
            }
            if found.len() >= POOL_SIZE || length >= POOL_LENGTH {
                break;
            }
        }
        found
    }
}

impl Valid<'_> {
    /// An input on which it raises or hangs is not valid.
    pub fn verdicts(&self, inputs: &[Value]) -> Result<Vec<bool>> {
        let source = format!("{}\n\nsolve = valid\n", self.source);
        let reference = Reference { source: &source, call: Call::Whole, steps: VALID_STEPS };
        let verdict = |Surveyed { answer, .. }| match answer.result {
            CallResult::NotCalled(cause) => {
                Err(Problem::error(Kind::Shape, format!("`valid` {cause}"))
                    .remedy("define `valid(input)` there, with the standard library only"))
            }
            // Such as a match of a regular expression.
            CallResult::Returned { value: None, .. } => Ok(true),
            _ => Ok(answer.returned().is_some_and(Value::is_truthy)),
        };
        self.caller.survey(reference, inputs)?.into_iter().map(verdict).collect()
    }
}
