//! Whether a solver that serves a Python record agrees with its repair on new inputs.

use super::arena::Miss;
use super::contract::Probe;
use super::findings::{SolverComparison, Witness};
use crate::model::{Fixture, Value};
use crate::solvers::Solver;

/// An input that the solver refuses or disagrees on makes no check, and is taken out of the probes.
pub fn compare(solver: &Solver, probes: &mut Vec<Probe>) -> SolverComparison {
    let (mut refused, mut disagreements) = (0, Vec::new());
    probes.retain(|Probe { input, repair }| {
        let answer = solver.fixed_answer(input);
        match (answer.returned(), repair.answer.returned()) {
            (Some(own), Some(right)) if right.as_printed().is_near(&own.as_printed()) => {
                return true;
            }
            (Some(_), Some(right)) => {
                let check =
                    Fixture { label: Value::None, input: input.clone(), expected: right.clone() };
                disagreements.push(Miss { check, answer, repairs_answer: repair.answer.clone() });
            }
            _ => refused += 1,
        }
        false
    });
    let smallest = disagreements.iter().min_by_key(|miss| miss.rank());
    SolverComparison {
        name: solver.name.into(),
        refused,
        disagreements: disagreements.len(),
        smallest: smallest.map(|miss| Witness::new(miss, "the solver disagrees")),
    }
}
