//! One case's tables, for a terminal or for JSON.

use serde_json::json;

use crate::console;
use crate::verify::{Evidence, Observation, Witness};

pub fn print(evidence: &Evidence) {
    let run = evidence.run();
    let witnesses: Vec<_> = evidence.witnesses().map(|(witness, _)| witness.name()).collect();
    let outcome = run
        .mishap()
        .map_or_else(|| format!("{} of {} passed", run.passes(), run.table.len()), str::to_owned);
    console::say(format!(
        "{} ({}): {outcome} [{}]",
        evidence.stage.heading(),
        evidence.stage.name(),
        witnesses.join(", ")
    ));
    let width = run.table.iter().map(|row| row.label().chars().count()).max().unwrap_or(0).min(40);
    for row in &run.table {
        let (outcome, expected) = if row.passed {
            ("passed", String::new())
        } else {
            ("FAILED", format!("  expected {}", row.expected))
        };
        console::say(format!("  {outcome}  {:width$}  {}{expected}", row.label(), row.actual));
    }
    evidence
        .of(Witness::Program)
        .unwrap_or(run)
        .stderr
        .lines()
        .for_each(|line| console::say(format!("  | {line}")));
    console::say("");
}

/// Values are in Python's notation, since strict JSON cannot hold them all.
pub fn to_json(evidence: &Evidence) -> serde_json::Value {
    let row = |row: &Observation| json!({ "check": row.label(), "actual": row.actual.to_string(), "expected": row.expected.to_string(), "passed": row.passed });
    json!({
        "stage": evidence.stage,
        "evidence": evidence.witnesses().map(|(witness, _)| witness).collect::<Vec<_>>(),
        "exit_code": evidence.run().exit_code,
        "checks": evidence.run().table.iter().map(row).collect::<Vec<_>>(),
    })
}
