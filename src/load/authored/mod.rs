//! An authored mechanism: a folder with `case.md` and `fixtures.py`, which yields a record per variant.

mod fields;

use std::path::{Path, PathBuf};

use super::fixtures::{self, Fixture, Table};
use super::{CaseId, Unread, front_matter, literal};
use crate::files;
use crate::problem::{Problem, Problems, Result};
use crate::value::Value;
use fields::Fields;

pub const CASE_FILE: &str = "case.md";
pub const FIXTURES_FILE: &str = "fixtures.py";
/// Each variant is made afresh from the whole folder, so their number bounds the cost.
const VARIANT_LIMIT: usize = 50;

pub fn records(case_file: &Path) -> Result<Vec<Value>, Unread> {
    let text = files::read_text(case_file)?;
    let (fields, body_start) = front_matter::split::<Fields>(&text).map_err(|problem| problem.file(case_file))?;
    let Some(fields) = fields else {
        let problem = Problem::new("there is no front matter").at(text.as_bytes(), 0).file(case_file);
        return Err(problem.remedy("open the file with its fields, as TOML between two +++ lines").into());
    };
    let folder = Folder::of(case_file);
    let shared = fields.record(&folder.name(), text[body_start..].trim());
    variants(&folder, &shared).map_err(|problems| Unread { problems, salvage: Some(shared) })
}

fn variants(folder: &Folder, shared: &Value) -> Result<Vec<Value>, Problems> {
    let first = CaseId::parse(shared.text("id").unwrap_or_default().trim())?;
    let fixtures_file = folder.part(FIXTURES_FILE);
    let tables = read_fixtures(&fixtures_file).map_err(|problem| problem.file(&fixtures_file))?;
    let title = shared.text("title").unwrap_or_default();
    let variant = |(at, table): (usize, &Table)| {
        let record = shared
            .with("id", first.after(at)?.as_str())
            .with("title", format!("{title} · case {:02}", at + 1))
            .with("variant", at + 1)
            .with("checks", table.len());
        Ok(record.with("fixtures", table.iter().map(Fixture::to_value).collect::<Value>()))
    };
    tables.iter().enumerate().map(variant).collect()
}

fn read_fixtures(path: &Path) -> Result<Vec<Table>> {
    if !path.exists() {
        return Err(Problem::new("the fixtures file is missing").remedy("write fixtures = [[(label, input, expected), …], …] in it"));
    }
    let source = files::read_text(path)?;
    let tables = literal::with_module(&source, |parsed| {
        literal::syntax_error(parsed, &source)?;
        let expression = literal::assigned(parsed.syntax(), "fixtures").ok_or_else(|| {
            Problem::new("`fixtures` must be assigned exactly once").remedy("write fixtures = [[(label, input, expected), …], …]")
        })?;
        fixtures::tables(&literal::value(expression, &source)?)
    })?;
    if tables.len() > VARIANT_LIMIT {
        let problem = Problem::new(format!("there are {} variants, past the limit of {VARIANT_LIMIT}", tables.len()));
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
        files::resolve(&Path::new(".").join(&self.path)).file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn part(&self, name: &str) -> PathBuf {
        let is_part = |file: &&PathBuf| file.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name));
        self.files.iter().rfind(is_part).cloned().unwrap_or_else(|| self.path.join(name))
    }
}
