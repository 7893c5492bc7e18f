//! An authored stage, which defines just `solve`, wrapped into a program of the published shape.

use std::path::Path;

use ruff_python_ast::Stmt;

use crate::files;
use crate::load::fixtures::Table;
use crate::load::literal;
use crate::problem::{Problem, Result};
use crate::value::{Value, repr};

/// Saved runs are bound to the digest of the whole program, so changing a byte here makes every
/// user's `runs.json` stale. The table names only an exception's type, since messages differ
/// between Python versions.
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

pub struct StageFile {
    text: String,
    /// Whether `solve` takes an input's items as separate arguments.
    spreads: bool,
}

impl StageFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let parameters = literal::with_module(&text, |parsed| {
            literal::syntax_error(parsed, &text)?;
            let solve = parsed
                .syntax()
                .body
                .iter()
                .filter_map(Stmt::as_function_def_stmt)
                .rfind(|function| &function.name == "solve");
            let parameters = &solve
                .ok_or_else(|| {
                    Problem::new("it does not define `solve`")
                        .remedy("add `def solve(…)` at the top level")
                })?
                .parameters;
            Ok(parameters.posonlyargs.len()
                + parameters.args.len()
                + 2 * usize::from(parameters.vararg.is_some()))
        });
        let spreads = parameters.map_err(|problem: Problem| problem.file(path))? > 1;
        // Blank lines at the end come and go with the editor, and must not change the digest.
        Ok(Self { text: text.trim_end().to_owned(), spreads })
    }

    /// The author's text comes first, so that a traceback's line numbers are those of the file.
    pub fn program(&self, variant: usize, literal: &str) -> String {
        let harness = HARNESS.replace("ARGUMENTS", if self.spreads { "*args" } else { "args" });
        format!("{}\n\n\nN = {variant}\nfixtures = {literal}\n{harness}", self.text)
    }
}

/// Every variant's fixtures, on one line.
pub fn literal(tables: &[Table]) -> String {
    let rows = |table: &Table| -> Value {
        table
            .iter()
            .map(|row| {
                Value::Tuple([&row.label, &row.input, &row.expected].map(Value::clone).into())
            })
            .collect()
    };
    repr::source(&tables.iter().map(rows).collect())
}
