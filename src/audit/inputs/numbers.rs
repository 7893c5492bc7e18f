//! Varies a quantity: a number, a date or a length of time.

use std::collections::BTreeSet;

use super::Choices;
use super::scale::{MOST_TICKS, Scale, Unit};
use crate::model::Value;

/// A variation is at most this many times as large as anything at its place or in the code. A
/// correct solution may take time in proportion to a number, and must not be failed for that.
const GROWTH: i128 = 1000;

/// The quantities of one unit that the fixtures have at a place, in ticks of their scale.
pub struct Numbers {
    scale: Scale,
    lowest: i128,
    highest: i128,
}

/// The ways to get another quantity.
#[derive(Clone, Copy)]
enum Edit {
    Step,
    WithinRange,
    Small,
    Negate,
    Multiply,
    Divide,
    /// Rounds it to a multiple of a landmark.
    Round,
    /// Takes a landmark: a number of the input or of the code.
    Landmark,
    /// Adds a landmark to it, or takes one away.
    Shift,
    /// Takes a power of two or of ten.
    Power,
}

const EDITS: [Edit; 15] = {
    use Edit::*;
    [
        Step,
        Step,
        WithinRange,
        WithinRange,
        WithinRange,
        Small,
        Small,
        Negate,
        Multiply,
        Divide,
        Round,
        Landmark,
        Landmark,
        Shift,
        Power,
    ]
};

impl Numbers {
    pub fn of_each_unit(values: &[Value]) -> Vec<Self> {
        let of_unit = |unit| {
            let scale = Scale::fit(unit, values);
            let ticks = || values.iter().filter_map(|value| scale.ticks(value));
            Some(Self { scale, lowest: ticks().min()?, highest: ticks().max()? })
        };
        BTreeSet::from_iter(values.iter().filter_map(Unit::new))
            .into_iter()
            .filter_map(of_unit)
            .collect()
    }

    /// Returns another quantity, unless this one is not of their unit.
    pub fn vary(&self, value: &Value, choices: &mut Choices) -> Option<Value> {
        let ticks = self.scale.ticks(value)?;
        let as_ticks = |value: &Value| {
            self.scale.ticks(value).or(value.as_float().map(|own| self.scale.nearest(own)))
        };
        let constant = choices.pick_constant(as_ticks).filter(|_| choices.one_in(2));
        let landmark = constant.or_else(|| choices.pick_nearby(as_ticks)).unwrap_or(self.lowest);
        let unit = self.scale.per_unit;
        let sign = choices.pick(&[-1, 1])?;
        let factor = choices.pick(&[2, 2, 3, 10, 10, 100, 1000])?;
        let exact = match choices.pick(&EDITS)? {
            Edit::Step => ticks + sign * choices.pick(&[1, 1, 2, 3, unit, 10 * unit])?,
            Edit::WithinRange => choices.rng.i128(self.lowest..=self.highest),
            Edit::Small => choices.pick(&[0, 0, 1, 1, 2, 3, 4, 5, -1])? * unit,
            Edit::Negate => -ticks,
            Edit::Multiply => ticks.saturating_mul(factor),
            Edit::Divide => ticks / factor,
            Edit::Round => {
                (ticks.checked_div(landmark)? + choices.rng.i128(0..=2)).saturating_mul(landmark)
            }
            Edit::Landmark => landmark,
            Edit::Shift => ticks + sign * landmark,
            Edit::Power => unit * choices.pick(&[2_i128, 10])?.pow(choices.rng.u32(..=12)),
        };
        let offset = choices.pick(&[0, 0, 0, 0, 1, -1])?;
        let largest = [self.lowest, self.highest, constant.unwrap_or(0), unit]
            .map(i128::abs)
            .into_iter()
            .max()?;
        let bound = largest.saturating_mul(GROWTH).min(MOST_TICKS);
        let varied = exact.saturating_add(offset);
        self.scale.value(if (-bound..=bound).contains(&varied) { varied } else { ticks + sign })
    }

    /// Returns quantities that are nearer to zero, or to the lowest at their place.
    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let Some(ticks) = self.scale.ticks(value) else { return Vec::new() };
        let unit = self.scale.per_unit;
        let mut simpler =
            BTreeSet::from([unit, 2 * unit, 3 * unit, -ticks, ticks / 10, ticks - ticks % unit]);
        for goal in [0, self.lowest] {
            let distance = ticks - goal;
            let steps = [
                distance,
                distance / 2,
                distance / 4,
                distance / 16,
                distance.signum(),
                2 * distance.signum(),
            ];
            simpler.extend(steps.map(|step| ticks - step));
        }
        simpler.into_iter().filter_map(|ticks| self.scale.value(ticks)).collect()
    }
}
