//! Renders a value in a table cell: its `repr`, with the parts that differ from another value
//! marked, and the rest folded if it is long.

use std::collections::HashMap;
use std::ops::Range;

use super::folds::{self, Segment};
use super::marks::{self, Marks};
use crate::load::python::literal;
use crate::model::diff::{SharedEnds, shared_ends};
use crate::model::value::repr;
use crate::model::{ObservedValue, Value};
use crate::render::html;

/// The length above which only the differing words of a string are marked.
const LONG_STRING: usize = 32;
/// The length above which a label is drawn as a value is.
const LONG_LABEL: usize = 201;
/// The control that unfolds a cell. It has no text, so that a cell's text stays its value.
const UNFOLD: &str =
    "<label class=\"unfold\"><input type=\"checkbox\" aria-label=\"Show all of it\"></label>";

/// Returns the HTML of a cell with nothing marked.
pub fn plain(text: &str) -> String {
    folded(text, &[])
}

/// Returns the HTML of a fixture's label, which keeps its own direction unless it must be folded.
pub fn label(text: &str) -> String {
    if text.chars().nth(LONG_LABEL).is_some() {
        return plain(text);
    }
    let mut out = String::new();
    html::prose(text, &mut out);
    out
}

/// Returns the HTML of two cells, each with its differences from the other marked.
pub fn compared(left: &ObservedValue, right: &ObservedValue) -> [String; 2] {
    let (left, right) = ((left, real_value(left)), (right, real_value(right)));
    [(&left, &right), (&right, &left)].map(|((cell, value), (other_cell, other_value))| {
        let mut marked = MarkedText::default();
        match value {
            Some(value) => marked.value(value, other_value.as_ref()),
            None => marked.differing(&cell.text(), Some(&other_cell.text())),
        }
        folded(&marked.text, &marked.marks)
    })
}

fn folded(text: &str, marks: &[Range<usize>]) -> String {
    let mut out = String::with_capacity(text.len() + marks.len() * "<mark></mark>".len());
    let write = |range, out: &mut String| {
        marks::write_marked(text, range, marks, out, |range, escape, out| {
            escape(&text[range], out)
        });
    };
    let segments = folds::segments(text, 0..text.len(), marks);
    if segments.len() > 1 {
        out.push_str(UNFOLD);
    }
    for segment in segments {
        match segment {
            Segment::Visible(range) => write(range, &mut out),
            Segment::Elided(range) => {
                out.push_str("<span class=\"cut\"><span>");
                write(range, &mut out);
                out.push_str("</span></span>");
            }
        }
    }
    out
}

/// Returns the cell's Python value, provided that it prints as the cell's own text again.
fn real_value(cell: &ObservedValue) -> Option<Value> {
    match &cell.repr {
        Some(repr) => literal::parse(repr).filter(|value| repr::text(value) == **repr),
        None => Some(cell.json.clone()),
    }
}

/// A `repr` being written, with the ranges that differ from another value.
#[derive(Default)]
struct MarkedText {
    text: String,
    marks: Marks,
}

impl MarkedText {
    /// Writes `value`, marking where it differs from `other`. Without `other`, all of it is marked.
    fn value(&mut self, value: &Value, other: Option<&Value>) {
        match (value, other) {
            (Value::List(items), Some(Value::List(others)))
            | (Value::Tuple(items), Some(Value::Tuple(others))) => {
                let (open, close) = repr::brackets(value);
                self.text.push_str(open);
                self.items(items, others);
                self.text.push_str(close);
            }
            (Value::Dict(pairs), Some(Value::Dict(others))) => {
                let others: HashMap<_, _> =
                    others.iter().map(|(key, value)| (repr::text(key), value)).collect();
                self.text.push('{');
                for (at, (key, item)) in pairs.iter().enumerate() {
                    self.text.push_str(if at > 0 { ", " } else { "" });
                    let counterpart = others.get(&repr::text(key)).copied();
                    self.value(key, counterpart.and(Some(key)));
                    self.text.push_str(": ");
                    self.value(item, counterpart);
                }
                self.text.push('}');
            }
            (_, Some(other)) if other.is_met_by(value) || value.is_met_by(other) => {
                self.text.push_str(&repr::text(value));
            }
            _ => {
                let alike = other.filter(|other| other.kind() == value.kind());
                self.differing(&repr::text(value), alike.map(repr::text).as_deref());
            }
        }
    }

    /// Writes a list's items. Lists of one length are compared item by item; otherwise only their
    /// shared ends match.
    fn items(&mut self, items: &[Value], others: &[Value]) {
        let differing = (items.len() != others.len()).then(|| {
            let SharedEnds { head, tail } = shared_ends(items, others, Value::is_met_by);
            head..items.len() - tail
        });
        for (at, item) in items.iter().enumerate() {
            if differing.as_ref().is_some_and(|differing| *differing == (at..at)) {
                // An empty mark keeps the place where the other list has more from being folded.
                self.marks.push(self.text.len()..self.text.len());
            }
            self.text.push_str(if at > 0 { ", " } else { "" });
            let counterpart = match &differing {
                None => others.get(at),
                Some(differing) => (!differing.contains(&at)).then_some(item),
            };
            self.value(item, counterpart);
        }
    }

    /// Writes `text` and marks it: only its differing words if both texts are long or differ only in
    /// their spaces, or else all.
    fn differing(&mut self, text: &str, other: Option<&str>) {
        let start = self.text.len();
        self.text.push_str(text);
        let is_subtle = |other: &str| {
            text.len().min(other.len()) > LONG_STRING
                || text.replace(' ', "") == other.replace(' ', "")
        };
        match other.filter(|other| is_subtle(other) && text != *other) {
            Some(other) => {
                self.marks.extend(marks::shifted(marks::differences(text, other).old, start))
            }
            None => self.marks.push(start..self.text.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal::parse;

    #[test]
    fn only_what_differs_is_marked() {
        let cell = |text| ObservedValue::new(&parse(text).unwrap());
        for (value, other, html) in [
            ("[1, 2, 3]", "[1, 5, 3.0]", "[1, <mark>2</mark>, 3]"),
            ("[1, 9, 2]", "[1, 2]", "[1, <mark>9</mark>, 2]"),
            ("[1]", "[1, 1]", "[1]"),
            ("(1,)", "[1]", "<mark>(1,)</mark>"),
            (
                "{'a': 1, 'b': 2}",
                "{'a': 0}",
                "{'a': <mark>1</mark>, <mark>'b'</mark>: <mark>2</mark>}",
            ),
            ("'<&'", "None", "<mark>'&lt;&amp;'</mark>"),
            ("'one two'", "'one six'", "<mark>'one two'</mark>"),
            ("'a  b'", "'a b'", "'a <mark class=\"spaces\"> </mark>b'"),
            (
                "'שלום עולם גדול ויפה'",
                "'שלום בית גדול ויפה'",
                "'<bdi>שלום <mark>עולם</mark> גדול ויפה</bdi>'",
            ),
            (
                "['one two three four five six seven']",
                "['one two three nine five six seven']",
                "['one two three <mark>four</mark> five six seven']",
            ),
        ] {
            assert_eq!(compared(&cell(value), &cell(other))[0], html);
        }
    }
}
