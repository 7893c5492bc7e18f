//! An expected value that is met by more than what equals it, as pytest spells them.
//!
//! `load/python/harness/checks.py` judges a Python stage by the same rules.

use num_traits::{Signed, ToPrimitive};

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
#[derive(Clone, Debug, Default)]
pub struct Tolerance {
    pub relative: Option<Value>,
    pub absolute: Option<Value>,
    pub nan_ok: bool,
}

impl Tolerance {
    const RELATIVE: f64 = 1e-6;
    const ABSOLUTE: f64 = 1e-12;

    /// Allows for the last digits of a float, in which correct programs differ.
    pub fn rounding() -> Self {
        Self { relative: Some(Value::Float(1e-9)), ..Self::default() }
    }

    /// Floats are compared as floats, as in pytest, and all other numbers exactly.
    fn allows(&self, actual: &Value, expected: &Value) -> Option<bool> {
        let (near, wanted) = (actual.as_float()?, expected.as_float()?);
        let default_relative = if self.absolute.is_some() { 0.0 } else { Self::RELATIVE };
        let relative = self.relative.clone().unwrap_or(Value::Float(default_relative));
        let absolute = self.absolute.clone().unwrap_or(Value::Float(Self::ABSOLUTE));
        if !matches!(actual, Value::Float(_)) && !matches!(expected, Value::Float(_)) {
            let allowed = (relative.exact()? * expected.exact()?.abs()).max(absolute.exact()?);
            return Some((actual.exact()? - expected.exact()?).abs() <= allowed);
        }
        if !near.is_finite() || !wanted.is_finite() {
            return Some(self.nan_ok && near.is_nan() && wanted.is_nan());
        }
        let allowed = (relative.as_float()? * wanted.abs()).max(absolute.as_float()?);
        Some((near - wanted).abs() <= allowed)
    }
}

impl Value {
    /// Tells whether an answer meets this expected value. Without `approx` or `raises` in it, that
    /// is Python's `==`: `1 == 1.0 == True`, `nan != nan`, and a tuple is no list.
    pub fn is_met_by(&self, actual: &Self) -> bool {
        meets(actual, self, None)
    }

    /// Wraps a value that holds a float in `approx`, and leaves any other as it is.
    pub fn approx(&self, tolerance: Tolerance) -> Self {
        if !self.holds(|part| matches!(part, Self::Float(_))) {
            return self.clone();
        }
        Self::Expectation(Expectation::Approx { value: self.clone(), tolerance }.into())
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
        _ if are_equal_scalars(actual, expected) => true,
        _ => tolerance.and_then(|tolerance| tolerance.allows(actual, expected)) == Some(true),
    }
}

fn are_equal_scalars(a: &Value, b: &Value) -> bool {
    use Value::{Dict, Float, Int, List, Str, Tuple};
    match (a, b) {
        (Int(a), Int(b)) => a == b,
        (Float(a), Float(b)) => a == b,
        (Str(a), Str(b)) => a == b,
        (&Int(a), &Float(b)) | (&Float(b), &Int(a)) => a as f64 == b && i128::from(a) == b as i128,
        (List(_) | Tuple(_) | Dict(_), _) | (_, List(_) | Tuple(_) | Dict(_)) => false,
        _ => a.identity() == b.identity() && !a.holds(Value::is_nan),
    }
}
