//! Compares what two witnesses saw. [`Value::is_met_by`] is the other comparison: it judges an answer.

use std::collections::HashMap;

use num_rational::BigRational;

use super::{Expectation, Value};

type Pairs = [(Value, Value)];

impl Value {
    /// Whether two witnesses saw the same thing: `3` is not `3.0`, `nan` is `nan`. Sequence kind
    /// and key order do not count, since neither survives being saved as a record. Nor does a
    /// set's order, which differs between Python versions.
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
                line_up(a, b, Self::same)
            }
            (Self::Dict(a), Self::Dict(b)) => pair_up(a, b, Self::to_string, Self::same),
            (Self::Set(_), Self::Set(_)) | (Self::FrozenSet(_), Self::FrozenSet(_)) => {
                self.identity() == other.identity()
            }
            _ => self.to_string() == other.to_string(),
        }
    }

    /// Whether a program that printed this value as JSON could have printed `json`. What JSON has
    /// no form for may have become any text.
    pub fn could_print_as(&self, json: &Self) -> bool {
        match (self, json) {
            (Self::List(a) | Self::Tuple(a), Self::List(b)) => line_up(a, b, Self::could_print_as),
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
            // JSON cannot tell two halves side by side from the character that they make.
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

    /// A text that two members of a set, or two keys, share just if Python takes them for one.
    pub fn identity(&self) -> String {
        let joined = |identities: Vec<String>| identities.join(",");
        let identities = |items: &[Self]| items.iter().map(Self::identity).collect::<Vec<_>>();
        match (self, self.exact()) {
            (_, Some(number)) => number.to_string(),
            (Self::Tuple(items), _) => format!("({})", joined(identities(items))),
            (Self::Set(members) | Self::FrozenSet(members), _) => {
                let mut members = identities(members);
                members.sort_unstable();
                format!("{{{}}}", joined(members))
            }
            (Self::Object(object), _) => match &object.measure {
                Some(measure) => format!("{:?} {measure}", object.class),
                None => self.to_string(),
            },
            _ => self.to_string(),
        }
    }

    /// Of any finite number.
    pub fn exact(&self) -> Option<BigRational> {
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

fn line_up(a: &[Value], b: &[Value], alike: fn(&Value, &Value) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b))
}

/// Whether two dicts have the same keys, by `name`, and values that are `alike` under each.
pub(super) fn pair_up(
    a: &Pairs,
    b: &Pairs,
    name: fn(&Value) -> String,
    alike: impl Fn(&Value, &Value) -> bool,
) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let has_the_same_text = |((a, _), (b, _)): (&(Value, Value), &(Value, Value))| {
        a.as_str().is_some() && a.as_str() == b.as_str()
    };
    if a.iter().zip(b).all(has_the_same_text) {
        return a.iter().zip(b).all(|((_, a), (_, b))| alike(a, b));
    }
    let by_name: HashMap<_, _> = b.iter().map(|(key, value)| (name(key), value)).collect();
    a.iter().all(|(key, a)| by_name.get(&name(key)).is_some_and(|b| alike(a, b)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::value::json;

    #[test]
    fn equal_values_need_not_be_the_same_nor_the_same_ones_equal() {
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
