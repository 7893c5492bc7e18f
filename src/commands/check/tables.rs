//! Formats one case's tables of results, as text or JSON.

use serde_json::json;

use crate::console::say;
use crate::model::{Evidence, Observation, Run, Stage, WitnessRun};
use crate::verify::first_disagreement;

const LABEL_WIDTH: usize = 40;

/// Prints a stage's table, and another for each witness that disagrees with it.
pub fn print(evidence: &Evidence) {
    let agrees =
        |seen: &&WitnessRun| first_disagreement((*seen).into(), (&evidence.shown).into()).is_none();
    let (agreeing, disagreeing): (Vec<_>, Vec<_>) = evidence.witness_runs().partition(agrees);
    let witnesses: Vec<_> = agreeing.iter().map(|seen| seen.witness.name()).collect();
    let stderr = if disagreeing.is_empty() {
        &evidence.diagnostic_run().stderr
    } else {
        &evidence.run().stderr
    };
    print_run(evidence.stage, evidence.run(), &witnesses.join(", "), stderr);
    for WitnessRun { witness, run } in disagreeing {
        print_run(evidence.stage, run, witness.name(), &run.stderr);
    }
}

fn print_run(stage: Stage, run: &Run, witnesses: &str, stderr: &str) {
    let outcome = run
        .no_table_reason()
        .unwrap_or_else(|| format!("{} of {} passed", run.passed_count(), run.table.len()));
    say(format!("{} ({stage}): {outcome} [{witnesses}]", stage.heading()));

    let longest_label = run.table.iter().map(|row| row.label().chars().count()).max();
    let width = longest_label.unwrap_or(0).min(LABEL_WIDTH);
    for row in run.table.iter() {
        let (label, actual, expected) = (row.label(), row.actual.text(), row.expected.text());
        if row.passed {
            say(format!("  passed  {label:width$}  {actual}"));
        } else {
            say(format!("  FAILED  {label:width$}  {actual}  expected {expected}"));
        }
        if let Some(why) = row.explanation() {
            say(format!("          {why}"));
        }
    }
    for line in stderr.lines() {
        say(format!("  | {line}"));
    }
    say("");
}

/// Returns a stage's table as JSON. Values are in Python's notation: JSON cannot hold them all.
pub fn to_json(evidence: &Evidence) -> serde_json::Value {
    let row = |row: &Observation| {
        json!({
            "check": row.label(),
            "actual": row.actual.text(),
            "expected": row.expected.text(),
            "passed": row.passed,
            "note": row.explanation(),
        })
    };
    json!({
        "stage": evidence.stage,
        "evidence": evidence.witnesses().collect::<Vec<_>>(),
        "exit_code": evidence.run().exit_code,
        "checks": evidence.run().table.iter().map(row).collect::<Vec<_>>(),
    })
}
