//! Judges an answer against an expected value, which may use pytest's `approx` and `raises`.
//!
//! `verify/runner/checks.py` judges a Python stage by the same rules.

use num_traits::{Signed, ToPrimitive};

use super::Value;
use super::equality::{dicts_match, lists_match};

#[derive(Debug)]
pub enum Expectation {
    Approx {
        value: Value,
        tolerance: Tolerance,
    },
    /// An exception of any class with one of these names, or of a subclass.
    Raises {
        names: Vec<String>,
        pattern: Option<Value>,
    },
}

/// The options of `approx`, as written. An omitted one is `None`.
#[derive(Clone, Debug, Default)]
pub struct Tolerance {
    pub relative: Option<Value>,
    pub absolute: Option<Value>,
    pub nan_ok: bool,
}

impl Tolerance {
    const RELATIVE: f64 = 1e-6;
    const ABSOLUTE: f64 = 1e-12;

    /// Returns a tolerance for the last digits of a float, in which correct programs differ.
    pub fn rounding() -> Self {
        Self { relative: Some(Value::Float(1e-9)), ..Self::default() }
    }

    /// Tells whether two numbers are close enough, or returns `None` if they cannot be compared.
    /// Floats are compared as floats, as in pytest, and all other numbers exactly.
    fn allows(&self, actual: &Value, expected: &Value) -> Option<bool> {
        let (found, wanted) = (actual.as_float()?, expected.as_float()?);
        let default_relative = if self.absolute.is_some() { 0.0 } else { Self::RELATIVE };
        let relative = self.relative.clone().unwrap_or(Value::Float(default_relative));
        let absolute = self.absolute.clone().unwrap_or(Value::Float(Self::ABSOLUTE));
        if !matches!(actual, Value::Float(_)) && !matches!(expected, Value::Float(_)) {
            let allowed = (relative.to_rational()? * expected.to_rational()?.abs())
                .max(absolute.to_rational()?);
            return Some((actual.to_rational()? - expected.to_rational()?).abs() <= allowed);
        }
        if !found.is_finite() || !wanted.is_finite() {
            return Some(self.nan_ok && found.is_nan() && wanted.is_nan());
        }
        let allowed = (relative.as_float()? * wanted.abs()).max(absolute.as_float()?);
        Some((found - wanted).abs() <= allowed)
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
        if !self.contains(|part| matches!(part, Self::Float(_))) {
            return self.clone();
        }
        Self::Expectation(Expectation::Approx { value: self.clone(), tolerance }.into())
    }

    pub fn is_expectation(&self) -> bool {
        matches!(self, Self::Expectation(_))
    }

    /// Converts any number but a boolean to a float.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Bool(_) => None,
            Self::Float(number) => Some(*number),
            _ => self.to_rational()?.to_f64(),
        }
    }
}

fn meets(actual: &Value, expected: &Value, tolerance: Option<&Tolerance>) -> bool {
    let meets_part = |actual: &Value, expected: &Value| meets(actual, expected, tolerance);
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
        (Value::List(items) | Value::Tuple(items), Value::List(wanted) | Value::Tuple(wanted)) => {
            lists_match(items, wanted, meets_part)
        }
        (Value::Dict(pairs), Value::Dict(wanted)) => {
            dicts_match(pairs, wanted, Value::equality_key, meets_part)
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
        _ => a.equality_key() == b.equality_key() && !a.contains(Value::is_nan),
    }
}
