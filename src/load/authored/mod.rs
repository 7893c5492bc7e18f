//! An authored mechanism: a folder with `case.md` and fixtures, which yields a record per variant.
//! Its stages are a solver's, or the files `broken.py`, `attempt.py` and `fixed.py`.

pub mod example;
pub mod examples;
mod fields;
mod folder;
mod locate;
pub mod runs;
mod stages;
mod tables;
mod warnings;

pub use folder::{
    CASE_FILE, EXAMPLES_FILE, FIXTURES_FILE, LICENSE_FILE, MechanismFolder, VALID_FILE, is_license,
};
pub use locate::locate;
pub use stages::PythonFile;
pub use warnings::{UNWRITTEN, warnings};

use std::path::Path;

use super::front_matter::FrontMatter;
use super::markdown::Uncommented;
use super::python::literal::Dialect;
use super::{ReadFailure, case, frozen, python};
use crate::model::{
    Call, Case, CaseId, Digest, FaultyPart, Fixture, Kind, Problem, Problems, Result,
    RunnerSettings, Stage, Stages, Table, Value,
};
use crate::system::files;
use fields::Fields;
use runs::{Format, SavedRuns};
use stages::{CallOptions, StageFile};

/// The most variants in one folder.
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
        .remedy("restore it, or move the folder out of the site; `casebook new example` writes one to copy")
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
    let tables = tables::read(folder, Dialect::Current)?;
    let mut shared = shared.clone();
    if let Some(path) = folder.license_file() {
        shared = shared.with("license_text", files::read_text(path)?);
    }
    let has_solver = shared.get("solver").is_some() || case::solver_for(&shared).is_some();
    let has_files = Stage::ALL.into_iter().any(|stage| folder.stage_file(stage).exists());
    let saved = read_runs(&folder.file(runs::FILE))?;
    let code = if has_solver && !has_files {
        Code::Solver
    } else {
        let stages = stages::read(folder)?;
        match frozen_checks(folder, &stages, &tables, call_options, &saved) {
            Some(checks) => Code::Frozen(stages, checks),
            None => Code::Runner(stages::runner_settings(&stages, &tables, call_options)?, stages),
        }
    };
    // The title is in the case digest, which a mechanism of an earlier format keeps.
    let is_numbered = tables.len() > 1 || matches!(code, Code::Frozen(..));
    let mut records = Vec::new();
    for (variant, table) in (1usize..).zip(&tables) {
        let record = shared
            .with("id", first_id.after(variant - 1).map_err(in_id)?.as_str())
            .with("variant", variant)
            .with("checks", table.len());
        let record = if is_numbered {
            record.with("title", format!("{title} · case {variant:02}"))
        } else {
            record.with("only_variant", true)
        };
        records.push(code.add_to(&record, variant, table, &saved));
    }
    Ok(records)
}

/// Where a mechanism's stages come from, and how they are run.
enum Code {
    Solver,
    Runner(RunnerSettings, Stages<StageFile>),
    /// Files whose saved runs are of an earlier format, with the checks that each was wrapped in.
    Frozen(Stages<StageFile>, Stages<String>),
}

impl Code {
    /// Returns a variant's record with its fixtures, its stages and their saved runs.
    fn add_to(&self, record: &Value, variant: usize, table: &Table, saved: &SavedRuns) -> Value {
        let listed = |to_value| table.iter().map(to_value).collect::<Value>();
        let (record, stages) = match self {
            Self::Solver => {
                return record
                    .with("fixtures", listed(Fixture::to_solver_value as fn(&Fixture) -> Value));
            }
            Self::Runner(settings, stages) => {
                let record = record.with(RunnerSettings::KEY, settings.to_value());
                let keyed = stages.map(|file| {
                    let stage = file.to_value();
                    let modules = stage.get("modules");
                    (file.stage, runs::key(settings, &file.file.text, modules, table), stage)
                });
                (record.with("fixtures", listed(Fixture::to_value)), keyed)
            }
            Self::Frozen(stages, checks) => {
                let keyed =
                    stages.map(|file| file).zip(checks.map(|checks| checks), |file, checks| {
                        let program = frozen::program(&file.file.text, variant, checks);
                        (
                            file.stage,
                            Digest::sha256(&program),
                            Value::dict([("source", program.into())]),
                        )
                    });
                (record.clone(), keyed)
            }
        };
        let sources = stages.iter().map(|(stage, _, source)| (stage.name(), source.clone()));
        let runs = stages
            .iter()
            .filter_map(|(stage, key, _)| Some((stage.name(), saved.get(*key)?.clone())));
        record.with("implementations", Value::dict(sources)).with("verification", Value::dict(runs))
    }
}

/// Returns each stage's checks in format 1 or 2, if the saved runs are of that format and none of
/// the files has been edited since.
fn frozen_checks(
    folder: &MechanismFolder,
    stages: &Stages<StageFile>,
    tables: &[Table],
    options: &CallOptions,
    saved: &SavedRuns,
) -> Option<Stages<String>> {
    let calls = options.call.map_or(vec![Call::Whole, Call::Spread], |call| vec![call]);
    let candidates: Vec<_> = match saved.format {
        _ if options.entry.as_ref().is_some_and(|entry| entry != RunnerSettings::DEFAULT_ENTRY) => {
            return None;
        }
        _ if stages.iter().any(|stage| !stage.modules.is_empty()) => return None,
        Format::One if !options.keeps_input && options.call.is_none() => {
            let tables = tables::read(folder, Dialect::Format1).ok()?;
            calls.into_iter().map(|call| frozen::format_1_checks(&tables, call)).collect()
        }
        Format::Two if !matches!(options.call, Some(Call::Keywords | Call::Mixed)) => {
            let checks = |call| frozen::format_2_checks(tables, call, options.keeps_input);
            calls.into_iter().map(checks).collect()
        }
        _ => return None,
    };
    let recorded_checks = |stage: &StageFile| {
        let program = |checks| Digest::sha256(frozen::program(&stage.file.text, 1, checks));
        candidates.iter().find(|checks| saved.get(program(checks)).is_some()).cloned().ok_or(())
    };
    stages.map(recorded_checks).transpose().ok()
}
