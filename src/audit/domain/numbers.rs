//! The numbers, dates or durations at one place.

use std::collections::BTreeMap;

use num_integer::{Integer, Roots};

use super::scale::{MOST_TICKS, Scale, Unit};
use super::{Dice, Place, Role};
use crate::audit::hints::Topic;
use crate::model::Value;

/// Far enough past 2⁵³ for floats to go wrong.
const HUGE: i128 = 10_i128.pow(20);

pub struct Numbers {
    pub scale: Scale,
    /// All in ticks.
    low: i128,
    high: i128,
    step: i128,
    seen: Vec<i128>,
    rule: Rule,
    lacks_zero: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Range,
    /// Any size at all, where the fixtures go up to `high`.
    Unbounded,
    PowersOfTwo,
    OnlyThoseSeen,
}

impl Numbers {
    pub fn learn(unit: Unit, values: &[Value], place: Place) -> Option<Self> {
        let scale = Scale::fit(unit, values);
        let mut counts: BTreeMap<i128, usize> = BTreeMap::new();
        values
            .iter()
            .filter_map(|value| scale.ticks(value))
            .for_each(|ticks| *counts.entry(ticks).or_default() += 1);
        let seen: Vec<_> = counts.keys().copied().collect();
        let (low, high) = (*seen.first()?, *seen.last()?);
        let lacks_zero = !seen.contains(&0) && place.hints.rules_out(Topic::Zero);
        let mut numbers = Self { scale, low, high, step: 1, seen, rule: Rule::Range, lacks_zero };
        numbers.step = numbers.common_step(place);
        if unit.is_time() {
            return Some(numbers);
        }
        let is_stated = |ticks: &i128| place.hints.states(scale.number(*ticks));
        let is_a_power = |ticks: &i128| *ticks > 0 && ticks.count_ones() == 1;
        let seen = &numbers.seen;
        let has_gaps = high - low >= seen.len() as i128;
        numbers.rule = if seen.len() >= 3 && has_gaps && seen.iter().all(is_stated)
            || values.len() >= 12 && seen.len() <= 4 && counts.values().all(|count| *count > 1)
        {
            Rule::OnlyThoseSeen
        } else if unit == Unit::Integer
            && seen.len() >= 3
            && high >= 8
            && seen.iter().all(is_a_power)
        {
            Rule::PowersOfTwo
        } else if numbers.is_unbounded(place) {
            Rule::Unbounded
        } else {
            Rule::Range
        };
        numbers.widen(place);
        // A contract's long number is rounded, and may have fallen short of the fixtures.
        (numbers.low, numbers.high) = (numbers.low.min(low), numbers.high.max(high));
        Some(numbers)
    }

    /// People like round numbers, so a step of 5 or 100 is no rule, where one of 90 is.
    fn common_step(&self, place: Place) -> i128 {
        let step = self.seen.iter().fold(0, |step, ticks| step.gcd(&(ticks - self.low))).max(1);
        let is_round = 1_000_000 % step == 0 && step % 5 == 0;
        let is_rule = match self.scale.unit {
            Unit::DateTime | Unit::TimeDelta => return step.gcd(&86_400),
            Unit::Integer => self.seen.len() >= 5 && !is_round,
            _ => false,
        };
        if is_rule || (self.seen.len() >= 3 && place.hints.allows(Topic::Multiples)) {
            step
        } else {
            1
        }
    }

    fn is_unbounded(&self, place: Place) -> bool {
        let hints = place.hints;
        let is_vast = self.high >= 10_i128.pow(12)
            && (self.high + 1).count_ones() > 1
            && self.high.count_ones() > 1;
        self.scale.unit == Unit::Integer
            && place.role == Role::Single
            && hints.ceiling(self.high as f64).is_none()
            && (is_vast
                || hints.allows_for(Topic::Huge, place.name)
                || (hints.is_about_exactness && hints.parameters.len() == 1))
    }

