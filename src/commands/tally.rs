//! What a run's evidence adds up to.

use std::fmt;

use serde::Serialize;

use crate::archive::Archive;
use crate::console;
use crate::model::Strength;
use crate::model::words::{count, thousands};
use crate::verify::python::Programs;

/// The stages of sound cases, by the strongest claim that each supports.
#[derive(Default, Serialize)]
pub struct Tally {
    executed: usize,
    reproduced: usize,
    recorded: usize,
    /// How many stages are Python, sound or not.
    #[serde(skip)]
    programs: usize,
}

impl Tally {
    pub fn new(archive: &Archive) -> Self {
        let mut tally = Self::default();
        for finding in archive.entries().iter().map(|entry| &entry.finding) {
            let Some(summary) = finding.summary() else { continue };
            tally.programs += summary.programs;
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

/// What ran, for a summary; and why nothing did, where that cost the site some evidence.
pub fn report(archive: &Archive) {
    let tally = Tally::new(archive);
    console::say(format!("  {tally}"));
    let programs = tally.programs;
    match &archive.verifier().programs {
        _ if programs == 0 => {}
        Programs::Run(python) => {
            let [run, reused] =
                [python.runs(), programs.saturating_sub(python.runs())].map(thousands);
            console::say(format!("  programs: {run} run, {reused} reused, on {}", python.name));
        }
        Programs::Skipped { cause } => {
            console::say(format!("  programs: none run, because {cause}"))
        }
    }
}
