//! Python's arithmetic on a mix of `int` and `float`, for solvers that mirror a Python program.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::Fault;

/// The bound up to which every integer is exactly representable as a float.
const EXACT_AS_FLOAT: u64 = 1 << 53;

/// A Python `int` or `float`, never NaN. Operators return a `Result`, since integers have 64 bits.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    /// Converts an already rounded float to an integer.
    pub fn whole(rounded: f64) -> Result<Self, Fault> {
        rounded.to_i64().map(Self::Int).ok_or(Fault::Overflow)
    }

    /// Returns the greater, or `self` on a tie such as `3` and `3.0`, as Python's `max` does.
    /// `Ord::max` would return `other`; `Ord::min` already agrees with Python.
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $checked:ident) => {
        impl $Trait for Number {
            type Output = Result<Self, Fault>;

            fn $method(self, other: Self) -> Self::Output {
                match (self, other) {
                    (Self::Int(a), Self::Int(b)) => a.$checked(b).map(Self::Int),
                    _ => Some(self.float().$method(other.float()))
                        .filter(|x| !x.is_nan())
                        .map(Self::Float),
                }
                .ok_or(Fault::Overflow)
            }
        }
    };
}
operator!(Add, add, checked_add);
operator!(Sub, sub, checked_sub);
operator!(Mul, mul, checked_mul);

impl Div for Number {
    type Output = Result<f64, Fault>;

    fn div(self, other: Self) -> Self::Output {
        match (self, other) {
            _ if other.float() == 0.0 => Err(Fault::Contract("a divisor is not zero")),
            // Python rounds the exact quotient once; converting each side first would round thrice.
            (Self::Int(a), Self::Int(b))
                if a.unsigned_abs().max(b.unsigned_abs()) > EXACT_AS_FLOAT =>
            {
                BigRational::new(a.into(), b.into()).to_f64().ok_or(Fault::Overflow)
            }
            _ => Ok(self.float() / other.float()),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Eq for Number {}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let exact = |number: &Self| match *number {
            Self::Int(number) => i128::from(number),
            Self::Float(number) => number as i128,
        };
        // Large integers that round to the same float still differ.
        let rough = self.float().partial_cmp(&other.float()).unwrap_or(Ordering::Equal);
        rough.then_with(|| exact(self).cmp(&exact(other)))
    }
}
