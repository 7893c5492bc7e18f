//! Calling any `solve` on given inputs, and having a case's own program judge the answers.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{HASH_SEED, Python};
use crate::load::python::{harness, literal};
use crate::model::value::repr;
use crate::model::words::last_words;
use crate::model::{
    Answer, Call, CallResult, Exception, Feed, Fixture, Limit, Observation, Result, Run, Value,
};

const ANSWERS: &str = include_str!("answers.py");
const REPLAY: &str = include_str!("replay.py");
const LIVE: &str = include_str!("live.py");
/// What `answers.py` prints after a candidate that ran checks of its own.
const OWN_OUTPUT_ENDS: &str = "-- the candidate is loaded --";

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
}

/// A program that runs the fixtures of one variant, as they are written in it.
pub struct Judge<'j> {
    pub source: &'j str,
    pub feed: &'j Feed,
    pub variant: usize,
}

impl Python {
    /// One answer per input, each from its own copy and in its own time. `source` is a bare
    /// `solve`, or a whole case program.
    pub fn call(&self, source: &str, call: Call, inputs: &[Value]) -> Result<Vec<Answer>> {
        let arguments = [source.into(), inputs.to_vec().into(), call.name().into()];
        let (reports, cause) = self.reports("answer_each", &arguments, inputs.len())?;
        let mut answers: Vec<_> = reports.into_iter().map(answer).collect();
        answers.resize(inputs.len(), CallResult::NotCalled(cause).into());
        Ok(answers)
    }

    /// The row that the judge prints for each answer. It has none for one that it crashes on.
    pub fn replay(
        &self,
        judge: &Judge,
        fixtures: &[Fixture],
        answers: &[Answer],
    ) -> Result<Vec<Option<Observation>>> {
        let answers = answers.iter().map(|answer| to_replay(answer, judge.feed.call)).collect();
        let arguments =
            [judge.source.into(), (*judge.feed.name).into(), judge.variant.into(), answers];
        let (mut printed, _): (Vec<String>, _) =
            self.reports("replay_each", &arguments, fixtures.len())?;
        printed.resize(fixtures.len(), String::new());
        let row = |(fixture, printed): (&Fixture, String)| {
            let table = Run::from_stdout(&printed)?.table;
            let own = table.iter().find(|row| fixture.label.could_print_as(&row.check));
            own.or(table.first().filter(|_| table.len() == 1)).cloned()
        };
        Ok(fixtures.iter().zip(printed).map(row).collect())
    }

    /// Runs a case's program, as this variant, with the `solve` of `source` in place of its own.
    pub fn run_with_solve(&self, case: &str, variant: Option<usize>, source: &str) -> Result<Run> {
        let arguments = [case.into(), variant.into(), source.into()];
        let mut outcome = self.execute(&program("run_live", &arguments), 0, HASH_SEED)?;
        if let Some(end) = outcome.stdout.find(OWN_OUTPUT_ENDS) {
            outcome.stdout.drain(..end);
        }
        Ok(self.read(&outcome))
    }

    /// What one of the scripts' functions reports for each of `count` fixtures, and why it would report no more.
    fn reports<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
        count: usize,
    ) -> Result<(Vec<T>, String)> {
        let outcome = self.execute(&program(function, arguments), count, HASH_SEED)?;
        let reports = outcome.reports.lines().map_while(|line| serde_json::from_str(line).ok());
        let cause = match (outcome.limit, last_words(&outcome.stderr)) {
            (Some(limit), _) => limit.mishap().into(),
            (None, Some(last_words)) => format!("crashed: {last_words}"),
            (None, None) => "gave no answer".into(),
        };
        Ok((reports.take(count).collect(), cause))
    }
}

/// The three scripts as one text, ending in a call of one of their functions.
fn program(function: &str, arguments: &[Value]) -> String {
    let is_own_import = |line: &&str| {
        ["from answers import ", "from replay import "].iter().any(|own| line.starts_with(own))
    };
    let lines = [ANSWERS, REPLAY, LIVE].into_iter().flat_map(str::lines);
    let scripts: Vec<_> = lines.filter(|line| !is_own_import(line)).collect();
    let arguments = repr::source(&Value::Tuple(arguments.into()));
    format!(
        "{}\n{}\n{function}{arguments}\n",
        harness::with_plain(&scripts.join("\n")),
        harness::NAMES
    )
}

fn answer(report: Report) -> Answer {
    // A candidate that reported an expectation of its own would have it accept anything.
    let data =
        |text: &str| literal::parse(text).filter(|value| !value.holds(Value::is_expectation));
    let result = match report.result {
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
    };
    // An input that is no longer plain data has changed all the same.
    let changed_input = report.changed_input.map(|text| data(&text).unwrap_or_default());
    Answer { result, changed_input }
}

/// None if there is nothing for `solve` to repeat.
fn to_replay(answer: &Answer, call: Call) -> Value {
    let mut fields = match &answer.result {
        CallResult::Returned { value: Some(value), .. } => vec![("returned", value.clone())],
        CallResult::Raised(Exception { classes, arguments, message }) => {
            let kinds = classes.iter().map(|class| Value::from(class.to_vec())).collect();
            vec![
                ("kinds", kinds),
                ("args", arguments.clone()),
                ("message", message.as_str().into()),
            ]
        }
        CallResult::Returned { value: None, .. }
        | CallResult::Lost(_)
        | CallResult::NotCalled(_) => {
            return Value::None;
        }
    };
    fields.push(("call", call.name().into()));
    fields.extend(answer.changed_input.clone().map(|input| ("changed_input", input)));
    Value::dict(fields)
}
