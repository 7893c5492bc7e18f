//! Reads an authored mechanism's Python files: its stages, and the modules that they import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folder::MechanismFolder;
use crate::load::python::entry::{self, Definition, Function};
use crate::load::python::{self, names};
use crate::load::runner::RESERVED_MODULES;
use crate::model::words::count;
use crate::model::{
    Call, Fixture, Kind, Problem, Problems, Result, RunnerSettings, Stage, Stages, Table, Value,
};
use crate::system::files;

pub struct StageFile {
    pub stage: Stage,
    pub file: PythonFile,
    /// The modules that it imports, directly or through each other, by name.
    pub modules: BTreeMap<String, PythonFile>,
}

pub struct PythonFile {
    pub path: PathBuf,
    pub text: String,
    imports: Vec<String>,
}

/// The settings in `case.md` for how its stages are called.
pub struct CallOptions {
    pub entry: Option<String>,
    pub call: Option<Call>,
    pub keeps_input: bool,
}

impl PythonFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let imports =
            python::with_valid_module(&text, |module| Ok(names::imported_modules(module)));
        Ok(Self {
            imports: imports.map_err(|problem| problem.file(path))?,
            path: path.into(),
            text,
        })
    }

    /// Reads the modules that it imports, directly or not. `find` gives the path of a module's file.
    pub fn modules(
        &self,
        find: impl Fn(&str) -> Option<PathBuf>,
    ) -> Result<BTreeMap<String, Self>> {
        let (mut modules, mut wanted) = (BTreeMap::new(), self.imports.clone());
        while let Some(name) = wanted.pop() {
            if let Some(path) = find(&name).filter(|_| !modules.contains_key(&name)) {
                let module = Self::read(&path)?;
                wanted.extend(module.imports.clone());
                modules.insert(name, module);
            }
        }
        Ok(modules)
    }

    pub fn definition(&self, entry: &str) -> Definition {
        let found = python::with_valid_module(&self.text, |module| Ok(entry::find(module, entry)));
        found.unwrap_or(Definition::Unknown)
    }
}

/// Reads every stage that the folder has. Only the failure is required.
pub fn read(folder: &MechanismFolder) -> Result<Stages<StageFile>, Problems> {
    let read = |stage| {
        let is_there = folder.stage_file(stage).exists();
        is_there.then(|| StageFile::read(stage, folder).map_err(|problem| problem.stage(stage)))
    };
    let missing = || {
        Err(Problem::error(Kind::Shape, "this stage's file is missing")
            .file(folder.stage_file(Stage::Broken))
            .stage(Stage::Broken)
            .remedy("put the faulty code in it, or name a `solver` in case.md"))
    };
    let broken = read(Stage::Broken).unwrap_or_else(missing);
    Ok(Stages { broken, attempt: read(Stage::Attempt), fixed: read(Stage::Fixed) }.transpose()?)
}

impl StageFile {
    fn read(stage: Stage, folder: &MechanismFolder) -> Result<Self> {
        let file = PythonFile::read(&folder.stage_file(stage))?;
        let find = |name: &str| {
            folder
                .module_files()
                .find(|path| path.file_stem().is_some_and(|stem| stem == name))
                .cloned()
        };
        let modules = file.modules(find)?;
        for importer in modules.values().chain([&file]) {
            let is_reserved =
                |name: &&String| RESERVED_MODULES.contains(&name.to_lowercase().as_str());
            if let Some(name) = importer.imports.iter().find(is_reserved) {
                let message =
                    format!("it imports `{name}`, and Casebook keeps that name for itself");
                return Err(Problem::error(Kind::Shape, message).file(&importer.path).remedy(
                    "move the shared code into a module with another name, such as helpers.py",
                ));
            }
        }
        Ok(Self { stage, file, modules })
    }

    /// Returns the stage as a record's `implementations` has it.
    pub fn to_value(&self) -> Value {
        let stage = Value::dict([("source", self.file.text.as_str().into())]);
        if self.modules.is_empty() {
            return stage;
        }
        let pair = |(name, module): (&String, &PythonFile)| {
            (format!("{name}.py").into(), module.text.as_str().into())
        };
        stage.with("modules", Value::Dict(self.modules.iter().map(pair).collect()))
    }

    /// Finds the entry's function and its file. Returns `None` if only running the code could tell.
    fn function(&self, entry: &str) -> Result<Option<(Function, &PythonFile)>> {
        let (mut file, mut definition) = (&self.file, self.file.definition(entry));
        // Modules may import a name from each other in a circle.
        for _ in 0..self.modules.len() {
            let Definition::Imported { module, entry } = &definition else { break };
            let Some(imported) = self.modules.get(module) else { break };
            (file, definition) = (imported, imported.definition(entry));
        }
        match definition {
            Definition::Function(function) => Ok(Some((function, file))),
            Definition::Imported { .. } | Definition::Class(_) | Definition::Unknown => Ok(None),
            Definition::Missing => {
                let name = entry::top_level_name(entry);
                Err(Problem::error(Kind::Shape, format!("it does not define `{name}`"))
                    .file(&file.path)
                    .stage(self.stage)
                    .remedy(format!("add `def {name}(…)` at the top level, or name your function in case.md: entry = \"its_name\"")))
            }
        }
    }
}

/// Works out how the runner is to call the stages, and fails if one cannot be called in that way.
pub fn runner_settings(
    stages: &Stages<StageFile>,
    tables: &[Table],
    options: &CallOptions,
) -> Result<RunnerSettings, Problems> {
    let all = tables.iter().flat_map(|table| table.iter());
    let calls: Vec<_> = all.filter(|fixture| !fixture.is_doctest()).collect();
    let default = (!calls.is_empty()).then_some(RunnerSettings::DEFAULT_ENTRY);
    let (mut call, keeps_input) = (options.call.unwrap_or(Call::Whole), options.keeps_input);
    let Some(entry) = options.entry.as_deref().or(default) else {
        return Ok(RunnerSettings { entry: None, call, keeps_input });
    };
    let functions = stages.map(|stage| stage.function(entry)).transpose()?;
    let spreads =
        functions.iter().flatten().any(|(function, _)| function.takes_several_arguments());
    if options.call.is_none() && spreads {
        call = Call::Spread;
    }
    let mut problems = Problems::default();
    for (stage, found) in stages.iter().zip(functions.iter()) {
        let Some((function, file)) = found else { continue };
        if let Some(given) = unfit_argument_count(function, call, &calls) {
            let message =
                format!("this `{entry}` cannot be called with {}", count(given, "argument"));
            problems.push(Problem::error(Kind::NotReached, message)
                .at(file.text.as_bytes(), function.offset)
                .file(&file.path)
                .stage(stage.stage)
                .remedy("all stages are called alike: give them the same parameters, or set `call` in case.md"));
        }
    }
    problems.or(RunnerSettings { entry: Some(entry.into()), call, keeps_input })
}

/// Returns the first fixture's number of arguments if no fixture fits the function's parameters.
/// The stage would then fail for that, and not for its bug.
fn unfit_argument_count(function: &Function, call: Call, fixtures: &[&Fixture]) -> Option<usize> {
    let arguments = |fixture: &&Fixture| match call {
        Call::Spread => fixture.input.items().map(<[Value]>::len),
        Call::Whole => Some(1),
        Call::Keywords | Call::Mixed => None,
    };
    let fits = |fixture| arguments(fixture).is_none_or(|given| function.arity.contains(&given));
    arguments(fixtures.first()?).filter(|_| !function.is_decorated && !fixtures.iter().any(fits))
}
