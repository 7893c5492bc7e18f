//! A value in a table cell: its `repr`, with the parts that differ from another value marked.

use crate::render::html;
use crate::value::{Value, repr};

pub fn plain(value: &Value) -> String {
    let text = repr::of(value);
    if !text.contains(['&', '<', '\r']) {
        return text;
    }
    let mut out = String::new();
    html::text(&text, &mut out);
    out
}

pub fn against(value: &Value, other: &Value) -> String {
    let mut out = String::new();
    write(value, Some(other), &mut out);
    out
}

/// With no counterpart, the whole value is a difference.
fn write(value: &Value, other: Option<&Value>, out: &mut String) {
    match (value, other) {
        (Value::List(items), Some(Value::List(others)))
        | (Value::Tuple(items), Some(Value::Tuple(others))) => {
            let (head, tail) = match items.len() == others.len() {
                true => (items.len(), 0),
                false => shared_ends(items, others, Value::equals),
            };
            let (open, close) = repr::brackets(value);
            out.push_str(open);
            for (at, item) in items.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                let is_shared = at < head || at >= items.len() - tail;
                write(item, is_shared.then(|| if at < head { &others[at] } else { item }), out);
            }
            out.push_str(close);
        }
        (Value::Dict(pairs), Some(Value::Dict(others))) => {
            let others: std::collections::HashMap<_, _> =
                others.iter().map(|(key, value)| (repr::of(key), value)).collect();
            out.push('{');
            for (at, (key, item)) in pairs.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                let counterpart = others.get(&repr::of(key)).copied();
                write(key, counterpart.and(Some(key)), out);
                out.push_str(": ");
                write(item, counterpart, out);
            }
            out.push('}');
        }
        (_, Some(other)) if value.equals(other) => html::text(&repr::of(value), out),
        _ => html::marked(&repr::of(value), out),
    }
}

/// How many items two lists share at the start, and how many more at the end.
pub fn shared_ends<T>(a: &[T], b: &[T], alike: impl Fn(&T, &T) -> bool) -> (usize, usize) {
    let head = a.iter().zip(b).take_while(|(a, b)| alike(a, b)).count();
    (
        head,
        a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| alike(a, b)).count(),
    )
}
