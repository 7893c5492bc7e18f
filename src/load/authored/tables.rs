//! Reads an authored mechanism's fixtures, from `fixtures.py` and `examples.txt`.

use std::path::Path;

use super::folder::{EXAMPLES_FILE, FIXTURES_FILE, MechanismFolder};
use super::{VARIANT_LIMIT, examples};
use crate::load::python::literal::{self, Dialect};
use crate::load::{fixtures, python};
use crate::model::{FaultyPart, Kind, Problem, Result, Table};
use crate::system::files;

/// Returns a table for each variant. Each ends with the doctest examples, if there are any.
pub fn read(folder: &MechanismFolder, dialect: Dialect) -> Result<Vec<Table>> {
    let (fixtures_file, examples_file) = (folder.file(FIXTURES_FILE), folder.file(EXAMPLES_FILE));
    let listed =
        || read_fixtures(&fixtures_file, dialect).map_err(|error| error.file(&fixtures_file));
    if !examples_file.exists() {
        return listed();
    }
    let (examples, tables) = if fixtures_file.exists() {
        (examples::read_any(&examples_file)?.with_output, listed()?)
    } else {
        (examples::read(&examples_file)?.with_output, vec![Table::default()])
    };
    let examples = || examples.iter().map(|example| example.fixture.clone());
    Ok(tables.iter().map(|table| table.iter().cloned().chain(examples()).collect()).collect())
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
