//! What a run's evidence adds up to.

use std::sync::Arc;

use serde::Serialize;

use crate::console;
use crate::problem::{count, thousands};
use crate::survey::Entry;
use crate::verify::{Strength, Verifier};

/// Stages, by the strongest claim that each supports.
#[derive(Default, Serialize)]
pub struct Tally {
    pub executed: usize,
    pub reproduced: usize,
    pub recorded: usize,
    /// How many are Python.
    #[serde(skip)]
    programs: usize,
}

impl Tally {
    pub fn of(entries: &[Arc<Entry>]) -> Self {
        let mut tally = Self::default();
        let sound = entries
            .iter()
            .map(|entry| &entry.finding)
            .filter(|finding| finding.problems.is_empty());
        tally.programs = entries
            .iter()
            .filter_map(|entry| entry.finding.summary.as_ref())
            .map(|summary| summary.programs)
            .sum();
        for strength in sound
            .filter_map(|finding| finding.summary.as_ref())
            .flat_map(|summary| &summary.strengths)
        {
            *match strength {
                Strength::Executed => &mut tally.executed,
                Strength::Reproduced => &mut tally.reproduced,
                Strength::Recorded => &mut tally.recorded,
            } += 1;
        }
        tally
    }

    fn line(&self) -> String {
        let [executed, reproduced, recorded] =
            [self.executed, self.reproduced, self.recorded].map(thousands);
        let total = count(self.executed + self.reproduced + self.recorded, "stage");
        format!(
            "  {total}: {executed} executed, {reproduced} reproduced by a solver, {recorded} only recorded"
        )
    }
}

/// What ran, for a summary; and why nothing did, where that cost the site some evidence.
pub fn report(entries: &[Arc<Entry>], verifier: &Verifier) {
    let tally = Tally::of(entries);
    console::say(tally.line());
    match &verifier.python {
        Ok(python) if tally.programs > 0 => {
            let reused = thousands(tally.programs.saturating_sub(python.runs()));
            console::say(format!(
                "  programs: {} run, {reused} reused, on {}",
                thousands(python.runs()),
                python.name
            ));
        }
        Err(cause) if tally.programs > 0 => {
            console::say(format!("  programs: none run, because {cause}"))
        }
        _ => {}
    }
}
