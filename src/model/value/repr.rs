//! Python's `repr`, which is how every table prints a value.

use std::borrow::Cow;
use std::fmt::{self, Write};

use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::Value;

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(self))
    }
}

pub fn text(value: &Value) -> String {
    let mut out = String::with_capacity(128);
    write(value, Notation::Repr, &mut out);
    out
}

/// As [`text`], but valid source code even for `nan` and `inf`.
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
    match value {
        Value::None => out.push_str("None"),
        Value::Bool(flag) => out.push_str(if *flag { "True" } else { "False" }),
        Value::Int(number) => write!(out, "{number}").unwrap_or_default(),
        Value::Big(number) => write!(out, "{number}").unwrap_or_default(),
        Value::Float(number) if notation == Notation::Source && !number.is_finite() => {
            write!(out, "float('{value}')").unwrap_or_default()
        }
        Value::Float(number) => out.push_str(&float(*number, &mut ryu::Buffer::new())),
        Value::Str(text) => string(text, out),
        Value::Verbatim(text) => out.push_str(text),
        Value::List(items) | Value::Tuple(items) => {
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
    }
}

pub fn brackets(sequence: &Value) -> (&'static str, &'static str) {
    match sequence {
        Value::Tuple(items) if items.len() == 1 => ("(", ",)"),
        Value::Tuple(_) => ("(", ")"),
        _ => ("[", "]"),
    }
}

/// Ryu picks the same digits as CPython; they differ on when and how to write an exponent.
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

fn string(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    for c in text.chars() {
        match c {
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            _ if is_printable(c) => out.push(c),
            '\0'..='\u{ff}' => write!(out, "\\x{:02x}", u32::from(c)).unwrap_or_default(),
            '\u{100}'..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(c)).unwrap_or_default(),
            _ => write!(out, "\\U{:08x}", u32::from(c)).unwrap_or_default(),
        }
    }
    out.push(quote);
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
