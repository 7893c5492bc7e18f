//! The one index of a site's cases, shared by every command that reads them.
//!
//! ```text
//! open (load what differs) ──> Index ──> View, per edition ──> Published
//! verify (run programs) ───────┤
//! update (changed paths) ──────┘
//! ```
//!
//! Gating needs every marker before any page, and 100,000 records do not fit in a small machine.
//! So the archive keeps a small [`Entry`] per record, and a [`View`] reads a case again to show it.

mod examine;
mod glance;
mod index;
mod kin;
mod large;
pub mod leaks;
mod named;
mod overall;
mod reader;
mod stored;
mod survey;
mod view;

pub use large::Glanced;
pub use named::Named;
pub use view::{Shown, View};

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::console::Reporting;
use crate::edition::{self, Catalog, Gates, Replacement};
use crate::load::hidden::HiddenFolder;
use crate::members::Confidences;
use crate::model::{
    Case, CaseId, Edition, Entry, Finding, Problem, Problems, Severity, Verification,
};
use crate::site::{CASES, HIDDEN, Site};
use crate::verify::Verifier;
use examine::Examiner;
use index::{Index, Indexed, Refreshed};
use leaks::Leaks;
use overall::Overall;
use survey::Survey;

/// Which cases are to be verified. All are loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// Those that are left after [`Archive::narrow`].
    Named,
    /// A case is verified when it is shown.
    Nothing,
}

type Drafts = BTreeMap<PathBuf, BTreeSet<CaseId>>;

pub struct Archive {
    examiner: Examiner,
    index: Index,
    /// Sources outside the site, which stand in for the cases of the IDs that they last had.
    drafts: Drafts,
    opening: Refreshed,
    // What follows is derived from the index when it is first asked for.
    entries: OnceLock<Vec<Arc<Entry>>>,
    gates: OnceLock<Gates>,
    views: HashMap<Edition, View>,
    overall: Overall,
    confidences: OnceLock<Confidences>,
}

impl Archive {
    /// Reads only the files that have been touched since the last time, and runs no program.
    pub fn open(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        let mut archive = Self::empty(site, verifier, scope);
        let (cases, examiner) = (site.path(CASES), &archive.examiner);
        let (index, survey) = rayon::join(|| stored::recall(examiner), || Survey::take(&cases));
        archive.index = index;
        archive.opening = archive.index.refresh(survey, examiner, Reporting::Shown);
        archive
    }

    /// How many records were not known when the archive was opened.
    pub fn examined(&self) -> usize {
        self.opening.examined
    }

    /// Whether [`Self::verify`] has work to do.
    pub fn has_pending(&self) -> bool {
        self.index.entries().any(|entry| entry.finding.verification == Verification::Pending)
    }

    /// Verifies the cases that have only been loaded, which is when programs run.
    pub fn verify(&mut self) {
        if self.has_pending() {
            self.forget_derived();
            self.index.verify_pending(&self.examiner);
        }
        if self.opening.is_worth_storing && self.examiner.scope == Scope::All {
            stored::save(&self.examiner, &self.index);
        }
    }

    /// For when the process is about to end, which frees the entries at no cost. The verifier still
    /// has its workers to stop.
    pub fn abandon(self) {
        std::mem::forget((self.index, self.entries));
    }

    /// Findings that have just been made lie scattered among what was parsed for them. Copies in
    /// their order can be gone through twice as fast, which a preview does after each save.
    pub fn repack(&mut self) {
        self.forget_derived();
        self.index = self.index.sources().map(Indexed::deep_copy).collect();
    }

    fn forget_derived(&mut self) {
        self.entries.take();
        self.gates.take();
        self.views.clear();
    }

    /// For a command that needs to know the cases, and not whether they are sound.
    pub fn unverified(site: &Site) -> Self {
        Self::open(site, Arc::new(Verifier::without_python(site)), Scope::Nothing)
    }

    /// With no source read yet.
    pub fn empty(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        let hidden = Arc::new(HiddenFolder::scan(&site.path(HIDDEN)));
        Self {
            examiner: Examiner { site: site.clone(), verifier, hidden, scope },
            index: Index::default(),
            drafts: Drafts::new(),
            opening: Refreshed::default(),
            entries: OnceLock::new(),
            gates: OnceLock::new(),
            views: HashMap::new(),
            overall: Overall::default(),
            confidences: OnceLock::new(),
        }
    }

    pub fn verifier(&self) -> &Verifier {
        &self.examiner.verifier
    }

