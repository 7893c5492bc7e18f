//! Works out which cases were added, removed, gated, opened or edited.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::parts::{Comparison, PartChange, Redaction};
use crate::archive::leaks::Leaks;
use crate::edition::{Gates, repair_keys};
use crate::load::hidden::HiddenFolder;
use crate::members::MemberSecrets;
use crate::model::{CaseId, Content, Digest, Edition, Entry, Finding, Marker, Result};

/// The archive before or after the change.
pub struct Snapshot {
    entries: Vec<Arc<Entry>>,
    hidden: Arc<HiddenFolder>,
    gates: Gates,
    gated_repairs: HashSet<Digest>,
    pub leaks: Leaks,
}

/// The cases that differ, by kind of change. Each list is in ID order; a case can be in several.
#[derive(Default, Serialize)]
pub struct CaseChanges {
    pub opened: Vec<CaseRef>,
    pub gated: Vec<CaseRef>,
    pub added: Vec<CaseRef>,
    pub removed: Vec<CaseRef>,
    pub withdrawn: Vec<CaseRef>,
    pub restored: Vec<CaseRef>,
    pub changed: Vec<EditedCase>,
}

/// A case as the report names it.
#[derive(Clone, Serialize)]
pub struct CaseRef {
    pub id: CaseId,
    /// The title, unless the record has none or the reader may not see it.
    pub title: Option<String>,
}

#[derive(Serialize)]
pub struct EditedCase {
    #[serde(flatten)]
    pub case: CaseRef,
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// The records with one ID, before and after the change. There is usually one of each.
#[derive(Default)]
struct Versions<'s> {
    old: Vec<&'s Entry>,
    new: Vec<&'s Entry>,
}

/// Two snapshots to compare, and the edition whose reader gets the report.
pub struct Differ<'s> {
    pub before: &'s Snapshot,
    pub after: &'s Snapshot,
    pub edition: Edition,
}

/// How much of a case the public edition shows.
#[derive(Clone, Copy, PartialEq)]
enum PublicStatus {
    Absent,
    Withdrawn,
    Unreadable,
    Private,
    Gated,
    Open,
    WithoutRepair,
}

impl Snapshot {
    pub fn new(
        entries: Vec<Arc<Entry>>,
        hidden: Arc<HiddenFolder>,
        confidences: &MemberSecrets,
    ) -> Self {
        let gates = Gates::new(&entries);
        let gated = entries.iter().filter(|entry| gates.withholds_repair(&entry.finding));
        let gated_repairs = gated.flat_map(|entry| repair_keys(&entry.finding)).collect();
        let leaks = Leaks::find(&entries, &gates, confidences, &hidden);
        Self { entries, hidden, gates, gated_repairs, leaks }
    }

    fn status(&self, entry: Option<&Entry>) -> PublicStatus {
        let Some(Entry { finding, .. }) = entry else { return PublicStatus::Absent };
        match finding.content {
            Content::Unidentified | Content::Invalid(_) => PublicStatus::Unreadable,
            Content::Withdrawn(_) => PublicStatus::Withdrawn,
            Content::Case(_) if !finding.is_public() => PublicStatus::Private,
            Content::Case(_) if self.gates.withholds_repair(finding) => PublicStatus::Gated,
            Content::Case(_) if finding.offers_repair() => PublicStatus::Open,
            Content::Case(_) => PublicStatus::WithoutRepair,
        }
    }

    /// Tells whether this snapshot gates a record's family, or its repair under any name.
    fn gates_repair_of(&self, finding: &Finding) -> bool {
        self.gates.withholds_repair(finding)
            || repair_keys(finding).any(|key| self.gated_repairs.contains(&key))
    }

    pub fn marker(&self, finding: &Finding) -> Option<&Marker> {
        self.gates.marker(finding.family()?)
    }

    /// Tells whether a withheld repair could be anywhere in the record.
    fn may_leak(&self, finding: &Finding) -> bool {
        let is_barred = finding.family().is_none_or(|family| self.gates.has_unclear_marker(family));
        self.gates.incomplete || !finding.is_public() || is_barred || self.leaks.affects(finding)
    }
}

impl CaseChanges {
    /// Returns the IDs of the changed cases that still exist, and so can be verified.
    pub fn ids(&self) -> BTreeSet<CaseId> {
        let lists = [&self.opened, &self.gated, &self.added, &self.withdrawn, &self.restored];
        let cases =
            lists.into_iter().flatten().chain(self.changed.iter().map(|changed| &changed.case));
        cases.map(|case| case.id.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.ids().is_empty()
    }
}

impl Differ<'_> {
    /// Compares the snapshots. `in_work_tree` maps a path of the old one to its path in the new.
    pub fn changes(&self, in_work_tree: impl Fn(&Path) -> PathBuf) -> Result<CaseChanges> {
        let Self { before, after, .. } = *self;
        let mut by_id: BTreeMap<&CaseId, Versions> = BTreeMap::new();
        for entry in &before.entries {
            let Some(id) = entry.finding.id() else { continue };
            by_id.entry(id).or_default().old.push(entry);
        }
        for entry in &after.entries {
            let Some(id) = entry.finding.id() else { continue };
            by_id.entry(id).or_default().new.push(entry);
        }

        // An unreadable file gives no IDs, so assume that it still holds the cases that it held.
        let nameless = after.entries.iter().filter(|entry| entry.finding.id().is_none());
        let unreadable: HashMap<_, _> =
            nameless.map(|entry| (entry.source.path(), &**entry)).collect();
        for versions in by_id.values_mut().filter(|versions| versions.new.is_empty()) {
            let same_file =
                |old: &&Entry| unreadable.get(&*in_work_tree(old.source.path())).copied();
            versions.new.extend(versions.old.first().and_then(same_file));
        }

        let mut changes = CaseChanges::default();
        for (id, versions) in &by_id {
            self.add_status_change(&mut changes, self.case_ref(id, versions), versions);
        }
        let edited =
            by_id.par_iter().filter_map(|(id, versions)| self.edit(id, versions).transpose());
        changes.changed = edited.collect::<Result<_>>()?;
        Ok(changes)
    }

