//! Evaluates constant arithmetic as Python does. A result's size is checked before it is built.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Pow, ToPrimitive, Zero};
use ruff_python_ast::{Operator, UnaryOp};

use super::numbers::{BIT_LIMIT, BY_ZERO, too_long};
use super::{Budget, EvalError};
use crate::model::Value;

const NOT_SEQUENCES: &str =
    "arithmetic is worked out only for integers, floats, and sequences of one kind";

pub fn unary(operator: UnaryOp, operand: &Value) -> Result<Value, EvalError> {
    match (operator, operand, integer(operand)) {
        (UnaryOp::UAdd, Value::Float(_), _) | (UnaryOp::UAdd, _, Some(_)) => Ok(operand.clone()),
        (UnaryOp::USub, Value::Float(number), _) => Ok(Value::Float(-number)),
        (UnaryOp::USub, _, Some(number)) => Ok((-number).into()),
        (UnaryOp::Invert, _, Some(number)) => Ok((!number).into()),
        _ => Err(format!("`{operator}` is worked out only for an integer or a float")),
    }
}

pub fn binary(
    left: &Value,
    operator: Operator,
    right: &Value,
    budget: &mut Budget,
) -> Result<Value, EvalError> {
    let is_float = |value: &Value| matches!(value, Value::Float(_));
    match (integer(left), integer(right)) {
        (Some(a), Some(b)) => {
            let result = on_integers(&a, operator, &b)?;
            budget.spend(size(&result))?;
            Ok(result)
        }
        (a, b) if (a.is_some() || is_float(left)) && (b.is_some() || is_float(right)) => {
            on_floats(float(left)?, operator, float(right)?)
        }
        (Some(times), None) | (None, Some(times)) if operator == Operator::Mult => {
            let sequence = if integer(left).is_some() { right } else { left };
            let times = times.max(BigInt::zero()).to_usize().unwrap_or(usize::MAX);
            budget.spend(size(sequence).saturating_mul(times))?;
            concatenate(sequence, &vec![sequence; times])
        }
        (None, None) if operator == Operator::Add => concatenate(left, &[left, right]),
        _ => Err(unsupported(operator)),
    }
}

fn unsupported(operator: Operator) -> EvalError {
    format!("`{operator}` is not worked out for these values")
}

fn integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Big(number) => Some(BigInt::clone(number)),
        _ => None,
    }
}

fn float(value: &Value) -> Result<f64, EvalError> {
    let fits = |number: &f64| number.is_finite() || matches!(value, Value::Float(_));
    value.as_float().filter(fits).ok_or_else(|| "this integer is too large for a float".into())
}

/// Estimates the length of a value's `repr`, in items and characters. It is at least 1.
fn size(value: &Value) -> usize {
    let inside = match value {
        Value::Big(number) => number.bits() as usize / 3,
        Value::Str(text) => text.len().saturating_sub(1),
        Value::Surrogates(points) => points.len(),
        Value::Bytes(bytes) => bytes.len().saturating_sub(1),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
            items.iter().map(size).sum()
        }
        Value::Dict(pairs) => pairs.iter().map(|(key, value)| size(key) + size(value)).sum(),
        Value::Object(_) | Value::Expectation(_) => value.to_string().len(),
        _ => 0,
    };
    1 + inside
}

fn on_integers(a: &BigInt, operator: Operator, b: &BigInt) -> Result<Value, EvalError> {
    let is_division = matches!(operator, Operator::Div | Operator::FloorDiv | Operator::Mod);
    if is_division && b.is_zero() {
        return Err(BY_ZERO.into());
    }
    // How far to shift, or the exponent, provided that the result could fit.
    let count = |bits_each: u64| match b.to_u64() {
        Some(count) if count.saturating_mul(bits_each) <= BIT_LIMIT => Ok(count),
        _ if *b < BigInt::zero() => Err(unsupported(operator)),
        _ => Err(too_long()),
    };
    let result = match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::FloorDiv => a.div_floor(b),
        Operator::Mod => a.mod_floor(b),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::LShift => a << count(1)?,
        Operator::RShift => a >> count(1)?,
        Operator::Pow if *b < BigInt::zero() => {
            return on_floats(float(&a.clone().into())?, operator, float(&b.clone().into())?);
        }
        Operator::Pow => Pow::pow(a, count(a.bits().saturating_sub(1).max(1))?),
        Operator::Div => return finite(BigRational::new(a.clone(), b.clone()).to_f64()),
        Operator::MatMult => return Err(unsupported(operator)),
    };
    if result.bits() > BIT_LIMIT { Err(too_long()) } else { Ok(result.into()) }
}

fn on_floats(a: f64, operator: Operator, b: f64) -> Result<Value, EvalError> {
    Ok(Value::Float(match operator {
        Operator::Div | Operator::Mod if b == 0.0 => return Err(BY_ZERO.into()),
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div => a / b,
        // The remainder takes the divisor's sign.
        Operator::Mod => match a % b {
            0.0 => 0.0f64.copysign(b),
            rest if (rest < 0.0) != (b < 0.0) => rest + b,
            rest => rest,
        },
        Operator::Pow => return finite(Some(a.powf(b))),
        _ => return Err(unsupported(operator)),
    }))
}

fn finite(result: Option<f64>) -> Result<Value, EvalError> {
    let result = result.filter(|number| number.is_finite());
    result.map(Value::Float).ok_or_else(|| "the result is not a finite float".into())
}

/// Joins `parts`, which must all be the same kind of sequence as `prototype`.
fn concatenate(prototype: &Value, parts: &[&Value]) -> Result<Value, EvalError> {
    use Value::{Bytes, List, Str, Surrogates, Tuple};
    let (mut points, mut bytes, mut items) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        match (prototype, part) {
            (Str(_) | Surrogates(_), Str(text)) => points.extend(text.chars().map(u32::from)),
            (Str(_) | Surrogates(_), Surrogates(more)) => points.extend(&**more),
            (Bytes(_), Bytes(more)) => bytes.extend(&**more),
            (List(_), List(more)) | (Tuple(_), Tuple(more)) => items.extend(more.iter().cloned()),
            _ => return Err(NOT_SEQUENCES.into()),
        }
    }
    match prototype {
        Str(_) | Surrogates(_) => Ok(Value::from_code_points(points)),
        Bytes(_) => Ok(Bytes(bytes.into())),
        List(_) => Ok(List(items.into())),
        Tuple(_) => Ok(Tuple(items.into())),
        _ => Err(NOT_SEQUENCES.into()),
    }
}
