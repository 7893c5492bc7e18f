//! Python values, which represent fixtures, program output and records.

mod equality;
mod expectation;
pub mod json;
mod object;
pub mod repr;

pub use expectation::{Expectation, Tolerance};
pub use object::{Class, Object};

use std::collections::HashMap;
use std::sync::Arc;

use num_bigint::BigInt;
use smol_str::SmolStr;

/// How deep JSON and Python literals may nest.
pub const DEPTH_LIMIT: usize = 100;

/// A Python value. It is cheap to clone, since containers are shared and immutable.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// An integer outside the range of `Int`.
    Big(Arc<BigInt>),
    Float(f64),
    /// A string. A short one, such as a key or a label, needs no allocation.
    Str(SmolStr),
    /// The code points of a text that holds a lone surrogate, which Python allows and Rust does not.
    Surrogates(Arc<[u32]>),
    Bytes(Arc<[u8]>),
    List(Arc<[Value]>),
    Tuple(Arc<[Value]>),
    Dict(Arc<[(Value, Value)]>),
    /// A set, with its members in the order in which they were written.
    Set(Arc<[Value]>),
    FrozenSet(Arc<[Value]>),
    Object(Arc<Object>),
    Expectation(Arc<Expectation>),
    /// The source text of a part of a literal. Only format 1 of an authored program has these.
    Verbatim(Arc<str>),
    /// The code of a doctest example, or its output. It is shown as it is, without quotes.
    Doctest(Arc<str>),
}

impl Value {
    pub fn dict<'k>(pairs: impl IntoIterator<Item = (&'k str, Value)>) -> Self {
        Self::Dict(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Builds a dict as Python does: a repeated key keeps its first position and takes the last
    /// value. Two keys are equal if `key_text` gives the same for both.
    pub fn dict_by(
        pairs: impl Iterator<Item = (Value, Value)>,
        key_text: fn(&Self) -> String,
    ) -> Self {
        let mut kept: Vec<(Value, Value)> = Vec::new();
        let mut positions = HashMap::new();
        for (key, value) in pairs {
            let position = *positions.entry(key_text(&key)).or_insert(kept.len());
            match kept.get_mut(position) {
                Some((_, earlier)) => *earlier = value,
                None => kept.push((key, value)),
            }
        }
        Self::Dict(kept.into())
    }

    pub fn from_code_points(points: Vec<u32>) -> Self {
        match points.iter().copied().map(char::from_u32).collect::<Option<String>>() {
            Some(text) => text.into(),
            None => Self::Surrogates(points.into()),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// Formats the value as a fixture's label: a string as it is, and anything else as its `repr`.
    pub fn to_label(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// Returns the items of a list or a tuple.
    pub fn items(&self) -> Option<&[Value]> {
        if let Self::List(items) | Self::Tuple(items) = self { Some(items) } else { None }
    }

    /// Returns the items of a list, a tuple or a set.
    pub fn parts(&self) -> Option<&[Value]> {
        match self {
            Self::Set(members) | Self::FrozenSet(members) => Some(members),
            _ => self.items(),
        }
    }

    /// Tells whether Python's `if` takes the value as true.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(flag) => *flag,
            Self::Str(text) => !text.is_empty(),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::Dict(pairs) => !pairs.is_empty(),
            _ => self.parts().map_or(self.as_float() != Some(0.0), |parts| !parts.is_empty()),
        }
    }

    pub fn pairs(&self) -> Option<&[(Value, Value)]> {
        if let Self::Dict(pairs) = self { Some(pairs) } else { None }
    }

    /// Returns the entries of a dict that have string keys.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        let pairs = self.pairs().unwrap_or_default();
        pairs.iter().filter_map(|(key, value)| Some((key.as_str()?, value)))
    }

    /// Looks up a key in a dict. Unlike [`Self::get`], it returns a null value too.
    pub fn entry(&self, key: &str) -> Option<&Value> {
        self.fields().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Looks up a key in a dict, treating null as absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).filter(|value| !matches!(value, Self::None))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn shared_text(&self, key: &str) -> Option<Arc<str>> {
        if let Self::Str(text) = self.get(key)? { Some(text.clone().into()) } else { None }
    }

    /// Returns this dict with `key` set. An existing key keeps its position.
    pub fn with(&self, key: &str, value: impl Into<Value>) -> Self {
        let mut pairs = self.pairs().unwrap_or_default().to_vec();
        match pairs.iter_mut().find(|(name, _)| name.as_str() == Some(key)) {
            Some(pair) => pair.1 = value.into(),
            None => pairs.push((key.into(), value.into())),
        }
        Self::Dict(pairs.into())
    }

    /// Returns this dict with `key` set, unless it has a value already.
    pub fn or_with<V: Into<Value>>(self, key: &str, value: impl FnOnce() -> V) -> Self {
        if self.get(key).is_some() { self } else { self.with(key, value()) }
    }

    /// Describes the value's type for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Big(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) | Self::Doctest(_) => "text",
            Self::List(_) | Self::Tuple(_) => "a list",
            Self::Dict(_) => "an object",
            Self::Surrogates(_) => "text with a lone surrogate",
            Self::Bytes(_) | Self::Set(_) | Self::FrozenSet(_) | Self::Verbatim(_) => {
                "bytes or a set"
            }
            Self::Object(object) => object.class.name(),
            Self::Expectation(_) => "an expectation",
        }
    }

    /// Tells whether this value, or any nested in it, passes `test`.
    pub fn contains(&self, test: impl Fn(&Self) -> bool + Copy) -> bool {
        test(self)
            || match self {
                Self::Dict(pairs) => {
                    pairs.iter().any(|(key, value)| key.contains(test) || value.contains(test))
                }
                Self::Expectation(expectation) => {
                    matches!(&**expectation, Expectation::Approx { value, .. } if value.contains(test))
                }
                _ => self.parts().is_some_and(|parts| parts.iter().any(|part| part.contains(test))),
            }
    }

    /// Tells whether the value's own type survives a JSON round trip. Nested values are not checked.
    pub fn is_json(&self) -> bool {
        match self {
            Self::None | Self::Bool(_) | Self::Int(_) | Self::Big(_) | Self::Float(_) => true,
            Self::Str(_) | Self::Surrogates(_) | Self::List(_) => true,
            Self::Dict(pairs) => pairs.iter().all(|(key, _)| key.as_str().is_some()),
            _ => false,
        }
    }

    /// Returns the value as it would be after being written as JSON and read back.
    pub fn json_round_trip(&self) -> Self {
        json::parse_printed(&json::to_vec(self)).unwrap_or_else(|| self.clone())
    }

    /// Returns the string that the value becomes as the key of a JSON object.
    pub fn json_key(&self) -> String {
        match self {
            Self::Str(text) => text.to_string(),
            Self::Bytes(_) | Self::Object(_) => self.to_string(),
            _ => String::from_utf8_lossy(&json::to_vec(self)).replace(',', ", "),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        i64::try_from(number).map_or_else(|_| Self::Big(Arc::new(number.into())), Self::Int)
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        i64::try_from(&number).map_or_else(|_| Self::Big(Arc::new(number)), Self::Int)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl From<Arc<str>> for Value {
    fn from(text: Arc<str>) -> Self {
        Self::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(text.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
