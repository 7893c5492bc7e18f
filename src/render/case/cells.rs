//! A value in a table cell: its `repr`, with the parts that differ from another value marked.

use std::collections::HashMap;

use crate::load::python::literal;
use crate::model::diff::{SharedEnds, shared_ends};
use crate::model::value::repr;
use crate::model::{Cell, Value};
use crate::render::html;

pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    html::text(text, &mut out);
    out
}

pub fn against(cell: &Cell, other: &Cell) -> String {
    let mut out = String::new();
    match real_value(cell) {
        Some(value) => write(&value, real_value(other).as_ref(), &mut out),
        None => html::marked(&cell.text(), &mut out),
    }
    out
}

/// Only if it prints as the cell's own text again.
fn real_value(cell: &Cell) -> Option<Value> {
    match &cell.repr {
        Some(repr) => literal::parse(repr).filter(|value| repr::text(value) == **repr),
        None => Some(cell.json.clone()),
    }
}

/// With no counterpart, the whole value is a difference.
fn write(value: &Value, other: Option<&Value>, out: &mut String) {
    match (value, other) {
        (Value::List(items), Some(Value::List(others)))
        | (Value::Tuple(items), Some(Value::Tuple(others))) => {
            let (open, close) = repr::brackets(value);
            out.push_str(open);
            for (at, (item, counterpart)) in
                items.iter().zip(counterparts(items, others)).enumerate()
            {
                out.push_str(if at > 0 { ", " } else { "" });
                write(item, counterpart, out);
            }
            out.push_str(close);
        }
        (Value::Dict(pairs), Some(Value::Dict(others))) => {
            let others: HashMap<_, _> =
                others.iter().map(|(key, value)| (repr::text(key), value)).collect();
            out.push('{');
            for (at, (key, item)) in pairs.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                let counterpart = others.get(&repr::text(key)).copied();
                write(key, counterpart.and(Some(key)), out);
                out.push_str(": ");
                write(item, counterpart, out);
            }
            out.push('}');
        }
        (_, Some(other)) if other.is_met_by(value) || value.is_met_by(other) => {
            html::text(&repr::text(value), out)
        }
        _ => html::marked(&repr::text(value), out),
    }
}

/// Lists of one length are compared item by item. Otherwise only their shared ends match.
fn counterparts<'v>(items: &'v [Value], others: &'v [Value]) -> Vec<Option<&'v Value>> {
    if items.len() == others.len() {
        return others.iter().map(Some).collect();
    }
    let SharedEnds { head, tail } = shared_ends(items, others, Value::equals);
    let differing = head..items.len() - tail;
    items.iter().enumerate().map(|(at, item)| (!differing.contains(&at)).then_some(item)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::python::literal::parse;

    #[test]
    fn only_what_differs_is_marked() {
        let cell = |text| Cell::new(&parse(text).unwrap());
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
        ] {
            assert_eq!(against(&cell(value), &cell(other)), html);
        }
    }
}
