//! Writes compact JSON. A value with no JSON form is written as an authored program prints it.

use std::io::Write;

use crate::model::value::{Expectation, Value, repr};

pub fn to_vec(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    write(value, &mut out);
    out
}

/// Appends `value` to `out`. Writing to a `Vec` cannot fail, so the results are dropped.
pub fn write(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::None => out.extend(b"null"),
        Value::Bool(flag) => out.extend(if *flag { &b"true"[..] } else { b"false" }),
        Value::Int(number) => drop(serde_json::to_writer(out, number)),
        Value::Big(number) => drop(write!(out, "{number}")),
        Value::Float(number) if number.is_nan() => out.extend(b"NaN"),
        Value::Float(number) if number.is_infinite() => {
            out.extend(if *number < 0.0 { &b"-Infinity"[..] } else { b"Infinity" });
        }
        Value::Float(number) => {
            out.extend(repr::float(*number, &mut ryu::Buffer::new()).as_bytes())
        }
        Value::Str(text) => drop(serde_json::to_writer(out, text.as_str())),
        Value::Verbatim(text) | Value::Doctest(text) => drop(serde_json::to_writer(out, &**text)),
        Value::Surrogates(points) => write_surrogates(points, out),
        Value::Bytes(_) | Value::Object(_) => write(&value.to_string().into(), out),
        Value::Expectation(expectation) => match &**expectation {
            Expectation::Approx { value, .. } => write(value, out),
            Expectation::Raises { names, .. } => {
                write(&format!("raised {}", names.first().map_or("", String::as_str)).into(), out)
            }
        },
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
            out.push(b'[');
            for (at, item) in items.iter().enumerate() {
                out.extend((at > 0).then_some(b','));
                write(item, out);
            }
            out.push(b']');
        }
        Value::Dict(pairs) => {
            out.push(b'{');
            for (at, (key, value)) in pairs.iter().enumerate() {
                out.extend((at > 0).then_some(b','));
                match key {
                    Value::Str(_) | Value::Surrogates(_) => write(key, out),
                    _ => write(&key.json_key().into(), out),
                }
                out.push(b':');
                write(value, out);
            }
            out.push(b'}');
        }
    }
}

fn write_surrogates(points: &[u32], out: &mut Vec<u8>) {
    out.push(b'"');
    for &point in points {
        match char::from_u32(point) {
            Some(c) if c >= ' ' && c != '"' && c != '\\' => drop(write!(out, "{c}")),
            _ => drop(write!(out, "\\u{point:04x}")),
        }
    }
    out.push(b'"');
}
