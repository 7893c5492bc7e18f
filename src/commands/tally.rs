//! What a run's evidence adds up to.

use std::sync::Arc;

use serde::Serialize;

use crate::problem::{count, thousands};
use crate::survey::Entry;
use crate::verify::Strength;

/// Stages, by the strongest claim that each supports.
#[derive(Default, Serialize)]
pub struct Tally {
    pub executed: usize,
    pub reproduced: usize,
    pub recorded: usize,
}

impl Tally {
    pub fn of(entries: &[Arc<Entry>]) -> Self {
        let mut tally = Self::default();
        let sound = entries.iter().map(|entry| &entry.finding).filter(|finding| finding.problems.is_empty());
        for strength in sound.filter_map(|finding| finding.summary.as_ref()).flat_map(|summary| &summary.strengths) {
            *match strength {
                Strength::Executed => &mut tally.executed,
                Strength::Reproduced => &mut tally.reproduced,
                Strength::Recorded => &mut tally.recorded,
            } += 1;
        }
        tally
    }

    pub fn line(&self) -> String {
        let [executed, reproduced, recorded] = [self.executed, self.reproduced, self.recorded].map(thousands);
        let total = count(self.executed + self.reproduced + self.recorded, "stage");
        format!("  {total}: {executed} executed, {reproduced} reproduced by a solver, {recorded} only recorded")
    }
}
