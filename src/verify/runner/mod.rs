//! Calls any `solve`, in Python or in Rust, on given inputs. Hidden checks, `audit` and `score` all
//! do so through a [`Runner`].

mod compare;
mod replay;
pub(super) mod script;

pub use compare::{Candidate, Difference, Reference, Traced};
pub use replay::Replayed;
pub(super) use script::SCRIPTS;

use serde::Deserialize;

use super::python::Python;
use crate::load::python::literal;
use crate::model::{Answer, Call, CallResult, Exception, Language, Limit, Result, Stage, Value};
use crate::solvers::{Solver, SolverStage};
use script::{ScriptCall, Step, Steps};

#[derive(Clone, Copy)]
pub struct Runner<'p> {
    /// Absent if only Rust can be called.
    python: Option<&'p Python>,
    caching: Caching,
}

/// A function to call.
#[derive(Clone, Copy)]
pub enum Solve<'s> {
    /// Source that defines `solve`.
    Python(&'s str),
    Rust(&'static SolverStage),
}

/// Which results go into the store of runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    Never,
    /// A time-out may be the machine's doing, and is kept for this command only.
    UnlessTimedOut,
    Always,
}

/// What follows a call that meets a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum OnLimit {
    Continue,
    /// No more calls are made, since each might cost the time limit again.
    Stop,
}

#[derive(Deserialize)]
struct Report {
    result: Reported,
    changed_input: Option<String>,
}

/// Values travel as Python literals.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reported {
    Returned { literal: String, text: String },
    Raised { kinds: Vec<[String; 2]>, message: String, args: String },
    Lost(Limit),
    Uncompilable(String),
}

impl<'p> Runner<'p> {
    pub fn new(python: Option<&'p Python>, caching: Caching) -> Self {
        Self { python, caching }
    }

    pub fn python(&self) -> Option<&'p Python> {
        self.python
    }

    /// Gives the function that is to be called for a stage, or nothing if none can be called here.
    /// `source` is the stage's `solve` without its checks.
    pub fn stage<'s>(
        &self,
        stage: Stage,
        language: Language,
        source: &'s str,
        solver: Option<&'static Solver>,
    ) -> Option<Solve<'s>> {
        match language {
            Language::Python => self.python.map(|_| Solve::Python(source)),
            Language::Rust => solver.map(|solver| Solve::Rust(solver.stage(stage))),
        }
    }

    /// Gives an answer for each input. Each call has its own copy of the input, and its own limits.
    /// Python source is loaded afresh for each table of inputs.
    pub fn call(
        &self,
        solve: Solve,
        call: Call,
        tables: &[Vec<Value>],
        on_limit: OnLimit,
    ) -> Result<Vec<Answer>> {
        let source = match solve {
            Solve::Python(source) => source,
            Solve::Rust(stage) => {
                return Ok(tables.iter().flatten().map(|input| stage.answer(input)).collect());
            }
        };
        let count = tables.iter().map(Vec::len).sum();
        let arguments = [source.into(), tables.to_vec().into(), call.name().into()];
        let mut script = ScriptCall::new("answers", "answer_each", &arguments, count);
        if on_limit == OnLimit::Stop {
            script.most_losses = 1;
        }
        let Steps { steps, cause } = self.steps(&script)?;
        let answer = |step: Step<Report>| match step {
            Step::Done(report) => report.into_answer(),
            Step::Lost(limit) => CallResult::Lost(limit).into(),
        };
        let mut answers: Vec<_> = steps.into_iter().map(answer).collect();
        answers.resize(count, CallResult::NotCalled(cause).into());
        Ok(answers)
    }

    /// Tells whether Python's `re.search` finds the pattern in the text.
    pub fn finds(&self, pattern: &str, text: &str) -> Result<bool> {
        if !pattern.contains(|c| r"\.^$*+?{}[]|()".contains(c)) {
            return Ok(text.contains(pattern));
        }
        let search = "import re\ndef solve(pattern, text): return bool(re.search(pattern, text))";
        let input = Value::from(vec![pattern, text]);
        let answers =
            self.call(Solve::Python(search), Call::Spread, &[vec![input]], OnLimit::Stop)?;
        Ok(answers.iter().any(|answer| answer.returned().and_then(Value::as_bool) == Some(true)))
    }
}

impl Report {
    fn into_answer(self) -> Answer {
        // A candidate that reported an expectation of its own would have it accept anything.
        let data =
            |text: &str| literal::parse(text).filter(|value| !value.holds(Value::is_expectation));
        let result = match self.result {
            Reported::Returned { literal, text } => {
                CallResult::Returned { value: data(&literal), repr: text }
            }
            Reported::Raised { kinds, message, args } => CallResult::Raised(Exception {
                arguments: data(&args)
                    .unwrap_or_else(|| Value::Tuple([message.as_str().into()].into())),
                classes: kinds,
                message,
            }),
            Reported::Lost(limit) => CallResult::Lost(limit),
            Reported::Uncompilable(cause) => CallResult::Uncompilable(cause),
        };
        // An input that is no longer plain data has changed all the same.
        let changed_input = self.changed_input.map(|text| data(&text).unwrap_or_default());
        Answer { result, changed_input }
    }
}
