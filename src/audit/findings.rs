//! What an audit found, with every value as Python writes it.

use serde::{Deserialize, Serialize};

use super::arena::Miss;
use super::mutants::Change;
use crate::load::hidden::text;
use crate::model::{Fixture, Stage};

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub fixtures: usize,
    /// New ones, inside the contract.
    pub inputs: usize,
    /// Absent for a solver's own mechanism.
    pub mutants: Option<usize>,
    pub survivors: Vec<Survivor>,
    /// Survivors that no input was found to tell from the repair.
    pub equivalent: Vec<Change>,
    pub broken: Option<Witness>,
    pub attempt: Option<Witness>,
    /// Failing stages that no hidden check, saved or proposed, fails.
    pub uncaught_stages: Vec<Stage>,
    pub solver: Option<SolverComparison>,
    /// Fixtures that the author's `valid` refuses.
    pub refused_fixtures: usize,
    /// Whether the contract speaks of a rule for its inputs, which the audit may not have kept.
    pub has_precondition: bool,
    pub proposal: Proposal,
}

#[derive(Serialize, Deserialize)]
pub struct Survivor {
    pub change: Change,
    pub witness: Witness,
    pub catch: Catch,
}

/// Whether a hidden check, or the smallest failing input beside them, fails a survivor.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Catch {
    Saved,
    Proposed,
    /// No input that does can be saved.
    Never,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Witness {
    pub input: String,
    /// The repair's answer.
    pub expected: String,
    pub actual: String,
    /// A row for `fixtures.py`.
    pub fixture: String,
}

impl Witness {
    pub(super) fn new(miss: &Miss, label: &str) -> Self {
        Self {
            input: miss.check.input.to_string(),
            expected: miss.repairs_answer.brief(),
            actual: miss.answer.brief(),
            fixture: text::row(&Fixture { label: label.into(), ..miss.check.clone() }),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct SolverComparison {
    pub name: String,
    /// Inputs that it holds to be outside its contract.
    pub refused: usize,
    pub disagreements: usize,
    /// The smallest of those, with the solver's answer as `actual`.
    pub smallest: Option<Witness>,
}

/// What `--write` does to the hidden checks.
#[derive(Default, Serialize, Deserialize)]
pub struct Proposal {
    pub smallest_failing: Option<String>,
    /// Positions of saved checks that are now public, or that `valid` refuses.
    pub dropped: Vec<usize>,
    /// Positions of saved checks that the repair fails. Only their author can say which is wrong.
    pub contradicted: Vec<usize>,
    pub added: Vec<ProposedCheck>,
}

impl Proposal {
    pub fn kept<'c>(&self, saved: &'c [Fixture]) -> impl Iterator<Item = &'c Fixture> {
        saved
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.dropped.contains(at))
            .map(|(_, check)| check)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ProposedCheck {
    pub input: String,
    pub row: String,
}
