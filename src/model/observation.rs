//! One row of a stage's table.

use std::borrow::Cow;
use std::sync::Arc;

use super::value::repr;
use super::{Fixture, Limit, Value};

/// The result of running one fixture.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The fixture's label.
    pub check: Value,
    pub actual: ObservedValue,
    pub expected: ObservedValue,
    pub passed: bool,
    /// Why the check failed, if the two values do not show it.
    pub note: Option<Arc<str>>,
    /// The limit that stopped this call.
    pub limit: Option<Limit>,
}

/// The actual or expected value of an observation.
#[derive(Clone, Debug)]
pub struct ObservedValue {
    /// The value as the record stores it. JSON has no tuples, sets or dates.
    pub json: Value,
    /// The value's Python `repr`, if it is known and says more than the JSON.
    pub repr: Option<Arc<str>>,
}

impl ObservedValue {
    pub fn new(value: &Value) -> Self {
        if value.contains(|part| !part.is_json()) {
            Self { json: value.json_round_trip(), repr: Some(value.to_string().into()) }
        } else {
            Self { json: value.clone(), repr: None }
        }
    }

    fn read(row: &Value, name: &str, repr_name: &str) -> Option<Self> {
        Some(Self { json: row.entry(name)?.clone(), repr: row.shared_text(repr_name) })
    }

    /// Returns the text that readers see.
    pub fn text(&self) -> Cow<'_, str> {
        self.repr.as_deref().map_or_else(|| repr::text(&self.json).into(), Cow::from)
    }
}

impl Observation {
    /// Compares an answer with a fixture's expected value, and returns the resulting row.
    pub fn judged(fixture: &Fixture, actual: &Value) -> Self {
        Self {
            check: fixture.label.clone(),
            actual: ObservedValue::new(actual),
            expected: ObservedValue::new(&fixture.expected),
            passed: fixture.expected.is_met_by(actual),
            note: None,
            limit: None,
        }
    }

    pub(super) fn read(row: &Value) -> Option<Self> {
        Some(Self {
            check: row.entry("check")?.clone(),
            actual: ObservedValue::read(row, "actual", "actual_repr")?,
            expected: ObservedValue::read(row, "expected", "expected_repr")?,
            passed: row.entry("passed")?.as_bool()?,
            note: row.shared_text("note"),
            limit: row.text("limit").and_then(Limit::named),
        })
    }

    pub fn to_value(&self) -> Value {
        let required = [
            ("check", self.check.clone()),
            ("actual", self.actual.json.clone()),
            ("expected", self.expected.json.clone()),
            ("passed", self.passed.into()),
        ];
        let optional = [
            ("actual_repr", self.actual.repr.as_deref()),
            ("expected_repr", self.expected.repr.as_deref()),
            ("note", self.note.as_deref()),
            ("limit", self.limit.map(Limit::name)),
        ];
        let optional = optional.into_iter().filter_map(|(name, text)| Some((name, text?.into())));
        Value::dict(required.into_iter().chain(optional))
    }

    pub fn label(&self) -> String {
        self.check.to_label()
    }

    /// Tells whether this row could have come from running `fixture`.
    pub fn matches_fixture(&self, fixture: &Fixture) -> bool {
        fixture.label.could_print_as(&self.check)
            && fixture.expected.could_print_as(&self.expected.json)
    }

    /// Returns the exception that the program caught in this call, if the actual value starts by
    /// naming one.
    pub fn exception(&self) -> Option<&str> {
        let words = self.actual.json.as_str()?.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|word| !word.is_empty())
            .take(2)
            .find(|word| word.len() > "Error".len() && word.ends_with("Error"))
    }

    /// Explains a failure that a reader could not understand from the two values.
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
                self.actual.json.contains(Value::is_nan) || actual.contains("Decimal('NaN')");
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
