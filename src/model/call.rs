//! How `solve` is called, and what comes of one call.

use std::fmt;

use serde::Deserialize;

use super::{Limit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    /// `solve(input)`
    Whole,
    /// `solve(*input)`
    Spread,
    /// `solve(**input)`, which only an imported program can do.
    #[serde(skip)]
    Keywords,
}

impl Call {
    pub fn name(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Spread => "spread",
            Self::Keywords => "keywords",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub result: CallResult,
    /// The input after the call, if that is not as it was.
    pub changed_input: Option<Value>,
}

#[derive(Clone, Debug)]
pub enum CallResult {
    Returned {
        /// Absent if it is no plain data, and so equals nothing.
        value: Option<Value>,
        repr: String,
    },
    Raised(Exception),
    /// This call alone met a limit.
    Lost(Limit),
    /// Why no call was made, as the end of a sentence about the program.
    NotCalled(String),
}

#[derive(Clone, Debug)]
pub struct Exception {
    /// Its class and all of that's bases, nearest first, each as module and name.
    pub classes: Vec<[String; 2]>,
    pub message: String,
    pub arguments: Value,
}

impl Answer {
    pub fn returned(&self) -> Option<&Value> {
        if let CallResult::Returned { value, .. } = &self.result { value.as_ref() } else { None }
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
            CallResult::Raised(Exception { classes, message, .. }) => {
                let class = classes.first().map_or("", |[_, name]| name);
                let words: Vec<_> = message.split_whitespace().collect();
                f.write_str(format!("raised {class}: {}", words.join(" ")).trim_end())
            }
            CallResult::Lost(limit) => f.write_str(limit.mishap()),
            CallResult::NotCalled(cause) => f.write_str(cause),
        }
    }
}
