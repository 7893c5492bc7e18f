//! The programs that a `runs.json` of format 1 was recorded from. Its runs are filed under their
//! digests, so not a byte of them may change.

use super::program::{self, StageFile};
use crate::model::Table;
use crate::model::value::repr;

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

/// Returns the text after the `N` line in a stage's programs. `tables` are in format 1's dialect.
pub fn checks(file: &StageFile, tables: &[Table]) -> String {
    let harness =
        HARNESS.replace("ARGUMENTS", if file.takes_several_arguments() { "*args" } else { "args" });
    format!("fixtures = {}\n{harness}", repr::source(&program::literal(tables)))
}
