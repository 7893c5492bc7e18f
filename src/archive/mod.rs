//! The one index of a site's cases, shared by every command that reads them.
//!
//! Each record's [`Status`] rises in steps: it is skimmed, then loaded, then verified. A [`View`] is
//! what one edition sees of the records at one moment.
//!
//! Gating needs every marker before any page, and 100,000 records do not fit in a small machine.
//! So the archive keeps a small [`Entry`] for each record, and loads a [`Mechanism`] to work on it.

mod cross_record;
mod discovery;
mod family;
mod index;
pub mod leaks;
mod mechanism;
mod selector;
mod skim;
mod stored;
mod view;

pub use mechanism::{MOST_VARIANTS, Mechanism, WithErrors};
pub use selector::CaseSelector;
pub use view::View;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::console::{Progress, Reporting};
use crate::edition::{self, Catalog, Gates};
use crate::load::hidden::HiddenFolder;
use crate::members::MemberSecrets;
use crate::model::{CaseId, Edition, Entry, Finding, Problem, Problems, Severity, Source, Status};
use crate::site::{CASES, HIDDEN, Site};
use crate::verify::Verifier;
use cross_record::CrossRecordResults;
use discovery::Discovery;
use index::{Index, Refreshed};

/// How many times longer it takes to load a record than to arrange it in a catalog.
const LOAD_TO_ARRANGE_COST: usize = 50;

/// Everything that loading and verifying a record depend on, apart from the record.
#[derive(Clone)]
struct Context {
    site: Site,
    verifier: Arc<Verifier>,
    hidden: Arc<HiddenFolder>,
    scope: Scope,
}

impl Context {
    /// Tells whether a finding was made with its mechanism's hidden checks and `valid` function as
    /// they are now.
    fn is_current(&self, finding: &Finding, source: &Source) -> bool {
        finding.hidden_digest == self.hidden.digest(finding.family())
            && finding.valid_digest == self.hidden.valid_digest(finding.family(), source)
    }
}

/// Which cases a command is going to verify.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// The cases that are left after [`Archive::narrow`].
    Named,
    /// No case in advance. Each is verified when it is shown.
    Nothing,
}

/// The IDs that each draft last had, by its path. A draft is a file outside the site that the user
/// has named, to preview or check it in place of the case with its ID.
type Drafts = BTreeMap<PathBuf, BTreeSet<CaseId>>;

/// All of a site's records, as entries.
pub struct Archive {
    context: Context,
    index: Index,
    /// Sources outside the site, which replace the site's cases of the same IDs.
    drafts: Drafts,
    /// The result of the refresh that opened the archive.
    first_refresh: Refreshed,
    // The remaining fields are computed on first use.
    entries: OnceLock<Vec<Arc<Entry>>>,
    gates: OnceLock<Gates>,
    views: HashMap<Edition, View>,
    cross_record: CrossRecordResults,
    member_secrets: OnceLock<MemberSecrets>,
}

impl Archive {
    /// Opens the archive. It reads only the files that changed since the last run, and runs no
    /// program.
    ///
    /// With [`Scope::All`] new records are only skimmed, since [`Self::verify`] is going to load
    /// them.
    pub fn open(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        let mut archive = Self::empty(site, verifier, scope);
        let (cases, context) = (site.path(CASES), &archive.context);
        let (index, discovery) = rayon::join(|| stored::load(context), || Discovery::at(&cases));
        archive.index = index;
        archive.first_refresh = archive.index.refresh(discovery, context, Reporting::Shown);
        if scope != Scope::All {
            archive.load(Reporting::Shown);
        }
        archive
    }

    /// Returns how many records were new or changed when the archive was opened.
    pub fn examined(&self) -> usize {
        self.first_refresh.examined
    }

    /// Loads and checks the records that have only been skimmed.
    fn load(&mut self, reporting: Reporting) {
        if let skimmed @ 1.. = self.index.count_below(Status::Loaded) {
            self.forget_derived();
            let progress = reporting.start("Loading", skimmed as u64);
            self.index.examine_below(Status::Loaded, &progress, |entries| {
                Mechanism::load(entries, &self.context)
            });
        }
    }

    /// Tells whether [`Self::verify`] may have to run a Python program.
    pub fn has_programs_to_run(&self) -> bool {
        let has_one = |finding: &Finding| {
            finding.status <= Status::Loaded
                && finding.summary().is_some_and(|summary| summary.python_stages > 0)
        };
        self.verifier().python().is_some()
            && self.index.entries().any(|entry| has_one(&entry.finding))
    }

    /// Verifies the cases that have not been verified, which is when programs run.
    pub fn verify(&mut self) {
        self.verify_and(|_| {});
    }

