//! An authored mechanism: a folder with `case.md` and `fixtures.py`, which yields a record per variant.
//! Its stages are a solver's, or `broken.py`, `attempt.py` and `fixed.py` beside those two.

pub mod example;
mod fields;
mod format1;
mod locate;
mod marker_warnings;
mod program;
pub mod runs;

pub use locate::locate;
pub use marker_warnings::marker_warnings;

use std::path::{Path, PathBuf};

use super::front_matter::FrontMatter;
use super::markdown::Uncommented;
use super::python;
use super::python::literal::{self, Dialect};
use super::{ReadFailure, case, fixtures};
use crate::model::{
    Case, CaseId, FaultyPart, Fixture, Kind, Problem, Problems, Result, Stage, Stages, Table, Value,
};
use crate::system::files;
use fields::Fields;
use program::{CallOptions, StageFile};
use runs::SavedRuns;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
/// The most variants in one folder. Each program holds the fixtures of all of them.
pub const VARIANT_LIMIT: usize = 50;

/// Reads a mechanism's folder, and returns one record per variant.
pub fn records(case_file: &Path) -> Result<Vec<Value>, ReadFailure> {
    records_with(case_file, runs::read)
}

/// Loads a mechanism's cases as if no run had been saved.
pub fn unrecorded_cases(case_file: &Path) -> Result<Vec<Case>, Problems> {
    let records = records_with(case_file, |_| Ok(SavedRuns::default()));
    let records = records.map_err(|failure| failure.problems)?;
    let mut outliner = python::Outliner::default();
    records.into_iter().map(|record| case::case(record, &mut outliner)).collect()
}

type RunsReader = fn(&Path) -> Result<SavedRuns>;

fn records_with(case_file: &Path, read_runs: RunsReader) -> Result<Vec<Value>, ReadFailure> {
    if !case_file.exists() {
        return Err(missing_case_file(case_file).into());
    }
    let text = files::read_text(case_file)?;
    let (fields, body_start) = read_fields(&text).map_err(|problem| problem.file(case_file))?;
    let folder = MechanismFolder::containing(case_file);
    let call_options = fields.call_options();
    // A page hides a comment, so the record beside it must not publish one.
    let notes = Uncommented::new(&text[body_start..]).text;
    let shared = fields.record(&folder.name(), notes.trim());
    variants(&folder, &shared, &call_options, read_runs).map_err(|problems| ReadFailure {
        problems: problems.map(|problem| locate(problem, case_file)),
        partial_record: Some(shared),
    })
}

/// Parses the front matter of `case.md`, and returns it with the offset where the notes start.
fn read_fields(text: &str) -> Result<(Fields, usize)> {
    let Some(front_matter) = FrontMatter::find(text)? else {
        return Err(Problem::error(Kind::Shape, "there is no front matter, or it is never closed")
            .at(text.as_bytes(), 0)
            .remedy("open the file with its fields, as TOML between two +++ lines or YAML between two --- lines"));
    };
    Ok((front_matter.parse()?, front_matter.body_start))
}

pub fn missing_case_file(case_file: &Path) -> Problem {
    Problem::error(Kind::Shape, format!("this mechanism's {CASE_FILE} is missing"))
        .file(case_file)
        .remedy("restore it, or move the folder out of the site; `casebook new` writes one to copy")
}

/// Makes each variant's record from the `shared` fields and the folder's other files.
fn variants(
    folder: &MechanismFolder,
    shared: &Value,
    call_options: &CallOptions,
    read_runs: RunsReader,
) -> Result<Vec<Value>, Problems> {
    let in_id = |problem: Problem| problem.about(FaultyPart::Field("id"));
    let first_id = CaseId::parse(shared.text("id").unwrap_or_default().trim()).map_err(in_id)?;
    let title = shared.text("title").unwrap_or_default();
    if title.is_empty() {
        return Err(case::empty_field("title").into());
    }
    let fixtures_file = folder.file(FIXTURES_FILE);
    let tables = read_fixtures(&fixtures_file, Dialect::Current)
        .map_err(|problem| problem.file(&fixtures_file))?;
    let stage_files = stage_files(folder, shared)?;
    let saved = read_runs(&folder.file(runs::FILE))?;
    let mut records = Vec::new();
    for (variant, table) in (1usize..).zip(&tables) {
        let record = shared
            .with("id", first_id.after(variant - 1).map_err(in_id)?.as_str())
            .with("title", format!("{title} · case {variant:02}"))
            .with("variant", variant)
            .with("checks", table.len());
        records.push(match stage_files {
            Some(_) => record,
            None => record.with("fixtures", table.iter().map(Fixture::to_value).collect::<Value>()),
        });
    }
    let Some(stage_files) = stage_files else { return Ok(records) };

    let checks = match format_1_checks(&stage_files, &fixtures_file, call_options, &saved) {
        Some(checks) => checks,
        None => {
            let checks = program::checks(&stage_files, &tables, call_options)?;
            stage_files.map(|_| checks.clone())
        }
    };
    for (variant, record) in (1..).zip(&mut records) {
        let (mut sources, mut runs) = (Vec::new(), Vec::new());
        for (file, checks) in stage_files.iter().zip(checks.iter()) {
            let (stage, source) = (file.stage.name(), file.program(variant, checks));
            runs.extend(saved.for_program(&source).map(|run| (stage, run.clone())));
            sources.push((stage, Value::dict([("source", source.into())])));
        }
        *record = record
            .with("implementations", Value::dict(sources))
            .with("verification", Value::dict(runs));
    }
    Ok(records)
}

