//! Judges any answer to any fixture as a case's own checks would.
//!
//! The rules of Casebook's runner and of the published checks are implemented here. Any other program
//! is replayed with a `solve` that only repeats the answer, so that its own tolerance applies.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::Serialize;

use super::runner::{ReplayProgram, Runner, replay_input};
use crate::load::frozen::Harness;
use crate::load::python;
use crate::model::value::Expectation;
use crate::model::words::clip;
use crate::model::{
    Answer, Call, CallResult, Digest, Exception, Fixture, Implementation, Language, Observation,
    Result, Value,
};
use crate::system::Lock;

const NOTED_INPUT_LENGTH: usize = 2000;

/// Decides whether answers pass, by the rules of one stage's checks.
pub struct Judge<'p> {
    pub call: Call,
    rule: Rule,
    program: Option<ReplayProgram>,
    runner: Runner<'p>,
    /// The rows of earlier replays. Most candidates give the same few answers.
    replayed: Mutex<HashMap<Digest, Option<Observation>>>,
}

/// What `practice.py` has to know to judge as a [`Judge`] does.
#[derive(Serialize)]
pub struct JudgeSettings {
    call: &'static str,
    keeps_input: bool,
    /// The name of the program's fixtures literal.
    literal_name: Option<String>,
}

/// How a stage's checks compare an answer with the expected value.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The answer has to meet the expected value, as in Casebook's runner or a solver.
    Values { keeps_input: bool },
    /// `actual == expected`, in a table that is printed as JSON.
    Published,
    /// Some other way, which only running the program reveals.
    Custom,
}

impl Rule {
    /// Tells whether only the program itself can judge this answer.
    fn needs_replay(self, answer: &Answer) -> bool {
        let is_unprintable =
            |part: &Value| !part.is_json() && !matches!(part, Value::Tuple(_) | Value::Dict(_));
        match (self, answer.returned()) {
            (Self::Published, Some(value)) => value.contains(is_unprintable),
            (Self::Custom, Some(_)) => true,
            (Self::Custom, None) => matches!(answer.result, CallResult::Raised(_)),
            _ => false,
        }
    }
}

impl<'p> Judge<'p> {
    /// Creates a stage's judge, unless its program does more than pass each input to `solve`.
    pub fn new(stage: &Implementation, runner: Runner<'p>) -> Option<Self> {
        if let Some(settings) = &stage.runner {
            return Some(Self::of_values(settings.call, settings.keeps_input, runner));
        }
        if stage.language == Language::Rust {
            return Some(Self::of_values(Call::Whole, false, runner));
        }
        let rule = match Harness::find_in(&stage.source) {
            Some(found) => Rule::Values { keeps_input: found.harness.keeps_input },
            None if python::has_published_checks(stage) => Rule::Published,
            None => Rule::Custom,
        };
        let (call, program) = (stage.call()?, Some(ReplayProgram::new(stage)?));
        Some(Self { call, rule, program, runner, replayed: Mutex::default() })
    }

    /// Creates a judge that compares each answer with its expected value.
    pub fn of_values(call: Call, keeps_input: bool, runner: Runner<'p>) -> Self {
        let rule = Rule::Values { keeps_input };
        Self { call, rule, program: None, runner, replayed: Mutex::default() }
    }

    /// Selects the variant to judge as, in a program that holds the fixtures of several.
    pub fn in_variant(mut self, number: usize) -> Self {
        self.program = self.program.map(|program| ReplayProgram { variant: number, ..program });
        self
    }

    /// Tells whether an expected value is simply the answer, and so may be an `approx`.
    pub fn compares_values(&self) -> bool {
        self.rule != Rule::Custom
    }

    /// Tells whether the case's own program decides on this fixture, and not Casebook's rules.
    pub fn follows_program(&self, fixture: &Fixture) -> bool {
        !matches!(self.rule_for(fixture), Rule::Values { .. })
    }