    /// Verifies like [`Self::verify`], and passes each mechanism to `visit` while it is in memory.
    pub fn verify_and(&mut self, visit: impl Fn(&Mechanism) + Sync) {
        if let unverified @ 1.. = self.index.count_below(Status::VerifiedForNow) {
            self.forget_derived();
            let progress = Progress::start("Verifying", unverified as u64);
            self.index.examine_below(Status::VerifiedForNow, &progress, |entries| {
                let mut mechanism = Mechanism::load(entries, &self.context);
                mechanism.verify(&self.context.verifier);
                visit(&mechanism);
                mechanism
            });
        }
        if self.first_refresh.is_worth_storing && self.context.scope == Scope::All {
            stored::save(&self.context, &self.index);
        }
    }

    /// Returns the view that will result if every unverified record is sound and leaks nothing, so
    /// that a mechanism can be rendered as it is verified. Returns `None` if so few are unverified
    /// that loading them twice is quicker.
    pub fn provisional_view(&self, edition: Edition) -> Option<View> {
        let unverified = self.index.count_below(Status::VerifiedForNow);
        (unverified * LOAD_TO_ARRANGE_COST > self.entries().len()).then(|| {
            // The final view reports the clashes, with a free ID as their remedy.
            let (next_free_id, mut clashes) = (|| None, Vec::new());
            let entries = edition::without_clashes(self.entries(), &next_free_id, &mut clashes);
            View {
                catalog: Arc::new(Catalog::new(&entries, Vec::new(), self.gates(), edition)),
                errors: Arc::default(),
                redacted_errors: Arc::default(),
                context: self.context.clone(),
            }
        })
    }

    /// Drops the archive without freeing its entries, for a process that is about to exit. The
    /// verifier is still dropped, which stops its workers.
    pub fn drop_without_freeing(self) {
        std::mem::forget((self.index, self.entries));
    }

    /// Forgets what is computed from the entries, except the leaks, which verifying cannot change.
    fn forget_derived(&mut self) {
        self.entries.take();
        self.gates.take();
        self.views.clear();
    }

    /// Opens the archive for a command that needs the cases but not their verification.
    pub fn unverified(site: &Site) -> Self {
        Self::open(site, Arc::new(Verifier::without_python(site)), Scope::Nothing)
    }

    /// Creates an archive that has read no source yet.
    pub fn empty(site: &Site, verifier: Arc<Verifier>, scope: Scope) -> Self {
        let hidden = Arc::new(HiddenFolder::scan(&site.path(HIDDEN)));
        Self {
            context: Context { site: site.clone(), verifier, hidden, scope },
            index: Index::default(),
            drafts: Drafts::new(),
            first_refresh: Refreshed::default(),
            entries: OnceLock::new(),
            gates: OnceLock::new(),
            views: HashMap::new(),
            cross_record: CrossRecordResults::default(),
            member_secrets: OnceLock::new(),
        }
    }

    pub fn verifier(&self) -> &Verifier {
        &self.context.verifier
    }

    pub fn hidden(&self) -> &Arc<HiddenFolder> {
        &self.context.hidden
    }

    /// Loads entries of one family, with its hidden checks.
    pub fn mechanism(&self, entries: &[&Entry]) -> Mechanism {
        Mechanism::load(entries, &self.context)
    }

