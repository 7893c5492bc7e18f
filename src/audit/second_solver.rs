//! Checks whether a solver that serves a Python record agrees with its repair on new inputs.

use super::domain::Sample;
use super::findings::{Counterexample, SolverComparison};
use super::oracle::Failure;
use crate::model::value::Tolerance;
use crate::model::{Answer, Fixture, Value};
use crate::solvers::Solver;

/// Compares the solver with the repair, and removes the samples that it refuses or disagrees on.
pub fn compare(solver: &Solver, samples: &mut Vec<Sample>) -> SolverComparison {
    let (mut refused, mut disagreements) = (0, Vec::new());
    samples.retain(|Sample { input, repair }| {
        let answer = solver.fixed_answer(input);
        match answer.returned().and(repair.answer.returned()) {
            _ if are_alike(&answer, &repair.answer) => return true,
            Some(right) => {
                let check =
                    Fixture { label: Value::None, input: input.clone(), expected: right.clone() };
                disagreements.push(Failure {
                    check,
                    answer,
                    repairs_answer: repair.answer.clone(),
                });
            }
            None => refused += 1,
        }
        false
    });
    let smallest = disagreements.iter().min_by_key(|failure| failure.rank());
    SolverComparison {
        name: solver.name.into(),
        refused,
        disagreements: disagreements.len(),
        smallest: smallest.map(|failure| Counterexample::new(failure, "the solver disagrees")),
    }
}

pub fn agrees(solver: &Solver, failure: &Failure) -> bool {
    are_alike(&solver.fixed_answer(&failure.check.input), &failure.repairs_answer)
}

fn are_alike(solvers: &Answer, repairs: &Answer) -> bool {
    let answers = solvers.returned().zip(repairs.returned());
    answers.is_some_and(|(own, right)| {
        right.json_round_trip().approx(Tolerance::rounding()).is_met_by(&own.json_round_trip())
    })
}
