//! Assigns each mechanism to a split.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{DatasetSplit, Digest, Entry, FamilyGating};

/// A name in a set. Groups sort first, so a set with any group is named after one, and does not
/// move when it gains a family.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Name<'e> {
    Group(&'e str),
    /// A family's name as one of its records has it.
    Spelling(&'e str),
    Family(&'e str),
}

/// A union-find over names. Families and evaluation groups that share a case form one set, and a
/// hash of the set's least name picks its split, so unrelated cases cannot move it.
#[derive(Default)]
pub struct Splits<'e> {
    /// Each name's parent. The root of a set is its least name.
    parents: HashMap<Name<'e>, Name<'e>>,
}

impl<'e> Splits<'e> {
    /// Builds the sets from all records, even private and withdrawn ones, so that editions agree.
    pub fn new(entries: &'e [Arc<Entry>]) -> Self {
        let mut splits = Self::default();
        for finding in entries.iter().map(|entry| &entry.finding) {
            let Some(FamilyGating { family, spelling, .. }) = finding.family_gating() else {
                continue;
            };
            let spelt = Name::Spelling(spelling.as_ref().unwrap_or(family));
            splits.union(Name::Family(family), spelt);
            if let Some(group) = finding.group() {
                splits.union(spelt, Name::Group(group));
            }
        }
        splits
    }

    fn union(&mut self, a: Name<'e>, b: Name<'e>) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents.insert(a.max(b), a.min(b));
        }
    }

    fn root(&mut self, mut name: Name<'e>) -> Name<'e> {
        while let Some(&parent) = self.parents.get(&name) {
            // Path halving keeps long chains from costing quadratic time.
            let grandparent = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(name, grandparent);
            name = grandparent;
        }
        name
    }

    pub fn split_for(&mut self, family: &'e str) -> DatasetSplit {
        let (Name::Group(name) | Name::Spelling(name) | Name::Family(name)) =
            self.root(Name::Family(family));
        match Digest::sha256(name).number() % 10 {
            0..=7 => DatasetSplit::Train,
            8 => DatasetSplit::Validation,
            _ => DatasetSplit::Test,
        }
    }
}
