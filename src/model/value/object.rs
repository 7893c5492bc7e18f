//! Instances of the Python standard library classes that a fixture can hold.

use num_rational::BigRational;

#[derive(Debug)]
pub struct Object {
    pub class: Class,
    /// The text between the parentheses of the object's `repr`.
    pub arguments: String,
    /// The quantity that `==` compares: a number, or a count of microseconds. `None` for a decimal
    /// that is not finite.
    pub measure: Option<BigRational>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Decimal,
    Fraction,
    Date,
    NaiveDateTime,
    AwareDateTime,
    TimeDelta,
}

impl Class {
    /// Returns the class's name in a `repr`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Decimal => "Decimal",
            Self::Fraction => "Fraction",
            Self::Date => "datetime.date",
            Self::NaiveDateTime | Self::AwareDateTime => "datetime.datetime",
            Self::TimeDelta => "datetime.timedelta",
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Decimal | Self::Fraction)
    }
}
