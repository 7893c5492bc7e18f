//! The two ways in which values are compared.

use std::collections::HashMap;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::Value;

impl Value {
    /// Python's `==`: `1 == 1.0 == True`, `nan != nan`, and a tuple is no list.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::List(_), Self::Tuple(_)) | (Self::Tuple(_), Self::List(_)) => false,
            (Self::Str(_) | Self::List(_) | Self::Dict(_), _) => self.matches(other, Self::equals),
            _ => match (self.whole(), other.whole()) {
                (Some(a), Some(b)) => a == b,
                _ => self.matches(other, Self::equals),
            },
        }
    }

    /// Whether two witnesses saw the same thing: `3` is not `3.0`, `nan` is `nan`. Sequence kind
    /// and key order do not count, since neither survives being saved as a record.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            _ => self.matches(other, Self::same),
        }
    }

    fn matches(&self, other: &Self, alike: fn(&Self, &Self) -> bool) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Big(a), Self::Big(b)) => a == b,
            (Self::Str(a), Self::Str(b)) | (Self::Verbatim(a), Self::Verbatim(b)) => a == b,
            (Self::List(a) | Self::Tuple(a), Self::List(b) | Self::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| alike(a, b))
            }
            (Self::Dict(a), Self::Dict(b)) if a.len() == b.len() => {
                if a.iter().zip(b.iter()).all(|(a, b)| alike(&a.0, &b.0)) {
                    return a.iter().zip(b.iter()).all(|(a, b)| alike(&a.1, &b.1));
                }
                let by_key: HashMap<_, _> =
                    b.iter().map(|(key, value)| (key.to_string(), value)).collect();
                a.iter().all(|(key, a)| by_key.get(&key.to_string()).is_some_and(|b| alike(a, b)))
            }
            _ => false,
        }
    }

    fn whole(&self) -> Option<BigInt> {
        match self {
            Self::Bool(flag) => Some(u8::from(*flag).into()),
            Self::Int(number) => Some((*number).into()),
            Self::Big(number) => Some(BigInt::clone(number)),
            Self::Float(number) if number.fract() == 0.0 => BigInt::from_f64(*number),
            _ => None,
        }
    }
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
            assert_eq!((a.equals(&b), a.same(&b)), (equal, same), "{a} and {b}");
            assert_eq!((b.equals(&a), b.same(&a)), (equal, same), "{b} and {a}");
        }
    }

    #[test]
    fn a_tuple_equals_no_list_but_is_saved_as_one() {
        let (tuple, list) = (Value::Tuple([Value::Int(1)].into()), Value::from(vec![1i64]));
        assert!(!tuple.equals(&list) && !list.equals(&tuple) && tuple.same(&list));
    }
}
