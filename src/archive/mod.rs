//! The one index of a site's cases, shared by every command that reads them.
//!
//! ```text
//! open ──> Index (stored, then refreshed: load and verify what differs) ──> View, per edition
//! update (changed paths) ──┘                                                 └─> Published
//! ```
//!
//! Gating needs every marker before any page, and 100,000 records do not fit in a small machine.
//! So the archive keeps a small [`Entry`] per record, and a [`View`] reads a case again to show it.

mod examine;
mod index;
mod stored;
mod view;

pub use view::{Shown, View};

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::console::Reporting;
use crate::edition::{self, Catalog, Gates};
use crate::model::{CaseId, Edition, Entry, Finding, Kind, Problem, Problems, Severity};
use crate::site::{CASES, Site};
use crate::verify::Verifier;
use examine::Examiner;
use index::{Index, Refreshed};

/// Which cases are verified as they are indexed. All are loaded.
#[derive(Clone, PartialEq)]
pub enum Scope {
    All,
    Only(BTreeSet<CaseId>),
    /// A case is verified when it is shown.
    Nothing,
}

pub struct Archive {
    site: Site,
    verifier: Arc<Verifier>,
    scope: Scope,
    index: Index,
    /// A source outside the site, which stands in for the cases of its IDs.
    draft: Option<PathBuf>,
    /// How many records were not known when the archive was opened.
    pub examined: usize,
    // What follows is derived from the index when it is first asked for.
    entries: OnceLock<Vec<Arc<Entry>>>,
    gates: OnceLock<Gates>,
    views: HashMap<Edition, View>,
}

impl Archive {
    /// Reads only the files that have been touched since the last time.
    pub fn open(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        let mut archive = Self::empty(site, verifier, scope);
        archive.index = stored::recall(&archive.examiner());
        let refreshed = archive.refresh(&site.path(CASES), Reporting::Shown);
        archive.examined = refreshed.examined;
        if refreshed.is_worth_storing && archive.scope == Scope::All {
            stored::save(&archive.examiner(), &archive.index);
        }
        archive
    }

    /// For a command that needs to know the cases, and not whether they are sound.
    pub fn unverified(site: &Site) -> Self {
        Self::open(site, Arc::new(Verifier::without_python(site)), Scope::Nothing)
    }

    /// With no source read yet.
    pub fn empty(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        Self {
            site: site.clone(),
            verifier,
            scope,
            index: Index::default(),
            draft: None,
            examined: 0,
            entries: OnceLock::new(),
            gates: OnceLock::new(),
            views: HashMap::new(),
        }
    }

    pub fn verifier(&self) -> &Verifier {
        &self.verifier
    }

