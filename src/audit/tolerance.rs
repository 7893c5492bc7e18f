//! Decides how near to the repair's answer a hidden check asks a number to be.

use crate::model::value::{Expectation, Tolerance};
use crate::model::{Fixture, Value};

/// Correct programs differ in the last digits of a float.
const FLOAT_NOISE: f64 = 1e-9;

/// The tolerance that a mechanism's fixtures settle on.
pub enum Settled {
    /// No fixture uses `approx`, so only the last digits of a float may differ.
    FloatNoise,
    /// The bug is in those last digits.
    Exact,
    /// All fixtures that use `approx` use this one.
    Shared(Tolerance),
    /// The fixtures use different ones, so that of a new input is not known.
    Unsettled,
}

impl Settled {
    pub fn new(fixtures: &[Fixture]) -> Self {
        let mut tolerances = Vec::new();
        fixtures.iter().for_each(|fixture| gather(&fixture.expected, &mut tolerances));
        let bounds = |own: &Tolerance| {
            [&own.relative, &own.absolute].map(|bound| bound.as_ref()?.as_float())
        };
        match tolerances.split_first() {
            None => Self::FloatNoise,
            Some((first, rest)) if rest.iter().all(|other| bounds(other) == bounds(first)) => {
                Self::Shared(first.clone())
            }
            Some(_) => Self::Unsettled,
        }
    }

    /// Returns what a check expects when the repair gives this answer, unless that is not settled.
    pub fn expected(&self, answer: &Value) -> Option<Value> {
        let has_number = answer.contains(|part| part.as_float().is_some());
        match self {
            Self::FloatNoise => {
                let noise = Some(Value::Float(FLOAT_NOISE));
                Some(answer.approx(Tolerance {
                    relative: noise.clone(),
                    absolute: noise,
                    nan_ok: false,
                }))
            }
            Self::Shared(tolerance) if has_number => {
                let (value, tolerance) = (answer.clone(), tolerance.clone());
                Some(Value::Expectation(Expectation::Approx { value, tolerance }.into()))
            }
            Self::Unsettled if has_number => None,
            Self::Exact | Self::Shared(_) | Self::Unsettled => Some(answer.clone()),
        }
    }
}

fn gather(expected: &Value, tolerances: &mut Vec<Tolerance>) {
    match expected {
        Value::Expectation(asked) => {
            if let Expectation::Approx { tolerance, .. } = &**asked {
                tolerances.push(tolerance.clone());
            }
        }
        Value::Dict(pairs) => pairs.iter().for_each(|(_, value)| gather(value, tolerances)),
        _ => expected.items().into_iter().flatten().for_each(|item| gather(item, tolerances)),
    }
}