/// Returns each stage's checks in format 1, if the saved runs are in that format and still match.
fn format_1_checks(
    stage_files: &Stages<StageFile>,
    fixtures_file: &Path,
    call_options: &CallOptions,
    saved: &SavedRuns,
) -> Option<Stages<String>> {
    if !saved.is_format_1 || call_options.keeps_input || call_options.call.is_some() {
        return None;
    }
    let tables = read_fixtures(fixtures_file, Dialect::Format1).ok()?;
    let checks = stage_files.map(|file| format1::checks(file, &tables));
    let is_saved = |(file, checks): (&StageFile, &String)| {
        saved.for_program(&file.program(1, checks)).is_some()
    };
    let fits = stage_files.iter().zip(checks.iter()).all(is_saved);
    fits.then_some(checks)
}

/// Reads the stages' files. Returns `None` for a mechanism that leaves its stages to a solver.
fn stage_files(
    folder: &MechanismFolder,
    shared: &Value,
) -> Result<Option<Stages<StageFile>>, Problems> {
    let path = |stage| folder.stage_file(stage);
    let has_solver = shared.get("solver").is_some() || case::solver_for(shared).is_some();
    if has_solver && Stage::ALL.into_iter().all(|stage| !path(stage).exists()) {
        return Ok(None);
    }
    let optional = |stage| path(stage).exists().then(|| StageFile::read(stage, &path(stage)));
    let missing = |stage| {
        Problem::error(Kind::Shape, "this stage's file is missing")
            .file(path(stage))
            .stage(stage)
            .remedy("define `solve` in it, or name a `solver` in case.md")
    };
    let required = |stage| optional(stage).unwrap_or_else(|| Err(missing(stage)));
    let (broken, attempt) = (required(Stage::Broken), required(Stage::Attempt));
    Ok(Some(Stages { broken, attempt, fixed: optional(Stage::Fixed) }.transpose()?))
}

fn read_fixtures(path: &Path, dialect: Dialect) -> Result<Vec<Table>> {
    let error = |message| Problem::error(Kind::Shape, message).remedy(fixtures::LITERAL_REMEDY);
    if !path.exists() {
        return Err(error("the fixtures file is missing"));
    }
    let source = files::read_text(path)?;
    let tables = python::with_valid_module(&source, |module| {
        let expression = python::assigned(module, "fixtures")
            .ok_or_else(|| error("`fixtures` must be assigned exactly once"))?;
        fixtures::tables(&literal::value_in(dialect, expression, &source)?)
    })?;
    if tables.len() > VARIANT_LIMIT {
        let message =
            format!("there are {} variants, past the limit of {VARIANT_LIMIT}", tables.len());
        return Err(Problem::error(Kind::Limit, message)
            .remedy("a variant is a whole list of fixtures; five is usual"));
    }
    for (variant, table) in tables.iter().enumerate() {
        if let Some(at) = table.iter().position(fixtures::misplaces_an_expectation) {
            let label = &table[at].label;
            let message = format!("the fixture {label} has `approx` or `raises` out of place");
            return Err(Problem::error(Kind::Shape, message)
                .remedy(fixtures::MISPLACED_EXPECTATION_REMEDY)
                .about(FaultyPart::Fixture { variant, at }));
        }
    }
    Ok(tables)
}

/// An authored mechanism's folder. Its files are found in any letter case.
pub struct MechanismFolder {
    path: PathBuf,
    files: Vec<PathBuf>,
}

impl MechanismFolder {
    /// Lists the folder that contains `file`.
    pub fn containing(file: &Path) -> Self {
        let path = file.parent().unwrap_or(file).to_owned();
        let entries = std::fs::read_dir(Path::new(".").join(&path)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| path.join(entry.file_name())).collect();
        files.sort();
        Self { path, files }
    }

    fn name(&self) -> String {
        let path = files::resolve(&Path::new(".").join(&self.path));
        path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Tells whether the folder has a `case.md` or a `fixtures.py`.
    pub fn is_mechanism(&self) -> bool {
        [CASE_FILE, FIXTURES_FILE].iter().any(|name| self.file(name).exists())
    }

    /// Tells whether the folder has a `fixtures.py` but no `case.md`.
    pub fn lacks_case_file(&self) -> bool {
        self.case_file().is_none() && self.file(FIXTURES_FILE).exists()
    }

    /// Returns the path of the folder's `case.md`, if it has one.
    pub fn case_file(&self) -> Option<PathBuf> {
        Some(self.file(CASE_FILE)).filter(|path| path.exists())
    }

    /// Returns the files that a mechanism can be made from.
    pub fn into_input_files(mut self) -> Vec<PathBuf> {
        self.files.retain(|file| {
            files::has_extension(file, "py")
                || [CASE_FILE, runs::FILE].iter().any(|name| files::is_named(file, name))
        });
        self.files
    }

    /// Returns the path of the file called `name` in any letter case, whether or not it exists.
    pub fn file(&self, name: &str) -> PathBuf {
        let found = self.files.iter().rfind(|file| files::is_named(file, name));
        found.cloned().unwrap_or_else(|| self.path.join(name))
    }

    fn stage_file(&self, stage: Stage) -> PathBuf {
        self.file(&format!("{stage}.py"))
    }
}
