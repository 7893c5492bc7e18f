//! An authored stage, which defines just `solve`, wrapped into a program of the published shape.

use std::path::Path;

use ruff_python_ast::{ModModule, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;

use crate::load::python;
use crate::model::value::repr;
use crate::model::{Call, Kind, Problem, Result, Stage, Table, Value};
use crate::system::files;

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
    pub stage: Stage,
    text: String,
    call: Call,
}

impl StageFile {
    pub fn read(stage: Stage, path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let call = python::with_module(&text, |parsed| inspect(parsed, &text))
            .map_err(|problem| problem.file(path).stage(stage))?;
        // Blank lines at the end come and go with the editor, and must not change the digest.
        Ok(Self { stage, text: text.trim_end().to_owned(), call })
    }

    /// The author's text comes first, so that a traceback's line numbers are those of the file.
    pub fn program(&self, variant: usize, literal: &str) -> String {
        let arguments = match self.call {
            Call::Whole => "args",
            Call::Spread => "*args",
        };
        let harness = HARNESS.replace("ARGUMENTS", arguments);
        format!("{}\n\n\nN = {variant}\nfixtures = {literal}\n{harness}", self.text)
    }
}

/// Checks that the file can be wrapped, and tells how its `solve` takes an input.
fn inspect(parsed: &Parsed<ModModule>, text: &str) -> Result<Call> {
    python::check_syntax(parsed, text)?;
    let module = parsed.syntax();
    if let Some((name, value)) =
        ["N", "fixtures"].into_iter().find_map(|name| Some((name, python::assigned(module, name)?)))
    {
        let problem = Problem::error(
            Kind::Shape,
            format!("`{name}` is set by the program that Casebook wraps around this file"),
        );
        return Err(problem.at(text.as_bytes(), value.start().into()).remedy("use another name"));
    }
    let solve = module
        .body
        .iter()
        .filter_map(Stmt::as_function_def_stmt)
        .rfind(|function| &function.name == "solve");
    let missing = || {
        Problem::error(Kind::Shape, "it does not define `solve`")
            .remedy("add `def solve(…)` at the top level")
    };
    let parameters = &solve.ok_or_else(missing)?.parameters;
    let required = parameters
        .posonlyargs
        .iter()
        .chain(&parameters.args)
        .filter(|parameter| parameter.default.is_none());
    let takes_several = required.count() > 1 || parameters.vararg.is_some();
    Ok(if takes_several { Call::Spread } else { Call::Whole })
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
