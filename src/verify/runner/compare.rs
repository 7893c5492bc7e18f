//! Calls a `solve`, and near copies of it, on many inputs in one process.
//!
//! A hang is detected by counting the lines that run, which is quick and deterministic.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::script::{ScriptCall, Step};
use super::{CallReport, Runner, Solve};
use crate::model::{Answer, Call, CallResult, Limit, Result, Value};
use crate::solvers::SolverStage;

/// The time limit for one input or one candidate, which catches a hang inside a single line.
const SECONDS: f64 = 1.0;
/// How many inputs may hit a limit before tracing gives up, since each costs that limit.
const MAX_LIMIT_HITS: usize = 3;

/// The most bytes of candidates' source for one script, whose text has to fit the memory limit.
const BATCH_BYTES: usize = 4 << 20;

/// The `solve` whose answers are the right ones.
#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub solve: Solve<'r>,
    pub call: Call,
    /// The most lines that it may run for one input.
    pub steps: usize,
}

/// An answer, with the path through the code that gave it. Only Python is traced.
#[derive(Deserialize)]
pub struct TracedAnswer {
    #[serde(deserialize_with = "answer")]
    pub answer: Answer,
    pub steps: usize,
    /// One number per jump between two lines, which also encodes roughly how often it was made.
    pub path: Vec<u32>,
}

/// A `solve` to compare with the reference.
#[derive(Clone)]
pub struct Candidate<'c> {
    pub solve: Solve<'c>,
    /// The positions of the inputs to try it on, in order.
    pub inputs: Vec<usize>,
}

/// An input on which a candidate behaves differently from the reference.
#[derive(Deserialize)]
pub struct Divergence {
    pub at: usize,
    #[serde(deserialize_with = "answer")]
    pub reference: Answer,
    #[serde(deserialize_with = "answer")]
    pub candidate: Answer,
}

fn answer<'d, D: serde::Deserializer<'d>>(report: D) -> Result<Answer, D::Error> {
    CallReport::deserialize(report).map(Answer::from)
}

impl<A: Into<Answer>> From<A> for TracedAnswer {
    fn from(answer: A) -> Self {
        Self { answer: answer.into(), steps: 0, path: Vec::new() }
    }
}

impl Runner<'_> {
    /// Calls the reference on each input, and notes the lines that it runs.
    pub fn trace(&self, reference: Reference, inputs: &[Value]) -> Result<Vec<TracedAnswer>> {
        let code = match reference.solve {
            Solve::Python(code) => code,
            Solve::Rust(stage) => {
                return Ok(inputs.iter().map(|input| stage.answer(input).into()).collect());
            }
        };
        let arguments = [
            code.to_value(),
            inputs.to_vec().into(),
            reference.call.name().into(),
            reference.steps.into(),
        ];
        let mut script = ScriptCall::new("compare", "trace_each", &arguments, inputs.len());
        (script.seconds, script.max_limit_hits) = (Some(SECONDS), MAX_LIMIT_HITS);
        let steps = self.steps::<TracedAnswer>(&script)?;
        let limit_hits = steps.steps.iter().filter(|step| matches!(step, Step::HitLimit(_)));
        let unreached = match limit_hits.count() {
            MAX_LIMIT_HITS => CallResult::HitLimit(Limit::Time),
            _ => CallResult::NotCalled(steps.cause.clone()),
        };
        Ok(steps.into_answers(inputs.len(), &unreached))
    }

    /// Returns the lines of the reference that loading it and calling it on these inputs run, or
    /// `None` if it is not Python or hits a limit.
    pub fn lines_run(
        &self,
        reference: Reference,
        inputs: &[Value],
    ) -> Result<Option<BTreeSet<usize>>> {
        let Solve::Python(code) = reference.solve else { return Ok(None) };
        let arguments = [code.to_value(), inputs.to_vec().into(), reference.call.name().into()];
        Ok(self
            .reports(&ScriptCall::new("compare", "report_lines", &arguments, 1))?
            .next()
            .flatten())
    }

    /// Returns up to `enough` divergences for each candidate, or `None` for one that does not load,
    /// hits a limit or is not in the reference's language.
    pub fn compare(
        &self,
        reference: Reference,
        candidates: &[Candidate],
        inputs: &[Value],
        enough: usize,
    ) -> Result<Vec<Option<Vec<Divergence>>>> {
        if inputs.is_empty() {
            return Ok(candidates.iter().map(|_| Some(Vec::new())).collect());
        }
        let code = match reference.solve {
            Solve::Python(code) => code,
            Solve::Rust(right) => {
                let compare = |candidate| compare_in_rust(right, candidate, inputs, enough);
                return Ok(candidates.iter().map(compare).collect());
            }
        };
        let as_value = |Candidate { solve, inputs }: &Candidate| {
            let code = match solve {
                Solve::Python(code) => code.to_value(),
                Solve::Rust(_) => Value::None,
            };
            Value::from(vec![code, Value::from(inputs.clone())])
        };
        let mut found: Vec<Option<Vec<Divergence>>> = Vec::new();
        for batch in candidates.chunks(BATCH_BYTES.div_ceil(code.source.len().max(1))) {
            let arguments = [
                code.to_value(),
                batch.iter().map(as_value).collect(),
                inputs.to_vec().into(),
                reference.call.name().into(),
                reference.steps.into(),
                enough.into(),
            ];
            let mut script = ScriptCall::new("compare", "compare_each", &arguments, batch.len());
            script.seconds = Some(SECONDS);
            found.extend(self.reports(&script)?.map(Option::flatten));
        }
        found.iter_mut().flatten().for_each(|list| list.retain(|found| found.at < inputs.len()));
        Ok(found)
    }
}

fn compare_in_rust(
    right: &SolverStage,
    candidate: &Candidate,
    inputs: &[Value],
    enough: usize,
) -> Option<Vec<Divergence>> {
    let Solve::Rust(stage) = candidate.solve else { return None };
    let difference = |&at: &usize| {
        let (reference, candidate) = (right.answer(&inputs[at]), stage.answer(&inputs[at]));
        let is_same = candidate.returned()?.same(reference.returned()?);
        (!is_same).then_some(Divergence { at, reference, candidate })
    };
    Some(candidate.inputs.iter().filter_map(difference).take(enough).collect())
}
