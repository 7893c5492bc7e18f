//! Calls a function of the Python scripts beside this file, which work through a list of steps.
//!
//! Each step has its own limits. The steps share a child for speed, and so its output, scratch
//! folder and memory. A step that exceeds one of those is tried again as the first of a new child.

use std::iter::repeat_with;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::driver::{IMPORTS, STAGE_SCRIPTS};
use super::{Caching, Runner};
use crate::model::value::{json, repr};
use crate::model::words::last_error_line;
use crate::model::{CallResult, Digest, Limit, Result, Value};
use crate::verify::python::{Lifetime, ProgramOutput, Python, Request, WorkerKind};

/// The scripts, by module name.
pub const SCRIPTS: [(&str, &str); 8] = [
    STAGE_SCRIPTS[0],
    STAGE_SCRIPTS[1],
    STAGE_SCRIPTS[2],
    STAGE_SCRIPTS[3],
    STAGE_SCRIPTS[4],
    ("answers", include_str!("answers.py")),
    ("replay", include_str!("replay.py")),
    ("compare", include_str!("compare.py")),
];
/// The script that serves the practice page, which only a browser runs.
pub const PRACTICE_SCRIPT: (&str, &str) = ("practice", include_str!("practice.py"));
const NO_ANSWER: &str = "gave no answer";

/// A call of one of the scripts' functions.
pub struct ScriptCall<'c> {
    module: &'static str,
    function: &'static str,
    arguments: &'c [Value],
    steps: usize,
    /// The time limit for each step, if it is less than the site's.
    pub seconds: Option<f64>,
    /// How many steps may hit a limit before the rest are skipped.
    pub max_limit_hits: usize,
}

/// The result of each step that was reached.
#[derive(Serialize, Deserialize)]
pub struct Steps<T> {
    pub steps: Vec<Step<T>>,
    /// Why no further step was reached, as the end of a sentence about the program.
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
pub enum Step<T> {
    Done(T),
    HitLimit(Limit),
}

impl<T> Steps<T> {
    /// Converts the steps into `count` answers, with `unreached` for each step that is missing.
    pub fn into_answers<A>(self, count: usize, unreached: &CallResult) -> Vec<A>
    where
        A: From<T> + From<CallResult>,
    {
        let answers = self.steps.into_iter().map(|step| match step {
            Step::Done(report) => report.into(),
            Step::HitLimit(limit) => CallResult::HitLimit(limit).into(),
        });
        answers.chain(repeat_with(|| unreached.clone().into())).take(count).collect()
    }
}

impl<'c> ScriptCall<'c> {
    pub fn new(
        module: &'static str,
        function: &'static str,
        arguments: &'c [Value],
        steps: usize,
    ) -> Self {
        Self { module, function, arguments, steps, seconds: None, max_limit_hits: usize::MAX }
    }

    /// Writes the program that makes this call. Its last argument is the step to start from.
    fn program(&self, first_step: usize) -> String {
        let Self { module, function, .. } = self;
        let arguments: String = self.arguments.iter().map(|value| argument(value) + ", ").collect();
        format!("{IMPORTS}from {module} import {function}\n{function}({arguments}{first_step})\n")
    }

    /// Runs the steps from this one on, in one child.
    pub fn run_from(
        &self,
        first_step: usize,
        python: &Python,
        hash_seed: u32,
    ) -> Result<ProgramOutput> {
        let program = self.program(first_step);
        let (source, fixtures, seconds) = (program.as_str(), self.steps, self.seconds);
        let request = Request { source, fixtures, seconds, ..Request::default() };
        python.execute(&request, WorkerKind { has_runner: true, hash_seed })
    }

