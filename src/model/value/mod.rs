//! Python's values: what fixtures hold, what programs print, and what a record is made of.

mod equality;
pub mod json;
pub mod repr;

use std::sync::Arc;

use num_bigint::BigInt;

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

    pub fn shared_text(&self, key: &str) -> Option<Arc<str>> {
        if let Self::Str(text) = self.get(key)? { Some(text.clone()) } else { None }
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
