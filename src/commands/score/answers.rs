//! Getting a program's answers to one variant's inputs.

use crate::load::fixtures::Fixture;
use crate::load::literal;
use crate::problem::Result;
use crate::value::{Value, repr};
use crate::verify::python::{HASH_SEED, Python};

const HARNESS: &str = include_str!("harness.py");

/// A value, or what happened in its place.
pub type Answer = Result<Value, String>;

pub fn of(
    python: &Python,
    source: &str,
    fixtures: &[Fixture],
    spreads: bool,
) -> Result<Vec<Answer>> {
    let inputs = fixtures.iter().map(|fixture| fixture.input.clone()).collect();
    let arguments = Value::Tuple([source.into(), inputs, spreads.into()].into());
    let outcome =
        python.execute(&format!("{HARNESS}\nanswer{}\n", repr::source(&arguments)), HASH_SEED)?;
    let mut answers: Vec<_> = outcome.stdout.lines().take(fixtures.len()).map(parse).collect();
    let last_words =
        outcome.stderr.trim_end().lines().next_back().map(|line| format!("crashed: {line}"));
    let mishap = outcome.limit.map(|limit| limit.mishap().to_owned()).or(last_words);
    answers.resize(fixtures.len(), Err(mishap.unwrap_or_else(|| "gave no answer".into())));
    Ok(answers)
}

fn parse(line: &str) -> Answer {
    let text = line.strip_prefix("returned ").ok_or(line)?;
    let value = literal::with_module(text, |parsed| {
        literal::value(&parsed.syntax().body.first()?.as_expr_stmt()?.value, text).ok()
    });
    value.ok_or_else(|| "returned something that is no plain value".into())
}
