//! Calls a `solve`, and near copies of it, on many inputs in one process.
//!
//! A hang is told by counting the lines that run, which is quick and comes out the same every time.

use serde::Deserialize;

use super::script::{ScriptCall, Step, Steps};
use super::{Report, Runner, Solve};
use crate::model::{Answer, Call, CallResult, Limit, Result, Value};
use crate::solvers::SolverStage;

/// The time for one input, or one candidate, that hangs inside a line.
const SECONDS: f64 = 1.0;
/// Each input that meets a limit has cost that limit, so tracing gives up after this many.
const MOST_LOSSES: usize = 3;

/// The `solve` whose answers are the right ones.
#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub solve: Solve<'r>,
    pub call: Call,
    /// Lines that it may run for one input.
    pub steps: usize,
}

/// An answer, and the way through the code that gave it. Only Python is traced.
#[derive(Deserialize)]
pub struct Traced {
    #[serde(deserialize_with = "answer")]
    pub answer: Answer,
    pub steps: usize,
    /// Each stands for a jump between two lines, and roughly how often it was made.
    pub path: Vec<u32>,
}

/// A `solve` to compare with the reference.
#[derive(Clone)]
pub struct Candidate<'c> {
    pub solve: Solve<'c>,
    /// Positions of the inputs to try it on, in that order.
    pub inputs: Vec<usize>,
}

/// An input on which a candidate does not do as the reference does.
#[derive(Deserialize)]
pub struct Difference {
    pub at: usize,
    #[serde(deserialize_with = "answer")]
    pub reference: Answer,
    #[serde(deserialize_with = "answer")]
    pub candidate: Answer,
}

fn answer<'d, D: serde::Deserializer<'d>>(report: D) -> Result<Answer, D::Error> {
    Report::deserialize(report).map(Report::into_answer)
}

impl<A: Into<Answer>> From<A> for Traced {
    fn from(answer: A) -> Self {
        Self { answer: answer.into(), steps: 0, path: Vec::new() }
    }
}

impl Runner<'_> {
    /// Calls the reference on each input, and notes the lines that it runs.
    pub fn trace(&self, reference: Reference, inputs: &[Value]) -> Result<Vec<Traced>> {
        let source = match reference.solve {
            Solve::Python(source) => source,
            Solve::Rust(stage) => {
                return Ok(inputs.iter().map(|input| stage.answer(input).into()).collect());
            }
        };
        let arguments = [
            source.into(),
            inputs.to_vec().into(),
            reference.call.name().into(),
            reference.steps.into(),
        ];
        let mut script = ScriptCall::new("compare", "trace_each", &arguments, inputs.len());
        (script.seconds, script.most_losses) = (Some(SECONDS), MOST_LOSSES);
        let Steps { steps, cause } = self.steps(&script)?;
        let gave_up =
            steps.iter().filter(|step| matches!(step, Step::Lost(_))).count() == MOST_LOSSES;
        let untried =
            if gave_up { CallResult::Lost(Limit::Time) } else { CallResult::NotCalled(cause) };
        let traced = |step| match step {
            Step::Done(traced) => traced,
            Step::Lost(limit) => CallResult::Lost(limit).into(),
        };
        let mut traced: Vec<_> = steps.into_iter().map(traced).collect();
        traced.resize_with(inputs.len(), || untried.clone().into());
        Ok(traced)
    }

    /// Gives up to `enough` differences for each candidate. One that does not load, meets a limit or
    /// is not in the reference's language has nothing.
    pub fn compare(
        &self,
        reference: Reference,
        candidates: &[Candidate],
        inputs: &[Value],
        enough: usize,
    ) -> Result<Vec<Option<Vec<Difference>>>> {
        if inputs.is_empty() {
            return Ok(candidates.iter().map(|_| Some(Vec::new())).collect());
        }
        let source = match reference.solve {
            Solve::Python(source) => source,
            Solve::Rust(right) => {
                return Ok(candidates
                    .iter()
                    .map(|candidate| compare_in_rust(right, candidate, inputs, enough))
                    .collect());
            }
        };
        let as_value = |Candidate { solve, inputs }: &Candidate| {
            let source = if let Solve::Python(source) = solve { *source } else { "" };
            Value::from(vec![source.into(), Value::from(inputs.clone())])
        };
        let arguments = [
            source.into(),
            candidates.iter().map(as_value).collect(),
            inputs.to_vec().into(),
            reference.call.name().into(),
            reference.steps.into(),
            enough.into(),
        ];
        let mut script = ScriptCall::new("compare", "compare_each", &arguments, candidates.len());
        script.seconds = Some(SECONDS);
        let mut found: Vec<Option<Vec<Difference>>> =
            self.steps(&script)?.steps.into_iter().map(|step| step.done()?).collect();
        found.iter_mut().flatten().for_each(|own| own.retain(|found| found.at < inputs.len()));
        found.resize_with(candidates.len(), || None);
        Ok(found)
    }
}

fn compare_in_rust(
    right: &SolverStage,
    candidate: &Candidate,
    inputs: &[Value],
    enough: usize,
) -> Option<Vec<Difference>> {
    let Solve::Rust(own) = candidate.solve else { return None };
    let difference = |&at: &usize| {
        let (reference, candidate) = (right.answer(&inputs[at]), own.answer(&inputs[at]));
        (!candidate.returned()?.same(reference.returned()?)).then_some(Difference {
            at,
            reference,
            candidate,
        })
    };
    Some(candidate.inputs.iter().filter_map(difference).take(enough).collect())
}
