//! Calls any `solve`, in Python or in Rust, on given inputs. Hidden checks, `audit` and `score` all
//! do so through a [`Runner`].

mod compare;
mod driver;
mod replay;
pub(super) mod script;

pub use compare::{Candidate, Divergence, Reference, TracedAnswer};
pub(super) use driver::{Driver, driver};
pub use driver::{STAGE_SCRIPTS, bundle_driver};
pub(super) use replay::{ReplayProgram, replay_input};
pub use script::{PRACTICE_SCRIPT, SCRIPTS};

use serde::Deserialize;

use super::python::{HASH_SEED, Python};
use crate::load::python::literal;
use crate::model::{
    Answer, Call, CallResult, Exception, Implementation, Language, Limit, Module, Result,
    RunnerSettings, Value,
};
use crate::solvers::{Solver, SolverStage};
use script::ScriptCall;

/// Calls `solve` functions, and optionally caches their answers.
#[derive(Clone, Copy)]
pub struct Runner<'p> {
    /// The interpreter. Without one, only Rust can be called.
    python: Option<&'p Python>,
    caching: Caching,
    /// The `PYTHONHASHSEED` that Python runs with.
    hash_seed: u32,
}

/// A function to call.
#[derive(Clone, Copy)]
pub enum Solve<'s> {
    Python(PythonCode<'s>),
    Rust(&'static SolverStage),
}

/// Python source, and how to find the function in it.
#[derive(Clone, Copy)]
pub struct PythonCode<'s> {
    pub source: &'s str,
    /// The settings of a stage that the runner calls. Without them the function is `solve`.
    pub runner: Option<&'s RunnerSettings>,
    /// The modules that it may import, besides the standard library.
    pub modules: &'s [Module],
}

impl<'s> PythonCode<'s> {
    /// Wraps source that defines `solve`, and imports only the standard library.
    pub fn standalone(source: &'s str) -> Self {
        Self { source, runner: None, modules: &[] }
    }

    /// Wraps source that is loaded and called as this stage's is.
    pub fn like(stage: &'s Implementation, source: &'s str) -> Self {
        Self { source, runner: stage.runner.as_ref(), modules: &stage.modules }
    }

    /// Encodes it as the `code` argument of the Python scripts.
    fn to_value(self) -> Value {
        let code = Value::dict([("source", self.source.into())]);
        let Some(runner) = self.runner else { return code };
        let modules =
            self.modules.iter().map(|module| (&*module.name, module.source.clone().into()));
        code.with("entry", runner.entry.clone()).with("modules", Value::dict(modules))
    }
}

/// Which results go into the store of runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    Never,
    /// A time-out may be the machine's fault, so it is cached for this command only.
    UnlessTimedOut,
    Always,
}

/// What to do after a call hits a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum OnLimit {
    Continue,
    /// No more calls are made, since each might cost the time limit again.
    Stop,
    /// The same, once this many calls have hit one.
    StopAfter(usize),
}

/// What the Python scripts report about one call.
#[derive(Deserialize)]
struct CallReport {
    result: ReportedResult,
    changed_input: Option<String>,
}

/// The result of a call, with its values as Python literals.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ReportedResult {
    Returned { literal: String, text: String },
    Raised { kinds: Vec<[String; 2]>, message: String, args: String },
    Lost(Limit),
    Uncompilable(String),
}

impl<'p> Runner<'p> {
    pub fn new(python: Option<&'p Python>, caching: Caching) -> Self {
        Self { python, caching, hash_seed: HASH_SEED }
    }

    /// Returns a runner under which sets of strings come in another order.
    pub fn with_hash_seed(self, hash_seed: u32) -> Self {
        Self { hash_seed, ..self }
    }

