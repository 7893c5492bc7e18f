//! One candidate against one variant.
//!
//! Where it can, the candidate only answers the inputs, out of reach of the expected values, and the
//! case's program judges each answer afterwards. Otherwise the two run together.

use super::report::{Change, Check};
use crate::model::{
    Answer, Call, CallResult, Feed, Fixture, Implementation, Kind, Language, Observation, Problem,
    Result, Run, Stage, Table,
};
use crate::solvers::Solver;
use crate::verify;
use crate::verify::python::{Judge, Python};

pub struct Variant {
    pub number: usize,
    /// Empty if they are not known.
    pub fixtures: Table,
    /// Its checks are the ones that judge.
    pub failure: Implementation,
}

pub struct Trial<'t> {
    pub python: &'t Python,
    pub solver: Option<&'static Solver>,
    pub candidate: &'t str,
}

struct Judged {
    label: String,
    actual: String,
    expected: String,
    passed: bool,
    note: Option<String>,
}

impl Trial<'_> {
    pub fn score(&self, variant: &Variant) -> Result<Vec<Check>> {
        let before = self.failure_passes(variant)?;
        let check = |(at, after): (usize, Judged)| Check {
            variant: variant.number,
            position: at + 1,
            check: after.label,
            change: match (before.get(at) == Some(&true), after.passed) {
                (false, true) => Change::Mended,
                (true, false) => Change::Broke,
                (false, false) => Change::StillFailing,
                (true, true) => Change::StillPassing,
            },
            actual: after.actual,
            expected: after.expected,
            note: after.note,
        };
        Ok(self.judge(self.candidate, variant)?.into_iter().enumerate().map(check).collect())
    }

    fn failure_passes(&self, variant: &Variant) -> Result<Vec<bool>> {
        match (variant.failure.language, self.solver) {
            (Language::Python, _) => {
                let judged = self.judge(&variant.failure.source, variant)?;
                Ok(judged.iter().map(|check| check.passed).collect())
            }
            (Language::Rust, Some(solver)) => {
                let run = verify::solve(solver, Stage::Broken, &variant.fixtures)?;
                Ok(run.table.iter().map(|row| row.passed).collect())
            }
            (Language::Rust, None) => Err(Problem::error(
                Kind::NoEvidence,
                "its failure is not Python and has no solver, so there is no baseline",
            )),
        }
    }

    fn judge(&self, source: &str, variant: &Variant) -> Result<Vec<Judged>> {
        let Implementation { language, outline, .. } = &variant.failure;
        match (language, &outline.feed, &outline.tables) {
            (Language::Rust, ..) => self.by_equality(source, variant),
            (Language::Python, Some(feed), Some(_)) => self.by_replay(source, variant, feed),
            (Language::Python, ..) => {
                let run = self.together(source, variant)?;
                Ok(if run.table.is_empty() { no_results(&run, variant) } else { rows(&run) })
            }
        }
    }

    fn answers(&self, source: &str, call: Call, variant: &Variant) -> Result<Vec<Answer>> {
        let inputs: Vec<_> = variant.fixtures.iter().map(|fixture| fixture.input.clone()).collect();
        self.python.call(source, call, &inputs)
    }

    fn by_equality(&self, source: &str, variant: &Variant) -> Result<Vec<Judged>> {
        let answers = self.answers(source, Call::Whole, variant)?;
        let judge = |(fixture, answer): (&Fixture, &Answer)| {
            let row = answer.returned().map(|value| Observation::judged(fixture, value));
            Judged::answer(fixture, answer, row.as_ref())
        };
        Ok(variant.fixtures.iter().zip(&answers).map(judge).collect())
    }

    fn by_replay(&self, source: &str, variant: &Variant, feed: &Feed) -> Result<Vec<Judged>> {
        let Variant { number, fixtures, failure } = variant;
        let answers = self.answers(source, feed.call, variant)?;
        let judge = Judge { source: &failure.source, feed, variant: *number };
        let replayed = self.python.replay(&judge, fixtures, &answers)?;

        // An imported program may need the answer itself, and not a plain copy: a generator, say.
        let came_back = |answer: &Answer| {
            matches!(answer.result, CallResult::Returned { .. } | CallResult::Raised(_))
        };
        let lacks_a_row = replayed.iter().any(Option::is_none) && answers.iter().all(came_back);
        if lacks_a_row && failure.outline.harness.is_none() {
            let run = self.together(source, variant)?;
            if !run.table.is_empty() {
                return Ok(rows(&run));
            }
        }
        let judged = fixtures.iter().zip(&answers).zip(&replayed);
        Ok(judged
            .map(|((fixture, answer), row)| Judged::answer(fixture, answer, row.as_ref()))
            .collect())
    }

    fn together(&self, source: &str, variant: &Variant) -> Result<Run> {
        let program = &variant.failure;
        // A program whose `N` is not understood keeps its own.
        let number = program.outline.variant.map(|_| variant.number);
        self.python.run_with_solve(&program.source, number, source)
    }
}

impl Judged {
    /// An answer that gives no row fails.
    fn answer(fixture: &Fixture, answer: &Answer, row: Option<&Observation>) -> Self {
        let note = match (row, &answer.result) {
            (Some(row), _) => row.explanation().map(String::from),
            (None, CallResult::Returned { value: None, .. }) => {
                Some("The answer cannot be compared: it is no plain value.".into())
            }
            (None, CallResult::Returned { .. }) => {
                Some("The case's own check crashes on it.".into())
            }
            (None, _) => None,
        };
        Self {
            label: fixture.label.to_label(),
            actual: answer.to_string(),
            expected: fixture.expected.to_string(),
            passed: row.is_some_and(|row| row.passed),
            note,
        }
    }
}

fn rows(run: &Run) -> Vec<Judged> {
    let judged = |row: &Observation| Judged {
        label: row.label(),
        actual: row.actual.text().into(),
        expected: row.expected.text().into(),
        passed: row.passed,
        note: row.explanation().map(String::from),
    };
    run.table.iter().map(judged).collect()
}

/// For a program that printed no table: each known fixture, or else one check for them all.
fn no_results(run: &Run, variant: &Variant) -> Vec<Judged> {
    let (mishap, last_words) =
        (run.mishap().unwrap_or_default(), run.last_words().unwrap_or_default());
    let no_result = |label, expected| Judged {
        label,
        actual: "no result".into(),
        expected,
        passed: false,
        note: Some(format!("The case's program {mishap}. {last_words}").trim_end().into()),
    };
    if variant.fixtures.is_empty() {
        return vec![no_result("every check".into(), "a table".into())];
    }
    let known = variant.fixtures.iter();
    known.map(|fixture| no_result(fixture.label.to_label(), fixture.expected.to_string())).collect()
}
