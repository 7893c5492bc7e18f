use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Stands in everything of a record that its marker withholds.
pub const SECRET: &str = "zanzibarsecret";
pub const STAGES: [&str; 3] = ["broken", "attempt", "fixed"];

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A program of the published shape, whose `solve` has this body.
pub fn program(body: &str) -> String {
    format!(
        r#"import json
N = 1
def solve(x):
    {body}
fixtures = [[('negative', -2, 2), ('positive', 3, 3), ('zero', 0, 0)], [('far', -70, 70), ('near', 1, 1)]]
observations = [{{"check": label, "actual": solve(args), "expected": expected, "passed": solve(args) == expected}} for label, args, expected in fixtures[N - 1]]
print(json.dumps({{"observations": observations, "passed": all(x["passed"] for x in observations)}}))
raise SystemExit(0 if all(x["passed"] for x in observations) else 1)
"#
    )
}

/// An open case about `abs`, with true recordings.
pub fn record(id: &str, family: &str) -> Value {
    let mut record = json!({
        "id": id, "title": format!("Distance from zero in {family} · case 01"), "category": "Numbers", "family": family,
        "abstract": "Distances come out negative.", "contract": "Return |x| for x<0 & x>=0.", "variant": 1, "checks": 3,
        "root_cause": "The sign is kept.", "failed_approach": "Every sign is flipped.",
        "repair": format!("Drop the sign, {SECRET}."), "harness": { "note": SECRET },
        "provenance": { "python": "3.12.14", "generated_at": "2026-09-29T14:49:31+00:00", "license": "CC0-1.0" },
    });
    let fixed = format!("return abs(x) + 0 * len('{SECRET}')");
    for (stage, body, answers) in [
        ("broken", "return x", [-2, 3, 0]),
        ("attempt", "return -x", [2, -3, 0]),
        ("fixed", &fixed, [2, 3, 0]),
    ] {
        set_source(&mut record, stage, &program(body));
        let rows = [("negative", 2), ("positive", 3), ("zero", 0)].into_iter().zip(answers);
        let rows = rows.map(|((check, expected), actual)| json!({ "check": check, "actual": actual, "expected": expected, "passed": actual == expected }));
        record["verification"][stage] = recording(rows.collect());
    }
    record
}

pub fn gated(id: &str, family: &str) -> Value {
    with(record(id, family), "/member_only", json!({ "stages": ["fixed"] }))
}

/// A file for `content/hidden/`. `rows` is the inside of its list of checks, which starts on line 3.
pub fn hidden_file(rows: &str) -> String {
    format!("format = 'casebook-hidden 1'\nchecks = [\n{rows}\n]\n")
}

pub fn recording(observations: Vec<Value>) -> Value {
    let passed = observations.iter().all(|row| row["passed"] == true);
    let stdout = json!({ "observations": observations, "passed": passed }).to_string();
    json!({ "observations": observations, "passed": passed, "exit_code": i32::from(!passed), "stdout": stdout, "stderr": "" })
}

pub fn set_source(record: &mut Value, stage: &str, source: &str) {
    record["implementations"][stage] = json!({ "source": source, "sha256": sha256(source) });
}

/// The record with the value at a JSON pointer set.
pub fn with(mut record: Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    record.pointer_mut(parent).unwrap()[key] = value.into();
    record
}

pub fn without(mut record: Value, pointers: &[&str]) -> Value {
    for (parent, key) in pointers.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
        record.pointer_mut(parent).unwrap().as_object_mut().unwrap().shift_remove(key);
    }
    record
}

/// A case with no source of its own.
pub fn solver_record(id: &str, solver: &str, fixtures: Value) -> Value {
    json!({
        "id": id, "title": "By a solver", "category": "Solvers", "family": format!("family-{id}"),
        "contract": "See the solver.", "root_cause": "See the solver.", "solver": solver, "fixtures": fixtures,
    })
}

/// A case with no recordings, in which one stage's `solve` has this body.
pub fn unrecorded(id: &str, stage: &str, body: &str) -> Value {
    let mut case = without(record(id, "abs"), &["/verification"]);
    set_source(&mut case, stage, &program(body));
    case
}

/// The record with a repair that is no other's, and holds no [`SECRET`].
pub fn with_own_repair(mut record: Value, word: &str) -> Value {
    set_source(&mut record, "fixed", &program(&format!("return abs(x) + 0 * len('{word}')")));
    without(record, &["/repair", "/harness"])
}
