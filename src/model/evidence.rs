//! A stage's witnesses, and how strong a claim they support.

use serde::{Deserialize, Serialize};

use super::{Run, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Witness {
    Solver,
    Program,
    Recorded,
}

impl Witness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Solver => "solver",
            Self::Program => "program",
            Self::Recorded => "recorded",
        }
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
        match self {
            Self::Recorded => "recorded",
            Self::Reproduced => "reproduced",
            Self::Executed => "executed",
        }
    }
}

#[derive(Clone)]
pub struct Testimony {
    pub witness: Witness,
    pub run: Run,
}

#[derive(Clone)]
pub struct Evidence {
    pub stage: Stage,
    pub strength: Strength,
    /// What the page shows: the recording if there is one, so that a page has the same tables
    /// wherever it is built.
    pub shown: Testimony,
    pub others: Vec<Testimony>,
}

impl Evidence {
    pub fn run(&self) -> &Run {
        &self.shown.run
    }

    /// In the order solver, program, recording.
    pub fn testimonies(&self) -> impl Iterator<Item = &Testimony> {
        self.others.iter().chain([&self.shown])
    }

    pub fn witnesses(&self) -> impl Iterator<Item = Witness> {
        self.testimonies().map(|testimony| testimony.witness)
    }

    pub fn seen_by(&self, witness: Witness) -> Option<&Run> {
        self.testimonies().find(|found| found.witness == witness).map(|found| &found.run)
    }

    /// The program's own run if there is one, for its exit code and error output.
    pub fn latest(&self) -> &Run {
        self.seen_by(Witness::Program).unwrap_or(self.run())
    }

    pub fn clear_error_output(&mut self) {
        for testimony in self.others.iter_mut().chain([&mut self.shown]) {
            testimony.run.stderr.clear();
        }
    }
}
