//! The runs of a stage, and how strong a claim they support.

use serde::{Deserialize, Serialize};

use super::{Run, Stage};

/// The source of a run.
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

/// How well a stage's results are supported, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// Nothing ran, and the results come from the recording.
    Recorded,
    /// A solver gave the same answers, but the source on the page did not run.
    Reproduced,
    /// The source on the page ran.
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

/// A run and the witness that it came from.
#[derive(Clone)]
pub struct WitnessRun {
    pub witness: Witness,
    pub run: Run,
}

/// All the runs of one stage.
#[derive(Clone)]
pub struct Evidence {
    pub stage: Stage,
    pub strength: Strength,
    /// The run that the page shows. It is the recording if there is one, so that a page has the
    /// same tables wherever it is built.
    pub shown: WitnessRun,
    pub others: Vec<WitnessRun>,
}

impl Evidence {
    /// Returns the run that the page shows.
    pub fn run(&self) -> &Run {
        &self.shown.run
    }

    /// Returns every run, in the order solver, program, recording.
    pub fn witness_runs(&self) -> impl Iterator<Item = &WitnessRun> {
        self.others.iter().chain([&self.shown])
    }

    pub fn witnesses(&self) -> impl Iterator<Item = Witness> {
        self.witness_runs().map(|seen| seen.witness)
    }

    pub fn run_by(&self, witness: Witness) -> Option<&Run> {
        self.witness_runs().find(|found| found.witness == witness).map(|found| &found.run)
    }

    /// Returns the run to take the exit code and error output from: the program's, if it ran.
    pub fn diagnostic_run(&self) -> &Run {
        self.run_by(Witness::Program).unwrap_or(self.run())
    }

    pub fn clear_error_output(&mut self) {
        for seen in self.others.iter_mut().chain([&mut self.shown]) {
            seen.run.stderr.clear();
        }
    }
}