    /// Numbers that huddle, such as years, may have a reason to. The more widely they are spread,
    /// the less the greatest looks like a limit.
    fn headroom(&self, place: Place) -> i128 {
        let (lowest, highest) = (self.low.max(0), self.high);
        let few = 10 * self.scale.per_unit;
        match highest {
            ..=0 => 0,
            _ if place.hints.allows(Topic::Legality) && place.role == Role::Repeated => 0,
            _ if highest <= 2 * few && self.seen.len() > 2 && place.role == Role::Single => few,
            _ if lowest > highest / 2 => 0,
            _ if highest >= 100 * few && lowest <= highest / 100 => 9 * highest,
            _ => highest / 2,
        }
    }

    /// By what the contract and the repair say of this place.
    fn widen(&mut self, place: Place) {
        let Place { hints, name, .. } = place;
        let (scale, lowest, highest) = (self.scale, self.low, self.high);
        let greatest = scale.number(highest);
        let ceilings = [hints.ceiling(greatest), hints.usual_ceiling(greatest, name)];
        let ceiling = ceilings.into_iter().flatten().map(|number| scale.nearest(number)).min();
        self.high = ceiling.unwrap_or(MOST_TICKS).min(highest + self.headroom(place));
        if let Some(threshold) = hints.thresholds(name).map(|number| scale.nearest(number)).max() {
            self.high = self.high.max(threshold);
        }
        if lowest < 0 || hints.allows_for(Topic::Negative, name) {
            self.low = lowest.min(-highest.min(lowest.abs().max(10 * scale.per_unit)));
        } else if hints.allows_for(Topic::Zero, name) {
            self.low = 0;
        } else if hints.allows_for(Topic::One, name) {
            self.low = lowest.min(scale.per_unit);
        }
        if let Some((stated, is_its_own)) =
            hints.stated_range(scale.number(lowest), scale.number(highest), name)
        {
            let (low, high) = (scale.nearest(stated.low), scale.nearest(stated.high));
            self.low = if is_its_own { low } else { self.low.max(low) };
            self.high = if is_its_own || highest - low >= (high - low) / 8 {
                high
            } else {
                self.high.min(high)
            };
        }
    }

    pub fn admits(&self, value: &Value) -> bool {
        self.scale.ticks(value).is_some_and(|ticks| self.admits_ticks(ticks))
    }

    fn admits_ticks(&self, ticks: i128) -> bool {
        let is_within = (self.low..=self.high).contains(&ticks);
        let is_in_step =
            (ticks - self.seen[0]) % self.step == 0 && !(self.lacks_zero && ticks == 0);
        match self.rule {
            Rule::Range => is_within && is_in_step,
            Rule::Unbounded => ticks >= self.low && is_in_step,
            Rule::PowersOfTwo => is_within && ticks.count_ones() == 1,
            Rule::OnlyThoseSeen => self.seen.contains(&ticks),
        }
    }

    /// Anywhere in its range, with small numbers as likely as large ones.
    pub fn draw(&self, dice: &mut Dice) -> Option<Value> {
        self.scale.value(self.draw_ticks(dice))
    }

    fn draw_ticks(&self, dice: &mut Dice) -> i128 {
        let span = (self.high - self.low) / self.step;
        let steps =
            if dice.one_in(2) { span >> dice.rng.u32(..=span.max(1).ilog2()) } else { span };
        let drawn = self.low + dice.rng.i128(0..=steps) * self.step;
        drawn - (drawn - self.seen[0]) % self.step
    }

    pub fn vary(&self, value: &Value, dice: &mut Dice) -> Option<Value> {
        let ticks = self.scale.ticks(value)?;
        if dice.strays() {
            return self.scale.value(self.stray(ticks, dice));
        }
        let tries = std::iter::repeat_with(|| self.propose(ticks, dice)).take(6);
        let mut proposed = tries.flatten().filter(|other| other.abs() <= MOST_TICKS);
        self.scale.value(proposed.find(|other| *other != ticks && self.admits_ticks(*other))?)
    }

