//! The `member_only` marker: what the public edition withholds of a mechanism.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Stage, Value};

/// The paths that are always withheld with the `fixed` stage.
const REPAIR_PATHS: [&str; 4] =
    ["implementations.fixed", "verification.fixed", "harness", "repair"];

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Marker {
    /// Whether the `fixed` stage is withheld.
    pub repair: bool,
    /// The withheld fields beyond those that `repair` implies, as dotted paths in lower case.
    pub fields: BTreeSet<String>,
    pub note: Option<String>,
}

/// Whether one record has a marker, and whether it could be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MarkerState {
    Open,
    Marked(Marker),
    /// There is a marker, but what it withholds is not known.
    Unclear,
}

impl Marker {
    pub const KEY: &str = "member_only";

    pub fn for_repair() -> Self {
        Self { repair: true, ..Self::default() }
    }

    pub fn merge(&mut self, other: &Self) {
        self.repair |= other.repair;
        self.fields.extend(other.fields.iter().cloned());
        // Keep the note that sorts first, so the result does not depend on the order of merging.
        self.note = self.note.take().into_iter().chain(other.note.clone()).min();
    }

    /// Returns every withheld path.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let implied = if self.repair { &REPAIR_PATHS[..] } else { &[] };
        implied.iter().copied().chain(self.extra_paths())
    }

    /// Returns the withheld paths that withholding the repair does not imply.
    pub fn extra_paths(&self) -> impl Iterator<Item = &str> {
        let is_implied = |path: &&str| self.repair && REPAIR_PATHS.contains(path);
        self.fields.iter().map(String::as_str).filter(move |path| !is_implied(path))
    }

    /// Tells whether the field at a dotted path is withheld, itself or as part of its parent.
    pub fn covers(&self, field: &str) -> bool {
        self.paths().any(|path| {
            field.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    pub fn covers_error_output(&self, stage: Stage) -> bool {
        self.covers(&format!("verification.{stage}.stderr"))
    }

    pub fn to_value(&self) -> Value {
        let stages = ("stages", self.repair.then(|| Stage::Fixed.name()).into_iter().collect());
        let fields = ("fields", self.paths().collect());
        let note = self.note.as_deref().map(|note| ("note", note.into()));
        Value::dict([stages, fields].into_iter().chain(note))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marker(field: &str, note: &str) -> Marker {
        Marker { repair: false, fields: [field.into()].into(), note: Some(note.into()) }
    }

    #[test]
    fn a_path_covers_itself_and_what_lies_under_it() {
        let mut marker = marker("provenance.seed", "");
        marker.merge(&Marker::for_repair());
        for (field, is_covered) in [
            ("provenance.seed", true),
            ("provenance.seed.value", true),
            ("provenance.seeds", false),
            ("provenance", false),
            ("verification.fixed.stderr", true),
            ("verification.broken.stderr", false),
            ("repair", true),
        ] {
            assert_eq!(marker.covers(field), is_covered, "{field}");
        }
    }

    #[test]
    fn merging_does_not_depend_on_order() {
        let (mut forwards, mut backwards) = (marker("a", "first"), marker("b", "second"));
        forwards.merge(&marker("b", "second"));
        backwards.merge(&marker("a", "first"));
        assert_eq!(forwards, backwards);
        assert_eq!(forwards.paths().collect::<Vec<_>>(), ["a", "b"]);
    }
}
