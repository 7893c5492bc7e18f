//! An authored mechanism: a folder with `case.md` and `fixtures.py`, which yields a record per variant.
//! Its stages are a solver's, or `broken.py`, `attempt.py` and `fixed.py` beside those two.

pub mod example;
mod fields;
mod format1;
mod locate;
mod program;
pub mod runs;
mod slips;

pub use locate::locate;
pub use slips::marker_slips;

use std::path::{Path, PathBuf};

use super::front_matter::FrontMatter;
use super::markdown::Uncommented;
use super::python;
use super::python::literal::{self, Dialect};
use super::{Unread, case, fixtures};
use crate::model::{
    Case, CaseId, Fixture, Kind, Part, Problem, Problems, Result, Stage, Stages, Table, Value,
};
use crate::system::files;
use fields::Fields;
use program::{Manner, StageFile};
use runs::SavedRuns;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
/// The most variants in one folder. Each program holds the fixtures of all of them.
pub const VARIANT_LIMIT: usize = 50;

pub fn records(case_file: &Path) -> Result<Vec<Value>, Unread> {
    records_with(case_file, runs::read)
}

/// The mechanism's cases as if no run had been saved.
pub fn unrecorded_cases(case_file: &Path) -> Result<Vec<Case>, Problems> {
    let records = records_with(case_file, |_| Ok(SavedRuns::default()));
    let mut outliner = python::Outliner::default();
    let records = records.map_err(|unread| unread.problems)?;
    records.into_iter().map(|record| case::case(record, &mut outliner)).collect()
}

type ReadRuns = fn(&Path) -> Result<SavedRuns>;

fn records_with(case_file: &Path, read_runs: ReadRuns) -> Result<Vec<Value>, Unread> {
    if !case_file.exists() {
        return Err(missing_case_file(case_file).into());
    }
    let text = files::read_text(case_file)?;
    let (fields, body_start) = read_fields(&text).map_err(|problem| problem.file(case_file))?;
    let folder = Folder::holding(case_file);
    let manner = fields.manner();
    // A page hides a comment, so the record beside it must not publish one.
    let notes = Uncommented::new(&text[body_start..]).text;
    let shared = fields.record(&folder.name(), notes.trim());
    variants(&folder, &shared, &manner, read_runs).map_err(|problems| Unread {
        problems: problems.map(|problem| locate(problem, case_file)),
        salvage: Some(shared),
    })
}

/// With where the notes start.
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

fn variants(
    folder: &Folder,
    shared: &Value,
    manner: &Manner,
    read_runs: ReadRuns,
) -> Result<Vec<Value>, Problems> {
    let in_id = |problem: Problem| problem.about(Part::Field("id"));
    let first_id = CaseId::parse(shared.text("id").unwrap_or_default().trim()).map_err(in_id)?;
    let title = shared.text("title").unwrap_or_default();
    if title.is_empty() {
        return Err(case::empty_field("title").into());
    }
    let fixtures_file = folder.part(FIXTURES_FILE);
    let tables = read_fixtures(&fixtures_file, Dialect::Current)?;
    let stage_files = stage_files(folder, shared)?;
    let saved = read_runs(&folder.part(runs::FILE))?;
    let describe = |(variant, table): (usize, &Table)| {
        Ok(shared
            .with("id", first_id.after(variant - 1).map_err(in_id)?.as_str())
            .with("title", format!("{title} · case {variant:02}"))
            .with("variant", variant)
            .with("checks", table.len()))
    };
    let records: Vec<Value> = (1..).zip(&tables).map(describe).collect::<Result<_>>()?;

    let Some(stage_files) = stage_files else {
        let with_fixtures = |(record, table): (&Value, &Table)| {
            record.with("fixtures", table.iter().map(Fixture::to_value).collect::<Value>())
        };
        return Ok(records.iter().zip(&tables).map(with_fixtures).collect());
    };
    let checks = match format_1_checks(&stage_files, &fixtures_file, manner, &saved) {
        Some(checks) => checks,
        None => {
            let checks = program::checks(&stage_files, &tables, manner)?;
            stage_files.map(|_| checks.clone())
        }
    };
    let with_programs = |(variant, record): (usize, &Value)| {
        let (mut sources, mut runs) = (Vec::new(), Vec::new());
        for (file, checks) in stage_files.iter().zip(checks.iter()) {
            let (stage, source) = (file.stage.name(), file.program(variant, checks));
            runs.extend(saved.for_program(&source).map(|run| (stage, run.clone())));
            sources.push((stage, Value::dict([("source", source.into())])));
        }
        record.with("implementations", Value::dict(sources)).with("verification", Value::dict(runs))
    };
    Ok((1..).zip(&records).map(with_programs).collect())
}

