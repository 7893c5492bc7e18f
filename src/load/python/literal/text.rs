//! Evaluates string literals, restoring the escaped surrogates that the parser turns into U+FFFD.

use ruff_python_ast::ExprStringLiteral;

use crate::model::Value;

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

pub fn string(literal: &ExprStringLiteral, source: &str) -> Value {
    let text = literal.value.to_str();
    if !text.contains(REPLACEMENT) {
        return text.into();
    }
    let mut points = Vec::new();
    for part in literal.value.iter() {
        let written = if part.flags.prefix().is_raw() { "" } else { &source[part.range] };
        let mut meant = replaced_code_points(written).into_iter();
        let point = |c: char| match c {
            REPLACEMENT => meant.next().unwrap_or(c.into()),
            _ => c.into(),
        };
        points.extend(part.value.chars().map(point));
    }
    Value::from_code_points(points)
}

/// Returns the code point that was written for each U+FFFD in the parsed string, in order.
fn replaced_code_points(written: &str) -> Vec<u32> {
    let mut points = Vec::new();
    let mut rest = written.chars();
    while let Some(c) = rest.next() {
        let hex = |digits| u32::from_str_radix(rest.as_str().get(1..=digits)?, 16).ok();
        let point = match (c, rest.clone().next()) {
            ('\\', Some('u')) => hex(4),
            ('\\', Some('U')) => hex(8),
            ('\\', Some('N')) => (rest.as_str().get(..24))
                .filter(|name| name.eq_ignore_ascii_case("N{REPLACEMENT CHARACTER}"))
                .map(|_| REPLACEMENT.into()),
            ('\\', Some('\\')) => rest.next().and(None),
            _ => Some(c.into()),
        };
        points.extend(point.filter(|point| matches!(point, 0xd800..=0xdfff | 0xfffd)));
    }
    points
}
