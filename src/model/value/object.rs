//! Values of the standard library's classes that a fixture can hold.

use num_rational::BigRational;

#[derive(Debug)]
pub struct Object {
    pub class: Class,
    /// As its `repr` has them between the brackets.
    pub arguments: String,
    /// What `==` goes by, within its kind of class: a number, or a count of microseconds. A decimal
    /// that is not finite has none.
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
    /// As a `repr` spells it.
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