    fn examiner(&self) -> Examiner<'_> {
        Examiner { site: &self.site, verifier: &self.verifier, scope: &self.scope }
    }

    fn refresh(&mut self, path: &Path, reporting: Reporting) -> Refreshed {
        let examiner = Examiner { site: &self.site, verifier: &self.verifier, scope: &self.scope };
        self.index.refresh(path, &examiner, reporting)
    }

    /// Reads one source now, wherever it is. One outside the site becomes the draft.
    pub fn include(&mut self, source: &Path) {
        if !source.starts_with(self.site.path(CASES)) {
            self.draft = Some(source.into());
        }
        self.update(source);
    }

    /// Takes in whatever has changed at or under a path.
    pub fn update(&mut self, path: &Path) {
        let old: Vec<_> = self.index.entries_under(path).cloned().collect();
        self.refresh(path, Reporting::Silent);
        let new: Vec<_> = self.index.entries_under(path).cloned().collect();
        if old.is_empty() && new.is_empty() {
            return;
        }
        self.entries.take();
        // An edited case may be one that the draft stands in for.
        let may_be_drafted = self.draft.as_ref().is_some_and(|draft| draft != path);
        let is_unmoved = |(old, new): (&Arc<Entry>, &Arc<Entry>)| {
            Catalog::is_unmoved_by(&old.finding, &new.finding)
        };
        if !may_be_drafted && old.len() == new.len() && old.iter().zip(&new).all(is_unmoved) {
            self.views.retain(|_, view| view.swap_in(&new));
        } else {
            self.gates.take();
            self.views.clear();
        }
    }

    /// Takes in a changed config.
    pub fn reconfigure(&mut self, site: &Site, verifier: Arc<Verifier>) {
        let has_new_limits = site.config.limits != self.site.config.limits;
        self.site = site.clone();
        for view in self.views.values_mut() {
            view.verifier = verifier.clone();
        }
        self.verifier = verifier;
        if has_new_limits {
            self.index = Index::default();
            for path in [site.path(CASES)].into_iter().chain(self.draft.clone()) {
                self.update(&path);
            }
        }
    }

    /// Forgets all but the named cases, and returns the IDs that no record has. Such a case may be
    /// in a file that could not be read, so those files then stay.
    pub fn narrow(&mut self, ids: &BTreeSet<CaseId>) -> Problems {
        let found: BTreeSet<_> =
            self.entries().iter().filter_map(|entry| entry.finding.id()).collect();
        let missing: Problems =
            ids.iter().filter(|id| !found.contains(id)).map(no_such_case).collect();
        self.index.retain(|entry| match entry.finding.id() {
            Some(id) => ids.contains(id),
            None => !missing.is_empty(),
        });
        self.entries.take();
        self.gates.take();
        self.views.clear();
        missing
    }

    /// In path order.
    pub fn entries(&self) -> &[Arc<Entry>] {
        self.entries.get_or_init(|| match &self.draft {
            None => self.index.entries().cloned().collect(),
            Some(draft) => self.entries_with_draft(draft),
        })
    }

    /// A case that the draft stands in for is gone, and its marker still counts.
    fn entries_with_draft(&self, draft: &Path) -> Vec<Arc<Entry>> {
        let lower_id = |entry: &Arc<Entry>| entry.finding.id().map(CaseId::lower);
        let drafted: HashSet<_> = self.index.entries_under(draft).filter_map(lower_id).collect();
        let stand_aside = |entry: &Arc<Entry>| {
            let is_replaced = entry.source.path() != draft
                && lower_id(entry).is_some_and(|id| drafted.contains(&id));
            if !is_replaced {
                return entry.clone();
            }
            let finding = Arc::new(Finding::nameless(entry.finding.gating.clone(), Vec::new()));
            Arc::new(Entry { finding, ..Entry::clone(entry) })
        };
        self.index.entries().map(stand_aside).collect()
    }

    pub fn entry(&self, id: &CaseId) -> Result<&Arc<Entry>, Problem> {
        let found = self.entries().iter().find(|entry| entry.finding.id() == Some(id));
        found.ok_or_else(|| no_such_case(id))
    }

    pub fn first_id_in(&self, source: &Path) -> Option<CaseId> {
        self.index.entries_under(source).find_map(|entry| entry.finding.id().cloned())
    }

    pub fn gates(&self) -> &Gates {
        self.gates.get_or_init(|| Gates::new(self.entries()))
    }

    /// Each record's own errors. A view adds those between records.
    pub fn errors(&self) -> impl Iterator<Item = Problem> {
        self.entries().iter().flat_map(|entry| entry.problems(Severity::Error))
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let own = self.entries().iter().flat_map(|entry| entry.problems(Severity::Warning));
        own.chain(edition::giveaways(self.entries(), self.gates())).collect()
    }

    pub fn view(&mut self, edition: Edition) -> View {
        if let Some(view) = self.views.get(&edition) {
            return view.clone();
        }
        let catalog = Catalog::new(self.entries(), self.gates(), edition);
        let view = View {
            errors: self.errors().chain(catalog.clashes.iter().cloned()).collect(),
            catalog: Arc::new(catalog),
            verifier: self.verifier.clone(),
            is_judged: self.scope == Scope::All,
        };
        self.views.insert(edition, view.clone());
        view
    }
}

fn no_such_case(id: &CaseId) -> Problem {
    Problem::error(Kind::Usage, format!("there is no case {id}"))
        .remedy("check the ID, and that --root names the right site")
}
