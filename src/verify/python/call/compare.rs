//! Running a `solve`, and near copies of it, on many inputs in one process.
//!
//! A hang is told by counting the lines that run, which is quick and comes out the same every time.

use serde::Deserialize;

use super::{Caller, Errand, Report};
use crate::model::{Answer, Call, CallResult, Result, Value};

/// For one input, or one rival, that hangs inside a line.
const SECONDS: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub source: &'r str,
    pub call: Call,
    /// Lines that it may run for one input.
    pub steps: usize,
}

#[derive(Deserialize)]
pub struct Surveyed {
    #[serde(deserialize_with = "answer")]
    pub answer: Answer,
    pub steps: usize,
    /// Each stands for a jump between two lines, and roughly how often it was made.
    pub path: Vec<u32>,
}

pub struct Rival<'r> {
    pub source: &'r str,
    /// Positions of the inputs to try it on, in that order.
    pub inputs: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Difference {
    pub at: usize,
    #[serde(deserialize_with = "answer")]
    pub reference: Answer,
    #[serde(deserialize_with = "answer")]
    pub rival: Answer,
}

fn answer<'d, D: serde::Deserializer<'d>>(report: D) -> Result<Answer, D::Error> {
    Report::deserialize(report).map(Report::into_answer)
}

impl Surveyed {
    pub fn unwatched(answer: Answer) -> Self {
        Self { answer, steps: 0, path: Vec::new() }
    }
}

impl Caller<'_> {
    pub fn survey(&self, reference: Reference, inputs: &[Value]) -> Result<Vec<Surveyed>> {
        let Reference { source, call, steps } = reference;
        let arguments = [source.into(), inputs.to_vec().into(), call.name().into(), steps.into()];
        let errand = Errand::new("compare", "survey", &arguments, inputs.len());
        let (mut surveyed, cause) = self.reports(&Errand { seconds: Some(SECONDS), ..errand })?;
        let uncalled = || Surveyed::unwatched(CallResult::NotCalled(cause.clone()).into());
        surveyed.resize_with(inputs.len(), uncalled);
        Ok(surveyed)
    }

    /// Where each rival does not do as the reference does, up to `enough` times. Nothing for one
    /// that does not load, or meets a limit.
    pub fn contest(
        &self,
        reference: Reference,
        rivals: &[Rival],
        inputs: &[Value],
        enough: usize,
    ) -> Result<Vec<Option<Vec<Difference>>>> {
        let rival = |rival: &Rival| {
            Value::from(vec![rival.source.into(), Value::from(rival.inputs.clone())])
        };
        let arguments = [
            reference.source.into(),
            rivals.iter().map(rival).collect(),
            inputs.to_vec().into(),
            reference.call.name().into(),
            reference.steps.into(),
            enough.into(),
        ];
        let errand = Errand::new("compare", "contest", &arguments, rivals.len());
        let (mut found, _): (Vec<Option<Vec<Difference>>>, _) =
            self.reports(&Errand { seconds: Some(SECONDS), ..errand })?;
        found.iter_mut().flatten().for_each(|own| own.retain(|found| found.at < inputs.len()));
        found.resize_with(rivals.len(), || None);
        Ok(found)
    }
}
