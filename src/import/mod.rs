//! Turns a real bug, its fix and its tests into the files of an authored mechanism.
//!
//! ```text
//! files, or a commit (cut) ──> Bug ──> capture (the tests' calls) ──> table ──> folder
//! ```

mod capture;
mod cut;
mod folder;
mod origin;
mod repository;
mod table;

pub use folder::files;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::console::notice;
use crate::load::authored::{PythonFile, examples};
use crate::load::python::entry::{self, Definition};
use crate::model::{Kind, Problem, Problems, Result, Stage, Stages};
use crate::system::files;
use crate::verify::python::Python;
use capture::Tests;
use origin::Origin;
use table::{ChosenTable, NoTable};

/// A bug's code, and where it came from.
pub struct Bug {
    entry: String,
    stages: Stages<String>,
    /// The source of each module that a stage imports, by name.
    modules: BTreeMap<String, String>,
    /// The names by which examples may import the code that the stages hold.
    own_modules: Vec<String>,
    /// What the repair says about the entry.
    definition: Definition,
    tests: Tests,
    pub origin: Origin,
}

/// What a new mechanism's stages are run on.
pub struct Checks {
    pub table: Option<ChosenTable>,
    /// The text of `examples.txt`.
    pub examples: Option<String>,
}

impl Bug {
    /// Reads each stage's file as it is, with the modules that it imports from its own folder.
    pub fn from_files(paths: &Stages<PathBuf>, entry: &str) -> Result<Self, Problems> {
        require_well_formed(entry)?;
        let stages = paths.map(|path| PythonFile::read(path)).transpose()?;
        let mut modules = BTreeMap::new();
        for stage in stages.iter() {
            if matches!(stage.definition(entry), Definition::Missing) {
                return Err(no_such_entry(entry).file(&stage.path).into());
            }
            let beside = |name: &str| {
                Some(stage.path.with_file_name(format!("{name}.py"))).filter(|path| path.is_file())
            };
            for (name, module) in stage.modules(beside)? {
                if *modules.entry(name).or_insert(module.text.clone()) != module.text {
                    let message = "another stage has a different module of this name, and a case can hold only one";
                    let remedy = "import the commit with --repo, which puts all that the entry needs in one file";
                    return Err(Problem::error(Kind::Usage, message)
                        .file(&module.path)
                        .remedy(remedy)
                        .into());
                }
            }
        }
        let repair = stages.get(Stage::Fixed).unwrap_or(&stages.broken);
        Ok(Self {
            entry: entry.into(),
            own_modules: paths
                .iter()
                .filter_map(|path| Some(path.file_stem()?.to_str()?.into()))
                .collect(),
            definition: repair.definition(entry),
            tests: Tests::of_files(&repair.path, &stages.broken.path),
            origin: Origin::of_file(&repair.path)?,
            stages: stages.map(|stage| stage.text.clone()),
            modules,
        })
    }

    /// Returns how many lines the repair has.
    pub fn line_count(&self) -> usize {
        self.stages.fixed.as_ref().map_or(0, |source| source.lines().count())
    }

    fn docstring(&self) -> Option<&str> {
        match &self.definition {
            Definition::Function(function) => function.docstring.as_deref(),
            Definition::Class(docstring) => docstring.as_deref(),
            Definition::Imported { .. } | Definition::Unknown | Definition::Missing => None,
        }
    }

    /// Returns the docstring from its first example on, if it has an example with an output.
    fn docstring_examples(&self) -> Option<String> {
        let docstring = self.docstring()?;
        examples::parse(docstring).ok().filter(|found| !found.with_output.is_empty())?;
        let lines = docstring.lines().skip_while(|line| !line.trim_start().starts_with(">>>"));
        let indent =
            lines.clone().next().map(|first| &first[..first.len() - first.trim_start().len()])?;
        let lines: Vec<_> = lines.map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        Some(format!("{}\n", lines.join("\n").trim_end()))
    }
}

impl Checks {
    /// The examples run among a stage's own names, so their imports of its code are taken out.
    fn new(bug: &Bug, table: Option<ChosenTable>, examples: Option<String>) -> Self {
        let imports_own_code = |line: &&str| {
            let words: Vec<_> = line.split_whitespace().collect();
            let [">>>", "from" | "import", module, ..] = words[..] else { return false };
            bug.own_modules.iter().any(|own| own == entry::top_level_name(module))
        };
        let without_imports = |text: String| {
            text.split_inclusive('\n').filter(|line| !imports_own_code(line)).collect()
        };
        Self { table, examples: examples.map(without_imports) }
    }

    /// Runs the tests, and chooses among their calls. `examples` are doctests that the user gave.
    pub fn find(
        bug: &Bug,
        command: &[OsString],
        examples: Option<String>,
        python: &Python,
        temp: &Path,
    ) -> Result<Self, Problems> {
        let examples = match (command, examples) {
            ([], Some(examples)) => return Ok(Self::new(bug, None, Some(examples))),
            ([], None) => Some(bug.docstring_examples().ok_or_else(|| no_tests(&bug.entry))?),
            (_, given) => given,
        };
        let table = match bug.definition {
            Definition::Class(_) => Err(NoTable::EntryIsClass),
            _ => table::choose(bug, &capture::calls(bug, command, python, temp)?, python)?,
        };
        match (table, examples) {
            // The docstring's examples have become the table.
            (Ok(table), _) if command.is_empty() => Ok(Self::new(bug, Some(table), None)),
            (Ok(table), examples) => Ok(Self::new(bug, Some(table), examples)),
            (Err(_), Some(examples)) => Ok(Self::new(bug, None, Some(examples))),
            (Err(cause), None) => {
                cause
                    .left_out()
                    .describe()
                    .iter()
                    .for_each(|why| notice(format!("left out {why}")));
                Err(cause.problem(&bug.entry).into())
            }
        }
    }
}

/// Reads a file of doctest examples, and checks that it has some.
pub fn read_examples(path: &Path) -> Result<String> {
    examples::read(path).and_then(|_| files::read_text(path))
}

fn require_well_formed(entry: &str) -> Result<()> {
    if entry::is_well_formed(entry) {
        return Ok(());
    }
    Err(Problem::error(Kind::Usage, format!("--entry `{entry}` is not a function's name"))
        .remedy("write FUNCTION or Class.method, and with --repo put `FILE:` in front"))
}

fn no_such_entry(entry: &str) -> Problem {
    Problem::error(Kind::Usage, format!("it does not define `{}`", entry::top_level_name(entry)))
        .remedy("give --entry a function at the top level of the file, or Class.method")
}

fn no_tests(entry: &str) -> Problem {
    Problem::error(
        Kind::Usage,
        format!("there is no test command, and the docstring of `{entry}` has no examples"),
    )
    .remedy("end the line with `-- pytest` or the like, or give --examples a file of doctests")
}
