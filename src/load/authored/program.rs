//! Wraps an authored stage, which defines just `solve`, into a program of the published shape.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ruff_python_ast::{ModModule, Stmt};
use ruff_text_size::Ranged;

use crate::load::python;
use crate::load::python::harness::Harness;
use crate::model::words::count;
use crate::model::{Call, Fixture, Kind, Problem, Problems, Result, Stage, Stages, Table, Value};
use crate::system::files;

pub struct StageFile {
    pub stage: Stage,
    path: PathBuf,
    text: String,
    signature: Signature,
}

struct Signature {
    /// How many positional arguments `solve` takes.
    arity: RangeInclusive<usize>,
    /// Whether `arity` can be trusted. It cannot if `solve` is decorated, or is not a plain `def`.
    is_certain: bool,
    offset: usize,
}

impl StageFile {
    pub fn read(stage: Stage, path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let signature = python::with_valid_module(&text, |module| solve_signature(module, &text))
            .map_err(|problem| problem.file(path).stage(stage))?;
        // Blank lines at the end come and go with the editor, and must not change the digest.
        Ok(Self { stage, path: path.into(), text: text.trim_end().to_owned(), signature })
    }

    /// Tells whether this `solve` takes an input's items as separate arguments.
    pub fn takes_several_arguments(&self) -> bool {
        *self.signature.arity.start() > 1 || *self.signature.arity.end() == usize::MAX
    }

    /// Returns the whole program for one variant. The author's text comes first, so that a
    /// traceback's line numbers are those of the file.
    pub fn program(&self, variant: usize, checks: &str) -> String {
        format!("{}\n\n\nN = {variant}\n{checks}", self.text)
    }

    /// Fails if no fixture's input fits `solve`'s parameters, since the stage would then fail for
    /// that and not for its bug.
    fn refuse_unless_callable(&self, call: Call, tables: &[Table]) -> Result<()> {
        let arguments = |fixture: &Fixture| match call {
            Call::Spread => fixture.input.items().map(<[Value]>::len),
            Call::Whole | Call::Keywords => Some(1),
        };
        let mut fixtures = tables.iter().flat_map(|table| table.iter());
        let first = fixtures.clone().next().and_then(arguments);
        let fits =
            |fixture| arguments(fixture).is_none_or(|given| self.signature.arity.contains(&given));
        if !self.signature.is_certain || fixtures.any(fits) {
            return Ok(());
        }
        let given = count(first.unwrap_or(1), "argument");
        Err(Problem::error(Kind::NotReached, format!("this `solve` cannot be called with {given}"))
            .at(self.text.as_bytes(), self.signature.offset)
            .file(&self.path)
            .stage(self.stage)
            .remedy("all three stages are called alike: give them the same parameters, or set `call` in case.md"))
    }
}

/// The settings in `case.md` for how its stages are called.
pub struct CallOptions {
    pub call: Option<Call>,
    pub keeps_input: bool,
}

/// Returns the text that follows the `N` line in each of a mechanism's programs.
pub fn checks(
    stages: &Stages<StageFile>,
    tables: &[Table],
    call_options: &CallOptions,
) -> Result<String, Problems> {
    let spreads = stages.iter().any(StageFile::takes_several_arguments);
    let call = call_options.call.unwrap_or(if spreads { Call::Spread } else { Call::Whole });
    stages.map(|file| file.refuse_unless_callable(call, tables)).transpose()?;

    Ok(Harness { call, keeps_input: call_options.keeps_input }.text(&literal(tables)))
}

/// Returns every variant's fixtures as the value of a `fixtures` literal.
pub fn literal(tables: &[Table]) -> Value {
    let row = |row: &Fixture| {
        Value::Tuple([&row.label, &row.input, &row.expected].map(Value::clone).into())
    };
    tables.iter().map(|table| table.iter().map(row).collect::<Value>()).collect()
}

/// Checks that a stage's file can be wrapped, and returns the signature of its `solve`.
fn solve_signature(module: &ModModule, text: &str) -> Result<Signature> {
    for name in ["N", "fixtures"] {
        if let Some(value) = python::assigned(module, name) {
            let message =
                format!("`{name}` is set by the program that Casebook wraps around this file");
            let problem =
                Problem::error(Kind::Shape, message).at(text.as_bytes(), value.start().into());
            return Err(problem.remedy("use another name"));
        }
    }
    let mut functions = module.body.iter().filter_map(Stmt::as_function_def_stmt);
    let Some(solve) = functions.rfind(|function| &function.name == "solve") else {
        // It may be assigned, imported, or defined under an `if`.
        python::require_solve(module)?;
        return Ok(Signature { arity: 1..=1, is_certain: false, offset: 0 });
    };
    let parameters = &solve.parameters;
    let positional = || parameters.posonlyargs.iter().chain(&parameters.args);
    let fewest = positional().filter(|parameter| parameter.default.is_none()).count();
    let most = if parameters.vararg.is_some() { usize::MAX } else { positional().count() };
    Ok(Signature {
        arity: fewest..=most,
        is_certain: solve.decorator_list.is_empty(),
        offset: solve.name.start().into(),
    })
}
