//! An expected value that is met by more than what equals it, as pytest spells them.
//!
//! `load/python/harness/checks.py` judges a Python stage by the same rules.

use num_traits::ToPrimitive;

use super::Value;

#[derive(Debug)]
pub enum Expectation {
    Approx {
        value: Value,
        tolerance: Tolerance,
    },
    /// Any of the classes with these names, or a subclass.
    Raises {
        names: Vec<String>,
        pattern: Option<Value>,
    },
}

/// Each as it was written, if it was.
#[derive(Debug, Default)]
pub struct Tolerance {
    pub relative: Option<Value>,
    pub absolute: Option<Value>,
    pub nan_ok: bool,
}

impl Tolerance {
    const RELATIVE: f64 = 1e-6;
    const ABSOLUTE: f64 = 1e-12;

    fn allows(&self, actual: f64, expected: f64) -> bool {
        if !actual.is_finite() || !expected.is_finite() {
            return self.nan_ok && actual.is_nan() && expected.is_nan();
        }
        let [relative, absolute] =
            [&self.relative, &self.absolute].map(|given| given.as_ref().and_then(Value::as_float));
        let relative = relative.unwrap_or(if absolute.is_some() { 0.0 } else { Self::RELATIVE });
        (actual - expected).abs()
            <= (relative * expected.abs()).max(absolute.unwrap_or(Self::ABSOLUTE))
    }
}

impl Value {
    /// Whether a returned value meets this expected one.
    pub fn is_met_by(&self, actual: &Self) -> bool {
        meets(actual, self, None)
    }

    pub fn is_expectation(&self) -> bool {
        matches!(self, Self::Expectation(_))
    }

    /// Of any number but a boolean.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Bool(_) => None,
            Self::Float(number) => Some(*number),
            _ => self.exact()?.to_f64(),
        }
    }
}

fn meets(actual: &Value, expected: &Value, tolerance: Option<&Tolerance>) -> bool {
    match (actual, expected) {
        (_, Value::Expectation(expectation)) => match &**expectation {
            Expectation::Approx { value, tolerance } => meets(actual, value, Some(tolerance)),
            Expectation::Raises { .. } => false,
        },
        (Value::List(_), Value::Tuple(_)) | (Value::Tuple(_), Value::List(_))
            if tolerance.is_none() =>
        {
            false
        }
        (Value::List(items) | Value::Tuple(items), Value::List(asked) | Value::Tuple(asked)) => {
            items.len() == asked.len()
                && items.iter().zip(asked.iter()).all(|(item, asked)| meets(item, asked, tolerance))
        }
        (Value::Dict(pairs), Value::Dict(asked)) => {
            super::equality::pair_up(pairs, asked, Value::identity, |item, asked| {
                meets(item, asked, tolerance)
            })
        }
        _ if actual.equals(expected) => true,
        _ => match (tolerance, actual.as_float(), expected.as_float()) {
            (Some(tolerance), Some(actual), Some(expected)) => tolerance.allows(actual, expected),
            _ => false,
        },
    }
}