/// A mechanism stays in format 1 for as long as its saved runs are of that format, and still fit.
fn format_1_checks(
    stage_files: &Stages<StageFile>,
    fixtures_file: &Path,
    manner: &Manner,
    saved: &SavedRuns,
) -> Option<Stages<String>> {
    if !saved.is_format_1 || manner.keeps_input || manner.call.is_some() {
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

/// None for a mechanism that leaves its stages to a solver.
fn stage_files(folder: &Folder, shared: &Value) -> Result<Option<Stages<StageFile>>, Problems> {
    let path = |stage: Stage| folder.part(&format!("{stage}.py"));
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
    let refused =
        |kind, message: String, remedy: &str| Problem::error(kind, message).remedy(remedy);
    let form = "write fixtures = [[(label, input, expected), …], …]";
    let read = || {
        if !path.exists() {
            return Err(refused(Kind::Shape, "the fixtures file is missing".into(), form));
        }
        let source = files::read_text(path)?;
        let tables = python::with_valid_module(&source, |module| {
            let unassigned =
                || refused(Kind::Shape, "`fixtures` must be assigned exactly once".into(), form);
            let expression = python::assigned(module, "fixtures").ok_or_else(unassigned)?;
            fixtures::tables(&literal::value_in(dialect, expression, &source)?)
        })?;
        if tables.len() > VARIANT_LIMIT {
            let message =
                format!("there are {} variants, past the limit of {VARIANT_LIMIT}", tables.len());
            return Err(refused(
                Kind::Limit,
                message,
                "a variant is a whole list of fixtures; five is usual",
            ));
        }
        for (variant, table) in tables.iter().enumerate() {
            if let Some(at) = table.iter().position(fixtures::misplaces_an_expectation) {
                let label = &table[at].label;
                let message = format!("the fixture {label} has `approx` or `raises` out of place");
                let problem = refused(Kind::Shape, message, fixtures::WHERE_EXPECTATIONS_STAND);
                return Err(problem.about(Part::Fixture { variant, at }));
            }
        }
        Ok(tables)
    };
    read().map_err(|problem| problem.file(path))
}

/// A mechanism's folder, whose parts are found in any letter case.
pub struct Folder {
    path: PathBuf,
    files: Vec<PathBuf>,
}

impl Folder {
    pub fn holding(file: &Path) -> Self {
        let path = file.parent().unwrap_or(file).to_owned();
        let entries = std::fs::read_dir(Path::new(".").join(&path)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| path.join(entry.file_name())).collect();
        files.sort();
        Self { path, files }
    }

    fn name(&self) -> String {
        files::resolve(&Path::new(".").join(&self.path))
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }

    pub fn is_a_mechanisms(&self) -> bool {
        [CASE_FILE, FIXTURES_FILE].iter().any(|name| self.part(name).exists())
    }

    /// Whether it has a mechanism's fixtures, and lacks the file that makes it one.
    pub fn lacks_case_file(&self) -> bool {
        self.case_file().is_none() && self.part(FIXTURES_FILE).exists()
    }

    /// If the folder is a mechanism's at all.
    pub fn case_file(&self) -> Option<PathBuf> {
        Some(self.part(CASE_FILE)).filter(|path| path.exists())
    }

    /// The files that a mechanism can be made from.
    pub fn into_parts(mut self) -> Vec<PathBuf> {
        let is_part = |file: &PathBuf| {
            files::has_extension(file, "py")
                || [CASE_FILE, runs::FILE].iter().any(|name| files::is_named(file, name))
        };
        self.files.retain(is_part);
        self.files
    }

    pub fn part(&self, name: &str) -> PathBuf {
        let is_part = |file: &&PathBuf| files::is_named(file, name);
        self.files.iter().rfind(is_part).cloned().unwrap_or_else(|| self.path.join(name))
    }
}
