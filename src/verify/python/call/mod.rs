//! Calling any `solve` on given inputs, in workers that have the scripts beside this file loaded.

mod compare;
mod replay;

pub use compare::{Difference, Reference, Rival, Surveyed};
pub use replay::Replayed;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::worker::{Purpose, Request};
use super::{Outcome, Python, Term};
use crate::load::python::{harness, literal};
use crate::model::value::{json, repr};
use crate::model::words::last_words;
use crate::model::{Answer, Call, CallResult, Digest, Exception, Limit, Result, Run, Value};

/// By module name.
pub const SCRIPTS: [(&str, &str); 6] = [
    ("plain", harness::PLAIN),
    ("names", harness::NAMES),
    ("answers", include_str!("answers.py")),
    ("replay", include_str!("replay.py")),
    ("live", include_str!("live.py")),
    ("compare", include_str!("compare.py")),
];
/// What `answers.py` prints after a candidate that ran checks of its own.
const OWN_OUTPUT_ENDS: &str = "-- the candidate is loaded --";

#[derive(Clone, Copy)]
pub struct Caller<'p> {
    python: &'p Python,
    keeping: Keeping,
}

/// Which outcomes go into the run store.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    Nothing,
    /// A time-out may be the machine's doing, and lasts only as long as this process.
    AllButTimeOuts,
    All,
}

/// What follows a call that meets a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    EveryInput,
    /// No more calls, each of which might cost the time limit again.
    UntilLost,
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

/// A call of one of the scripts' functions.
struct Errand<'e> {
    module: &'static str,
    function: &'static str,
    arguments: &'e [Value],
    /// How many steps it announces, each with its own limits.
    steps: usize,
    /// For each step, if that is less than the site allows.
    seconds: Option<f64>,
}

impl Python {
    pub fn caller(&self) -> Caller<'_> {
        self.keeping_caller(Keeping::Nothing)
    }

    /// For calls that every build makes.
    pub fn keeping_caller(&self, keeping: Keeping) -> Caller<'_> {
        Caller { python: self, keeping }
    }
}

impl Caller<'_> {
    /// One answer per input, each from its own copy and in its own time. `source` is loaded
    /// afresh for each table of inputs.
    pub fn call(
        &self,
        source: &str,
        call: Call,
        tables: &[Vec<Value>],
        patience: Patience,
    ) -> Result<Vec<Answer>> {
        let count = tables.iter().map(Vec::len).sum();
        let arguments = [
            source.into(),
            tables.to_vec().into(),
            call.name().into(),
            (patience == Patience::UntilLost).into(),
        ];
        let (reports, cause) =
            self.reports(&Errand::new("answers", "answer_each", &arguments, count))?;
        let mut answers: Vec<_> = reports.into_iter().map(Report::into_answer).collect();
        answers.resize(count, CallResult::NotCalled(cause).into());
        Ok(answers)
    }

    /// Whether Python's `re.search` finds the pattern in the text.
    pub fn finds(&self, pattern: &str, text: &str) -> Result<bool> {
        if !pattern.contains(|c| r"\.^$*+?{}[]|()".contains(c)) {
            return Ok(text.contains(pattern));
        }
        let search = "import re\ndef solve(pattern, text): return bool(re.search(pattern, text))";
        let input = Value::from(vec![pattern, text]);
        let answers = self.call(search, Call::Spread, &[vec![input]], Patience::UntilLost)?;
        Ok(answers.iter().any(|answer| answer.returned().and_then(Value::as_bool) == Some(true)))
    }

    /// Runs a case's program, as this variant, with the `solve` of `source` in place of its own.
    pub fn run_with_solve(&self, case: &str, variant: Option<usize>, source: &str) -> Result<Run> {
        let arguments = [case.into(), variant.into(), source.into()];
        let mut outcome = self.run(&Errand::new("live", "run_live", &arguments, 0))?;
        if let Some(end) = outcome.stdout.find(OWN_OUTPUT_ENDS) {
            outcome.stdout.drain(..end);
        }
        Ok(self.python.read(&outcome))
    }

    /// What an errand reports for each of its steps, and why it would report no more.
    fn reports<T: DeserializeOwned>(&self, errand: &Errand) -> Result<(Vec<T>, String)> {
        let outcome = self.run(errand)?;
        let reports = outcome.reports.lines().map_while(|line| serde_json::from_str(line).ok());
        let cause = match (outcome.limit, outcome.exit_code, last_words(&outcome.stderr)) {
            (Some(limit), ..) => limit.mishap().into(),
            (None, Some(1..), Some(last_words)) => format!("crashed: {last_words}"),
            (None, ..) => "gave no answer".into(),
        };
        Ok((reports.take(errand.steps).collect(), cause))
    }

    fn run(&self, errand: &Errand) -> Result<Outcome> {
        let Errand { module, function, arguments, steps, seconds } = *errand;
        let source = format!(
            "from json import loads\n\
            from names import _Decimal, _Fraction, _approx, _datetime, _raises\n\
            from {module} import {function}\n{function}({})\n",
            arguments.iter().map(argument).collect::<Vec<_>>().join(", ")
        );
        let python = self.python;
        let mut request = Request { seconds, ..Request::new(&source, steps) };
        if self.keeping == Keeping::Nothing {
            return python.execute(&mut request, Purpose::Calls);
        }
        let key = Digest::key(&(python.key, &source, self.keeping == Keeping::All));
        if let Some(outcome) = python.recall(key) {
            return Ok(outcome);
        }
        let outcome = python.execute(&mut request, Purpose::Calls)?;
        let timed_out =
            request.lost.values().chain(&outcome.limit).any(|limit| *limit == Limit::Time);
        let is_surprise = timed_out && self.keeping == Keeping::AllButTimeOuts;
        python.keep(key, &outcome, if is_surprise { Term::ThisCommand } else { Term::Lasting });
        Ok(outcome)
    }
}

impl<'e> Errand<'e> {
    fn new(
        module: &'static str,
        function: &'static str,
        arguments: &'e [Value],
        steps: usize,
    ) -> Self {
        Self { module, function, arguments, steps, seconds: None }
    }
}

/// Python reads JSON several times as fast as it compiles a literal.
fn argument(value: &Value) -> String {
    let is_lost = |part: &Value| !part.is_json() || matches!(part, Value::Surrogates(_));
    if value.items().is_none() || value.holds(is_lost) {
        return repr::source(value);
    }
    let text = String::from_utf8_lossy(&json::to_vec(value)).into_owned();
    format!("loads({})", repr::source(&text.into()))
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
