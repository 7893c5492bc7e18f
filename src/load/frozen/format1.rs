//! The checks that format 1 pasted into a stage.

use crate::model::value::repr;
use crate::model::{Call, Value};

const HARNESS: &str = r#"

def _run_fixtures():
    import json, traceback
    observations = []
    for label, args, expected in fixtures[N - 1]:
        try:
            actual = solve(ARGUMENTS)
            passed = bool(actual == expected)
            actual = json.loads(json.dumps(actual, default=repr))
        except (Exception, SystemExit) as error:
            traceback.print_exception(type(error), error, error.__traceback__.tb_next)
            actual, passed = "raised " + type(error).__name__, False
        observations.append({"check": label, "actual": actual, "expected": expected, "passed": passed})
    passed = all(row["passed"] for row in observations)
    print("\n" + json.dumps({"observations": observations, "passed": passed}))
    return 0 if passed else 1


raise SystemExit(_run_fixtures())
"#;

pub fn checks(fixtures: &Value, call: Call) -> String {
    let arguments = if call == Call::Spread { "*args" } else { "args" };
    format!("fixtures = {}\n{}", repr::source(fixtures), HARNESS.replace("ARGUMENTS", arguments))
}
