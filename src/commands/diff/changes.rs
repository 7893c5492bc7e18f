//! What has become of each case.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::parts::{Comparison, Discretion, PartChange};
use crate::archive::leaks::Leaks;
use crate::edition::{Gates, repair_keys};
use crate::load::hidden::HiddenFolder;
use crate::members::Confidences;
use crate::model::{CaseId, Content, Digest, Edition, Entry, Finding, Marker, Problems, Result};

/// The archive on one side of the change.
pub struct Side {
    entries: Vec<Arc<Entry>>,
    hidden: Arc<HiddenFolder>,
    gates: Gates,
    gated_repairs: HashSet<Digest>,
    pub leaks: Leaks,
}

/// Each list is in ID order. A case can be in several.
#[derive(Default, Serialize)]
pub struct Changes {
    pub opened: Vec<Mention>,
    pub gated: Vec<Mention>,
    pub added: Vec<Mention>,
    pub removed: Vec<Mention>,
    pub withdrawn: Vec<Mention>,
    pub restored: Vec<Mention>,
    pub changed: Vec<Changed>,
}

#[derive(Clone, Serialize)]
pub struct Mention {
    pub id: CaseId,
    /// Absent if the record has none, or the reader may not see it.
    pub title: Option<String>,
}

#[derive(Serialize)]
pub struct Changed {
    #[serde(flatten)]
    pub case: Mention,
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// One ID's records: one on each side, as a rule.
#[derive(Default)]
struct History<'s> {
    then: Vec<&'s Entry>,
    now: Vec<&'s Entry>,
}

/// What the public gets of a case.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Absent,
    Withdrawn,
    Unreadable,
    Private,
    Gated,
    Open,
    WithoutRepair,
}

impl Side {
    pub fn new(
        entries: Vec<Arc<Entry>>,
        hidden: Arc<HiddenFolder>,
        confidences: &Confidences,
    ) -> Self {
        let gates = Gates::new(&entries);
        let gated = entries.iter().filter(|entry| gates.withholds_repair(&entry.finding));
        let gated_repairs = gated.flat_map(|entry| repair_keys(&entry.finding)).collect();
        Self {
            leaks: Leaks::find(&entries, &gates, confidences, &hidden),
            gated_repairs,
            gates,
            entries,
            hidden,
        }
    }

    fn standing(&self, entry: Option<&Entry>) -> Standing {
        let Some(Entry { finding, .. }) = entry else { return Standing::Absent };
        match finding.content {
            Content::Nameless | Content::Invalid(_) => Standing::Unreadable,
            Content::Withdrawn(_) => Standing::Withdrawn,
            Content::Case(_) if !finding.is_public() => Standing::Private,
            Content::Case(_) if self.gates.withholds_repair(finding) => Standing::Gated,
            Content::Case(_) if finding.offers_repair() => Standing::Open,
            Content::Case(_) => Standing::WithoutRepair,
        }
    }

    /// Whether this side gates a record's family, or its repair under any name.
    fn gates_repair_of(&self, finding: &Finding) -> bool {
        self.gates.withholds_repair(finding)
            || repair_keys(finding).any(|key| self.gated_repairs.contains(&key))
    }

    pub fn marker(&self, finding: &Finding) -> Option<&Marker> {
        self.gates.marker(finding.family()?)
    }

    /// Whether a withheld repair could be anywhere in the record.
    fn distrusts(&self, finding: &Finding) -> bool {
        let is_barred = finding.family().is_none_or(|family| self.gates.bars(family));
        self.gates.incomplete || !finding.is_public() || is_barred || self.leaks.taint(finding)
    }
}

impl Changes {
    pub fn between(
        then: &Side,
        now: &Side,
        in_work_tree: impl Fn(&Path) -> PathBuf,
        edition: Edition,
    ) -> Result<Self, Problems> {
        let mut histories: BTreeMap<&CaseId, History> = BTreeMap::new();
        fn named(side: &Side) -> impl Iterator<Item = (&CaseId, &Entry)> {
            side.entries.iter().filter_map(|entry| Some((entry.finding.id()?, &**entry)))
        }
        named(then).for_each(|(id, entry)| histories.entry(id).or_default().then.push(entry));
        named(now).for_each(|(id, entry)| histories.entry(id).or_default().now.push(entry));

        // A file that cannot be read names no case, and may still hold those that it held.
        let nameless = now.entries.iter().filter(|entry| entry.finding.id().is_none());
        let unreadable: HashMap<_, _> =
            nameless.map(|entry| (entry.source.path(), &**entry)).collect();
        for history in histories.values_mut().filter(|history| history.now.is_empty()) {
            let held_it = |old: &&Entry| unreadable.get(&*in_work_tree(old.source.path())).copied();
            history.now.extend(history.then.first().and_then(held_it));
        }

        let mut changes = Self::default();
        for (id, history) in &histories {
            changes.note_standing(history.mention(id, edition), history, then, now);
        }
        let compare = |(id, history): (&&CaseId, &History)| {
            let mut comparison = history.compare(then, now, edition)?;
            if let Some(part) = history.compare_hidden(then, now, edition) {
                comparison.get_or_insert_default().parts.push(part);
            }
            Ok(comparison
                .map(|comparison| Changed { case: history.mention(id, edition), comparison }))
        };
        let changed = histories.par_iter().map(compare).filter_map(Result::transpose);
        changes.changed = changed.collect::<Result<_>>()?;
        Ok(changes)
    }

