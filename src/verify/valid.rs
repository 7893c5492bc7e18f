//! Runs a `valid(input)` function, which says whether an input is inside a contract.

use super::runner::{PythonCode, Reference, Runner, Solve};
use crate::model::{Answer, Call, CallResult, Kind, Problem, Result, ValidFile, Value};

/// The most lines that it may run for one input.
const STEPS: usize = 200_000;

pub struct Valid<'v> {
    pub file: ValidFile,
    pub runner: Runner<'v>,
}

impl Valid<'_> {
    /// Tells for each input whether the function admits it. It refuses one on which it raises or
    /// hangs.
    pub fn admits(&self, inputs: &[Value]) -> Result<Vec<bool>> {
        Ok(self.answers(inputs)?.iter().map(is_yes).collect())
    }

    /// Counts the fixtures' inputs that the function refuses. Fails if it refuses all or raises on
    /// one, since it would then refuse every saved check too, and `--write` would remove them.
    pub fn count_refused_fixtures(&self, inputs: &[Value]) -> Result<usize> {
        let answers = self.answers(inputs)?;
        let is_mishap = |answer: &&Answer| !matches!(answer.result, CallResult::Returned { .. });
        if let Some(mishap) = answers.iter().find(is_mishap) {
            return Err(self.fault(format!("on a fixture, `valid` {mishap}")));
        }
        let refused = answers.iter().filter(|answer| !is_yes(answer)).count();
        if refused > 0 && refused == inputs.len() {
            return Err(self.fault("`valid` refuses every fixture".into()));
        }
        Ok(refused)
    }

    fn answers(&self, inputs: &[Value]) -> Result<Vec<Answer>> {
        let source = format!("{}\n\nsolve = valid\n", self.file.source);
        let reference = Reference {
            solve: Solve::Python(PythonCode::standalone(&source)),
            call: Call::Whole,
            steps: STEPS,
        };
        Ok(self.runner.trace(reference, inputs)?.into_iter().map(|call| call.answer).collect())
    }

    fn fault(&self, message: String) -> Problem {
        let remedy = "correct `valid(input)` there: it returns whether an input is inside the contract, and can import only the standard library";
        Problem::error(Kind::Shape, message).file(&self.file.path).remedy(remedy)
    }
}

/// Tells whether an answer is true. One that is no plain value, such as a regular expression's
/// match, is.
fn is_yes(answer: &Answer) -> bool {
    matches!(&answer.result, CallResult::Returned { value, .. } if value.as_ref().is_none_or(Value::is_truthy))
}