    pub fn settings(&self) -> JudgeSettings {
        JudgeSettings {
            call: self.call.name(),
            keeps_input: self.rule == Rule::Values { keeps_input: true },
            literal_name: self.program.as_ref().map(|program| program.literal_name.to_string()),
        }
    }

    /// Tells whether each answer passes. One that gives no row fails.
    pub fn passes<'a>(
        &self,
        answered: impl Iterator<Item = (&'a Fixture, &'a Answer)>,
    ) -> Result<Vec<bool>> {
        let rows = self.rows(answered)?;
        Ok(rows.into_iter().map(|row| row.is_some_and(|row| row.passed)).collect())
    }

    /// Returns the row that the checks would print for each answer, or `None` if they would crash.
    pub fn rows<'a>(
        &self,
        answered: impl Iterator<Item = (&'a Fixture, &'a Answer)>,
    ) -> Result<Vec<Option<Observation>>> {
        let (mut rows, mut pending, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (fixture, answer)) in answered.enumerate() {
            if let Some(printed) = answer.returned().and_then(Value::as_str)
                && fixture.is_doctest()
            {
                let row = Observation::judged(fixture, &Value::Doctest(printed.into()));
                let texts = vec![fixture.input.clone(), fixture.expected.clone(), printed.into()];
                examples.extend((!row.passed).then(|| (at, Value::from(texts))));
                rows.push(Some(row));
                continue;
            }
            let rule = self.rule_for(fixture);
            if !rule.needs_replay(answer) {
                rows.push(self.row(fixture, answer, rule)?);
                continue;
            }
            let input = replay_input(fixture, answer, self.call);
            let key = Digest::key(&input.to_string());
            let known = self.replayed.locked().get(&key).cloned();
            pending.extend(known.is_none().then_some((at, key, fixture, input)));
            rows.push(known.flatten());
        }
        // Output that differs may still be right, by a directive such as `ELLIPSIS`.
        let (positions, examples): (Vec<_>, Vec<_>) = examples.into_iter().unzip();
        for (at, is_accepted) in positions.into_iter().zip(self.runner.doctest_accepts(examples)?) {
            rows[at].iter_mut().for_each(|row| row.passed = is_accepted);
        }
        if let Some(program) = self.program.as_ref().filter(|_| !pending.is_empty()) {
            let inputs = pending.iter().map(|(_, _, fixture, input)| (*fixture, input));
            for ((at, key, ..), row) in pending.iter().zip(self.runner.replay(program, inputs)?) {
                self.replayed.locked().insert(*key, row.clone());
                rows[*at] = row;
            }
        }
        Ok(rows)
    }

    fn rule_for(&self, fixture: &Fixture) -> Rule {
        match self.rule {
            // Only Casebook knows `approx` and `raises`, which any case's hidden checks may use.
            Rule::Published | Rule::Custom if fixture.expected.contains(Value::is_expectation) => {
                Rule::Values { keeps_input: false }
            }
            rule => rule,
        }
    }

    /// Judges an answer without running the program.
    fn row(&self, fixture: &Fixture, answer: &Answer, rule: Rule) -> Result<Option<Observation>> {
        let mut row = match (&answer.result, rule) {
            (CallResult::Returned { value: Some(value), .. }, _) => {
                Observation::judged(fixture, value)
            }
            (CallResult::Raised(exception), Rule::Values { .. }) => Observation {
                passed: self.is_expected(exception, &fixture.expected)?,
                ..Observation::judged(fixture, &answer.to_string().into())
            },
            _ => return Ok(None),
        };
        if let (Some(changed), Rule::Values { keeps_input: true }) = (&answer.changed_input, rule) {
            let changed = clip(&changed.to_string(), NOTED_INPUT_LENGTH);
            row.note = Some(format!("It changed its input to {changed}.").into());
            row.passed = false;
        }
        Ok(Some(row))
    }

    /// Tells whether an exception is the expected one, like `is_expected` in `checks.py`.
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
            Some(pattern) => self.runner.regex_matches(pattern, &exception.message),
            None => Ok(true),
        }
    }
}
