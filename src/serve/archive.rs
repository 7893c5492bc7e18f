//! The entries of every source, kept current one source at a time.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::edition::{Catalog, Edition};
use crate::load::CaseId;
use crate::problem::Problem;
use crate::survey::Entry;

pub type Entries = Vec<Arc<Entry>>;

#[derive(Default)]
pub struct Archive {
    sources: BTreeMap<PathBuf, Entries>,
    /// The source that the command named, and whether it lies outside the site.
    named: Option<(PathBuf, bool)>,
    /// Whether every source has been read.
    pub complete: bool,
    /// Made when first asked for, per edition.
    views: [Option<View>; 2],
}

#[derive(Clone)]
pub struct View {
    pub catalog: Arc<Catalog>,
    /// Of loading; verification adds its own, page by page.
    pub problems: Arc<Vec<Problem>>,
}

impl Archive {
    pub fn naming(path: PathBuf, outside: bool) -> Self {
        Self { named: Some((path, outside)), ..Self::default() }
    }

    /// The sources at or under a path.
    pub fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entries)> {
        self.sources
            .range(path.to_owned()..)
            .take_while(move |(source, _)| source.starts_with(path))
    }

    /// Replaces all that was at or under `path`.
    pub fn replace(&mut self, path: &Path, entries: Entries) {
        let sources: Vec<_> = self.under(path).map(|(source, _)| source.clone()).collect();
        let old: Entries =
            sources.iter().filter_map(|source| self.sources.remove(source)).flatten().collect();
        // A view can be patched unless a request is reading it, or one of its cases stands in for another.
        let has_draft = matches!(&self.named, Some((draft, true)) if draft != path);
        let patched = |view: &mut View| {
            let catalog =
                Arc::get_mut(&mut view.catalog).filter(|catalog| catalog.problems.is_empty());
            !has_draft
                && old.len() == entries.len()
                && catalog.is_some_and(|catalog| {
                    old.iter().zip(&entries).all(|(old, new)| catalog.swap(old, new))
                })
        };
        for view in &mut self.views {
            view.take_if(|view| old.len() + entries.len() > 0 && !patched(view));
        }
        for entry in entries {
            self.sources.entry(entry.source.path().to_owned()).or_default().push(entry);
        }
    }

    pub fn named_case(&self) -> Option<CaseId> {
        self.sources.get(&self.named.as_ref()?.0)?.iter().find_map(|entry| entry.finding.id.clone())
    }

    pub fn view(&mut self, edition: Edition) -> View {
        if let Some(view) = &self.views[edition as usize] {
            return view.clone();
        }
        let entries = self.entries();
        let catalog = Catalog::of(&entries, edition);
        let problems = entries
            .iter()
            .flat_map(|entry| entry.locate(&entry.finding.problems))
            .chain(catalog.problems.clone())
            .collect();
        self.views[edition as usize]
            .insert(View { catalog: Arc::new(catalog), problems: Arc::new(problems) })
            .clone()
    }

    /// A draft from outside the site stands in for the case of its ID, whose marker still counts.
    fn entries(&self) -> Entries {
        let all = self.sources.values().flatten();
        let Some((draft, true)) = &self.named else { return all.cloned().collect() };
        let id_of = |entry: &Entry| entry.finding.id.as_ref().map(CaseId::lower);
        let drafted: HashSet<_> = self
            .sources
            .get(draft)
            .into_iter()
            .flatten()
            .filter_map(|entry| id_of(entry))
            .collect();
        let is_replaced = |entry: &Entry| {
            entry.source.path() != draft && id_of(entry).is_some_and(|id| drafted.contains(&id))
        };
        all.map(|entry| if is_replaced(entry) { entry.claim_alone() } else { entry.clone() })
            .collect()
    }
}
