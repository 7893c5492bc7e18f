//! Evaluates dates, times and durations from their constructors' arguments.

use std::sync::Arc;

use jiff::civil::DateTime;
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::EvalError;
use crate::model::Value;
use crate::model::value::{Class, Object};

const SECOND: i128 = 1_000_000;
const DAY: i128 = 86_400 * SECOND;
const DAY_LIMIT: i128 = 999_999_999;

pub const DATE_PARTS: [&str; 3] = ["year", "month", "day"];
pub const DATETIME_PARTS: [&str; 8] =
    ["year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"];
pub const DURATION_PARTS: [&str; 7] =
    ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"];
/// The microseconds in each of [`DURATION_PARTS`].
const DURATION_UNITS: [i128; 7] = [DAY, SECOND, 1, 1000, 60 * SECOND, 3600 * SECOND, 7 * DAY];

/// A fixed offset from UTC, in microseconds.
#[derive(Clone, Copy)]
pub struct Zone(i128);

impl Zone {
    pub const UTC: Self = Self(0);

    pub fn with_offset(offset: &Value) -> Result<Self, EvalError> {
        let microseconds = match offset {
            Value::Object(object) if object.class == Class::TimeDelta => {
                object.measure.as_ref().and_then(|measure| measure.to_i128())
            }
            _ => None,
        };
        let zone = microseconds.filter(|offset| offset.abs() < DAY).map(Self);
        zone.ok_or_else(|| "give `timezone` a `timedelta` of less than a day".into())
    }

    fn repr(self) -> String {
        match self.0 {
            0 => "datetime.timezone.utc".into(),
            offset => format!("datetime.timezone({})", duration(offset)),
        }
    }
}

fn object(class: Class, arguments: String, microseconds: i128) -> Value {
    let measure = Some(BigRational::from_integer(microseconds.into()));
    Value::Object(Arc::new(Object { class, arguments, measure }))
}

fn comma_separated(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}

/// Returns a datetime's parts as numbers, and the microseconds from the year 1 to that moment.
fn moment(parts: [Option<Value>; 7]) -> Result<([i64; 7], i128), EvalError> {
    let mut numbers = [0; 7];
    for (number, part) in numbers.iter_mut().zip(parts) {
        *number = part.map_or(Some(0), |part| part.as_int()).ok_or("a date is made of integers")?;
    }
    let [year, month, day, hour, minute, second, microsecond] = numbers;
    let civil = || {
        let small = |number: i64| i8::try_from(number).ok();
        let year = i16::try_from(year).ok().filter(|year| *year >= 1)?;
        let nanosecond = i32::try_from(microsecond.checked_mul(1000)?).ok()?;
        let (hour, minute, second) = (small(hour)?, small(minute)?, small(second)?);
        DateTime::new(year, small(month)?, small(day)?, hour, minute, second, nanosecond).ok()
    };
    let civil = civil().ok_or("there is no such date or time")?;
    Ok((numbers, civil.duration_since(jiff::civil::date(1, 1, 1).into()).as_micros()))
}

pub fn date([year, month, day]: [Option<Value>; 3]) -> Result<Value, EvalError> {
    let (numbers, microseconds) = moment([year, month, day, None, None, None, None])?;
    Ok(object(Class::Date, comma_separated(&numbers[..DATE_PARTS.len()]), microseconds))
}

pub fn datetime(parts: [Option<Value>; 7], zone: Option<Zone>) -> Result<Value, EvalError> {
    let (numbers, microseconds) = moment(parts)?;
    let shown = match &numbers {
        [to_the_minute @ .., 0, 0] => &to_the_minute[..],
        [to_the_second @ .., 0] => to_the_second,
        all => all,
    };
    Ok(match zone {
        None => object(Class::NaiveDateTime, comma_separated(shown), microseconds),
        Some(zone) => {
            let arguments = format!("{}, tzinfo={}", comma_separated(shown), zone.repr());
            object(Class::AwareDateTime, arguments, microseconds - zone.0)
        }
    })
}

pub fn timedelta(parts: [Option<Value>; 7]) -> Result<Value, EvalError> {
    let mut total = BigRational::default();
    for (part, unit) in parts.iter().zip(DURATION_UNITS) {
        if let Some(part) = part {
            total += part.to_rational().ok_or("a duration is made of numbers")?
                * num_bigint::BigInt::from(unit);
        }
    }
    let microseconds =
        round_half_even(&total).filter(|total| total.div_euclid(DAY).abs() <= DAY_LIMIT);
    Ok(duration(microseconds.ok_or("this duration is too long for a `timedelta`")?))
}

fn round_half_even(number: &BigRational) -> Option<i128> {
    let below = number.floor().to_i128()?;
    let is_half = *number.denom() == 2.into();
    if is_half { below.checked_add(below & 1) } else { number.round().to_i128() }
}

fn duration(microseconds: i128) -> Value {
    let (days, rest) = (microseconds.div_euclid(DAY), microseconds.rem_euclid(DAY));
    let parts = [("days", days), ("seconds", rest / SECOND), ("microseconds", rest % SECOND)];
    let present = parts.into_iter().filter(|(_, number)| *number != 0);
    let arguments: Vec<_> = present.map(|(name, number)| format!("{name}={number}")).collect();
    let arguments = if arguments.is_empty() { "0".into() } else { arguments.join(", ") };
    object(Class::TimeDelta, arguments, microseconds)
}
