//! Parses and edits a mechanism's file of hidden checks, which is Python but is never run. It is
//! edited row by row, so that its author's comments and edits stay.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use ruff_python_ast::{Expr, ModModule};
use ruff_text_size::Ranged;

use crate::load::fixtures;
use crate::load::python::{self, literal};
use crate::model::{
    DomainKind, Fixture, Hidden, HiddenLocations, HiddenRow, Kind, MadeFor, Problem, Result,
    SmallestFailing, Value,
};

const INDENT: &str = "    ";
const DOMAIN: &str = "domain";
const MADE_FOR: &str = "made_for";
const SMALLEST_FAILING: &str = "smallest_failing";

/// A parsed file of hidden checks, with the ranges that an edit can replace.
pub struct HiddenText {
    pub hidden: Hidden,
    text: String,
    rows: Vec<Range<usize>>,
    list: Range<usize>,
    /// The values of the settings that the file has, by name.
    settings: BTreeMap<&'static str, Range<usize>>,
}

/// The changes to make to a file. Each text is Python source.
pub struct HiddenEdits<'r> {
    pub domain: Option<DomainKind>,
    pub made_for: &'r MadeFor,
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
            format = '{}'\n\
            domain = None\n\
            made_for = None\n\n\
            # This one is public: the mechanism's pages show it.\n\
            smallest_failing = None\n\n\
            # A check is (label, input, expected). `audit --renew` keeps those with a label of your own.\n\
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

        let smallest_failing = setting(module, text, SMALLEST_FAILING, smallest_failing)?;
        let domain = setting(module, text, DOMAIN, |name| DomainKind::from_name(name.as_str()?))?;
        let made_for = setting(module, text, MADE_FOR, made_for)?;
        let range_of = |name| Some((name, python::assigned(module, name)?.range().into()));
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let row = |row: &Expr| HiddenRow {
            line: line_ends.partition_point(|end| *end < row.start().into()) as u32 + 1,
            text: text[row.range()].into(),
        };
        let places =
            HiddenLocations { path: path.into(), rows: list.elts.iter().map(row).collect() };
        Ok(Self {
            hidden: Hidden {
                count: checks.len(),
                checks,
                smallest_failing,
                domain,
                made_for,
                file: Some(places),
            },
            text: text.into(),
            rows: list.elts.iter().map(|row| row.range().into()).collect(),
            list: list.range().into(),
            settings: [DOMAIN, MADE_FOR, SMALLEST_FAILING]
                .into_iter()
                .filter_map(range_of)
                .collect(),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the file's text with the changes made.
    pub fn revised(&self, revision: &HiddenEdits) -> String {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let MadeFor { case, contracts } = revision.made_for.clone();
        let made_for = Value::dict([("case", case.into()), ("contracts", contracts.into())]);
        for (name, value) in [
            (DOMAIN, Value::from(revision.domain.map(DomainKind::name)).to_string()),
            (MADE_FOR, made_for.to_string()),
            (SMALLEST_FAILING, revision.smallest_failing.unwrap_or("None").into()),
        ] {
            edits.push(match self.settings.get(name) {
                Some(range) => (range.clone(), value),
                None => (self.text.len()..self.text.len(), format!("\n{name} = {value}\n")),
            });
        }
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

/// Reads the value of a setting, unless it is absent or `None`.
fn setting<T>(
    module: &ModModule,
    text: &str,
    name: &str,
    read: fn(&Value) -> Option<T>,
) -> Result<Option<T>> {
    let written = python::assigned(module, name).filter(|value| !value.is_none_literal_expr());
    let Some(written) = written else { return Ok(None) };
    read(&literal::value(written, text)?).map(Some).ok_or_else(|| {
        Problem::error(Kind::Shape, format!("`{name}` has the wrong shape"))
            .at(text.as_bytes(), written.start().into())
            .remedy("set it to None, and run `casebook audit --write`")
    })
}

fn made_for(fields: &Value) -> Option<MadeFor> {
    let contracts = fields.get("contracts")?.items()?.iter();
    Some(MadeFor {
        case: fields.text("case")?.into(),
        contracts: contracts
            .map(|digest| digest.as_str().map(String::from))
            .collect::<Option<_>>()?,
    })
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
                    "format = '{}'\nchecks = {checks}\nsmallest_failing = None\ndomain = None\n\
                    made_for = {{'case': 'FA-1', 'contracts': []}}\n",
                    Hidden::FORMAT
                )
            };
            let text = HiddenText::parse(file(checks), Path::new("")).unwrap();
            let made_for = &MadeFor { case: "FA-1".into(), contracts: Vec::new() };
            let revision = HiddenEdits {
                domain: None,
                made_for,
                smallest_failing: None,
                dropped,
                added: &added,
            };
            assert_eq!(text.revised(&revision), file(revised));
        }
    }
}
