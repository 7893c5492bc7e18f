//! A mechanism as its author knows it: all of its records, sound or not, and its folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Archive;
use crate::model::{CaseId, Entry, Problem};

#[derive(Default)]
pub struct Kin {
    ids: BTreeSet<CaseId>,
    folders: BTreeSet<PathBuf>,
    /// Those whose markers are unknown, which stops every build.
    unreadable: BTreeSet<PathBuf>,
}

impl Kin {
    /// Whether the problem stands in the way of this mechanism.
    pub fn has(&self, problem: &Problem) -> bool {
        let file = problem.file.as_deref().map(Path::new);
        let is_own_file = file.is_some_and(|file| {
            self.unreadable.contains(file)
                || file.ancestors().any(|folder| self.folders.contains(folder))
        });
        is_own_file || problem.case_id().is_some_and(|id| self.ids.contains(&id))
    }
}

impl Archive {
    pub fn kin(&self, family: &str) -> Kin {
        let mut kin = Kin::default();
        for entry in self.entries() {
            match entry.finding.family() {
                Some(own) if own == family => {
                    kin.ids.extend(entry.finding.id().cloned());
                    kin.folders.extend(entry.source.mechanism_folder().map(PathBuf::from));
                }
                Some(_other) => {}
                None => drop(kin.unreadable.insert(entry.source.path().into())),
            }
        }
        kin
    }

    /// The ID that a record has now, given the entry that it once had. Not one that another has too,
    /// whose address may yet turn out to be that one's.
    pub fn present_id(&self, former: &Entry) -> Option<CaseId> {
        let entries: Vec<_> = self.index.entries_under(former.source.path()).collect();
        let variant = |entry: &Entry| entry.finding.summary().and_then(|summary| summary.variant);
        let has_its_id = |entry: &Entry| entry.finding.id() == former.finding.id();
        let is_its_variant = |entry: &Entry| {
            entry.finding.family() == former.finding.family() && variant(entry) == variant(former)
        };
        let find = |test: &dyn Fn(&Entry) -> bool| entries.iter().find(|entry| test(entry));
        let found: Option<&&Arc<Entry>> = match &entries[..] {
            [only] => Some(only),
            _ if former.source.is_authored() => {
                entries.get(former.span.offset as usize).or(entries.last())
            }
            _ => find(&has_its_id).or_else(|| find(&is_its_variant)),
        };
        let id = found?.finding.id()?;
        let mut holders = self.entries().iter().filter(|entry| entry.finding.id() == Some(id));
        (Some(id) == former.finding.id() || holders.nth(1).is_none()).then(|| id.clone())
    }
}
