//! The ways to call `solve`, and the result of one call.

use std::fmt;

use serde::Deserialize;

use super::words::clip;
use super::{Limit, Value};

const BRIEF_LENGTH: usize = 500;

/// How a fixture's input is passed to `solve`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    /// `solve(input)`
    Whole,
    /// `solve(*input)`
    Spread,
    /// `solve(**input)`
    Keywords,
    /// `solve(*input[0], **input[1])`
    Mixed,
}

impl Call {
    pub const ALL: [Self; 4] = [Self::Whole, Self::Spread, Self::Keywords, Self::Mixed];

    /// Returns a call of this function as Python source.
    pub fn as_python(self, function: &str) -> String {
        match self {
            Self::Whole => format!("{function}(input)"),
            Self::Spread => format!("{function}(*input)"),
            Self::Keywords => format!("{function}(**input)"),
            Self::Mixed => format!("{function}(*input[0], **input[1])"),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Spread => "spread",
            Self::Keywords => "keywords",
            Self::Mixed => "mixed",
        }
    }
}

/// The result of one call of `solve`, and its effect on the input.
#[derive(Clone, Debug)]
pub struct Answer {
    pub result: CallResult,
    /// The input after the call, if the call changed it.
    pub changed_input: Option<Value>,
}

#[derive(Clone, Debug)]
pub enum CallResult {
    Returned {
        /// The returned value. `None` if it is not plain data, and so equals nothing.
        value: Option<Value>,
        repr: String,
    },
    Raised(Exception),
    /// The call was stopped by a limit that applied to it alone.
    HitLimit(Limit),
    /// The source does not compile. Holds the interpreter's message.
    Uncompilable(String),
    /// No call was made. Holds the reason, worded to follow "the program".
    NotCalled(String),
}

#[derive(Clone, Debug)]
pub struct Exception {
    /// The module and name of the exception's class and of all its bases, nearest first.
    pub classes: Vec<[String; 2]>,
    pub message: String,
    pub arguments: Value,
}

impl Answer {
    pub fn returned(&self) -> Option<&Value> {
        if let CallResult::Returned { value, .. } = &self.result { value.as_ref() } else { None }
    }

    /// Tells whether a busy machine may be why there is no result.
    pub fn may_be_timed_out(&self) -> bool {
        matches!(self.result, CallResult::HitLimit(Limit::Time) | CallResult::NotCalled(_))
    }

    /// Returns a short description. It omits an exception's message, which varies by interpreter.
    pub fn brief(&self) -> String {
        match (&self.result, &self.changed_input) {
            (CallResult::Raised(exception), _) => format!("raised {}", exception.class()),
            (_, None) => clip(&self.to_string(), BRIEF_LENGTH),
            (_, Some(input)) => {
                clip(&format!("{self}, and changed its input to {input}"), BRIEF_LENGTH)
            }
        }
    }
}

impl Exception {
    pub fn class(&self) -> &str {
        self.classes.first().map_or("", |[_, name]| name)
    }
}

impl From<CallResult> for Answer {
    fn from(result: CallResult) -> Self {
        Self { result, changed_input: None }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.result {
            CallResult::Returned { repr, .. } => f.write_str(repr),
            CallResult::Raised(exception) => {
                let class = exception.class();
                let words: Vec<_> = exception.message.split_whitespace().collect();
                f.write_str(format!("raised {class}: {}", words.join(" ")).trim_end())
            }
            CallResult::HitLimit(limit) => f.write_str(limit.description()),
            CallResult::Uncompilable(cause) => write!(f, "does not compile: {cause}"),
            CallResult::NotCalled(cause) => f.write_str(cause),
        }
    }
}
