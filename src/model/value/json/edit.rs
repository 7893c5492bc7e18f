//! Changes one field of a JSON text, and leaves every other byte as it is.

use std::ops::Range;

use super::read::{self, Field};
use super::{parse, write};
use crate::model::Value;

/// Sets the field at `path` in the object that `text` holds, creating any missing parent objects.
/// Returns `None` if `text` is not a well-formed object.
pub fn set_field(text: &[u8], path: &[&str], value: &Value) -> Option<Vec<u8>> {
    set_within(text, 0..text.len(), path, value)
}

fn set_within(text: &[u8], object: Range<usize>, path: &[&str], value: &Value) -> Option<Vec<u8>> {
    let (key, inner_path) = path.split_first()?;
    let fields = read::fields(text, object.clone()).ok()?;
    let nested =
        || inner_path.iter().rfold(value.clone(), |inner, key| Value::dict([(*key, inner)]));
    let splice =
        |range: Range<usize>, new: &[u8]| [&text[..range.start], new, &text[range.end..]].concat();
    let layout = Layout::detect(text, object.start, fields.first());

    let Some(field) = fields.iter().find(|field| field.key.as_str() == Some(key)) else {
        let Some(last) = fields.last() else {
            let brace = object.start + memchr::memchr(b'{', &text[object])? + 1;
            return Some(splice(brace..brace, &layout.field(key, &nested())));
        };
        let added = [b",", &layout.line_start[..], &layout.field(key, &nested())].concat();
        return Some(splice(last.value.end..last.value.end, &added));
    };
    let old = &text[field.value.clone()];
    if !inner_path.is_empty() && old.starts_with(b"{") {
        return set_within(text, field.value.clone(), inner_path, value);
    }
    if parse(old).is_ok_and(|old| old.same(&nested())) {
        return Some(text.to_vec());
    }
    Some(splice(field.value.clone(), &layout.value(&nested())))
}

/// The whitespace between an object's fields.
struct Layout {
    /// A line break and the indentation; empty if the object is on one line.
    line_start: Vec<u8>,
}

impl Layout {
    fn detect(text: &[u8], object_start: usize, first: Option<&Field>) -> Self {
        let opening = &text[object_start..first.map_or(object_start, |field| field.value.start)];
        let after_brace =
            memchr::memchr(b'{', opening).map_or(&[][..], |brace| &opening[brace + 1..]);
        let space = &after_brace[..after_brace.len() - after_brace.trim_ascii_start().len()];
        Self { line_start: if space.contains(&b'\n') { space.to_vec() } else { Vec::new() } }
    }

    fn field(&self, key: &str, value: &Value) -> Vec<u8> {
        let mut out = Vec::new();
        write(&key.into(), &mut out);
        out.extend(if self.line_start.is_empty() { &b":"[..] } else { b": " });
        out.extend(self.value(value));
        out
    }

    /// Formats a value. In a multi-line object, each field of a dict or item of a list gets a line.
    fn value(&self, value: &Value) -> Vec<u8> {
        let inner = Self { line_start: [&self.line_start[..], b"  "].concat() };
        let (brackets, parts): (_, Vec<_>) = match value {
            _ if self.line_start.is_empty() => return super::to_vec(value),
            Value::Dict(pairs) if !pairs.is_empty() => {
                (b"{}", value.fields().map(|(key, value)| inner.field(key, value)).collect())
            }
            Value::List(rows) if !rows.is_empty() => {
                (b"[]", rows.iter().map(super::to_vec).collect())
            }
            _ => return super::to_vec(value),
        };
        let lines = parts.join(&[b",", &inner.line_start[..]].concat()[..]);
        [&brackets[..1], &inner.line_start, &lines, &self.line_start, &brackets[1..]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_field_changes() {
        for (text, path, edited) in [
            (r#"{ "a" :1e0, "b":  2 }"#, "b", r#"{ "a" :1e0, "b":  [7] }"#),
            (r#"{"a":[ 7 ]}"#, "a", r#"{"a":[ 7 ]}"#),
            (r#"{"é":"\u00e9"}"#, "a.b", r#"{"é":"\u00e9","a":{"b":[7]}}"#),
            (r#" {"a":null}"#, "a.b", r#" {"a":{"b":[7]}}"#),
            (r#"{"a":{ }}"#, "a.b", r#"{"a":{"b":[7] }}"#),
            ("{\r\n\t\"a\": 1\r\n}", "b", "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t  7\r\n\t]\r\n}"),
        ] {
            let path: Vec<_> = path.split('.').collect();
            let result = set_field(text.as_bytes(), &path, &vec![7i64].into()).unwrap();
            assert_eq!(String::from_utf8(result).unwrap(), edited);
        }
    }
}