    pub fn python(&self) -> Option<&'p Python> {
        self.python
    }

    /// Returns the function to call for a stage, unless it cannot be called here. `source` is the
    /// stage's code without its checks.
    pub fn solve_for_stage<'s>(
        &self,
        stage: &'s Implementation,
        source: &'s str,
        solver: Option<&'static Solver>,
    ) -> Option<Solve<'s>> {
        match stage.language {
            Language::Python => self.python.map(|_| Solve::Python(PythonCode::like(stage, source))),
            Language::Rust => solver.map(|solver| Solve::Rust(solver.stage(stage.stage))),
        }
    }

    /// Returns an answer for each input. Each call has its own copy of the input, and its own
    /// limits. Python source is loaded afresh for each table of inputs.
    pub fn call(
        &self,
        solve: Solve,
        call: Call,
        tables: &[Vec<Value>],
        on_limit: OnLimit,
    ) -> Result<Vec<Answer>> {
        let code = match solve {
            Solve::Python(code) => code,
            Solve::Rust(stage) => {
                return Ok(tables.iter().flatten().map(|input| stage.answer(input)).collect());
            }
        };
        let count = tables.iter().map(Vec::len).sum();
        let arguments = [code.to_value(), tables.to_vec().into(), call.name().into()];
        let mut script = ScriptCall::new("answers", "answer_each", &arguments, count);
        script.max_limit_hits = match on_limit {
            OnLimit::Continue => usize::MAX,
            OnLimit::Stop => 1,
            OnLimit::StopAfter(hits) => hits,
        };
        let steps = self.steps::<CallReport>(&script)?;
        let unreached = CallResult::NotCalled(steps.cause.clone());
        Ok(steps.into_answers(count, &unreached))
    }

    /// Tells whether Python's `re.search` finds the pattern in the text.
    pub fn regex_matches(&self, pattern: &str, text: &str) -> Result<bool> {
        if !pattern.contains(|c| r"\.^$*+?{}[]|()".contains(c)) {
            return Ok(text.contains(pattern));
        }
        let search = "import re\ndef solve(pattern, text): return bool(re.search(pattern, text))";
        let answers = self.ask(search, vec![Value::from(vec![pattern, text])])?;
        Ok(answers.contains(&true))
    }

    /// Tells for each `[code, wanted output, printed output]` whether `doctest` accepts the output.
    pub fn doctest_accepts(&self, examples: Vec<Value>) -> Result<Vec<bool>> {
        self.ask("from examples import accepts as solve", examples)
    }

    /// Calls a predicate of Casebook's own on each list of arguments.
    fn ask(&self, source: &str, arguments: Vec<Value>) -> Result<Vec<bool>> {
        let solve = Solve::Python(PythonCode::standalone(source));
        let answers = self.call(solve, Call::Spread, &[arguments], OnLimit::Stop)?;
        let is_yes = |answer: &Answer| answer.returned().and_then(Value::as_bool) == Some(true);
        Ok(answers.iter().map(is_yes).collect())
    }
}

impl From<CallReport> for Answer {
    fn from(report: CallReport) -> Self {
        // A candidate must not return an expectation, which could match any expected value.
        let parse_data = |text: &str| {
            literal::parse(text).filter(|value| !value.contains(Value::is_expectation))
        };
        let result = match report.result {
            ReportedResult::Returned { literal, text } => {
                CallResult::Returned { value: parse_data(&literal), repr: text }
            }
            ReportedResult::Raised { kinds, message, args } => CallResult::Raised(Exception {
                arguments: parse_data(&args)
                    .unwrap_or_else(|| Value::Tuple([message.as_str().into()].into())),
                classes: kinds,
                message,
            }),
            ReportedResult::Lost(limit) => CallResult::HitLimit(limit),
            ReportedResult::Uncompilable(cause) => CallResult::Uncompilable(cause),
        };
        // An input that is no longer plain data has changed all the same.
        let changed_input = report.changed_input.map(|text| parse_data(&text).unwrap_or_default());
        Self { result, changed_input }
    }
}
