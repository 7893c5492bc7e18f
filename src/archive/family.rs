//! Tracks a mechanism's records and folders while its author edits them, even if they are broken.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Archive;
use crate::model::{CaseId, Entry, Problem};

/// The IDs and paths whose problems affect one family.
#[derive(Default)]
pub struct FamilyFilter {
    ids: BTreeSet<CaseId>,
    folders: BTreeSet<PathBuf>,
    /// The sources whose markers are unknown, which stops every build.
    unreadable: BTreeSet<PathBuf>,
}

impl FamilyFilter {
    /// Tells whether a problem keeps this family from being built.
    pub fn matches(&self, problem: &Problem) -> bool {
        let file = problem.file.as_deref().map(Path::new);
        let is_own_file = file.is_some_and(|file| {
            self.unreadable.contains(file)
                || file.ancestors().any(|folder| self.folders.contains(folder))
        });
        is_own_file || problem.case_id().is_some_and(|id| self.ids.contains(&id))
    }
}

impl Archive {
    pub fn problem_filter(&self, family: &str) -> FamilyFilter {
        let mut filter = FamilyFilter::default();
        for entry in self.entries() {
            match entry.finding.family() {
                Some(own) if own == family => {
                    filter.ids.extend(entry.finding.id().cloned());
                    filter.folders.extend(entry.source.mechanism_folder().map(PathBuf::from));
                }
                Some(_other) => {}
                None => drop(filter.unreadable.insert(entry.source.path().into())),
            }
        }
        filter
    }

    /// Returns the ID that a record has now, given the entry that it once had. Returns `None` for a
    /// new ID that another record has too, since its address may turn out to be that record's.
    pub fn current_id(&self, former: &Entry) -> Option<CaseId> {
        let entries: Vec<_> = self.index.entries_under(former.source.path()).collect();
        let variant = |entry: &Entry| entry.finding.summary().and_then(|summary| summary.variant);
        let has_its_id = |entry: &Entry| entry.finding.id() == former.finding.id();
        let is_its_variant = |entry: &Entry| {
            entry.finding.family() == former.finding.family() && variant(entry) == variant(former)
        };
        let find = |test: &dyn Fn(&Entry) -> bool| entries.iter().find(|entry| test(entry));
        let found = match &entries[..] {
            [only] => Some(only),
            _ if former.source.is_authored() => {
                entries.get(former.span.offset as usize).or(entries.last())
            }
            _ => find(&has_its_id).or_else(|| find(&is_its_variant)),
        };
        let id = found?.finding.id()?;
        let mut with_id = self.entries().iter().filter(|entry| entry.finding.id() == Some(id));
        (Some(id) == former.finding.id() || with_id.nth(1).is_none()).then(|| id.clone())
    }
}
