//! A stage that is its author's own file, with no checks in it. Casebook's runner calls it.

use std::sync::Arc;

use super::{Call, Outline, Value};

/// How the runner calls a case's stages. A record that has these is of the runner's kind.
#[derive(Clone, PartialEq)]
pub struct RunnerSettings {
    /// The function, or `Class.method`. A case with only doctest examples needs none.
    pub entry: Option<Arc<str>>,
    pub call: Call,
    /// Whether a stage fails by changing its arguments.
    pub keeps_input: bool,
}

impl RunnerSettings {
    /// The record's field that holds the settings.
    pub const KEY: &str = "casebook_runner";
    /// The version of the runner's behaviour. Saved runs are filed under it, so it rises only if
    /// some stage would get another table.
    pub const VERSION: i64 = 1;
    pub const DEFAULT_ENTRY: &str = "solve";

    pub fn to_value(&self) -> Value {
        Value::dict([
            ("version", Self::VERSION.into()),
            ("entry", self.entry.clone().into()),
            ("call", self.call.name().into()),
            ("keeps_input", self.keeps_input.into()),
        ])
    }
}

/// A Python file that a stage imports from its mechanism's folder.
#[derive(Clone)]
pub struct Module {
    /// The name that it is imported by.
    pub name: Arc<str>,
    pub source: Arc<str>,
    pub outline: Arc<Outline>,
}

impl Module {
    pub fn file_name(&self) -> String {
        format!("{}.py", self.name)
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.source == other.source
    }
}
