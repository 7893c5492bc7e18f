//! What a candidate did to the failure's checks, for a terminal or for JSON.

use serde::Serialize;

use crate::console;
use crate::model::CaseId;
use crate::model::words::{clip, count};

const VALUE_WIDTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Mended,
    Broke,
    StillFailing,
    StillPassing,
}

#[derive(Serialize)]
pub struct Check {
    pub variant: usize,
    /// From 1.
    pub position: usize,
    pub check: String,
    pub change: Change,
    pub actual: String,
    pub expected: String,
    /// Why it fails, where those two do not say.
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct Report {
    id: String,
    pub full_repair: bool,
    variants: usize,
    mended: usize,
    broke: usize,
    still_failing: usize,
    still_passing: usize,
    checks: Vec<Check>,
}

impl Report {
    pub fn new(id: &CaseId, variants: usize, checks: Vec<Check>) -> Self {
        let total = |change| checks.iter().filter(|check| check.change == change).count();
        let (broke, still_failing) = (total(Change::Broke), total(Change::StillFailing));
        Self {
            id: id.to_string(),
            full_repair: broke + still_failing == 0,
            variants,
            mended: total(Change::Mended),
            broke,
            still_failing,
            still_passing: total(Change::StillPassing),
            checks,
        }
    }

    pub fn print(&self) {
        self.print_checks("Now passing", Change::Mended);
        self.print_checks("Newly broken", Change::Broke);
        self.print_checks("Still failing", Change::StillFailing);
        let Self { id, mended, broke, still_failing, .. } = self;
        let verdict = if self.full_repair { "a full repair" } else { "not a full repair" };
        let (checks, variants) =
            (count(self.checks.len(), "check"), count(self.variants, "variant"));
        console::say(format!(
            "{id}: {verdict}. Of {checks} in {variants}: {mended} mended, {broke} broken, {still_failing} still failing"
        ));
    }

    fn print_checks(&self, heading: &str, change: Change) {
        let mut checks = self.checks.iter().filter(|check| check.change == change).peekable();
        if checks.peek().is_some() {
            console::say(format!("{heading}:"));
        }
        for Check { variant, position, check, actual, expected, note, .. } in checks {
            let mut line = format!("  variant {variant}, fixture {position} ({check})");
            if change != Change::Mended {
                let [actual, expected] = [actual, expected].map(|text| clip(text, VALUE_WIDTH));
                line += &format!(": {actual}, expected {expected}");
                line.extend(note.iter().map(|note| format!(". {}", clip(note, VALUE_WIDTH))));
            }
            console::say(line);
        }
    }
}