    fn propose(&self, ticks: i128, dice: &mut Dice) -> Option<i128> {
        let near = |dice: &mut Dice| {
            let other = dice.pick_near()?;
            self.scale.ticks(&other).or_else(|| Some(self.scale.nearest(other.as_float()?)))
        };
        let constant = |dice: &mut Dice| Some(self.scale.nearest(dice.pick(&dice.hints.numbers)?));
        let nudge = dice.pick(&[0, 0, self.step, -self.step])?;
        Some(match dice.rng.u32(..14) {
            0 | 1 if self.rule == Rule::Unbounded => huge(dice) + nudge,
            0 => ticks + dice.rng.i128(-3..=3) * self.step,
            1 => {
                dice.pick(&[ticks + self.step, ticks - self.step, ticks / 2, ticks * 2, -ticks])?
            }
            2 => dice.pick(&[self.low, self.high, 0, self.scale.per_unit])?,
            3 => dice.pick(&self.seen)? + nudge,
            4 | 5 => near(dice)? + nudge,
            6 => near(dice)? + near(dice)? + nudge,
            7 => near(dice)? - near(dice)? + nudge,
            8 => constant(dice)? + nudge,
            9 => near(dice)? + constant(dice)? + nudge,
            10 => {
                let factor = if dice.one_in(2) { constant(dice)? } else { near(dice)? };
                let multiple = self.draw_ticks(dice).checked_div(factor)? * factor;
                multiple + dice.pick(&[0, 0, factor / 2])? + nudge
            }
            _ => self.draw_ticks(dice),
        })
    }

    fn stray(&self, ticks: i128, dice: &mut Dice) -> i128 {
        if self.scale.unit.is_moment() {
            let reach = 3 * (self.high - self.low).max(400);
            return ticks + (dice.rng.i128(-reach..=reach) >> dice.rng.u32(..reach.ilog2()));
        }
        let unit = self.scale.per_unit;
        let constant = self.scale.nearest(dice.pick(&dice.hints.numbers).unwrap_or(0.0));
        let farther = dice.rng.i128(0..=ticks.abs().clamp(10, HUGE) * 10);
        let large = if self.scale.unit == Unit::Integer { huge(dice) } else { farther };
        let choices =
            [0, unit, -unit, -ticks, self.low, self.high, constant, farther, farther, large];
        dice.pick(&choices).unwrap_or(ticks) + dice.rng.i128(-1..=1)
    }

    /// A ladder towards zero, or the least that is allowed.
    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let Some(ticks) = self.scale.ticks(value) else { return Vec::new() };
        let goal = if self.scale.unit.is_time() {
            self.low
        } else {
            0.clamp(self.low, self.high.max(self.low))
        };
        let distance = (ticks - goal) / self.step;
        let rungs =
            [1, 2, 4, 16].map(|share| distance / share).into_iter().chain([distance.signum()]);
        let mut simpler: Vec<_> = rungs.map(|steps| ticks - steps * self.step).collect();
        simpler.push(self.seen[0]);
        if !self.scale.unit.is_moment() {
            let unit = self.scale.per_unit;
            simpler.extend([0, unit, -unit, 2 * unit, ticks.abs(), ticks / unit * unit]);
            // A failure at one less than a square, or at a boundary, is lost on the rungs between.
            simpler.extend([(ticks.abs() / 2).sqrt().pow(2) - 1, ticks / 10, ticks / 100]);
        }
        simpler
            .into_iter()
            .filter(|other| *other != ticks)
            .filter_map(|other| self.scale.value(other))
            .collect()
    }
}

/// A power or a square, where floats first go wrong.
fn huge(dice: &mut Dice) -> i128 {
    match dice.rng.u32(..3) {
        0 => 10_i128.pow(dice.rng.u32(6..=HUGE.ilog10())),
        1 => 1 << dice.rng.u32(20..=HUGE.ilog2()),
        _ => dice.rng.i128(1 << 26..=HUGE.sqrt()).pow(2),
    }
}
