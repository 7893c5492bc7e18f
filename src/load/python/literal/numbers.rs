//! Evaluates long integers, decimals and fractions.

use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Num, Pow, Zero};

use super::{Budget, EvalError};
use crate::model::Value;
use crate::model::value::{Class, Object};

/// The most digits in a number. It is CPython's limit, since printing takes quadratic time.
const DIGIT_LIMIT: usize = 4300;
/// The most bits that an integer can have and be sure to stay within [`DIGIT_LIMIT`].
pub const BIT_LIMIT: u64 = 14_284;
pub const BY_ZERO: &str = "this divides by zero";

pub fn too_long() -> EvalError {
    format!("this number is past the limit of {DIGIT_LIMIT} digits")
}

pub fn long_integer(written: &str) -> Result<Value, EvalError> {
    let digits = cleaned(written);
    let (radix, digits) = match digits.split_at_checked(2) {
        _ if digits.len() > DIGIT_LIMIT => return Err(too_long()),
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, &*digits),
    };
    BigInt::from_str_radix(digits, radix).map(Value::from).map_err(|error| error.to_string())
}

/// A number in the form `digits` times ten to the `exponent`.
struct Scientific {
    is_negative: bool,
    /// The digits, with no leading zero unless it is the only one.
    digits: String,
    exponent: i64,
}

impl Scientific {
    fn parse(text: &str, budget: &mut Budget) -> Result<Self, EvalError> {
        let malformed = || "this text is no number".to_owned();
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }
        let exponent: i32 = exponent.parse().map_err(|_| malformed())?;
        if digits.len() + exponent.unsigned_abs() as usize > DIGIT_LIMIT {
            return Err(too_long());
        }
        budget.spend(exponent.unsigned_abs() as usize)?;
        let significant = Some(digits.trim_start_matches('0')).filter(|rest| !rest.is_empty());
        Ok(Self {
            is_negative: text.starts_with('-'),
            digits: significant.unwrap_or("0").into(),
            exponent: i64::from(exponent) - fraction.len() as i64,
        })
    }

    fn exact(&self) -> BigRational {
        let digits: BigInt = self.digits.parse().unwrap_or_default();
        let signed = BigRational::from_integer(if self.is_negative { -digits } else { digits });
        signed * Pow::pow(BigRational::from_integer(10.into()), self.exponent)
    }

    /// Formats the number as Python's `str` formats a `Decimal`.
    fn text(&self) -> String {
        let (sign, digits) = (if self.is_negative { "-" } else { "" }, &self.digits);
        let point = digits.len() as i64 + self.exponent;
        if self.exponent > 0 || point <= -6 {
            let (first, rest) = digits.split_at(1);
            let dot = if rest.is_empty() { "" } else { "." };
            return format!("{sign}{first}{dot}{rest}E{:+}", point - 1);
        }
        match usize::try_from(point) {
            _ if self.exponent == 0 => format!("{sign}{digits}"),
            Ok(point @ 1..) => format!("{sign}{}.{}", &digits[..point], &digits[point..]),
            _ => format!("{sign}0.{}{digits}", "0".repeat(point.unsigned_abs() as usize)),
        }
    }
}

fn cleaned(text: &str) -> String {
    text.trim().replace('_', "").to_ascii_lowercase()
}

pub fn decimal(argument: &Value, budget: &mut Budget) -> Result<Value, EvalError> {
    let text = match argument {
        Value::Str(text) => cleaned(text),
        Value::Int(_) | Value::Big(_) => argument.to_string(),
        _ => return Err("give `Decimal` text or an integer, as in Decimal(\"1.10\")".into()),
    };
    let sign = if text.starts_with('-') { "-" } else { "" };
    let (shown, measure) = match text.strip_prefix(['-', '+']).unwrap_or(&text) {
        "inf" | "infinity" => (format!("{sign}Infinity"), None),
        "nan" => (format!("{sign}NaN"), None),
        _ => {
            Scientific::parse(&text, budget).map(|number| (number.text(), Some(number.exact())))?
        }
    };
    let arguments = format!("'{shown}'");
    Ok(Value::Object(Arc::new(Object { class: Class::Decimal, arguments, measure })))
}

pub fn fraction(
    numerator: &Value,
    denominator: Option<&Value>,
    budget: &mut Budget,
) -> Result<Value, EvalError> {
    let exact = |value: &Value| {
        value.to_rational().ok_or("give `Fraction` numbers, or text such as \"1/3\"")
    };
    let (top, bottom) = match (numerator.as_str().map(cleaned), denominator) {
        (Some(text), None) => {
            let (top, bottom) = text.split_once('/').unwrap_or((&text, "1"));
            (Scientific::parse(top, budget)?.exact(), Scientific::parse(bottom, budget)?.exact())
        }
        _ => (exact(numerator)?, exact(denominator.unwrap_or(&Value::Int(1)))?),
    };
    if bottom.is_zero() {
        return Err(BY_ZERO.into());
    }
    let ratio = top / bottom;
    if ratio.numer().bits().max(ratio.denom().bits()) > BIT_LIMIT {
        return Err(too_long());
    }
    let arguments = format!("{}, {}", ratio.numer(), ratio.denom());
    Ok(Value::Object(Arc::new(Object { class: Class::Fraction, arguments, measure: Some(ratio) })))
}