    fn note_standing(&mut self, case: Mention, history: &History, then: &Side, now: &Side) {
        use Standing::{Absent, Gated, Open, Private, Withdrawn, WithoutRepair};
        let (old, new) = (history.then.first().copied(), history.now.first().copied());
        let (before, after) = (then.standing(old), now.standing(new));
        match (before, after) {
            _ if before == after => return,
            (_, Absent) => self.removed.push(case.clone()),
            (_, Withdrawn) => self.withdrawn.push(case.clone()),
            (Absent, _) => self.added.push(case.clone()),
            (Withdrawn, _) => self.restored.push(case.clone()),
            _ => {}
        }
        let was_gated = new.is_some_and(|new| then.gates_repair_of(&new.finding));
        match (before, after) {
            // The marker may be in a file that cannot be read.
            (_, Open) if now.gates.incomplete => {}
            (Private | Gated, Open) => self.opened.push(case),
            (_, Open) if was_gated => self.opened.push(case),
            (Open | WithoutRepair, Gated | Private) => self.gated.push(case),
            _ => {}
        }
    }

    /// Those that are still there, and so can be verified.
    pub fn ids(&self) -> BTreeSet<CaseId> {
        let lists = [&self.opened, &self.gated, &self.added, &self.withdrawn, &self.restored];
        let mentions =
            lists.into_iter().flatten().chain(self.changed.iter().map(|changed| &changed.case));
        mentions.map(|case| case.id.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.ids().is_empty()
    }
}

impl History<'_> {
    fn mention(&self, id: &CaseId, edition: Edition) -> Mention {
        let findings = || self.now.iter().chain(&self.then).map(|entry| &entry.finding);
        let may_be_told =
            edition == Edition::Member || findings().all(|finding| finding.is_public());
        let summary = findings().find_map(|finding| finding.summary()).filter(|_| may_be_told);
        Mention { id: id.clone(), title: summary.map(|summary| summary.title.clone()) }
    }

    fn compare_hidden(&self, then: &Side, now: &Side, edition: Edition) -> Option<PartChange> {
        let old = self.then.first()?.finding.family()?;
        let new =
            self.now.first().filter(|entry| entry.finding.summary().is_some())?.finding.family()?;
        if then.hidden.digest(Some(old)) == now.hidden.digest(Some(new)) {
            return None;
        }
        let texts = (edition == Edition::Member).then(|| {
            [then.hidden.source(old), now.hidden.source(new)].map(Result::unwrap_or_default)
        });
        Some(PartChange::of_hidden_checks(texts))
    }

    /// Nothing unless the case is on both sides, and differs.
    fn compare(&self, then: &Side, now: &Side, edition: Edition) -> Result<Option<Comparison>> {
        let (old, new) = match (&self.then[..], &self.now[..]) {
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
        let markers = [then.marker(&old.finding), now.marker(&new.finding)];
        let [old_paths, new_paths] = markers
            .map(|marker| marker.into_iter().flat_map(Marker::further_paths).collect::<Vec<_>>());
        let is_withdrawn = |entry: &Entry| entry.finding.withdrawal().is_some();
        if (old.digest == new.digest && old_paths == new_paths)
            || (is_withdrawn(new) && !is_withdrawn(old))
        {
            return Ok(None);
        }
        // What either side withholds stays withheld: an opening is not public until it is published.
        let discretion = match edition {
            Edition::Member => Discretion::Withhold(Marker::default()),
            Edition::Public if then.distrusts(&old.finding) || now.distrusts(&new.finding) => {
                Discretion::WithholdAll
            }
            Edition::Public => {
                let mut both = Marker::default();
                markers.into_iter().flatten().for_each(|marker| both.merge(marker));
                Discretion::Withhold(both)
            }
        };
        Comparison::new([old, new], markers, &discretion)
    }
}
