//! The difference between a build and a target.

use super::manifest::{Entry, Manifest, State};
use super::{Remote, Upload};
use crate::edition::Edition;
use crate::problem::{Problem, Result};
use crate::render::paths;

pub struct Plan<'p> {
    pub added: Vec<&'p Upload<'p>>,
    pub changed: Vec<&'p Upload<'p>>,
    pub removed: Vec<&'p str>,
    /// Among `changed`: files that are there, and that Casebook did not put there.
    pub foreign: Vec<&'p str>,
    pub unchanged: usize,
    pub(super) old: Manifest<'p>,
    pub(super) all: &'p [Upload<'p>],
}

impl<'p> Plan<'p> {
    pub fn of(all: &'p [Upload<'p>], remote: &'p Remote, edition: Edition) -> Result<Self> {
        let old = remote
            .manifest
            .as_deref()
            .map_or(Ok(Manifest { edition, ..Manifest::default() }), Manifest::parse)?;
        if old.edition != edition {
            let problem =
                Problem::new(format!("the target holds the {} edition", old.edition.name()));
            return Err(problem.remedy(format!(
                "pass --edition {}, or give each edition a target of its own",
                old.edition.name()
            )));
        }
        let is_kept = |path: &str| all.binary_search_by_key(&path, |upload| upload.path).is_ok();
        // A custom domain's file outlives the site that brought it.
        let removed =
            old.files.keys().copied().filter(|path| !is_kept(path) && *path != "CNAME").collect();
        let mut plan = Self {
            added: Vec::new(),
            changed: Vec::new(),
            removed,
            foreign: Vec::new(),
            unchanged: 0,
            old,
            all,
        };
        for upload in all {
            match (plan.old.files.get(upload.path), remote.sizes.get(upload.path)) {
                (_, None) => plan.added.push(upload),
                (Some(entry), Some(size))
                    if entry.state == upload.entry.state && *size == upload.size =>
                {
                    plan.unchanged += 1
                }
                // It is there to be there, whoever made it.
                (None, Some(0)) if upload.path == ".nojekyll" => plan.changed.push(upload),
                (known, Some(_)) => {
                    plan.foreign.extend(known.is_none().then_some(upload.path));
                    plan.changed.push(upload);
                }
            }
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }

    pub fn removed_cases(&self) -> usize {
        self.removed.iter().filter(|path| is_case_page(path)).count()
    }

    /// Whether an earlier publish showed something that is now withheld: a case that is gated,
    /// withdrawn or removed since.
    pub fn exposes(&self) -> bool {
        let withholds_more = |upload: &&Upload| {
            self.old.files.get(upload.path).is_some_and(|old| old.withheld < upload.entry.withheld)
        };
        let was_open = |path: &&str| {
            is_case_page(path)
                && self.old.files.get(path).is_some_and(|old| old.withheld < Entry::REPAIR)
        };
        self.old.edition == Edition::Public
            && (self.old.exposed
                || self.changed.iter().any(withholds_more)
                || self.removed.iter().any(was_open))
    }

    /// Uploads in the order that keeps the site whole at every moment: what pages use, then new
    /// pages, which nothing links to yet, then the changed files that lead to them.
    pub(super) fn waves(&self) -> [Vec<&'p Upload<'p>>; 5] {
        let mut waves = [const { Vec::new() }; 5];
        for (upload, is_new) in self
            .added
            .iter()
            .map(|upload| (*upload, true))
            .chain(self.changed.iter().map(|upload| (*upload, false)))
        {
            let leads_to_pages = [".html", ".xml", "pagefind-entry.json"]
                .iter()
                .any(|ending| upload.path.ends_with(ending));
            let wave = match (
                leads_to_pages || upload.path.starts_with("pagefind/ids/"),
                is_case_page(upload.path),
                is_new,
            ) {
                (false, ..) => 0,
                (_, true, true) => 1,
                (_, false, true)
                    if !["index.html", "pagefind/pagefind-entry.json"].contains(&upload.path) =>
                {
                    2
                }
                (_, true, false) => 3,
                _ => 4,
            };
            waves[wave].push(upload);
        }
        waves
    }

    /// Claims every path that is about to be written, and keeps those not yet removed.
    pub(super) fn pending(&self) -> Manifest<'p> {
        let mut files = self.old.files.clone();
        files.extend(
            self.added
                .iter()
                .chain(&self.changed)
                .map(|upload| (upload.path, Entry { state: State::Pending, ..upload.entry })),
        );
        Manifest { files, edition: self.old.edition, exposed: false }
    }

    pub(super) fn finished(&self) -> Manifest<'p> {
        Manifest {
            files: self.all.iter().map(|upload| (upload.path, upload.entry)).collect(),
            edition: self.old.edition,
            exposed: false,
        }
    }
}

fn is_case_page(path: &str) -> bool {
    paths::parse_case(path).is_some_and(|(_, extension)| extension == "html")
}
