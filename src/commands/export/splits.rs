//! Which split each mechanism goes to.

use std::collections::HashMap;
use std::sync::Arc;

use crate::digest::Digest;
use crate::survey::Entry;

pub const NAMES: [&str; 3] = ["train", "validation", "test"];

/// Groups sort first, so a set with any group is named after one, and gaining a family moves nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Name<'e> {
    Group(&'e str),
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
    pub fn of(entries: &'e [Arc<Entry>]) -> Self {
        let mut splits = Self::default();
        for finding in entries.iter().map(|entry| &entry.finding) {
            if let (Some(claim), Some(group)) = (
                &finding.claim,
                finding.summary.as_ref().and_then(|summary| summary.group.as_deref()),
            ) {
                let (a, b) =
                    (splits.least(Name::Family(&claim.family)), splits.least(Name::Group(group)));
                splits.towards.extend((a != b).then(|| (a.max(b), a.min(b))));
            }
        }
        splits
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

    /// An index into [`NAMES`]: eight sets in ten train, one validates and one tests.
    pub fn split_of(&mut self, family: &'e str) -> usize {
        let (Name::Group(name) | Name::Family(name)) = self.least(Name::Family(family));
        let [a, b, c, d, ..] = Digest::of(name).0;
        (u32::from_be_bytes([a, b, c, d]) % 10).saturating_sub(7) as usize
    }
}