    pub fn hidden(&self) -> &Arc<HiddenFolder> {
        &self.examiner.hidden
    }

    /// The case that an entry stands for, with its mechanism's hidden checks.
    pub fn case(&self, entry: &Entry) -> Result<Case, Problems> {
        self.examiner.case(entry)
    }

    fn site(&self) -> &Site {
        &self.examiner.site
    }

    /// Reads one source now, wherever it is. One outside the site becomes a draft.
    pub fn include(&mut self, source: &Path) {
        if !source.starts_with(self.site().path(CASES)) {
            self.drafts.entry(source.into()).or_default();
        }
        self.update(source);
    }

    /// Takes over the drafts of an archive that this one replaces.
    pub fn include_drafts_of(&mut self, earlier: &Self) {
        self.drafts = earlier.drafts.clone();
        earlier.drafts.keys().for_each(|draft| self.update(draft));
    }

    /// Takes in whatever has changed at or under a path.
    pub fn update(&mut self, path: &Path) {
        // A folder that could not be read is in the index itself, and may be readable now.
        let path = path.ancestors().find(|path| self.index.get(path).is_some()).unwrap_or(path);
        self.change(path, |index, examiner| {
            index.refresh(Survey::take(path), examiner, Reporting::Silent);
        });
    }

    /// Changes the index at or under a path, and keeps what still holds of all that follows from it.
    fn change(&mut self, path: &Path, apply: impl FnOnce(&mut Index, &Examiner)) {
        let old: Vec<_> = self.index.entries_under(path).cloned().collect();
        apply(&mut self.index, &self.examiner);
        let new: Vec<_> = self.index.entries_under(path).cloned().collect();
        if old.is_empty() && new.is_empty() {
            return;
        }
        self.entries.take();
        if let Some(drafted) = self.drafts.get_mut(path) {
            // A draft that stops parsing must not bring back the case that it replaces.
            if !new.is_empty() && new.iter().all(|entry| entry.finding.id().is_some()) {
                drafted.clear();
            }
            drafted.extend(new.iter().filter_map(|entry| entry.finding.id().cloned()));
        }
        // An edited case may be one that a draft stands in for.
        let may_be_drafted = self.drafts.keys().any(|draft| draft != path);
        let edits: Vec<_> = (old.iter().zip(&new))
            .filter(|(old, new)| !Arc::ptr_eq(old, new))
            .map(|(old, new)| Replacement { old, new })
            .collect();
        if may_be_drafted || old.len() != new.len() || !edits.iter().all(Catalog::is_unmoved_by) {
            self.forget_derived();
            self.overall = Overall::default();
            return;
        }
        if edits.iter().any(|edit| Leaks::may_change(edit.old, edit.new, self.gates())) {
            self.views.remove(&Edition::Public);
            self.overall = Overall::default();
        }
        self.views.retain(|_, view| view.swap_in(&edits));
    }

    /// Takes in whatever has changed among the hidden checks.
    pub fn update_hidden(&mut self) {
        let hidden = HiddenFolder::scan(&self.site().path(HIDDEN));
        if hidden == **self.hidden() {
            return;
        }
        self.examiner.hidden = Arc::new(hidden);
        self.views.clear();
        self.overall = Overall::default();
        let stale = self.index.sources().filter(|indexed| !indexed.is_current(&self.examiner));
        let stale: Vec<_> = stale.map(|indexed| indexed.source.path().to_owned()).collect();
        stale.iter().for_each(|source| self.update(source));
    }

    /// Takes in a changed config.
    pub fn reconfigure(&mut self, site: &Site, verifier: Arc<Verifier>) {
        let has_new_limits = site.config.limits != self.site().config.limits;
        (self.examiner.site, self.examiner.verifier) = (site.clone(), verifier);
        for view in self.views.values_mut() {
            view.examiner = self.examiner.clone();
        }
        if has_new_limits {
            self.index = Index::default();
            self.overall = Overall::default();
            for path in [site.path(CASES)].into_iter().chain(self.drafts.clone().into_keys()) {
                self.update(&path);
            }
        }
    }

    /// Takes in those that are outside the site, and reports the names that cover no case.
    pub fn include_named(&mut self, names: &[Named]) -> Problems {
        let cases = self.site().path(CASES);
        for draft in names.iter().filter_map(Named::path).filter(|path| !path.starts_with(&cases)) {
            self.include(draft);
        }
        let is_absent = |name: &&Named| !self.entries().iter().any(|entry| name.covers(entry));
        names.iter().filter(is_absent).map(|name| self.absence(name)).collect()
    }

