//! A stage's witnesses, and how strong a claim they support.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::load::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Witness {
    Solver,
    Program,
    Recorded,
}

impl Witness {
    pub fn name(self) -> &'static str {
        ["solver", "program", "recorded"][self as usize]
    }

    pub fn subject(self) -> &'static str {
        ["the solver", "the program", "the recording"][self as usize]
    }
}

/// Weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// Nothing ran; the record says that something once did.
    Recorded,
    /// A solver gave the same answers, but the source on the page did not run.
    Reproduced,
    /// The very source on the page ran.
    Executed,
}

impl Strength {
    pub fn name(self) -> &'static str {
        ["recorded", "reproduced", "executed"][self as usize]
    }
}

#[derive(Clone)]
pub struct Evidence {
    pub stage: Stage,
    pub strength: Strength,
    /// The run that the page shows: the recording if there is one, so that a page has the same
    /// tables wherever it is built.
    pub shown: (Witness, Run),
    pub others: Vec<(Witness, Run)>,
}

impl Evidence {
    pub fn run(&self) -> &Run {
        &self.shown.1
    }

    /// In the order solver, program, recording.
    pub fn witnesses(&self) -> impl Iterator<Item = &(Witness, Run)> {
        self.others.iter().chain([&self.shown])
    }

    pub fn of(&self, witness: Witness) -> Option<&Run> {
        self.witnesses().find(|(found, _)| *found == witness).map(|(_, run)| run)
    }
}
