//! One candidate against one variant's fixtures.

use super::report::{Change, Check};
use crate::model::{
    Answer, Call, CallResult, Fixture, Implementation, Kind, Language, Observation, Problem,
    Result, Stage, Table,
};
use crate::solvers::Solver;
use crate::verify;
use crate::verify::python::{Judge, Python};

pub struct Variant {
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
    answer: Answer,
    /// Absent if the answer gives no row, which fails.
    row: Option<Observation>,
}

impl Judged {
    fn passed(&self) -> bool {
        self.row.as_ref().is_some_and(|row| row.passed)
    }

    fn note(&self) -> Option<String> {
        match (&self.row, &self.answer.result) {
            (Some(row), _) => row.explanation().map(String::from),
            (None, CallResult::Returned { value: None, .. }) => {
                Some("The answer cannot be compared: it is no plain value.".into())
            }
            (None, CallResult::Returned { .. }) => {
                Some("The case's own check crashes on it.".into())
            }
            (None, _) => None,
        }
    }
}

impl Trial<'_> {
    pub fn score(&self, number: usize, variant: &Variant) -> Result<Vec<Check>> {
        let before = self.failure_passes(number, variant)?;
        let after = self.judged(self.candidate, number, variant)?;
        let mut checks = Vec::new();
        for (fixture, (passed_before, after)) in
            variant.fixtures.iter().zip(before.into_iter().zip(after))
        {
            checks.push(Check {
                variant: number,
                position: checks.len() + 1,
                check: fixture.label.to_label(),
                change: match (passed_before, after.passed()) {
                    (false, true) => Change::Mended,
                    (true, false) => Change::Broke,
                    (false, false) => Change::StillFailing,
                    (true, true) => Change::StillPassing,
                },
                actual: after.answer.to_string(),
                expected: fixture.expected.to_string(),
                note: after.note(),
            });
        }
        Ok(checks)
    }

    fn failure_passes(&self, number: usize, variant: &Variant) -> Result<Vec<bool>> {
        match (variant.failure.language, self.solver) {
            (Language::Python, _) => {
                let judged = self.judged(&variant.failure.source, number, variant)?;
                Ok(judged.iter().map(Judged::passed).collect())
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

    /// By the case's own program where that plainly runs the fixtures, and otherwise by `==`.
    fn judged(&self, source: &str, number: usize, variant: &Variant) -> Result<Vec<Judged>> {
        let Variant { fixtures, failure } = variant;
        let feed = failure.outline.feed.as_ref().filter(|_| failure.outline.tables.is_some());
        let inputs: Vec<_> = fixtures.iter().map(|fixture| fixture.input.clone()).collect();
        let answers =
            self.python.call(source, feed.map_or(Call::Whole, |feed| feed.call), &inputs)?;
        let by_equality = |(fixture, answer): (&Fixture, &Answer)| {
            answer.returned().map(|value| Observation::judged(fixture, value))
        };
        let rows = match feed {
            Some(feed) => {
                let judge = Judge { source: &failure.source, feed, variant: number };
                self.python.replay(&judge, fixtures, &answers)?
            }
            None => fixtures.iter().zip(&answers).map(by_equality).collect(),
        };
        Ok(answers.into_iter().zip(rows).map(|(answer, row)| Judged { answer, row }).collect())
    }
}
