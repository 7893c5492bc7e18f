//! Whether a solver that serves a Python record agrees with its repair on new inputs.

use super::arena::Miss;
use super::contract::Probe;
use super::findings::{SolverComparison, Witness};
use crate::model::value::Tolerance;
use crate::model::{Answer, Fixture, Value};
use crate::solvers::Solver;

/// An input that the solver refuses or disagrees on makes no check, and is taken out of the probes.
pub fn compare(solver: &Solver, probes: &mut Vec<Probe>) -> SolverComparison {
    let (mut refused, mut disagreements) = (0, Vec::new());
    probes.retain(|Probe { input, repair }| {
        let answer = solver.fixed_answer(input);
        match answer.returned().and(repair.answer.returned()) {
            _ if are_alike(&answer, &repair.answer) => return true,
            Some(right) => {
                let check =
                    Fixture { label: Value::None, input: input.clone(), expected: right.clone() };
                disagreements.push(Miss { check, answer, repairs_answer: repair.answer.clone() });
            }
            None => refused += 1,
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

pub fn agrees(solver: &Solver, miss: &Miss) -> bool {
    are_alike(&solver.fixed_answer(&miss.check.input), &miss.repairs_answer)
}

fn are_alike(solvers: &Answer, repairs: &Answer) -> bool {
    let answers = solvers.returned().zip(repairs.returned());
    answers.is_some_and(|(own, right)| {
        right.json_round_trip().approx(Tolerance::rounding()).is_met_by(&own.json_round_trip())
    })
}
