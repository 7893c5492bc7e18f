//! Calling a program's `solve` on given inputs.

use super::{HASH_SEED, Python};
use crate::load::python::literal;
use crate::model::value::repr;
use crate::model::{Answer, Call, Result, Value};

const HARNESS: &str = include_str!("call.py");

impl Python {
    /// One answer per input. `source` is a bare `solve`, or a whole case program.
    pub fn call(&self, source: &str, call: Call, inputs: &[Value]) -> Result<Vec<Answer>> {
        let spreads = call == Call::Spread;
        let arguments =
            Value::Tuple([source.into(), inputs.to_vec().into(), spreads.into()].into());
        let program = format!("{HARNESS}\nanswer{}\n", repr::source(&arguments));
        let outcome = self.execute(&program, HASH_SEED)?;

        let mut answers: Vec<_> = outcome.stdout.lines().take(inputs.len()).map(answer).collect();
        let cause = match (outcome.limit, outcome.stderr.trim_end().lines().next_back()) {
            (Some(limit), _) => limit.mishap().into(),
            (None, Some(last_words)) => format!("crashed: {last_words}"),
            (None, None) => "gave no answer".into(),
        };
        answers.resize(inputs.len(), Answer::Missing(cause));
        Ok(answers)
    }
}

fn answer(line: &str) -> Answer {
    match line.split_once(' ') {
        Some(("returned", text)) => literal::parse(text).map_or(Answer::NotPlain, Answer::Returned),
        Some(("raised", exception)) => Answer::Raised(exception.into()),
        _ => Answer::NotPlain,
    }
}