    fn site(&self) -> &Site {
        &self.context.site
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

    /// Updates the index with whatever has changed at or under a path.
    pub fn update(&mut self, path: &Path) {
        // If a folder above it could not be read, start from that one, which may be readable now.
        let path = path.ancestors().find(|path| self.index.get(path).is_some()).unwrap_or(path);
        let had_entries = self.index.entries_under(path).next().is_some();
        self.index.refresh(Discovery::at(path), &self.context, Reporting::Silent);
        self.load(Reporting::Silent);
        let new: Vec<_> = self.index.entries_under(path).collect();
        if !had_entries && new.is_empty() {
            return;
        }
        if let Some(drafted) = self.drafts.get_mut(path) {
            // A draft that stops parsing must not bring back the case that it replaces.
            if !new.is_empty() && new.iter().all(|entry| entry.finding.id().is_some()) {
                drafted.clear();
            }
            drafted.extend(new.iter().filter_map(|entry| entry.finding.id().cloned()));
        }
        self.forget_derived();
        self.cross_record = CrossRecordResults::default();
    }

    /// Rescans the hidden checks, and updates the records whose checks have changed.
    pub fn update_hidden(&mut self) {
        let hidden = HiddenFolder::scan(&self.site().path(HIDDEN));
        if hidden == **self.hidden() {
            return;
        }
        self.context.hidden = Arc::new(hidden);
        self.views.clear();
        self.cross_record = CrossRecordResults::default();
        let stale = self.index.sources().filter(|indexed| !indexed.is_current(&self.context));
        let stale: Vec<_> = stale.map(|indexed| indexed.source.path().to_owned()).collect();
        stale.iter().for_each(|source| self.update(source));
    }

    /// Applies a changed config. If the limits have changed, every source is read again.
    pub fn reconfigure(&mut self, site: &Site, verifier: Arc<Verifier>) {
        let has_new_limits = site.config.limits != self.site().config.limits;
        (self.context.site, self.context.verifier) = (site.clone(), verifier);
        for view in self.views.values_mut() {
            view.context = self.context.clone();
        }
        if has_new_limits {
            self.index = Index::default();
            self.cross_record = CrossRecordResults::default();
            for path in [site.path(CASES)].into_iter().chain(self.drafts.clone().into_keys()) {
                self.update(&path);
            }
        }
    }

    /// Includes the selected paths outside the site as drafts, and reports selectors that match no
    /// case.
    pub fn include_named(&mut self, selectors: &[CaseSelector]) -> Problems {
        let cases = self.site().path(CASES);
        for draft in
            selectors.iter().filter_map(CaseSelector::path).filter(|path| !path.starts_with(&cases))
        {
            self.include(draft);
        }
        let is_absent =
            |selector: &&CaseSelector| !self.entries().iter().any(|entry| selector.covers(entry));
        selectors.iter().filter(is_absent).map(|selector| self.not_found_error(selector)).collect()
    }

    /// Forgets all but the selected cases, and reports selectors that match none. The missing case
    /// may be in a file that could not be read, so those files are then kept.
    pub fn narrow(&mut self, selectors: &[CaseSelector]) -> Problems {
        let absent = self.include_named(selectors);
        // A named file's case may share its ID with one elsewhere.
        let named = self
            .entries()
            .iter()
            .filter(|entry| selectors.iter().any(|selector| selector.covers(entry)));
        let ids: BTreeSet<_> = named.filter_map(|entry| entry.finding.id().cloned()).collect();
        self.keep(&ids, |entry| {
            !absent.is_empty() || selectors.iter().any(|selector| selector.covers(entry))
        });
        absent
    }

    /// Forgets all but the cases in `ids`, and the records without an ID that `is_wanted` accepts.
    /// Leaks and gating warnings are worked out first, while all records are there.
    pub fn keep(&mut self, ids: &BTreeSet<CaseId>, is_wanted: impl Fn(&Entry) -> bool) {
        self.cross_record = self.cross_record_for(ids);
        let drafted = self.drafted_ids();
        self.index.retain(|entry| match entry.finding.id() {
            Some(id) => ids.contains(id) && !is_replaced(entry, &drafted, &self.drafts),
            None => is_wanted(entry),
        });
        self.forget_derived();
    }

    /// Returns all entries in path order. One that a draft replaces keeps only its marker, so that
    /// a draft cannot open a gated family.
    pub fn entries(&self) -> &[Arc<Entry>] {
        self.entries.get_or_init(|| {
            let drafted = self.drafted_ids();
            let unless_replaced = |entry: &Arc<Entry>| {
                if !is_replaced(entry, &drafted, &self.drafts) {
                    return entry.clone();
                }
                let finding =
                    Arc::new(Finding::unidentified(entry.finding.gating.clone(), Vec::new()));
                Arc::new(Entry { finding, ..Entry::clone(entry) })
            };
            self.index.entries().map(unless_replaced).collect()
        })
    }

    fn drafted_ids(&self) -> BTreeSet<CaseId> {
        self.drafts.values().flatten().cloned().collect()
    }

    pub fn entry(&self, id: &CaseId) -> Result<&Arc<Entry>, Problem> {
        let found = self.entries().iter().find(|entry| entry.finding.id() == Some(id));
        found.ok_or_else(|| self.not_found_error(&CaseSelector::Id(id.clone())))
    }

    pub fn first_id_in(&self, source: &Path) -> Option<CaseId> {
        self.index.entries_under(source).find_map(|entry| entry.finding.id().cloned())
    }

    pub fn gates(&self) -> &Gates {
        self.gates.get_or_init(|| Gates::new(self.entries()))
    }

    /// Returns each record's own errors. A view adds those between records.
    pub fn errors(&self) -> impl Iterator<Item = Problem> {
        self.entries().iter().flat_map(|entry| entry.problems(Severity::Error))
    }

    /// Returns an edition's view, after loading any record that has only been skimmed.
    pub fn view(&mut self, edition: Edition) -> View {
        if let Some(view) = self.views.get(&edition) {
            return view.clone();
        }
        self.load(Reporting::Shown);
        let view = View::new(self, edition);
        self.views.insert(edition, view.clone());
        view
    }
}

/// Tells whether a draft replaces this entry.
fn is_replaced(entry: &Entry, drafted: &BTreeSet<CaseId>, drafts: &Drafts) -> bool {
    !drafted.is_empty()
        && entry.finding.id().is_some_and(|id| drafted.contains(id))
        && !drafts.keys().any(|draft| entry.source.path().starts_with(draft))
}
