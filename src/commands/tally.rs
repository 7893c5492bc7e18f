//! Counts the verified stages, for a command's summary.

use std::fmt;

use serde::Serialize;

use crate::archive::Archive;
use crate::console::say;
use crate::model::Strength;
use crate::model::words::{count, thousands};
use crate::verify::python::Execution;

/// The number of stages in sound cases, by the strength of their evidence.
#[derive(Default, Serialize)]
pub struct Tally {
    executed: usize,
    reproduced: usize,
    recorded: usize,
    /// The number of Python stages, sound or not.
    #[serde(skip)]
    programs: usize,
}

impl Tally {
    pub fn new(archive: &Archive) -> Self {
        let mut tally = Self::default();
        for finding in archive.entries().iter().map(|entry| &entry.finding) {
            let Some(summary) = finding.summary() else { continue };
            tally.programs += summary.python_stages;
            let Some(strengths) = summary.strengths.filter(|_| !finding.has_errors()) else {
                continue;
            };
            for strength in strengths.iter() {
                match strength {
                    Strength::Executed => tally.executed += 1,
                    Strength::Reproduced => tally.reproduced += 1,
                    Strength::Recorded => tally.recorded += 1,
                }
            }
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [self.executed, self.reproduced, self.recorded];
        let (total, [executed, reproduced, recorded]) =
            (count(counts.iter().sum(), "stage"), counts.map(thousands));
        write!(
            f,
            "{total}: {executed} executed, {reproduced} reproduced by a solver, {recorded} only recorded"
        )
    }
}

/// Prints the tally, and how many Python programs ran or why none did.
pub fn report(archive: &Archive) {
    let tally = Tally::new(archive);
    say(format!("  {tally}"));
    let programs = tally.programs;
    match &archive.verifier().programs {
        _ if programs == 0 => {}
        Execution::Run(python) => {
            let [run, reused] =
                [python.runs(), programs.saturating_sub(python.runs())].map(thousands);
            say(format!("  programs: {run} run, {reused} reused, on {}", python.name));
        }
        Execution::Skipped { cause } => say(format!("  programs: none run, because {cause}")),
    }
}
