//! Parses and edits a mechanism's file of hidden checks, which is Python but is never run. It is
//! edited row by row, so that its author's comments and edits stay.

use std::ops::Range;
use std::path::Path;

use ruff_python_ast::{Expr, ModModule};
use ruff_text_size::Ranged;

use crate::load::fixtures;
use crate::load::python::{self, literal};
use crate::model::{
    Fixture, Hidden, HiddenLocations, HiddenRow, Kind, Problem, Result, SmallestFailing, Value,
};

const INDENT: &str = "    ";

/// A parsed file of hidden checks, with the ranges that an edit can replace.
pub struct HiddenText {
    pub hidden: Hidden,
    text: String,
    rows: Vec<Range<usize>>,
    list: Range<usize>,
    smallest_failing: Option<Range<usize>>,
}

/// The changes to make to a file. Each value is Python source.
pub struct HiddenEdits<'r> {
    pub smallest_failing: Option<&'r str>,
    /// The positions of the checks to remove.
    pub dropped: &'r [usize],
    pub added: &'r [String],
}

/// Formats a check as a row of the `checks` list.
pub fn row(Fixture { label, input, expected }: &Fixture) -> String {
    format!("({label}, {input}, {expected}),")
}

/// Formats the value to assign to `smallest_failing`.
pub fn smallest_failing_entry(smallest: &SmallestFailing) -> String {
    let SmallestFailing { input, actual, expected, code } = smallest.clone();
    let fields = [
        ("input", input),
        ("actual", actual.into()),
        ("expected", expected),
        ("code", code.into()),
    ];
    Value::dict(fields).to_string()
}

impl HiddenText {
    /// Returns a new file with no checks.
    pub fn blank(path: &Path) -> Result<Self> {
        let text = format!(
            "# Hidden checks, from `casebook audit --write`. Only members get them.\n\
            format = '{}'\n\n\
            # This one is public: the mechanism's pages show it.\n\
            smallest_failing = None\n\n\
            # A check is (label, input, expected). Remove any whose input is outside the contract.\n\
            checks = [\n]\n",
            Hidden::FORMAT
        );
        Self::parse(text, path)
    }

    pub fn parse(text: String, path: &Path) -> Result<Self> {
        // Drop the excerpt, which would reveal a check.
        python::with_valid_module(&text, |module| Self::read(module, &text, path))
            .map_err(|problem| Problem { excerpt: None, ..problem }.file(path))
    }

