//! An authored mechanism: a folder with `case.md` and `fixtures.py`, which yields a record per variant.
//! Its stages are a solver's, or `broken.py`, `attempt.py` and `fixed.py` beside those two.

mod fields;
mod program;
pub mod runs;

use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use super::fixtures::{self, Fixture, Table};
use super::{CaseId, Stage, Unread, front_matter, literal};
use crate::digest::Digest;
use crate::files;
use crate::problem::{Problem, Problems, Result};
use crate::value::Value;
use fields::Fields;
use program::StageFile;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
/// Each variant is made afresh from the whole folder, so their number bounds the cost.
const VARIANT_LIMIT: usize = 50;

pub fn records(case_file: &Path) -> Result<Vec<Value>, Unread> {
    let text = files::read_text(case_file)?;
    let (fields, body_start) =
        front_matter::split::<Fields>(&text).map_err(|problem| problem.file(case_file))?;
    let Some(fields) = fields else {
        let problem =
            Problem::new("there is no front matter").at(text.as_bytes(), 0).file(case_file);
        return Err(problem
            .remedy("open the file with its fields, as TOML between two +++ lines")
            .into());
    };
    let folder = Folder::of(case_file);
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

fn variants(folder: &Folder, shared: &Value) -> Result<Vec<Value>, Problems> {
    let first = CaseId::parse(shared.text("id").unwrap_or_default().trim())?;
    let fixtures_file = folder.part(FIXTURES_FILE);
    let tables = read_fixtures(&fixtures_file).map_err(|problem| problem.file(&fixtures_file))?;
    let stages = stage_files(folder, shared)?;
    let (saved, literal) = (runs::read(&folder.part(runs::FILE))?, program::literal(&tables));
    let title = shared.text("title").unwrap_or_default();
    let variant = |(at, table): (usize, &Table)| {
        let record = shared
            .with("id", first.after(at)?.as_str())
            .with("title", format!("{title} · case {:02}", at + 1))
            .with("variant", at + 1)
            .with("checks", table.len());
        if stages.is_empty() {
            return Ok(
                record.with("fixtures", table.iter().map(Fixture::to_value).collect::<Value>())
            );
        }
        let programs: Vec<_> = stages
            .iter()
            .map(|(stage, file)| (stage.name(), file.program(at + 1, &literal)))
            .collect();
        // A run is found by its program's digest, so one of edited code is simply not found.
        let runs = programs.iter().filter_map(|(name, source)| {
            Some((*name, saved.get(&Digest::of(source).to_string())?.clone()))
        });
        let sources = programs
            .iter()
            .map(|(name, source)| (*name, Value::dict([("source", source.as_str().into())])));
        Ok(record
            .with("implementations", Value::dict(sources))
            .with("verification", Value::dict(runs)))
    };
    tables.iter().enumerate().map(variant).collect()
}

/// Empty for a mechanism that leaves its stages to a solver.
fn stage_files(folder: &Folder, shared: &Value) -> Result<Vec<(Stage, StageFile)>, Problems> {
    let paths = Stage::ALL.map(|stage| (stage, folder.part(&format!("{}.py", stage.name()))));
    let has_solver = shared.get("solver").is_some() || crate::solvers::of_record(shared).is_some();
    if has_solver && paths.iter().all(|(_, path)| !path.exists()) {
        return Ok(Vec::new());
    }
    let mut problems = Problems::default();
    let read = |(stage, path): (Stage, PathBuf)| match stage {
        _ if path.exists() => Some(StageFile::read(&path).map(|file| (stage, file))),
        Stage::Fixed => None,
        _ => Some(Err(Problem::new("this stage's file is missing")
            .file(path)
            .remedy("define `solve` in it, or name a `solver` in case.md"))),
    };
    let stages =
        paths.into_iter().filter_map(read).filter_map(|stage| problems.keep(stage)).collect();
    problems.or(stages)
}

fn read_fixtures(path: &Path) -> Result<Vec<Table>> {
    if !path.exists() {
        return Err(Problem::new("the fixtures file is missing")
            .remedy("write fixtures = [[(label, input, expected), …], …] in it"));
    }
    let source = files::read_text(path)?;
    let tables = literal::with_module(&source, |parsed| {
        literal::syntax_error(parsed, &source)?;
        let expression = literal::assigned(parsed.syntax(), "fixtures").ok_or_else(|| {
            Problem::new("`fixtures` must be assigned exactly once")
                .remedy("write fixtures = [[(label, input, expected), …], …]")
        })?;
        fixtures::tables(&literal::value(expression, &source)?)
    })?;
    let is_unprintable =
        |fixture: &&Fixture| fixture.expected.holds(|value| matches!(value, Value::Verbatim(_)));
    if let Some(fixture) = tables.iter().flat_map(|table| table.iter()).find(is_unprintable) {
        let problem = Problem::new(format!(
            "the fixture {} expects bytes or a set, which a table cannot hold",
            fixture.label
        ));
        return Err(problem.remedy("have `solve` answer with text or a sorted list"));
    }
    if tables.len() > VARIANT_LIMIT {
        let problem = Problem::new(format!(
            "there are {} variants, past the limit of {VARIANT_LIMIT}",
            tables.len()
        ));
        return Err(problem.remedy("a variant is a whole list of fixtures; five is usual"));
    }
    Ok(tables)
}

/// A mechanism's folder, whose parts are found in any letter case.
pub struct Folder {
    path: PathBuf,
    pub files: Vec<PathBuf>,
}

impl Folder {
    pub fn of(case_file: &Path) -> Self {
        let path = case_file.parent().unwrap_or(case_file).to_owned();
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

    pub fn part(&self, name: &str) -> PathBuf {
        let is_part = |file: &&PathBuf| files::is_named(file, name);
        self.files.iter().rfind(is_part).cloned().unwrap_or_else(|| self.path.join(name))
    }
}
