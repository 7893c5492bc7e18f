//! Traces a problem with an authored mechanism's record back to the line that its author wrote.

use std::path::{Path, PathBuf};

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::{EXAMPLES_FILE, FIXTURES_FILE, MechanismFolder, examples, tables};
use crate::load::front_matter::{FrontMatter, Syntax};
use crate::load::python;
use crate::load::python::literal::Dialect;
use crate::model::{FaultyPart, Kind, Marker, Problem};
use crate::system::files;

/// Points a problem at the file and line that caused it, as far as those can be found.
pub fn locate(problem: Problem, case_file: &Path) -> Problem {
    let Some(part) = problem.part.as_deref().filter(|_| problem.line.is_none()) else {
        return in_stage_file(problem, case_file);
    };
    if let FaultyPart::Expected { variant, at } = *part
        && let Some((file, text, offset)) = find_example(case_file, variant, at)
    {
        return problem.at(text.as_bytes(), offset).file(file);
    }
    let file = match part {
        FaultyPart::Field(_) | FaultyPart::Notes(_) => case_file.to_owned(),
        FaultyPart::Fixture { .. } | FaultyPart::Expected { .. } => {
            MechanismFolder::containing(case_file).file(FIXTURES_FILE)
        }
    };
    let Ok(text) = files::read_text(&file) else { return problem };
    let front_matter = || FrontMatter::find(&text).ok().flatten();
    let offset = match part {
        FaultyPart::Field(name) => front_matter().and_then(|fields| fields.offset_of(name)),
        FaultyPart::Notes(words) => front_matter()
            .and_then(|fields| Some(fields.body_start + text[fields.body_start..].find(&**words)?)),
        FaultyPart::Fixture { variant, at } => offset_in_fixtures(&text, &[*variant, *at]),
        FaultyPart::Expected { variant, at } => offset_in_fixtures(&text, &[*variant, *at, 2]),
    };
    let Some(offset) = offset else { return problem };
    let is_marker = *part == FaultyPart::Field(Marker::KEY);
    let located = problem.at(text.as_bytes(), offset).file(&file);
    match front_matter().filter(|_| is_marker) {
        Some(fields) => located.remedy(marker_advice(fields.syntax)),
        None => located,
    }
}

/// Returns the file, its text and the offset of a fixture, if it is a doctest example.
fn find_example(case_file: &Path, variant: usize, at: usize) -> Option<(PathBuf, String, usize)> {
    let folder = MechanismFolder::containing(case_file);
    let file = folder.file(EXAMPLES_FILE);
    let text = files::read_text(&file).ok()?;
    // Every table ends with the examples.
    let from_end =
        tables::read(&folder, Dialect::Current).ok()?.get(variant)?.len().checked_sub(at + 1)?;
    let offset = examples::parse(&text).ok()?.with_output.iter().nth_back(from_end)?.offset;
    Some((file, text, offset))
}

/// Points a problem with a stage's behaviour at that stage's file, if it has one.
fn in_stage_file(problem: Problem, case_file: &Path) -> Problem {
    let stage = problem.stage.filter(|_| matches!(problem.kind, Kind::Unsound | Kind::NotReached));
    let file = stage.map(|stage| MechanismFolder::containing(case_file).stage_file(stage));
    match file.filter(|file| file.exists()) {
        Some(file) => problem.file(file),
        None => problem,
    }
}

fn marker_advice(syntax: Syntax) -> String {
    let (whole, part) = match syntax {
        Syntax::Toml => (
            "member_only = true",
            r#"member_only = { stages = ["fixed"], fields = ["relevance"] }"#,
        ),
        Syntax::Yaml => {
            ("member_only: true", "member_only: { stages: [fixed], fields: [relevance] }")
        }
    };
    format!("write {whole}, or {part}; to keep a whole case private, set `visibility`")
}

/// Returns the offset of the item at `path` in the `fixtures` literal. It stops early at an item
/// that is not written out as a list or a tuple.
fn offset_in_fixtures(source: &str, path: &[usize]) -> Option<usize> {
    let find = |module: &_| {
        let mut found = python::assigned(module, "fixtures")?;
        for &position in path {
            let items = match found {
                Expr::List(list) => &list.elts,
                Expr::Tuple(tuple) => &tuple.elts,
                _ => break,
            };
            let Some(item) = items.get(position) else { break };
            found = item;
        }
        Some(found.start().into())
    };
    python::with_valid_module(source, |module| Ok(find(module))).ok()?
}
