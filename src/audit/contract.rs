//! Whether an input is inside the contract: by the author's `valid`, or else by inference.

use std::collections::HashSet;

use fastrand::Rng;

use super::arena::Arena;
use super::domain::{Answers, Domain, Reach};
use super::hints::{Hints, Topic};
use super::thinned;
use crate::model::value::Tolerance;
use crate::model::{Answer, Language, Result, Value};
use crate::verify::runner::TracedAnswer;

/// New inputs to look for, and variations to try for each.
const POOL_SIZE: usize = 500;
const TRIES: usize = 8;
const NEAR_TELLING: usize = 50;
/// Characters of a new input or answer, unless a fixture's is longer.
const READABLE_LENGTH: usize = 400;
/// Characters of all the variations that are tried, for each input that is wanted.
const LENGTH_TRIED: usize = 1000;

pub struct Contract<'c> {
    pub domain: Domain,
    /// Those that the repair answers and the author's `valid` refuses.
    pub refused_fixtures: usize,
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
    pub repair: TracedAnswer,
}

struct Walk<'w> {
    starts: &'w [Value],
    reach: Reach,
    wanted: usize,
}

impl<'c> Contract<'c> {
    /// `repairs` has the repair's answer to each fixture.
    pub fn learn(arena: &'c Arena<'c>, repairs: &[TracedAnswer]) -> Result<Self> {
        let subject = arena.subject;
        let hints = match subject.language {
            Language::Python => Hints::new(
                subject.contract,
                &subject.repair.text,
                &Vec::from_iter(
                    [&subject.broken].into_iter().chain(&subject.attempt).map(|stage| &*stage.text),
                ),
            ),
            Language::Rust => Hints::new(subject.contract, "", &[]),
        };
        let returned = subject.fixtures.iter().zip(repairs).filter_map(|(fixture, repair)| {
            Some((fixture.input.clone(), repair.answer.returned()?))
        });
        let (seeds, answers): (Vec<_>, Vec<_>) = returned.unzip();
        let lengths =
            seeds.iter().chain(answers.iter().copied()).map(|value| value.to_string().len());
        let refused = subject.valid.as_ref().map(|valid| valid.try_on_fixtures(&seeds));
        let mut contract = Self {
            refused_fixtures: refused.transpose()?.unwrap_or(0),
            domain: Domain::learn(&seeds, subject.judge.call, &hints),
            answers: Answers::learn(&answers, &hints),
            longest: lengths.fold(READABLE_LENGTH, usize::max),
            ignores_order: false,
            arena,
            hints,
            seeds,
        };
        let answered: Vec<_> = contract.seeds.iter().zip(answers).collect();
        if contract.is_indifferent_to_order(&answered)? {
            contract.ignores_order = subject.valid.is_none() && !contract.hints.allows(Topic::Ties);
            contract.hints.is_order_free = !contract.hints.allows(Topic::Order);
            contract.domain = Domain::learn(&contract.seeds, subject.judge.call, &contract.hints);
        }
        Ok(contract)
    }

    pub fn has_precondition(&self) -> bool {
        self.hints.allows(Topic::Promise)
    }

    fn is_indifferent_to_order(&self, fixtures: &[(&Value, &Value)]) -> Result<bool> {
        let has_order = |(input, _): &&(&Value, &Value)| {
            self.domain.mirrored(input).to_string() != input.to_string()
        };
        Ok(fixtures.iter().filter(has_order).count() >= 2
            && !self.are_same_mirrored(fixtures)?.contains(&false))
    }

    fn are_same_mirrored(&self, answered: &[(&Value, &Value)]) -> Result<Vec<bool>> {
        let mirrored: Vec<_> =
            answered.iter().map(|(input, _)| self.domain.mirrored(input)).collect();
        let is_same = |((_, answer), mirrored): (&(&Value, &Value), TracedAnswer)| {
            mirrored
                .answer
                .returned()
                .is_some_and(|other| answer.approx(Tolerance::rounding()).is_met_by(other))
        };
        Ok(answered.iter().zip(self.arena.survey(&mirrored)?).map(is_same).collect())
    }

    /// Of inputs that look to be inside, those that the repair's answer shows to be.
    pub fn confirmed(&self, answered: &[(&Value, &Answer)]) -> Result<Vec<bool>> {
        let is_inferred = self.arena.subject.valid.is_none();
        let is_plausible = |input: &Value, answer: &Value| {
            !answer.contains(Value::is_nan)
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

    /// Variations of the fixtures, roughly the nearest first. Each of the `telling` groups of
    /// inputs, such as those that one stage fails, gets a share of its own.
    pub fn explore(&self, telling: &[Vec<Value>], rng: &mut Rng) -> Result<Vec<Probe>> {
        let mut inputs = self.near_each(telling, rng);
        let wanted = POOL_SIZE - inputs.len().min(POOL_SIZE / 2);
        let walk = Walk { starts: &self.seeds, reach: Reach::Inferred, wanted };
        inputs.extend(self.variations(&walk, &inputs, rng));
        if self.arena.subject.valid.is_some() {
            inputs.extend(self.variations(&Walk { reach: Reach::Wide, ..walk }, &inputs, rng));
        }
        self.probes(inputs)
    }

    /// A few variations of each of these inputs alone.
    pub fn explore_near(&self, starts: &[Value], rng: &mut Rng) -> Result<Vec<Probe>> {
        let groups: Vec<_> = starts.iter().map(|start| vec![start.clone()]).collect();
        self.probes(self.near_each(&thinned(groups, POOL_SIZE / NEAR_TELLING), rng))
    }

    fn near_each(&self, groups: &[Vec<Value>], rng: &mut Rng) -> Vec<Value> {
        let mut inputs = Vec::new();
        for starts in groups {
            let walk = Walk { starts, reach: Reach::Inferred, wanted: NEAR_TELLING };
            inputs.extend(self.variations(&walk, &inputs, rng));
        }
        inputs
    }

    fn probes(&self, mut inputs: Vec<Value>) -> Result<Vec<Probe>> {
        if let Some(valid) = &self.arena.subject.valid {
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
    fn variations(&self, walk: &Walk, known: &[Value], rng: &mut Rng) -> Vec<Value> {
        let Walk { starts, reach, wanted } = *walk;
        let fixtures = self.arena.subject.fixtures.iter().map(|fixture| &fixture.input);
        let mut written: HashSet<_> = fixtures.chain(known).map(Value::to_string).collect();
        let (mut found, mut length): (Vec<Value>, usize) = (Vec::new(), 0);
        for _ in 0..wanted * TRIES {
            let from_afar = rng.usize(..POOL_SIZE / 4) < found.len()
                && rng.u32(..4) > 0
                && reach == Reach::Inferred;
            let Some(start) = rng.choice(if from_afar { &found } else { starts }) else {
                break;
            };
            let edits = rng.usize(1..=3);
            let input = (0..edits)
                .fold(start.clone(), |input, _| self.domain.vary(&input, rng, &self.hints, reach));
            let text = input.to_string();
            length += text.len();
            if text.len() <= self.longest
                && written.insert(text)
                && (reach == Reach::Wide || self.domain.admits(&input))
            {
                found.push(input);
            }
            if found.len() >= wanted || length >= wanted * LENGTH_TRIED {
                break;
            }
        }
        found
    }
}
