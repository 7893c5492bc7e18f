//! Long integers, decimals and fractions, from what is written.

use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Num, Pow, Zero};

use super::{Budget, Cause};
use crate::model::Value;
use crate::model::value::{Class, Object};

/// As in CPython, where longer integers take quadratic time to print.
const DIGIT_LIMIT: usize = 4300;
/// The most bits that never come to more digits than that.
pub const BIT_LIMIT: u64 = 14_284;

pub fn too_long() -> Cause {
    format!("this number is past the limit of {DIGIT_LIMIT} digits")
}

pub fn long_integer(written: &str) -> Result<Value, Cause> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        _ if digits.len() > DIGIT_LIMIT => return Err(too_long()),
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, &*digits),
    };
    BigInt::from_str_radix(digits, radix).map(Value::from).map_err(|error| error.to_string())
}

/// `digits` times ten to the `exponent`.
struct Scientific {
    is_negative: bool,
    /// With no leading zero, unless it is the only digit.
    digits: String,
    exponent: i64,
}

impl Scientific {
    fn parse(text: &str, growth: &mut Budget) -> Result<Self, Cause> {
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
        growth.spend(exponent.unsigned_abs() as usize)?;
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

    /// As `str` of a `Decimal`.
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

pub fn decimal(argument: &Value, growth: &mut Budget) -> Result<Value, Cause> {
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
            Scientific::parse(&text, growth).map(|number| (number.text(), Some(number.exact())))?
        }
    };
    let arguments = format!("'{shown}'");
    Ok(Value::Object(Arc::new(Object { class: Class::Decimal, arguments, measure })))
}

pub fn fraction(
    numerator: &Value,
    denominator: Option<&Value>,
    growth: &mut Budget,
) -> Result<Value, Cause> {
    let exact =
        |value: &Value| value.exact().ok_or("give `Fraction` numbers, or text such as \"1/3\"");
    let (above, below) = match (numerator.as_str().map(cleaned), denominator) {
        (Some(text), None) => {
            let (above, below) = text.split_once('/').unwrap_or((&text, "1"));
            (Scientific::parse(above, growth)?.exact(), Scientific::parse(below, growth)?.exact())
        }
        _ => (exact(numerator)?, exact(denominator.unwrap_or(&Value::Int(1)))?),
    };
    if below.is_zero() {
        return Err("this divides by zero".into());
    }
    let ratio = above / below;
    if ratio.numer().bits().max(ratio.denom().bits()) > BIT_LIMIT {
        return Err(too_long());
    }
    let arguments = format!("{}, {}", ratio.numer(), ratio.denom());
    Ok(Value::Object(Arc::new(Object { class: Class::Fraction, arguments, measure: Some(ratio) })))
}
