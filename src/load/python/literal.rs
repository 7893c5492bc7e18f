//! A literal's syntax tree becomes a value.

use std::collections::HashMap;

use num_bigint::BigInt;
use num_traits::Num;
use ruff_python_ast::{Expr, Number, UnaryOp};
use ruff_text_size::Ranged;

use crate::model::value::DEPTH_LIMIT;
use crate::model::{Kind, Problem, Result, Value};

/// As in CPython, where longer integers take quadratic time to print.
const DIGIT_LIMIT: usize = 4300;

/// The value of a text that is one literal.
pub fn parse(text: &str) -> Option<Value> {
    super::with_module(text, |parsed| {
        value(&parsed.syntax().body.first()?.as_expr_stmt()?.value, text).ok()
    })
}

pub fn value(expression: &Expr, source: &str) -> Result<Value> {
    convert(expression, source, 0).map_err(|refused| {
        Problem::error(
            Kind::Shape,
            format!(
                "this is not a plain literal, or it nests past the limit of {DEPTH_LIMIT} levels"
            ),
        )
        .at(source.as_bytes(), refused.start().into())
        .remedy("use only numbers, strings, True, False, None, lists, tuples and dicts")
    })
}

/// The error is the part that is no literal.
fn convert<'e>(expression: &'e Expr, source: &str, depth: usize) -> Result<Value, &'e Expr> {
    if depth >= DEPTH_LIMIT {
        return Err(expression);
    }
    let inner = |item| convert(item, source, depth + 1);
    let items = |items: &'e [Expr]| items.iter().map(inner).collect::<Result<Vec<_>, _>>();
    Ok(match expression {
        Expr::NoneLiteral(_) => Value::None,
        Expr::BooleanLiteral(flag) => flag.value.into(),
        Expr::StringLiteral(text) => text.value.to_str().into(),
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(int) => int
                .as_i64()
                .map(Value::Int)
                .or_else(|| long_integer(&int.to_string()))
                .ok_or(expression)?,
            Number::Float(float) => Value::Float(*float),
            Number::Complex { .. } => return Err(expression),
        },
        Expr::UnaryOp(unary) => match (unary.op, inner(&unary.operand)?) {
            (UnaryOp::UAdd, number @ (Value::Int(_) | Value::Big(_) | Value::Float(_))) => number,
            (UnaryOp::USub, Value::Int(number)) => number.checked_neg().ok_or(expression)?.into(),
            (UnaryOp::USub, Value::Big(number)) => (-&*number).into(),
            (UnaryOp::USub, Value::Float(number)) => Value::Float(-number),
            _ => return Err(expression),
        },
        Expr::List(list) => Value::List(items(&list.elts)?.into()),
        Expr::Tuple(tuple) => Value::Tuple(items(&tuple.elts)?.into()),
        Expr::Dict(dict) => {
            let (mut pairs, mut positions) = (Vec::<(Value, Value)>::new(), HashMap::new());
            for item in &dict.items {
                let (key, value) =
                    (inner(item.key.as_ref().ok_or(expression)?)?, inner(&item.value)?);
                // A repeated key keeps its first position and takes the last value.
                let position = *positions.entry(key.to_string()).or_insert(pairs.len());
                match pairs.get_mut(position) {
                    Some(pair) => pair.1 = value,
                    None => pairs.push((key, value)),
                }
            }
            Value::Dict(pairs.into())
        }
        Expr::Set(set) => {
            items(&set.elts).map(|_| Value::Verbatim(source[expression.range()].into()))?
        }
        Expr::BytesLiteral(_) => Value::Verbatim(source[expression.range()].into()),
        // Python has no literal for `nan` and `inf`.
        Expr::Call(call) => match (&*call.func, &call.arguments.args[..]) {
            (Expr::Name(name), [Expr::StringLiteral(text)]) if name.id == "float" => {
                Value::Float(text.value.to_str().trim().parse().map_err(|_| expression)?)
            }
            _ => return Err(expression),
        },
        _ => return Err(expression),
    })
}

fn long_integer(written: &str) -> Option<Value> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        _ if digits.len() > DIGIT_LIMIT => return None,
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, &*digits),
    };
    BigInt::from_str_radix(digits, radix).ok().map(Value::from)
}