    /// Returns the edits to a case's record and its hidden checks, if there are any.
    fn edit(&self, id: &CaseId, versions: &Versions) -> Result<Option<EditedCase>> {
        let mut comparison = self.compare(versions)?;
        for part in self.compare_hidden(versions) {
            comparison.get_or_insert_default().parts.push(part);
        }
        Ok(comparison
            .map(|comparison| EditedCase { case: self.case_ref(id, versions), comparison }))
    }

    /// Adds a case to the lists that its change of status puts it in.
    fn add_status_change(&self, changes: &mut CaseChanges, case: CaseRef, versions: &Versions) {
        use PublicStatus::{Absent, Gated, Open, Private, Withdrawn, WithoutRepair};
        let Self { before, after, .. } = *self;
        let (old, new) = (versions.old.first().copied(), versions.new.first().copied());
        let (old_status, new_status) = (before.status(old), after.status(new));
        match (old_status, new_status) {
            _ if old_status == new_status => return,
            (_, Absent) => changes.removed.push(case.clone()),
            (_, Withdrawn) => changes.withdrawn.push(case.clone()),
            (Absent, _) => changes.added.push(case.clone()),
            (Withdrawn, _) => changes.restored.push(case.clone()),
            _ => {}
        }
        let was_gated = new.is_some_and(|new| before.gates_repair_of(&new.finding));
        match (old_status, new_status) {
            // The marker may be in a file that cannot be read.
            (_, Open) if after.gates.incomplete => {}
            (Private | Gated, Open) => changes.opened.push(case),
            (_, Open) if was_gated => changes.opened.push(case),
            (Open | WithoutRepair, Gated | Private) => changes.gated.push(case),
            _ => {}
        }
    }

    fn case_ref(&self, id: &CaseId, Versions { old, new }: &Versions) -> CaseRef {
        let findings = || new.iter().chain(old).map(|entry| &entry.finding);
        let may_show_title =
            self.edition == Edition::Member || findings().all(|finding| finding.is_public());
        let summary = findings().find_map(|finding| finding.summary()).filter(|_| may_show_title);
        CaseRef { id: id.clone(), title: summary.map(|summary| summary.title.clone()) }
    }

    /// Returns the changes to the case's hidden checks and `valid` function. Only members get their
    /// diffs.
    fn compare_hidden(&self, Versions { old, new }: &Versions) -> Vec<PartChange> {
        let Self { before, after, edition } = *self;
        let new = new.first().filter(|entry| entry.finding.summary().is_some());
        let (Some(old), Some(new)) = (old.first(), new) else { return Vec::new() };
        let sides = [(&before.hidden, old), (&after.hidden, new)];
        let mut changes = Vec::new();
        let [old_checks, new_checks] =
            sides.map(|(hidden, entry)| hidden.digest(entry.finding.family()));
        if old_checks != new_checks {
            let texts = sides.map(|(hidden, entry)| {
                hidden.source(entry.finding.family().unwrap_or_default()).unwrap_or_default()
            });
            changes.push(PartChange::for_members("hidden checks", texts, edition));
        }
        let valid = sides.map(|(hidden, entry)| {
            hidden.valid_source(entry.finding.family(), &entry.source).unwrap_or_default()
        });
        if valid[0] != valid[1] {
            changes.push(PartChange::for_members("valid.py", valid, edition));
        }
        changes
    }

    /// Compares the old record with the new. Returns `None` unless both exist and they differ.
    fn compare(&self, versions: &Versions) -> Result<Option<Comparison>> {
        let Self { before, after, edition } = *self;
        let (old, new) = match (&versions.old[..], &versions.new[..]) {
            ([], _) | (_, []) => return Ok(None),
            ([old], [new]) => (old, new),
            (olds, news) => {
                let digests = |entries: &[&Entry]| {
                    entries.iter().map(|entry| entry.digest).collect::<BTreeSet<_>>()
                };
                let is_same = olds.len() == news.len() && digests(olds) == digests(news);
                return Ok((!is_same).then(Comparison::default));
            }
        };
        if new.finding.id().is_none() {
            return Ok(Some(Comparison::default()));
        }
        let markers = [before.marker(&old.finding), after.marker(&new.finding)];
        let [old_paths, new_paths] = markers
            .map(|marker| marker.into_iter().flat_map(Marker::extra_paths).collect::<Vec<_>>());
        let is_withdrawn = |entry: &Entry| entry.finding.withdrawal().is_some();
        if (old.digest == new.digest && old_paths == new_paths)
            || (is_withdrawn(new) && !is_withdrawn(old))
        {
            return Ok(None);
        }
        // Withhold what either snapshot withholds: an opened repair is not public until published.
        let redaction = match edition {
            Edition::Member => Redaction::Withhold(Marker::default()),
            Edition::Public if before.may_leak(&old.finding) || after.may_leak(&new.finding) => {
                Redaction::WithholdAll
            }
            Edition::Public => {
                let mut both = Marker::default();
                markers.into_iter().flatten().for_each(|marker| both.merge(marker));
                Redaction::Withhold(both)
            }
        };
        Comparison::new([old, new], markers, &redaction)
    }
}