    /// Forgets all but the named cases, and reports the names that cover none. Such a case may be in
    /// a file that could not be read, so those files then stay.
    pub fn narrow(&mut self, names: &[Named]) -> Problems {
        let absent = self.include_named(names);
        // A named file's case may share its ID with one elsewhere.
        let named =
            self.entries().iter().filter(|entry| names.iter().any(|name| name.covers(entry)));
        let ids: BTreeSet<_> = named.filter_map(|entry| entry.finding.id().cloned()).collect();
        self.keep(&ids, |entry| !absent.is_empty() || names.iter().any(|name| name.covers(entry)));
        absent
    }

    /// Forgets all but these cases, and the records with no ID that `is_wanted`. What the others mean
    /// for their gating is worked out first.
    pub fn keep(&mut self, ids: &BTreeSet<CaseId>, is_wanted: impl Fn(&Entry) -> bool) {
        self.overall = self.overall_for(ids);
        let drafted = self.drafted_ids();
        self.index.retain(|entry| match entry.finding.id() {
            Some(id) => ids.contains(id) && !is_replaced(entry, &drafted, &self.drafts),
            None => is_wanted(entry),
        });
        self.forget_derived();
    }

    /// In path order. A case that a draft stands in for is gone, and its marker still counts.
    pub fn entries(&self) -> &[Arc<Entry>] {
        self.entries.get_or_init(|| {
            let drafted = self.drafted_ids();
            let stand_aside = |entry: &Arc<Entry>| {
                if !is_replaced(entry, &drafted, &self.drafts) {
                    return entry.clone();
                }
                let finding = Arc::new(Finding::nameless(entry.finding.gating.clone(), Vec::new()));
                Arc::new(Entry { finding, ..Entry::clone(entry) })
            };
            self.index.entries().map(stand_aside).collect()
        })
    }

    fn drafted_ids(&self) -> BTreeSet<CaseId> {
        self.drafts.values().flatten().cloned().collect()
    }

    pub fn entry(&self, id: &CaseId) -> Result<&Arc<Entry>, Problem> {
        let found = self.entries().iter().find(|entry| entry.finding.id() == Some(id));
        found.ok_or_else(|| self.absence(&Named::Id(id.clone())))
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

    pub fn view(&mut self, edition: Edition) -> View {
        if let Some(view) = self.views.get(&edition) {
            return view.clone();
        }
        let no_leaks = Leaks::default();
        let mut clashes = Vec::new();
        let entries = self.entries();
        let settle = || {
            let with_errors = entries.iter().filter(|entry| entry.finding.has_errors());
            (
                edition::settle(entries, &|| self.next_free_id(), &mut clashes),
                Vec::from_iter(with_errors),
            )
        };
        let (gates, (mut settled, with_errors)) = rayon::join(|| self.gates(), settle);
        let find_leaks = || {
            self.gating_warnings();
            if edition == Edition::Public { self.leaks() } else { &no_leaks }
        };
        // As a rule nothing leaks, so the catalog is arranged meanwhile, and again if something does.
        let (mut catalog, leaks) =
            rayon::join(|| Catalog::new(&settled, clashes, gates, edition), find_leaks);
        if !leaks.families.is_empty() {
            settled.retain(|entry| !leaks.taint(&entry.finding));
            catalog = Catalog::new(&settled, catalog.clashes, gates, edition);
        }
        let between_records =
            || catalog.clashes.iter().chain(&leaks.errors).chain(&self.hidden().errors).cloned();
        let own = with_errors.iter().flat_map(|entry| entry.problems(Severity::Error));
        let screened = with_errors.iter().flat_map(|entry| {
            entry.problems(Severity::Error).map(|error| {
                let may_be_told = edition == Edition::Member || self.is_open(entry);
                if may_be_told { error } else { edition::screened(error) }
            })
        });
        let view = View {
            errors: own.chain(between_records()).collect(),
            screened_errors: screened.chain(between_records()).collect(),
            catalog: Arc::new(catalog),
            examiner: self.examiner.clone(),
        };
        self.views.insert(edition, view.clone());
        view
    }
}

fn is_replaced(entry: &Entry, drafted: &BTreeSet<CaseId>, drafts: &Drafts) -> bool {
    !drafted.is_empty()
        && entry.finding.id().is_some_and(|id| drafted.contains(id))
        && !drafts.keys().any(|draft| entry.source.path().starts_with(draft))
}
