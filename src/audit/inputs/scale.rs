//! Writes every kind of quantity as a whole number of ticks, so that one range serves them all.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::load::python::literal;
use crate::model::Value;
use crate::model::value::Class;

/// The largest quantity that is varied. Sums of a few such stay far from overflowing.
pub const MOST_TICKS: i128 = 10_i128.pow(36);
const MICROSECONDS: i128 = 1_000_000;
const SECONDS_A_DAY: i128 = 86_400;
/// Ticks to a unit, in order of preference: halves and quarters are exact as floats.
const FLOAT_GRIDS: [i128; 8] = [2, 4, 10, 100, 1000, 10_000, 100_000, 1_000_000];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Integer,
    Float,
    Decimal,
    Fraction,
    Date,
    DateTime,
    TimeDelta,
}

impl Unit {
    pub fn new(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Int(_) | Value::Big(_) => Self::Integer,
            Value::Float(_) => Self::Float,
            Value::Object(object) => match object.class {
                Class::Decimal => Self::Decimal,
                Class::Fraction => Self::Fraction,
                Class::Date => Self::Date,
                Class::NaiveDateTime => Self::DateTime,
                Class::TimeDelta => Self::TimeDelta,
                Class::AwareDateTime => return None,
            },
            _ => return None,
        })
    }
}

fn origin() -> DateTime {
    date(1, 1, 1).into()
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub unit: Unit,
    /// The ticks in one, for a number. A date ticks by the day, and a time by the second.
    pub per_unit: i128,
}

impl Scale {
    /// Returns the coarsest scale that as many of the values as possible lie on.
    pub fn fit(unit: Unit, values: &[Value]) -> Self {
        let denominator =
            |value: &Value| value.to_rational()?.denom().to_i128().filter(|own| *own < 10_000);
        let grids = match unit {
            Unit::Float => FLOAT_GRIDS.to_vec(),
            Unit::Decimal => (0..=8).map(|places| 10_i128.pow(places)).collect(),
            Unit::Fraction => {
                vec![
                    values
                        .iter()
                        .filter_map(denominator)
                        .fold(2, |all, own| all.lcm(&own).min(MICROSECONDS)),
                ]
            }
            _ => vec![1],
        };
        let scales = grids.into_iter().map(|per_unit| Self { unit, per_unit });
        let misses =
            |scale: &Self| values.iter().filter(|value| scale.ticks(value).is_none()).count();
        scales.min_by_key(misses).unwrap_or(Self { unit, per_unit: 1 })
    }

    /// Converts a value to ticks, unless it is of another unit or lies between two ticks.
    pub fn ticks(&self, value: &Value) -> Option<i128> {
        if Unit::new(value)? != self.unit {
            return None;
        }
        let ticks = match value {
            Value::Int(number) => (*number).into(),
            Value::Big(number) => number.to_i128()?,
            Value::Float(number) => {
                let ticks = (number * self.per_unit as f64).round();
                (ticks.abs() < 1e15 && ticks / self.per_unit as f64 == *number)
                    .then_some(ticks as i128)?
            }
            Value::Object(object) => {
                let measure = object.measure.as_ref()? * BigInt::from(self.per_unit);
                let whole = measure.is_integer().then(|| measure.to_integer().to_i128())??;
                let tick = match self.unit {
                    Unit::Date => SECONDS_A_DAY * MICROSECONDS,
                    Unit::DateTime | Unit::TimeDelta => MICROSECONDS,
                    _ => 1,
                };
                (whole % tick == 0).then_some(whole / tick)?
            }
            _ => return None,
        };
        (ticks.unsigned_abs() <= MOST_TICKS.unsigned_abs()).then_some(ticks)
    }

    pub fn value(&self, ticks: i128) -> Option<Value> {
        let moment = |seconds: i128| {
            origin().checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok()
        };
        let day = || moment(ticks.checked_mul(SECONDS_A_DAY)?).map(|moment| moment.date());
        let written = match self.unit {
            Unit::Integer => return Some(BigInt::from(ticks).into()),
            Unit::Float => return Some(Value::Float(ticks as f64 / self.per_unit as f64)),
            Unit::Decimal => format!("Decimal('{ticks}e-{}')", self.per_unit.ilog10()),
            Unit::Fraction => format!("Fraction({ticks}, {})", self.per_unit),
            Unit::Date => day()?.strftime("date(%-Y, %-m, %-d)").to_string(),
            Unit::DateTime => {
                moment(ticks)?.strftime("datetime(%-Y, %-m, %-d, %-H, %-M, %-S)").to_string()
            }
            Unit::TimeDelta => format!("timedelta(seconds={ticks})"),
        };
        literal::parse(&written)
    }

    /// Returns the tick that is nearest to a plain number.
    pub fn nearest(&self, number: f64) -> i128 {
        ((number * self.per_unit as f64).round() as i128).clamp(-MOST_TICKS, MOST_TICKS)
    }
}
