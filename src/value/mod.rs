//! Python's values: what fixtures hold, what programs print, and what a record is made of.

pub mod json;
pub mod repr;

use std::collections::HashMap;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

/// How deep JSON and Python literals may nest.
pub const DEPTH_LIMIT: usize = 100;

/// Cheap to clone: containers are shared, and never changed.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Always outside the range of `Int`.
    Big(Arc<BigInt>),
    Float(f64),
    Str(Arc<str>),
    List(Arc<[Value]>),
    Tuple(Arc<[Value]>),
    Dict(Arc<[(Value, Value)]>),
    /// A literal that JSON has no form for (bytes, a set), as it was written.
    Verbatim(Arc<str>),
}

impl Value {
    pub fn dict<'k>(pairs: impl IntoIterator<Item = (&'k str, Value)>) -> Self {
        Self::Dict(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// As a fixture's label is shown: text as it is, and anything else as its `repr`.
    pub fn to_label(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn items(&self) -> Option<&[Value]> {
        if let Self::List(items) | Self::Tuple(items) = self { Some(items) } else { None }
    }

    pub fn pairs(&self) -> Option<&[(Value, Value)]> {
        if let Self::Dict(pairs) = self { Some(pairs) } else { None }
    }

    /// The entries of a dict that have text keys.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.pairs()
            .unwrap_or_default()
            .iter()
            .filter_map(|(key, value)| Some((key.as_str()?, value)))
    }

    /// A dict's entry, `None` included.
    pub fn entry(&self, key: &str) -> Option<&Value> {
        self.fields().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// A record's field, where null means absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).filter(|value| !matches!(value, Self::None))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// This dict with `key` set, in its old position if it had one.
    pub fn with(&self, key: &str, value: impl Into<Value>) -> Self {
        let mut pairs = self.pairs().unwrap_or_default().to_vec();
        match pairs.iter_mut().find(|(name, _)| name.as_str() == Some(key)) {
            Some(pair) => pair.1 = value.into(),
            None => pairs.push((key.into(), value.into())),
        }
        Self::Dict(pairs.into())
    }

    /// This dict with `key` set, unless it has a value already.
    pub fn or_with<V: Into<Value>>(self, key: &str, value: impl FnOnce() -> V) -> Self {
        if self.get(key).is_some() { self } else { self.with(key, value()) }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Big(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) => "text",
            Self::List(_) | Self::Tuple(_) => "a list",
            Self::Dict(_) => "an object",
            Self::Verbatim(_) => "bytes or a set",
        }
    }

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

    /// Whether this value, or any inside it, passes `test`.
    pub fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || self.items().unwrap_or_default().iter().any(|item| item.holds(test))
            || self
                .pairs()
                .unwrap_or_default()
                .iter()
                .any(|(key, value)| key.holds(test) || value.holds(test))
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
