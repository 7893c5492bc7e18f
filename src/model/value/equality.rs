//! Comparisons of values. Each answers a different question:
//!
//! - [`Value::is_met_by`]: is an answer correct? This is Python's `==`, plus `approx`.
//! - [`Value::same`]: did two witnesses see the same value?
//! - [`Value::could_print_as`]: could some JSON have been printed from a value?
//! - [`Value::equality_key`]: are two values one dict key or set member?

use std::collections::HashMap;

use num_rational::BigRational;

use super::{Expectation, Value};

type Pairs = [(Value, Value)];

impl Value {
    /// Tells whether two values are identical, as far as a record can show: `3` is not `3.0`, and
    /// `nan` is `nan`.
    ///
    /// It ignores list versus tuple and key order, which do not survive being saved as a record,
    /// and a set's order, which differs between Python versions.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            (Self::List(a) | Self::Tuple(a), Self::List(b) | Self::Tuple(b)) => {
                lists_match(a, b, Self::same)
            }
            (Self::Dict(a), Self::Dict(b)) => dicts_match(a, b, Self::to_string, Self::same),
            (Self::Set(_), Self::Set(_)) | (Self::FrozenSet(_), Self::FrozenSet(_)) => {
                self.equality_key() == other.equality_key()
            }
            _ => self.to_string() == other.to_string(),
        }
    }

    /// Tells whether a program that printed this value as JSON could have printed `json`. A value
    /// that JSON cannot represent may have become any string.
    pub fn could_print_as(&self, json: &Self) -> bool {
        match (self, json) {
            (Self::List(a) | Self::Tuple(a), Self::List(b)) => {
                lists_match(a, b, Self::could_print_as)
            }
            (Self::Dict(a), Self::Dict(b)) => {
                // Of two keys that print alike, the last counts.
                let printed: HashMap<_, _> =
                    a.iter().map(|(key, value)| (key.json_key(), value)).collect();
                let is_printed = |(key, json): &(Self, Self)| {
                    printed.get(&key.json_key()).is_some_and(|value| value.could_print_as(json))
                };
                printed.len() == b.len() && b.iter().all(is_printed)
            }
            (Self::Set(a) | Self::FrozenSet(a), Self::List(b)) => a.len() == b.len(),
            (Self::Doctest(a), Self::Str(b)) => **a == **b,
            // JSON cannot tell a surrogate pair from the character that it encodes.
            (Self::Surrogates(a), Self::Str(b)) => utf16(a).eq(b.encode_utf16()),
            (Self::Surrogates(a), Self::Surrogates(b)) => utf16(a).eq(utf16(b)),
            (
                Self::Set(_) | Self::FrozenSet(_) | Self::Bytes(_) | Self::Object(_),
                Self::Str(_),
            ) => true,
            (Self::Expectation(expectation), _) => match &**expectation {
                Expectation::Approx { value, .. } => value.could_print_as(json),
                Expectation::Raises { .. } => matches!(json, Self::Str(_)),
            },
            _ => self.same(json),
        }
    }

    /// Returns a string that two dict keys or set members share exactly if Python treats them as one.
    pub fn equality_key(&self) -> String {
        let keys = |items: &[Self]| items.iter().map(Self::equality_key).collect::<Vec<_>>();
        match (self, self.to_rational()) {
            (_, Some(number)) => number.to_string(),
            (Self::Tuple(items), _) => format!("({})", keys(items).join(",")),
            (Self::Set(members) | Self::FrozenSet(members), _) => {
                let mut members = keys(members);
                members.sort_unstable();
                format!("{{{}}}", members.join(","))
            }
            (Self::Object(object), _) => match &object.measure {
                Some(measure) => format!("{:?} {measure}", object.class),
                None => self.to_string(),
            },
            _ => self.to_string(),
        }
    }

    /// Returns the exact value of a finite number.
    pub fn to_rational(&self) -> Option<BigRational> {
        match self {
            Self::Bool(flag) => Some(BigRational::from_integer(u8::from(*flag).into())),
            Self::Int(number) => Some(BigRational::from_integer((*number).into())),
            Self::Big(number) => Some(BigRational::from_integer((**number).clone())),
            Self::Float(number) => BigRational::from_float(*number),
            Self::Object(object) if object.class.is_number() => object.measure.clone(),
            _ => None,
        }
    }

    pub fn is_nan(&self) -> bool {
        match self {
            Self::Float(number) => number.is_nan(),
            Self::Object(object) => object.measure.is_none() && object.arguments.contains("NaN"),
            _ => false,
        }
    }
}

fn utf16(points: &[u32]) -> impl Iterator<Item = u16> {
    points.iter().flat_map(|&point| match char::from_u32(point) {
        Some(c) => c.encode_utf16(&mut [0; 2]).to_vec(),
        None => vec![point as u16],
    })
}

pub(super) fn lists_match(
    a: &[Value],
    b: &[Value],
    alike: impl Fn(&Value, &Value) -> bool,
) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b))
}

/// Tells whether two dicts have the same keys, by `key_text`, and `alike` values under each.
pub(super) fn dicts_match(
    a: &Pairs,
    b: &Pairs,
    key_text: fn(&Value) -> String,
    alike: impl Fn(&Value, &Value) -> bool,
) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let is_same_string_key = |((a, _), (b, _)): (&(Value, Value), &(Value, Value))| {
        a.as_str().is_some() && a.as_str() == b.as_str()
    };
    if a.iter().zip(b).all(is_same_string_key) {
        return a.iter().zip(b).all(|((_, a), (_, b))| alike(a, b));
    }
    let by_key: HashMap<_, _> = b.iter().map(|(key, value)| (key_text(key), value)).collect();
    a.iter().all(|(key, a)| by_key.get(&key_text(key)).is_some_and(|b| alike(a, b)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json;

    #[test]
    fn is_met_by_and_same_are_independent() {
        for (a, b, equal, same) in [
            ("1", "1.0", true, false),
            ("1", "true", true, false),
            ("0.0", "-0.0", true, false),
            ("NaN", "NaN", false, true),
            ("[NaN]", "[NaN]", false, true),
            ("9007199254740993", "9007199254740992.0", false, false),
            ("18446744073709551616", "1.8446744073709552e19", true, false),
            ("null", "false", false, false),
            (r#""1""#, "1", false, false),
            ("[1,[2]]", "[1,[2.0]]", true, false),
            ("[1]", "[1,1]", false, false),
            (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, true, true),
            (r#"{"a":1}"#, r#"{"b":1}"#, false, false),
        ] {
            let [a, b] = [a, b].map(|text| json::parse(text.as_bytes()).unwrap());
            assert_eq!((a.is_met_by(&b), a.same(&b)), (equal, same), "{a} and {b}");
            assert_eq!((b.is_met_by(&a), b.same(&a)), (equal, same), "{b} and {a}");
        }
    }

    #[test]
    fn a_tuple_equals_no_list_but_is_saved_as_one() {
        let (tuple, list) = (Value::Tuple([Value::Int(1)].into()), Value::from(vec![1i64]));
        assert!(!tuple.is_met_by(&list) && !list.is_met_by(&tuple) && tuple.same(&list));
    }
}
