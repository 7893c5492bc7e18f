//! Python's `repr`, which is how every table prints a value.

use std::borrow::Cow;
use std::fmt::{self, Write};

use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::{Expectation, Tolerance, Value};

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(self))
    }
}

/// Returns the `repr` of a value.
pub fn text(value: &Value) -> String {
    let mut out = String::with_capacity(128);
    write(value, Notation::Repr, &mut out);
    out
}

/// Returns a value as source code, for a program that imports the runner's `names.py`.
pub fn source(value: &Value) -> String {
    let mut out = String::new();
    write(value, Notation::Source, &mut out);
    out
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Repr,
    Source,
}

fn write(value: &Value, notation: Notation, out: &mut String) {
    // In a program these names have an underscore, so they cannot clash with the author's.
    let prefix = if notation == Notation::Source { "_" } else { "" };
    match value {
        Value::None => out.push_str("None"),
        Value::Bool(flag) => out.push_str(if *flag { "True" } else { "False" }),
        Value::Int(number) => write!(out, "{number}").unwrap_or_default(),
        Value::Big(number) => write!(out, "{number}").unwrap_or_default(),
        Value::Float(number) if notation == Notation::Source && !number.is_finite() => {
            write!(out, "float('{value}')").unwrap_or_default()
        }
        Value::Float(number) => out.push_str(&float(*number, &mut ryu::Buffer::new())),
        Value::Str(text) if text.bytes().all(needs_no_escape) => out.extend(["'", text, "'"]),
        Value::Str(text) => write_string(text.chars().map(u32::from), is_printable, out),
        Value::Surrogates(points) => write_string(points.iter().copied(), is_printable, out),
        Value::Bytes(bytes) => {
            out.push('b');
            write_string(
                bytes.iter().map(|byte| u32::from(*byte)),
                |c| matches!(c, ' '..='~'),
                out,
            );
        }
        Value::Doctest(text) if notation == Notation::Source => {
            write!(out, "_Doctest({})", Value::from(text.clone())).unwrap_or_default()
        }
        Value::Verbatim(text) | Value::Doctest(text) => out.push_str(text),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
            let (open, close) = brackets(value);
            out.push_str(open);
            for (at, item) in items.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                write(item, notation, out);
            }
            out.push_str(close);
        }
        Value::Dict(pairs) => {
            out.push('{');
            for (at, (key, value)) in pairs.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                write(key, notation, out);
                out.push_str(": ");
                write(value, notation, out);
            }
            out.push('}');
        }
        Value::Object(object) => {
            let arguments = object.arguments.replace("datetime.", &format!("{prefix}datetime."));
            write!(out, "{prefix}{}({arguments})", object.class.name()).unwrap_or_default();
        }
        Value::Expectation(expectation) => {
            out.push_str(prefix);
            write_expectation(expectation, notation, out);
        }
    }
}

fn write_expectation(expectation: &Expectation, notation: Notation, out: &mut String) {
    let options = match expectation {
        Expectation::Approx { value, tolerance } => {
            out.push_str("approx(");
            write(value, notation, out);
            let nan_ok = tolerance.nan_ok.then_some(Value::Bool(true));
            let Tolerance { relative, absolute, .. } = tolerance;
            vec![("rel", relative.clone()), ("abs", absolute.clone()), ("nan_ok", nan_ok)]
        }
        Expectation::Raises { names, pattern } => {
            // A program knows the classes by name, since some are defined only inside `solve`.
            out.push_str(&match (notation, &names[..]) {
                (Notation::Source, _) => format!("raises('{}'", names.join("', '")),
                (Notation::Repr, [name]) => format!("raises({name}"),
                (Notation::Repr, _) => format!("raises(({})", names.join(", ")),
            });
            vec![("match", pattern.clone())]
        }
    };
    for (name, value) in options {
        if let Some(value) = value {
            out.extend([", ", name, "="]);
            write(&value, notation, out);
        }
    }
    out.push(')');
}

/// Returns the text that opens and closes a sequence's `repr`.
pub fn brackets(sequence: &Value) -> (&'static str, &'static str) {
    match sequence {
        Value::Tuple(items) if items.len() == 1 => ("(", ",)"),
        Value::Tuple(_) => ("(", ")"),
        Value::Set(items) if items.is_empty() => ("set(", ")"),
        Value::Set(_) => ("{", "}"),
        Value::FrozenSet(items) if items.is_empty() => ("frozenset(", ")"),
        Value::FrozenSet(_) => ("frozenset({", "})"),
        _ => ("[", "]"),
    }
}

/// Formats a float as Python does. Ryu picks the same digits, but writes exponents differently.
pub fn float(number: f64, buffer: &mut ryu::Buffer) -> Cow<'_, str> {
    if number.is_nan() {
        return "nan".into();
    }
    let text = buffer.format(number);
    let sign = if number < 0.0 { "-" } else { "" };
    if let Some((digits, exponent)) = text.split_once('e') {
        let (direction, power) =
            exponent.strip_prefix('-').map_or(('+', exponent), |power| ('-', power));
        format!("{digits}e{direction}{power:0>2}").into()
    } else if let Some((first, rest)) =
        text[sign.len()..].strip_prefix("0.0000").and_then(|d| d.split_at_checked(1))
    {
        format!("{sign}{first}{}{rest}e-05", if rest.is_empty() { "" } else { "." }).into()
    } else {
        text.into()
    }
}

fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'\'' && byte != b'\\'
}

fn write_string(
    points: impl Iterator<Item = u32> + Clone,
    is_shown: fn(char) -> bool,
    out: &mut String,
) {
    let has = |c: char| points.clone().any(|point| point == u32::from(c));
    let quote = if has('\'') && !has('"') { '"' } else { '\'' };
    out.push(quote);
    for point in points {
        match char::from_u32(point) {
            Some('\t') => out.push_str("\\t"),
            Some('\n') => out.push_str("\\n"),
            Some('\r') => out.push_str("\\r"),
            Some(c) if c == quote || c == '\\' => out.extend(['\\', c]),
            Some(c) if is_shown(c) => out.push(c),
            _ => escape(point, out),
        }
    }
    out.push(quote);
}

/// Escapes the non-ASCII characters of a `repr`, as Python's `ascii` does.
pub fn escaped(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        if c.is_ascii() { out.push(c) } else { escape(c.into(), &mut out) }
    }
    out
}

fn escape(point: u32, out: &mut String) {
    let _ = match point {
        0..=0xff => write!(out, "\\x{point:02x}"),
        0x100..=0xffff => write!(out, "\\u{point:04x}"),
        _ => write!(out, "\\U{point:08x}"),
    };
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~')
        || !matches!(
            get_general_category(c),
            Category::Control
                | Category::Format
                | Category::Surrogate
                | Category::PrivateUse
                | Category::Unassigned
                | Category::LineSeparator
                | Category::ParagraphSeparator
                | Category::SpaceSeparator
        )
}
