//! Which split each mechanism goes to.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{DatasetSplit, Digest, Entry, Kinship};

/// Groups sort first, so a set with any group is named after one, and gaining a family moves nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Name<'e> {
    Group(&'e str),
    /// A family's name as one of its records has it.
    Spelling(&'e str),
    Family(&'e str),
}

/// Families and evaluation groups that share a case form one set, and a hash of the set's least
/// name picks its split. Nothing else counts, so unrelated cases cannot move it.
#[derive(Default)]
pub struct Splits<'e> {
    /// Leads from a name towards the least one in its set.
    towards: HashMap<Name<'e>, Name<'e>>,
}

impl<'e> Splits<'e> {
    /// From every record, private and withdrawn ones too, so that the editions agree.
    pub fn new(entries: &'e [Arc<Entry>]) -> Self {
        let mut splits = Self::default();
        for finding in entries.iter().map(|entry| &entry.finding) {
            let Some(Kinship { family, spelling, .. }) = finding.kinship() else { continue };
            let spelt = Name::Spelling(spelling.as_ref().unwrap_or(family));
            splits.join(Name::Family(family), spelt);
            if let Some(group) = finding.group() {
                splits.join(spelt, Name::Group(group));
            }
        }
        splits
    }

    fn join(&mut self, a: Name<'e>, b: Name<'e>) {
        let (a, b) = (self.least(a), self.least(b));
        if a != b {
            self.towards.insert(a.max(b), a.min(b));
        }
    }

    fn least(&mut self, mut name: Name<'e>) -> Name<'e> {
        while let Some(&next) = self.towards.get(&name) {
            // Halving the way keeps long chains from costing quadratic time.
            let further = self.towards.get(&next).copied().unwrap_or(next);
            self.towards.insert(name, further);
            name = further;
        }
        name
    }

    pub fn split_for(&mut self, family: &'e str) -> DatasetSplit {
        let (Name::Group(name) | Name::Spelling(name) | Name::Family(name)) =
            self.least(Name::Family(family));
        match Digest::sha256(name).number() % 10 {
            0..=7 => DatasetSplit::Train,
            8 => DatasetSplit::Validation,
            _ => DatasetSplit::Test,
        }
    }
}
