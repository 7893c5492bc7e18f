//! How `solve` is called, and what comes of one call.

use std::fmt;

use super::{Fixture, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Call {
    /// `solve(input)`
    #[default]
    Whole,
    /// `solve(*input)`
    Spread,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Returned(Value),
    /// The exception's type and message.
    Raised(String),
    /// It returned something that no fixture could expect.
    NotPlain,
    /// Why the call never came back, as the end of a sentence about the program.
    Missing(String),
}

impl Answer {
    pub fn meets(&self, fixture: &Fixture) -> bool {
        matches!(self, Self::Returned(value) if value.equals(&fixture.expected))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(value) => write!(f, "{value}"),
            Self::Raised(exception) => write!(f, "raised {exception}"),
            Self::NotPlain => f.write_str("returned something that is no plain value"),
            Self::Missing(cause) => f.write_str(cause),
        }
    }
}