    fn read(module: &ModModule, text: &str, path: &Path) -> Result<Self> {
        let error_at = |message: &str, part: &Expr| {
            Problem::error(Kind::Shape, message).at(text.as_bytes(), part.start().into())
        };
        let format = python::assigned(module, "format").and_then(Expr::as_string_literal_expr);
        if format.is_none_or(|format| format.value.to_str() != Hidden::FORMAT) {
            let message = "these are not hidden checks in a format that this Casebook knows";
            return Err(Problem::error(Kind::Shape, message).remedy(
                "restore its `format` line, or remove it and run `casebook audit --write`",
            ));
        }
        let advice = "write checks = [(label, input, expected), …]";
        let list = python::assigned(module, "checks").and_then(Expr::as_list_expr);
        let list = list.ok_or_else(|| {
            Problem::error(Kind::Shape, "`checks` must be assigned a list, exactly once")
                .remedy(advice)
        })?;
        let rows = literal::value(&list.clone().into(), text)?;
        let mut checks = Vec::new();
        for (row, written) in rows.items().unwrap_or_default().iter().zip(&list.elts) {
            let check = fixtures::fixture(row).ok_or_else(|| {
                error_at("this check has the wrong shape", written).remedy(advice)
            })?;
            if fixtures::misplaces_an_expectation(&check) {
                return Err(error_at("this check has `approx` or `raises` out of place", written)
                    .remedy(fixtures::MISPLACED_EXPECTATION_REMEDY));
            }
            checks.push(check);
        }
        let checks = super::within_limit(checks.into())?;

        let written = python::assigned(module, "smallest_failing");
        let read_smallest = |value: &Expr| {
            smallest_failing(&literal::value(value, text)?).ok_or_else(|| {
                error_at("`smallest_failing` has the wrong shape", value)
                    .remedy("set it to None, and run `casebook audit --write`")
            })
        };
        let smallest_failing =
            written.filter(|value| !value.is_none_literal_expr()).map(read_smallest).transpose()?;
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let row = |row: &Expr| HiddenRow {
            line: line_ends.partition_point(|end| *end < row.start().into()) as u32 + 1,
            text: text[row.range()].into(),
        };
        let places =
            HiddenLocations { path: path.into(), rows: list.elts.iter().map(row).collect() };
        Ok(Self {
            hidden: Hidden { count: checks.len(), checks, smallest_failing, file: Some(places) },
            text: text.into(),
            rows: list.elts.iter().map(|row| row.range().into()).collect(),
            list: list.range().into(),
            smallest_failing: written.map(|value| value.range().into()),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the file's text with the changes made.
    pub fn revised(&self, revision: &HiddenEdits) -> String {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let entry = revision.smallest_failing.unwrap_or("None");
        edits.push(match &self.smallest_failing {
            Some(range) => (range.clone(), entry.into()),
            None => (self.text.len()..self.text.len(), format!("\nsmallest_failing = {entry}\n")),
        });
        let dropped = revision.dropped.iter().filter_map(|at| self.rows.get(*at));
        edits.extend(dropped.map(|row| (self.range_to_delete(row), String::new())));
        // New rows go first, since the last old row may lack its comma.
        let opening = self.list.start + "[".len();
        let added = revision.added.iter().map(|row| format!("\n{INDENT}{row}"));
        edits.push((opening..opening, added.collect()));

        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut revised, mut done) = (String::new(), 0);
        for (range, replacement) in edits {
            revised.extend([self.text.get(done..range.start).unwrap_or_default(), &replacement]);
            done = range.end;
        }
        revised + &self.text[done..]
    }

    /// Extends a row's range over its comma, and over its line if nothing else is on that.
    fn range_to_delete(&self, row: &Range<usize>) -> Range<usize> {
        let (before, after) = (&self.text[..row.start], &self.text[row.end..]);
        let after = after.trim_start().strip_prefix(',').unwrap_or(after);
        let line_before = before.trim_end_matches([' ', '\t']).strip_suffix('\n');
        let kept_before = line_before.filter(|_| after.starts_with('\n')).unwrap_or(before);
        kept_before.len()..self.text.len() - after.len()
    }
}

fn smallest_failing(fields: &Value) -> Option<SmallestFailing> {
    let smallest = SmallestFailing {
        input: fields.entry("input")?.clone(),
        actual: fields.text("actual")?.into(),
        expected: fields.entry("expected")?.clone(),
        code: fields.text("code")?.into(),
    };
    (!fixtures::misplaces_an_expectation(&smallest.to_fixture())).then_some(smallest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_revision_changes_only_its_own_rows() {
        let added = ["('c', 5, 6),".to_owned()];
        for (checks, dropped, revised) in [
            ("[]", &[][..], "[\n    ('c', 5, 6),]"),
            ("[('a', 1, 2)]", &[0], "[\n    ('c', 5, 6),]"),
            (
                "[\n  ('a', 1, 2),\n  ('b', 3, 4)  # mine\n]",
                &[0],
                "[\n    ('c', 5, 6),\n  ('b', 3, 4)  # mine\n]",
            ),
            ("[('a', 1, 2) , ('b', 3, 4)]", &[0, 1], "[\n    ('c', 5, 6), ]"),
        ] {
            let file = |checks| {
                format!(
                    "format = '{}'\nchecks = {checks}\nsmallest_failing = None\n",
                    Hidden::FORMAT
                )
            };
            let text = HiddenText::parse(file(checks), Path::new("")).unwrap();
            let revision = HiddenEdits { smallest_failing: None, dropped, added: &added };
            assert_eq!(text.revised(&revision), file(revised));
        }
    }
}
