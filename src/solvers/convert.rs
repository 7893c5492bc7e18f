//! Converts a fixture's input to a solver's types, and the solver's answer back to a `Value`.

use std::fmt;

use super::Number;
use crate::model::Value;
use crate::model::words::clip;

/// Why a solver has no answer for a fixture.
#[derive(Debug)]
pub enum Fault {
    Overflow,
    /// The input is well shaped, but breaks this rule of the contract.
    Contract(&'static str),
    Shape {
        wanted: String,
        found: String,
    },
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overflow => f.write_str("a number overflows 64 bits"),
            Self::Contract(rule) => write!(f, "the input is outside the contract: {rule}"),
            Self::Shape { wanted, found } => {
                write!(f, "the input has the wrong shape: expected {wanted}, found {found}")
            }
        }
    }
}

fn shape_error(wanted: impl Into<String>, found: &Value) -> Fault {
    Fault::Shape { wanted: wanted.into(), found: clip(&found.to_string(), 80) }
}

pub trait FromValue: Sized {
    fn from_value(value: &Value) -> Result<Self, Fault>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl FromValue for $integer {
            fn from_value(value: &Value) -> Result<Self, Fault> {
                match value {
                    Value::Int(number) => Self::try_from(*number)
                        .map_err(|_| shape_error(format!("an integer from {} to {}", Self::MIN, Self::MAX), value)),
                    Value::Big(_) => Err(Fault::Overflow),
                    _ => Err(shape_error("an integer", value)),
                }
            }
        }
    )*};
}
integers!(i64, u32, u16, u8, usize);

impl FromValue for Number {
    fn from_value(value: &Value) -> Result<Self, Fault> {
        match value {
            Value::Int(number) => Ok(Self::Int(*number)),
            Value::Float(number) if !number.is_nan() => Ok(Self::Float(*number)),
            Value::Big(_) => Err(Fault::Overflow),
            _ => Err(shape_error("a number", value)),
        }
    }
}

impl FromValue for String {
    fn from_value(value: &Value) -> Result<Self, Fault> {
        value.as_str().map(str::to_owned).ok_or_else(|| shape_error("text", value))
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: &Value) -> Result<Self, Fault> {
        value
            .items()
            .ok_or_else(|| shape_error("a list", value))?
            .iter()
            .map(T::from_value)
            .collect()
    }
}

/// Converts between Rust tuples and Python lists of the same length.
macro_rules! tuples {
    ($($length:literal: $($item:ident $Type:ident)+;)*) => {$(
        impl<$($Type: FromValue),+> FromValue for ($($Type,)+) {
            fn from_value(value: &Value) -> Result<Self, Fault> {
                match value.items() {
                    Some([$($item),+]) => Ok(($($Type::from_value($item)?,)+)),
                    _ => Err(shape_error(concat!("a list of ", $length, " items"), value)),
                }
            }
        }

        impl<$($Type: Into<Value>),+> From<($($Type,)+)> for Value {
            fn from(($($item,)+): ($($Type,)+)) -> Self {
                Self::List([$($item.into()),+].into())
            }
        }
    )*};
}
tuples! {
    2: a A b B;
    3: a A b B c C;
    4: a A b B c C d D;
    5: a A b B c C d D e E;
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(number) => Self::Int(number),
            Number::Float(number) => Self::Float(number),
        }
    }
}
