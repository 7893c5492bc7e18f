//! Records that are fine alone and wrong together.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::model::words::clip;
use crate::model::{CaseId, Digest, Entry, Kind, Problem, is_device_name};

const SLUG_LIMIT: usize = 60;

/// A name as a lower-case path segment.
pub fn slug(name: &str) -> String {
    let mut slug = slug::slugify(name);
    if slug.is_empty() || slug.len() > SLUG_LIMIT || is_device_name(&slug) {
        slug.truncate(SLUG_LIMIT);
        slug = format!("{slug}-{}", Digest::sha256(name).short()).trim_start_matches('-').into();
    }
    slug
}

/// The entries that can stand together, in ID order.
pub fn settle<'e>(
    entries: &'e [Arc<Entry>],
    free_id: &dyn Fn() -> Option<CaseId>,
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let mut settled = unique_ids(entries, free_id, problems);
    let refused = colliding_categories(&settled, problems);
    settled.retain(|entry| !category(entry).is_some_and(|name| refused.contains(name)));
    report_shared_folder_names(&settled, problems);
    settled
}

fn clash(entry: &Entry, message: String, remedy: &str) -> Problem {
    entry.blame(Problem::error(Kind::Clash, message).remedy(remedy))
}

/// Leaves out all that share an ID: there is no telling which of them is meant.
fn unique_ids<'e>(
    entries: &'e [Arc<Entry>],
    free_id: &dyn Fn() -> Option<CaseId>,
    problems: &mut Vec<Problem>,
) -> Vec<&'e Arc<Entry>> {
    let mut named: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry.finding.id()?, entry))).collect();
    named.sort_by_key(|(id, _)| *id);
    let mut unique = Vec::with_capacity(named.len());
    for sharing in named.chunk_by(|(a, _), (b, _)| a == b) {
        match sharing {
            [] => {}
            [(_, only)] => unique.push(*only),
            [(id, first), others @ ..] => {
                let message = format!("duplicate ID: {id} is in {} too", first.place());
                let next =
                    free_id().map(|id| format!(": the next free one is {id}")).unwrap_or_default();
                let remedy = &format!(
                    "give each case its own ID{next}. Letter case does not tell IDs apart"
                );
                problems
                    .extend(others.iter().map(|(_, other)| clash(other, message.clone(), remedy)));
            }
        }
    }
    unique
}

fn category(entry: &Entry) -> Option<&str> {
    entry.finding.summary().map(|summary| summary.category.as_str())
}

/// One way to spell a category.
struct Spelling<'e> {
    name: &'e str,
    cases: usize,
    first_use: &'e Entry,
}

/// Where several names give one slug, all but the commonest.
fn colliding_categories<'e>(
    entries: &[&'e Arc<Entry>],
    problems: &mut Vec<Problem>,
) -> HashSet<&'e str> {
    let mut spellings = HashMap::new();
    for &entry in entries {
        if let Some(name) = category(entry) {
            spellings.entry(name).or_insert(Spelling { name, cases: 0, first_use: entry }).cases +=
                1;
        }
    }
    let mut spellings: Vec<_> = spellings.into_values().collect();
    spellings.sort_by_key(|spelling| (Reverse(spelling.cases), spelling.name));

    let (mut owners, mut refused) = (HashMap::new(), HashSet::new());
    for Spelling { name, first_use, .. } in spellings {
        let slug = slug(name);
        let owner = *owners.entry(slug.clone()).or_insert(name);
        if owner != name {
            let (shown, owner) = (clip(name, 80), clip(owner, 80));
            let message = format!(
                "the categories \"{shown}\" and \"{owner}\" collide: both have the slug `{slug}`"
            );
            let remedy = "spell them alike, or make them differ in a letter or digit";
            problems.push(clash(first_use, message, remedy));
            refused.insert(name);
        }
    }
    refused
}

/// Folders of one name in different places would merge into one mechanism.
fn report_shared_folder_names(entries: &[&Arc<Entry>], problems: &mut Vec<Problem>) {
    let (mut owners, mut reported) = (HashMap::new(), HashSet::new());
    for entry in entries.iter().filter(|entry| entry.source.is_authored()) {
        let Some(family) = entry.finding.family() else { continue };
        let path = entry.source.path();
        let owner = *owners.entry(family).or_insert(path);
        if owner != path && reported.insert(path) {
            let message =
                format!("its family `{}` is also that of {}", clip(family, 80), owner.display());
            problems.push(clash(
                entry,
                message,
                "rename one folder, or set `family` in one case.md",
            ));
        }
    }
}
