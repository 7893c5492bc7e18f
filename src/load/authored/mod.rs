//! An authored mechanism: a folder with `case.md` and `fixtures.py`, which yields a record per variant.
//! Its stages are a solver's, or `broken.py`, `attempt.py` and `fixed.py` beside those two.

mod fields;
mod program;
pub mod runs;

use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use super::front_matter::{self, Document};
use super::python::{self, literal};
use super::{Unread, case, fixtures};
use crate::model::{
    Case, CaseId, Digest, Fixture, Kind, Problem, Problems, Result, Stage, Stages, Table, Value,
};
use crate::system::files;
use fields::FrontMatter;
use program::StageFile;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
/// Each variant is made afresh from the whole folder, so their number bounds the cost.
const VARIANT_LIMIT: usize = 50;

pub fn records(case_file: &Path) -> Result<Vec<Value>, Unread> {
    let text = files::read_text(case_file)?;
    let Document { front_matter, body_start } =
        front_matter::split::<FrontMatter>(&text).map_err(|problem| problem.file(case_file))?;
    let Some(fields) = front_matter else {
        let problem = Problem::error(Kind::Shape, "there is no front matter")
            .at(text.as_bytes(), 0)
            .file(case_file);
        return Err(problem
            .remedy("open the file with its fields, as TOML between two +++ lines")
            .into());
    };
    let folder = Folder::holding(case_file);
    let shared = fields.record(&folder.name(), without_comments(&text[body_start..]).trim());
    variants(&folder, &shared).map_err(|problems| Unread { problems, salvage: Some(shared) })
}

/// A page hides a comment, so the record beside it must not publish one.
fn without_comments(markdown: &str) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (event, Range { start, end }) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_))
            && markdown[start..end].trim_start().starts_with("<!--")
        {
            kept.push_str(markdown.get(done..start).unwrap_or_default());
            done =
                markdown[start..end].find("-->").map_or(end, |close| start + close + "-->".len());
        }
    }
    kept + &markdown[done..]
}

/// The mechanism's cases as if no run had been saved, if they all load.
pub fn unrecorded_cases(case_file: &Path) -> Option<Vec<Case>> {
    let unrecorded = |record: Value| case::case(record.with("verification", Value::None)).ok();
    records(case_file).ok()?.into_iter().map(unrecorded).collect()
}

fn variants(folder: &Folder, shared: &Value) -> Result<Vec<Value>, Problems> {
    let first_id = CaseId::parse(shared.text("id").unwrap_or_default().trim())?;
    let fixtures_file = folder.part(FIXTURES_FILE);
    let tables = read_fixtures(&fixtures_file).map_err(|problem| problem.file(&fixtures_file))?;
    let stage_files = stage_files(folder, shared)?;
    let saved_runs = runs::read(&folder.part(runs::FILE))?;
    let literal = program::literal(&tables);
    let title = shared.text("title").unwrap_or_default();

    let mut records = Vec::new();
    for (variant, table) in (1..).zip(&tables) {
        let record = shared
            .with("id", first_id.after(variant - 1)?.as_str())
            .with("title", format!("{title} · case {variant:02}"))
            .with("variant", variant)
            .with("checks", table.len());
        let Some(stage_files) = &stage_files else {
            let fixtures: Value = table.iter().map(Fixture::to_value).collect();
            records.push(record.with("fixtures", fixtures));
            continue;
        };
        let (mut sources, mut runs) = (Vec::new(), Vec::new());
        for file in stage_files.iter() {
            let (stage, source) = (file.stage.name(), file.program(variant, &literal));
            // A run is found by its program's digest, so one of edited code is simply not found.
            let saved = saved_runs.get(&Digest::sha256(&source).to_string());
            runs.extend(saved.map(|run| (stage, run.clone())));
            sources.push((stage, Value::dict([("source", source.into())])));
        }
        let record = record.with("implementations", Value::dict(sources));
        records.push(record.with("verification", Value::dict(runs)));
    }
    Ok(records)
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

fn read_fixtures(path: &Path) -> Result<Vec<Table>> {
    if !path.exists() {
        return Err(Problem::error(Kind::Shape, "the fixtures file is missing")
            .remedy("write fixtures = [[(label, input, expected), …], …] in it"));
    }
    let source = files::read_text(path)?;
    let tables = python::with_module(&source, |parsed| {
        python::check_syntax(parsed, &source)?;
        let expression = python::assigned(parsed.syntax(), "fixtures").ok_or_else(|| {
            Problem::error(Kind::Shape, "`fixtures` must be assigned exactly once")
                .remedy("write fixtures = [[(label, input, expected), …], …]")
        })?;
        fixtures::tables(&literal::value(expression, &source)?)
    })?;
    let is_unprintable =
        |fixture: &&Fixture| fixture.expected.holds(|value| matches!(value, Value::Verbatim(_)));
    if let Some(fixture) = tables.iter().flat_map(|table| table.iter()).find(is_unprintable) {
        let problem = Problem::error(
            Kind::Shape,
            format!(
                "the fixture {} expects bytes or a set, which a table cannot hold",
                fixture.label
            ),
        );
        return Err(problem.remedy("have `solve` answer with text or a sorted list"));
    }
    if tables.len() > VARIANT_LIMIT {
        let problem = Problem::error(
            Kind::Limit,
            format!("there are {} variants, past the limit of {VARIANT_LIMIT}", tables.len()),
        );
        return Err(problem.remedy("a variant is a whole list of fixtures; five is usual"));
    }
    Ok(tables)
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

    /// If the folder is a mechanism's at all.
    pub fn case_file(&self) -> Option<PathBuf> {
        Some(self.part(CASE_FILE)).filter(|path| path.exists())
    }

    pub fn part(&self, name: &str) -> PathBuf {
        let is_part = |file: &&PathBuf| files::is_named(file, name);
        self.files.iter().rfind(is_part).cloned().unwrap_or_else(|| self.path.join(name))
    }
}
