//! One row of a stage's table.

use std::borrow::Cow;
use std::sync::Arc;

use super::value::repr;
use super::{Fixture, Limit, Value};

#[derive(Clone, Debug)]
pub struct Observation {
    pub check: Value,
    pub actual: Cell,
    pub expected: Cell,
    pub passed: bool,
    /// Why it failed, where the two values do not say.
    pub note: Option<Arc<str>>,
    /// What cut this one call short.
    pub limit: Option<Limit>,
}

/// A value in a table.
#[derive(Clone, Debug)]
pub struct Cell {
    /// As the record holds it. JSON has no tuples, sets or dates.
    pub json: Value,
    /// Python's own account of it, where that is known and says more.
    pub repr: Option<Arc<str>>,
}

impl Cell {
    pub fn new(value: &Value) -> Self {
        let is_lossless = !value.holds(|part| !part.is_json());
        if is_lossless {
            return Self { json: value.clone(), repr: None };
        }
        Self { json: value.as_printed(), repr: Some(value.to_string().into()) }
    }

    fn read(row: &Value, name: &str, repr_name: &str) -> Option<Self> {
        Some(Self { json: row.entry(name)?.clone(), repr: row.shared_text(repr_name) })
    }

    /// What a reader is shown.
    pub fn text(&self) -> Cow<'_, str> {
        self.repr.as_deref().map_or_else(|| repr::text(&self.json).into(), Cow::from)
    }
}

impl Observation {
    pub fn judged(fixture: &Fixture, actual: &Value) -> Self {
        Self {
            check: fixture.label.clone(),
            actual: Cell::new(actual),
            expected: Cell::new(&fixture.expected),
            passed: fixture.expected.is_met_by(actual),
            note: None,
            limit: None,
        }
    }

    pub(super) fn read(row: &Value) -> Option<Self> {
        Some(Self {
            check: row.entry("check")?.clone(),
            actual: Cell::read(row, "actual", "actual_repr")?,
            expected: Cell::read(row, "expected", "expected_repr")?,
            passed: row.entry("passed")?.as_bool()?,
            note: row.shared_text("note"),
            limit: row.text("limit").and_then(Limit::named),
        })
    }

    pub(super) fn to_value(&self) -> Value {
        let always = [
            ("check", self.check.clone()),
            ("actual", self.actual.json.clone()),
            ("expected", self.expected.json.clone()),
            ("passed", self.passed.into()),
        ];
        let at_need = [
            ("actual_repr", self.actual.repr.as_deref()),
            ("expected_repr", self.expected.repr.as_deref()),
            ("note", self.note.as_deref()),
            ("limit", self.limit.map(Limit::name)),
        ];
        let at_need = at_need.into_iter().filter_map(|(name, text)| Some((name, text?.into())));
        Value::dict(always.into_iter().chain(at_need))
    }

    pub fn label(&self) -> String {
        self.check.to_label()
    }

    /// Whether this row could be what came of the fixture.
    pub fn asks(&self, fixture: &Fixture) -> bool {
        fixture.label.could_print_as(&self.check)
            && fixture.expected.could_print_as(&self.expected.json)
    }

    /// The exception that the program caught in this call, if its actual value opens by naming one.
    pub fn exception(&self) -> Option<&str> {
        let words = self.actual.json.as_str()?.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|word| !word.is_empty())
            .take(2)
            .find(|word| word.len() > "Error".len() && word.ends_with("Error"))
    }

    /// Why it failed, if a reader could not tell from its two cells.
    pub fn explanation(&self) -> Option<Cow<'_, str>> {
        if self.passed {
            return None;
        }
        if let Some(note) = &self.note {
            return Some(Cow::from(&**note));
        }
        let (actual, expected) = (self.actual.text(), self.expected.text());
        if actual == expected {
            let holds_nan =
                self.actual.json.holds(Value::is_nan) || actual.contains("Decimal('NaN')");
            return Some(Cow::from(if holds_nan {
                "NaN equals nothing, not even NaN."
            } else {
                "The program found them unequal. They differ in something that its printed table \
                 does not keep, such as a tuple against a list."
            }));
        }
        let is_ascii = actual.is_ascii() && expected.is_ascii();
        let look_alike =
            !is_ascii && deunicode::deunicode(&actual) == deunicode::deunicode(&expected);
        look_alike.then(|| {
            let [actual, expected] = [actual, expected].map(|text| repr::escaped(&text));
            format!("Their characters differ: {actual} against {expected}.").into()
        })
    }
}
