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
        for gone in self.under(path).map(|(source, _)| source.clone()).collect::<Vec<_>>() {
            self.sources.remove(&gone);
        }
        for entry in entries {
            self.sources.entry(entry.source.path().to_owned()).or_default().push(entry);
        }
        self.views = Default::default();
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
