//! Calls a function of the Python scripts beside this file, which work through a list of steps.
//!
//! Each step has its own limits. The steps share a child for speed, and so its output, scratch
//! folder and memory. A step that exceeds one of those is tried again as the first of a new child.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Caching, Runner};
use crate::load::python::harness;
use crate::model::value::{json, repr};
use crate::model::words::last_words;
use crate::model::{Digest, Limit, Result, Value};
use crate::verify::python::{Lifetime, Outcome, Purpose, Python, Request};

/// By module name.
pub const SCRIPTS: [(&str, &str); 5] = [
    ("plain", harness::PLAIN),
    ("names", harness::NAMES),
    ("answers", include_str!("answers.py")),
    ("replay", include_str!("replay.py")),
    ("compare", include_str!("compare.py")),
];
const NO_ANSWER: &str = "gave no answer";

/// A call of one of the scripts' functions.
pub struct ScriptCall<'c> {
    module: &'static str,
    function: &'static str,
    arguments: &'c [Value],
    steps: usize,
    /// The time for each step, if that is less than the site allows.
    pub seconds: Option<f64>,
    /// After this many steps have met a limit, no more are tried.
    pub most_losses: usize,
}

/// What came of each step that was reached.
#[derive(Serialize, Deserialize)]
pub struct Steps<T> {
    pub steps: Vec<Step<T>>,
    /// Why there are no more, as the end of a sentence about the program.
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
pub enum Step<T> {
    Done(T),
    Lost(Limit),
}

impl<T> Step<T> {
    pub fn done(self) -> Option<T> {
        if let Self::Done(report) = self { Some(report) } else { None }
    }
}

impl<'c> ScriptCall<'c> {
    pub fn new(
        module: &'static str,
        function: &'static str,
        arguments: &'c [Value],
        steps: usize,
    ) -> Self {
        Self { module, function, arguments, steps, seconds: None, most_losses: usize::MAX }
    }

    /// Writes the program that makes this call. Its last argument is the step to start from.
    fn program(&self, first_step: usize) -> String {
        let Self { module, function, .. } = self;
        let arguments: String = self.arguments.iter().map(|value| argument(value) + ", ").collect();
        format!(
            "from json import loads\n\
            from names import _Decimal, _Fraction, _approx, _datetime, _raises\n\
            from {module} import {function}\n{function}({arguments}{first_step})\n"
        )
    }

    /// Runs the steps from this one on, in one child.
    pub fn run_from(&self, first_step: usize, python: &Python) -> Result<Outcome> {
        let program = self.program(first_step);
        python.execute(
            &Request { seconds: self.seconds, ..Request::new(&program, self.steps) },
            Purpose::Calls,
        )
    }

    /// Runs all steps, in as many children as that takes. Each report is a line of JSON.
    fn run(&self, python: &Python) -> Result<Steps<String>> {
        let (mut steps, mut losses) = (Vec::new(), 0);
        while steps.len() < self.steps && losses < self.most_losses {
            let first = steps.len();
            let outcome = self.run_from(first, python)?;
            let finished = outcome.unfinished_fixture.unwrap_or(self.steps).saturating_sub(first);
            steps
                .extend(outcome.reports.lines().take(finished).map(|line| Step::Done(line.into())));
            if outcome.unfinished_fixture != Some(steps.len()) {
                return Ok(Steps { steps, cause: cause_of_ending(&outcome) });
            }
            let limit = outcome.limit.unwrap_or(Limit::Crash);
            let is_shared = matches!(limit, Limit::Output | Limit::Scratch | Limit::Memory);
            if !is_shared || steps.len() == first {
                steps.push(Step::Lost(limit));
                losses += 1;
            }
        }
        Ok(Steps { steps, cause: NO_ANSWER.into() })
    }
}

impl Runner<'_> {
    /// Gives what a script reports for each of its steps, from the store if this runner keeps one.
    pub(super) fn steps<T: DeserializeOwned>(&self, call: &ScriptCall) -> Result<Steps<T>> {
        let Steps { steps, cause } = match (self.python, self.caching) {
            (None, _) => Steps { steps: Vec::new(), cause: "was not run".into() },
            (Some(python), Caching::Never) => call.run(python)?,
            (Some(python), caching) => recall_or_run(call, python, caching)?,
        };
        let parse = |step: Step<String>| match step {
            Step::Done(line) => serde_json::from_str(&line).ok().map(Step::Done),
            Step::Lost(limit) => Some(Step::Lost(limit)),
        };
        Ok(Steps { steps: steps.into_iter().map_while(parse).collect(), cause })
    }
}

fn recall_or_run(call: &ScriptCall, python: &Python, caching: Caching) -> Result<Steps<String>> {
    let key =
        Digest::key(&(python.key, call.program(0), call.most_losses, caching == Caching::Always));
    if let Some(stored) = python.recall(key) {
        return Ok(stored);
    }
    let steps = call.run(python)?;
    let timed_out = |step: &Step<_>| matches!(step, Step::Lost(Limit::Time));
    // Steps that were never reached may be a time-out's doing too.
    let may_differ = steps.steps.iter().any(timed_out) || steps.steps.len() < call.steps;
    let is_lasting = caching == Caching::Always || !may_differ;
    python.keep(key, &steps, if is_lasting { Lifetime::Lasting } else { Lifetime::ThisCommand });
    Ok(steps)
}

fn cause_of_ending(outcome: &Outcome) -> String {
    match (outcome.limit, outcome.exit_code, last_words(&outcome.stderr)) {
        (Some(limit), ..) => limit.mishap().into(),
        (None, Some(1..), Some(last_words)) => format!("crashed: {last_words}"),
        (None, ..) => NO_ANSWER.into(),
    }
}

/// Writes a value as Python. Python reads JSON several times as fast as it compiles a literal.
fn argument(value: &Value) -> String {
    let is_lost = |part: &Value| !part.is_json() || matches!(part, Value::Surrogates(_));
    if value.items().is_none() || value.holds(is_lost) {
        return repr::source(value);
    }
    let text = String::from_utf8_lossy(&json::to_vec(value)).into_owned();
    format!("loads({})", repr::source(&text.into()))
}
