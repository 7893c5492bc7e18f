//! Records that are fine alone and wrong together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::gates::Gates;
use crate::digest::Digest;
use crate::load::Source;
use crate::problem::{Problem, clip};
use crate::survey::{Entry, Survey};

const SLUG_LIMIT: usize = 60;

/// A name as a lower-case path segment.
pub fn slug(name: &str) -> String {
    let mut slug = slug::slugify(name);
    if slug.is_empty() || slug.len() > SLUG_LIMIT || crate::load::is_device_name(&slug) {
        slug.truncate(SLUG_LIMIT);
        slug = format!("{slug}-{}", Digest::of(name).short()).trim_start_matches('-').into();
    }
    slug
}

/// Entries in ID order, less all that share an ID: there is no telling which of them is meant.
pub fn unique_ids<'e>(
    entries: &'e [Arc<Entry>],
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let mut named: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry.finding.id.as_ref()?, entry))).collect();
    named.sort_by_key(|(id, _)| *id);
    let mut unique = Vec::with_capacity(named.len());
    for sharing in named.chunk_by(|a, b| a.0 == b.0) {
        let (id, first) = sharing[0];
        unique.extend((sharing.len() == 1).then_some(first));
        for (_, entry) in &sharing[1..] {
            let place = first.blame(Problem::default()).place().unwrap_or_default();
            let problem = Problem::new(format!("duplicate ID: {id} is in {place} too"));
            problems.push(entry.blame(
                problem.remedy("give each case its own ID; letter case does not tell IDs apart"),
            ));
        }
    }
    unique
}

/// Where several category names give one slug, drops the cases of all but the commonest name.
pub fn unique_slugs(entries: &mut Vec<&Arc<Entry>>, problems: &mut Vec<Problem>) {
    fn category(entry: &Entry) -> Option<&str> {
        entry
            .finding
            .summary
            .as_ref()
            .map(|summary| summary.category.as_str())
            .filter(|name| !name.is_empty())
    }
    let mut names: HashMap<&str, (usize, &Entry)> = HashMap::new();
    for &entry in entries.iter() {
        if let Some(name) = category(entry) {
            names.entry(name).or_insert((0, entry)).0 += 1;
        }
    }
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by_key(|(name, (cases, _))| (Reverse(*cases), *name));
    let (mut owners, mut refused) = (HashMap::new(), HashSet::new());
    for (name, (_, entry)) in names {
        let slug = slug(name);
        let owner = *owners.entry(slug.clone()).or_insert(name);
        if owner != name {
            let (shown, owner) = (clip(name, 80), clip(owner, 80));
            let problem = Problem::new(format!(
                "the categories \"{shown}\" and \"{owner}\" collide: both have the slug `{slug}`"
            ));
            problems.push(entry.blame(
                problem.remedy("spell them alike, or make them differ in a letter or digit"),
            ));
            refused.insert(name);
        }
    }
    entries.retain(|entry| !category(entry).is_some_and(|name| refused.contains(name)));
}

/// Every warning of a survey: each record's own, and those about open repairs that give gated ones away.
pub fn warnings(survey: &Survey) -> Vec<Problem> {
    let (entries, gates) = (&survey.entries, Gates::of(&survey.entries));
    [survey.warnings(), open_beside_gated(entries, &gates), open_copies(entries, &gates)].concat()
}

/// Mechanisms of one group usually share the correct program, so an open one gives a gated one away.
fn open_beside_gated(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let mut groups: BTreeMap<&str, [Option<&Entry>; 2]> = BTreeMap::new();
    for entry in entries {
        let (Some(summary), Some(claim)) = (&entry.finding.summary, &entry.finding.claim) else {
            continue;
        };
        let gated = gates.withholds_repair(claim);
        if let Some(group) = summary
            .group
            .as_deref()
            .filter(|_| gated || (summary.public && summary.repair.is_some()))
        {
            groups.entry(group).or_default()[usize::from(gated)].get_or_insert(entry);
        }
    }
    let warning = |(group, [open, gated]): (&str, [Option<&Entry>; 2])| {
        let (group, gated) = (clip(group, 100), gated?.finding.id.as_ref()?);
        let problem = Problem::new(format!(
            "its repair is open, but {gated} in the same evaluation group `{group}` is gated"
        ));
        Some(open?.blame(
            problem.remedy("gate the whole group if its mechanisms share the correct program"),
        ))
    };
    groups.into_iter().filter_map(warning).collect()
}

/// A copy of a gated mechanism, or a sibling whose `family` is mistyped.
fn open_copies(entries: &[Arc<Entry>], gates: &Gates) -> Vec<Problem> {
    let (mut gated, mut open) = (HashMap::new(), Vec::new());
    for entry in entries {
        let (Some(summary), Some(claim)) = (&entry.finding.summary, &entry.finding.claim) else {
            continue;
        };
        match &summary.repair {
            Some(repair) if gates.withholds_repair(claim) => gated.extend([(repair, entry)]),
            Some(repair) if summary.public => open.push((repair, entry)),
            _ => {}
        }
    }
    let warning = |(repair, entry): (&Digest, &Arc<Entry>)| {
        let problem = Problem::new(format!(
            "its open repair is byte for byte the gated repair of {}",
            gated.get(repair)?.finding.id.as_ref()?
        ));
        Some(entry.blame(problem.remedy("gate it too, or check its `family`")))
    };
    open.into_iter().filter_map(warning).collect()
}

/// Folders of one name in different places would merge into one mechanism.
pub fn unique_folders(entries: &[&Arc<Entry>], problems: &mut Vec<Problem>) {
    let (mut owners, mut seen) = (HashMap::new(), HashSet::new());
    for entry in entries.iter().filter(|entry| matches!(*entry.source, Source::Authored(_))) {
        let (Some(claim), path) = (&entry.finding.claim, entry.source.path()) else { continue };
        let owner = *owners.entry(&claim.family).or_insert(path);
        if owner != path && seen.insert(path) {
            let problem = Problem::new(format!(
                "its family `{}` is also that of {}",
                clip(&claim.family, 80),
                owner.display()
            ));
            problems.push(
                entry.blame(problem.remedy("rename one folder, or set `family` in one case.md")),
            );
        }
    }
}
