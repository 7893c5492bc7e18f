//! Judging any answer to any fixture as a case's own checks would.
//!
//! Casebook knows its own harness and the published one, and judges for them. Any other program is
//! run with a `solve` that only repeats the answer, so that its tolerance applies as it stands.

use std::collections::HashMap;
use std::sync::Mutex;

use super::runner::{Replayed, Runner};
use crate::load::python::{self, harness::Harness};
use crate::model::value::Expectation;
use crate::model::words::clip;
use crate::model::{
    Answer, Call, CallResult, Digest, Exception, Fixture, Implementation, Language, Observation,
    Result, Value,
};
use crate::system::Lock;

const NOTED_INPUT_LENGTH: usize = 2000;

pub struct Judge<'p> {
    pub call: Call,
    rule: Rule,
    program: Option<Replayed>,
    runner: Runner<'p>,
    /// Most candidates give the same few answers.
    replayed: Mutex<HashMap<Digest, Option<Observation>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// An answer has to meet the expected value: Casebook's harness, or a solver.
    Values {
        keeps_input: bool,
    },
    /// `actual == expected`, in a table that is printed as JSON.
    Published,
    Own,
}

/// A row, or none where the checks would crash; or else that only the program can tell.
enum Ruling {
    Made(Option<Observation>),
    Referred,
}

impl<'p> Judge<'p> {
    /// Nothing for a program that does more than pass each input on.
    pub fn new(stage: &Implementation, runner: Runner<'p>) -> Option<Self> {
        let (call, rule, program) = match stage.language {
            Language::Rust => (Call::Whole, Rule::Values { keeps_input: false }, None),
            Language::Python => {
                let rule = match Harness::ending(&stage.source) {
                    Some(ending) => Rule::Values { keeps_input: ending.harness.keeps_input },
                    None if python::has_published_checks(stage) => Rule::Published,
                    None => Rule::Own,
                };
                (stage.outline.feed.as_ref()?.call, rule, Some(Replayed::new(stage)?))
            }
        };
        Some(Self { call, rule, program, runner, replayed: Mutex::default() })
    }

    /// For a program that holds the fixtures of several variants.
    pub fn in_variant(mut self, number: usize) -> Self {
        self.program = self.program.map(|program| Replayed { variant: number, ..program });
        self
    }

    /// Whether an expected value is simply the answer, and may be an `approx`.
    pub fn compares_values(&self) -> bool {
        self.rule != Rule::Own
    }

    pub fn passes<'a>(
        &self,
        answered: impl Iterator<Item = (&'a Fixture, &'a Answer)>,
    ) -> Result<Vec<bool>> {
        Ok(self
            .rows(answered)?
            .iter()
            .map(|row| row.as_ref().is_some_and(|row| row.passed))
            .collect())
    }

    /// An answer that gives no row fails.
    pub fn rows<'a>(
        &self,
        answered: impl Iterator<Item = (&'a Fixture, &'a Answer)>,
    ) -> Result<Vec<Option<Observation>>> {
        let (mut rows, mut referred) = (Vec::new(), Vec::new());
        for (at, (fixture, answer)) in answered.enumerate() {
            rows.push(match self.rule_on(fixture, answer)? {
                Ruling::Made(row) => row,
                Ruling::Referred => {
                    let question = Replayed::question(fixture, answer, self.call);
                    let key = Digest::key(&question.to_string());
                    let known = self.replayed.locked().get(&key).cloned();
                    referred.extend(known.is_none().then_some((at, key, fixture, question)));
                    known.flatten()
                }
            });
        }
        if let (Some(program), [_, ..]) = (&self.program, &referred[..]) {
            let asked = referred.iter().map(|(_, _, fixture, question)| (*fixture, question));
            for ((at, key, ..), row) in referred.iter().zip(self.runner.replay(program, asked)?) {
                self.replayed.locked().insert(*key, row.clone());
                rows[*at] = row;
            }
        }
        Ok(rows)
    }

    fn rule_on(&self, fixture: &Fixture, answer: &Answer) -> Result<Ruling> {
        let is_printable = |value: &Value| {
            !value
                .holds(|part| !part.is_json() && !matches!(part, Value::Tuple(_) | Value::Dict(_)))
        };
        // Only Casebook knows `approx` and `raises`, which a hidden check of any case may have.
        let rule = match self.rule {
            Rule::Published | Rule::Own if fixture.expected.holds(Value::is_expectation) => {
                Rule::Values { keeps_input: false }
            }
            rule => rule,
        };
        let row = match (&answer.result, rule) {
            (CallResult::Returned { value: Some(value), .. }, Rule::Published)
                if !is_printable(value) =>
            {
                return Ok(Ruling::Referred);
            }
            (CallResult::Returned { value: Some(_), .. } | CallResult::Raised(_), Rule::Own) => {
                return Ok(Ruling::Referred);
            }
            (CallResult::Returned { value: Some(value), .. }, _) => {
                Observation::judged(fixture, value)
            }
            (CallResult::Raised(exception), Rule::Values { .. }) => Observation {
                passed: self.is_expected(exception, &fixture.expected)?,
                ..Observation::judged(fixture, &answer.to_string().into())
            },
            _ => return Ok(Ruling::Made(None)),
        };
        Ok(Ruling::Made(Some(match (&answer.changed_input, rule) {
            (Some(changed), Rule::Values { keeps_input: true }) => {
                let changed = clip(&changed.to_string(), NOTED_INPUT_LENGTH);
                let note = Some(format!("It changed its input to {changed}.").into());
                Observation { passed: false, note, ..row }
            }
            _ => row,
        })))
    }

    /// As `is_expected` in the harness.
    fn is_expected(&self, exception: &Exception, expected: &Value) -> Result<bool> {
        let Value::Expectation(expectation) = expected else { return Ok(false) };
        let Expectation::Raises { names, pattern } = &**expectation else { return Ok(false) };
        let is_named = |class: &str| {
            let is_alias =
                |name: &str| class == "OSError" && matches!(name, "IOError" | "EnvironmentError");
            names.iter().any(|name| name == class || is_alias(name))
        };
        if !exception.classes.iter().any(|[_, class]| is_named(class)) {
            return Ok(false);
        }
        match pattern.as_ref().and_then(Value::as_str) {
            Some(pattern) => self.runner.finds(pattern, &exception.message),
            None => Ok(true),
        }
    }
}
