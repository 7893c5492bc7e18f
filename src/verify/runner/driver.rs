//! Writes the short programs that run a stage on its fixtures, in a worker or in a bundle.

use std::ops::Range;

use super::PythonCode;
use super::script::argument;
use crate::model::value::repr;
use crate::model::{Fixture, Implementation, RunnerSettings, Value};

/// The scripts that running a stage needs, by module name. A bundle holds them too.
pub const STAGE_SCRIPTS: [(&str, &str); 5] = [
    ("plain", include_str!("plain.py")),
    ("names", include_str!("names.py")),
    ("examples", include_str!("examples.py")),
    ("stage", include_str!("stage.py")),
    ("checks", include_str!("checks.py")),
];
/// The imports that values written by [`argument`] need.
pub(super) const IMPORTS: &str = "from json import loads\n\
    from names import _Decimal, _Doctest, _Fraction, _approx, _datetime, _raises\n";

/// A program that runs one stage on one of several tables.
pub struct Driver {
    pub source: String,
    /// Where the source has the number of the table, which is 1.
    pub table_digits: Range<usize>,
}

/// Returns the program that a worker runs for a stage.
pub fn driver(stage: &Implementation, settings: &RunnerSettings, tables: &[&[Fixture]]) -> Driver {
    let head = format!("{IMPORTS}from checks import run\nN = ");
    let code = repr::source(&PythonCode::like(stage, &stage.source).to_value());
    let file = stage.file_name();
    let rows = |table: &&[Fixture]| table.iter().map(Fixture::to_tuple).collect::<Value>();
    let tables = argument(&tables.iter().map(rows).collect());
    let options = options(settings);
    Driver {
        table_digits: head.len()..head.len() + 1,
        source: format!(
            "{head}1\nraise SystemExit(run({code}, '{file}', {tables}[N - 1], {options}))\n"
        ),
    }
}

/// Returns the program in a bundle that runs the fixtures on any file. `modules` are names.
pub fn bundle_driver(settings: &RunnerSettings, modules: &[&str], fixtures: &[Fixture]) -> String {
    let row = |fixture: &Fixture| format!("    {},\n", repr::source(&fixture.to_tuple()));
    let rows: String = fixtures.iter().map(row).collect();
    let (entry, modules) = (Value::from(settings.entry.clone()), Value::from(modules.to_vec()));
    format!(
        "\"\"\"Runs the fixtures on one file, and prints its table: python3 runner broken.py\"\"\"\n\n\
        import sys\n{IMPORTS}from checks import run_file\n\n\
        fixtures = [\n{rows}]\n\n\
        sys.exit(run_file(sys.argv[1], {entry}, {modules}, fixtures, {}))\n",
        options(settings)
    )
}

/// Writes the last two arguments of `run` in `checks.py`.
fn options(settings: &RunnerSettings) -> String {
    format!("'{}', {}", settings.call.name(), Value::Bool(settings.keeps_input))
}