    /// Runs all steps, in as many children as that takes. Each report is a line of JSON.
    fn run(&self, python: &Python, hash_seed: u32) -> Result<Steps<String>> {
        let (mut steps, mut limit_hits) = (Vec::new(), 0);
        while steps.len() < self.steps && limit_hits < self.max_limit_hits {
            let first = steps.len();
            let output = self.run_from(first, python, hash_seed)?;
            let finished = output.unfinished_fixture.unwrap_or(self.steps).saturating_sub(first);
            let reports = output.reports.lines().take(finished);
            steps.extend(reports.map(|line| Step::Done(line.into())));
            if output.unfinished_fixture != Some(steps.len()) {
                return Ok(Steps { steps, cause: why_it_stopped(&output) });
            }
            let limit = output.limit.unwrap_or(Limit::Crash);
            let is_shared = matches!(limit, Limit::Output | Limit::Scratch | Limit::Memory);
            if !is_shared || steps.len() == first {
                steps.push(Step::HitLimit(limit));
                limit_hits += 1;
            }
        }
        Ok(Steps { steps, cause: NO_ANSWER.into() })
    }
}

impl Runner<'_> {
    /// Runs a script, or reads its result from the cache, and parses each step's report.
    pub(super) fn steps<T: DeserializeOwned>(&self, call: &ScriptCall) -> Result<Steps<T>> {
        let Steps { steps, cause } = match (self.python, self.caching) {
            (None, _) => Steps { steps: Vec::new(), cause: "was not run".into() },
            (Some(python), Caching::Never) => call.run(python, self.hash_seed)?,
            (Some(python), caching) => run_cached(call, python, self.hash_seed, caching)?,
        };
        let parse = |step: Step<String>| match step {
            Step::Done(line) => serde_json::from_str(&line).ok().map(Step::Done),
            Step::HitLimit(limit) => Some(Step::HitLimit(limit)),
        };
        Ok(Steps { steps: steps.into_iter().map_while(parse).collect(), cause })
    }

    /// Returns the report of each of a script's steps, or `None` for one that did not finish.
    pub(super) fn reports<T: DeserializeOwned>(
        &self,
        call: &ScriptCall,
    ) -> Result<impl Iterator<Item = Option<T>>> {
        let reports = self.steps(call)?.steps.into_iter().map(|step| match step {
            Step::Done(report) => Some(report),
            Step::HitLimit(_) => None,
        });
        Ok(reports.chain(repeat_with(|| None)).take(call.steps))
    }
}

fn run_cached(
    call: &ScriptCall,
    python: &Python,
    hash_seed: u32,
    caching: Caching,
) -> Result<Steps<String>> {
    let key = Digest::key(&(
        python.key,
        hash_seed,
        call.program(0),
        call.max_limit_hits,
        caching == Caching::Always,
    ));
    if let Some(stored) = python.cached(key) {
        return Ok(stored);
    }
    let steps = call.run(python, hash_seed)?;
    let timed_out = |step: &Step<_>| matches!(step, Step::HitLimit(Limit::Time));
    // A time-out may also be why some steps were never reached.
    let may_differ = steps.steps.iter().any(timed_out) || steps.steps.len() < call.steps;
    let persists = caching == Caching::Always || !may_differ;
    python.cache(key, &steps, if persists { Lifetime::Persistent } else { Lifetime::ThisCommand });
    Ok(steps)
}

fn why_it_stopped(output: &ProgramOutput) -> String {
    match (output.limit, output.exit_code, last_error_line(&output.stderr)) {
        (Some(limit), ..) => limit.description().into(),
        (None, Some(1..), Some(line)) => format!("crashed: {line}"),
        (None, ..) => NO_ANSWER.into(),
    }
}

/// Writes a value as Python. Python reads JSON several times as fast as it compiles a literal.
pub(super) fn argument(value: &Value) -> String {
    let lacks_json_form = |part: &Value| !part.is_json() || matches!(part, Value::Surrogates(_));
    if value.items().is_none() || value.contains(lacks_json_form) {
        return repr::source(value);
    }
    let text = String::from_utf8_lossy(&json::to_vec(value)).into_owned();
    format!("loads({})", repr::source(&text.into()))
}
