//! What an audit found, with every value as Python writes it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::mutants::Change;
use super::oracle::Failure;
use crate::load::hidden::text;
use crate::model::{DomainKind, Fixture, Stage};

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub fixtures: usize,
    /// How many new inputs were found inside the domain.
    pub inputs: usize,
    /// How many mutants were made. `None` for a solver's own mechanism.
    pub mutants: Option<usize>,
    pub survivors: Vec<Survivor>,
    /// Survivors that no input was found to tell from the repair.
    pub equivalent: Vec<Change>,
    /// The same, in lines that no fixture runs. Nothing suggests that these are equivalent.
    pub unreached_mutants: Vec<Change>,
    pub unreached_lines: Vec<RangeInclusive<usize>>,
    pub broken: Option<Counterexample>,
    pub attempt: Option<Counterexample>,
    /// Failing stages that no hidden check, saved or proposed, fails.
    pub uncaught_stages: Vec<Stage>,
    pub solver: Option<SolverComparison>,
    /// Fixtures that the author's `valid` refuses.
    pub refused_fixtures: usize,
    pub domain: Option<DomainKind>,
    /// The source of the inferred `valid`, if the mechanism has no file of its own.
    pub draft: Option<String>,
    /// A few unusual inputs inside the domain, which are no checks.
    pub odd_inputs: Vec<String>,
    /// Whether the repair gave different answers to some input.
    pub has_varying_answers: bool,
    /// Whether the fixtures use different tolerances.
    pub has_unsettled_tolerance: bool,
    pub proposal: Proposal,
}

#[derive(Serialize, Deserialize)]
pub struct Survivor {
    pub change: Change,
    pub counterexample: Counterexample,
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

/// An input on which a program differs from the repair.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    /// The repair's answer.
    pub expected: String,
    pub actual: String,
    /// A row for `fixtures.py`.
    pub fixture: String,
}

impl Counterexample {
    pub(super) fn new(failure: &Failure, label: &str) -> Self {
        Self {
            input: failure.check.input.to_string(),
            expected: failure.repairs_answer.brief(),
            actual: failure.answer.brief(),
            fixture: text::row(&Fixture { label: label.into(), ..failure.check.clone() }),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct SolverComparison {
    pub name: String,
    /// How many inputs it holds to be outside its contract.
    pub refused: usize,
    pub disagreements: usize,
    /// The smallest of those, with the solver's answer as `actual`.
    pub smallest: Option<Counterexample>,
}

/// What `--write` does to the hidden checks.
#[derive(Default, Serialize, Deserialize)]
pub struct Proposal {
    pub smallest_failing: Option<String>,
    /// Positions of saved checks that are now public, that `valid` refuses, or that are renewed.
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
