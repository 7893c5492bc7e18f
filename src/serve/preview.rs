//! The state of a running preview, and how it is updated when files change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rayon::ThreadPool;
use tokio::sync::watch;

use super::loaded_site::LoadedSite;
use crate::archive::{Archive, CaseSelector, Scope, View, leaks};
use crate::edition::{self, Listing};
use crate::load::authored::{self, CASE_FILE, MechanismFolder, runs};
use crate::model::{
    CaseId, Digest, Edition, Entry, File, Kind, Problem, Problems, Result, Route, Source, UrlStyle,
};
use crate::render::Review;
use crate::site::{CASES, Site};
use crate::system::Lock;
use crate::system::files::MB;
use crate::verify::python::Execution;
use crate::{cli, console};

/// The URL of the case named on the command line, for use before its ID is known.
pub const START_CASE_PATH: &str = "/_preview/case";

/// The size from which a file takes a noticeable time to read.
const LARGE_FILE_MB: u64 = 100;

pub struct Preview {
    pub args: cli::Serve,
    /// The ID or source named on the command line, whose page opens first.
    named: Option<CaseSelector>,
    loaded: Mutex<Arc<LoadedSite>>,
    cases: Mutex<Cases>,
    scan_ended: Condvar,
    /// The entry that each page was last rendered from, so that a tab can follow a changed ID.
    shown: Mutex<BTreeMap<CaseId, Entry>>,
    /// A counter of changes. A page reloads when its own number is out of date.
    pub generation: watch::Sender<u64>,
    /// A lock held from the first event of a change until the change has been applied.
    pub changing: Mutex<()>,
    /// The most recently built search index of each edition.
    pub search_indexes: Mutex<HashMap<Edition, SearchIndex>>,
}

pub struct SearchIndex {
    pub key: Option<Digest>,
    pub files: Vec<File>,
}

struct Cases {
    /// The records. Until the scan ends, only the named source and files saved since the start.
    archive: Archive,
    scan: Scan,
    /// What a build would report of the site as it is now, once a page has asked.
    review: Option<Review>,
}

/// The state of the first, background reading of all sources.
enum Scan {
    /// Holds the paths that have changed meanwhile, which the scan may have read too early.
    Running(BTreeSet<PathBuf>),
    Done,
}

impl Preview {
    pub fn new(site: &Site, args: cli::Serve, named: Option<CaseSelector>) -> Result<Self> {
        let verifier = args.common.verifier(site)?;
        if let Execution::Skipped { cause } = &verifier.programs {
            console::notice(format!("no program will run, because {cause}"));
        }
        let archive = Archive::empty(site, verifier.clone(), Scope::Nothing);
        Ok(Self {
            loaded: Mutex::new(LoadedSite::load(&args, site.clone(), verifier).into()),
            cases: Mutex::new(Cases {
                archive,
                scan: Scan::Running(BTreeSet::new()),
                review: None,
            }),
            scan_ended: Condvar::new(),
            shown: Mutex::default(),
            // Differs from one start to the next, so that an open page notices a restart.
            generation: watch::Sender::new(u64::from(std::process::id()) << 20),
            changing: Mutex::default(),
            search_indexes: Mutex::default(),
            args,
            named,
        })
    }

    pub fn loaded(&self) -> Arc<LoadedSite> {
        self.loaded.locked().clone()
    }

    fn named_source(&self) -> Option<&Source> {
        if let Some(CaseSelector::Source(source)) = &self.named { Some(source) } else { None }
    }

    /// Returns the named source if it lies outside the site's cases folder.
    pub fn external_source(&self, site: &Site) -> Option<&Source> {
        self.named_source().filter(|source| !source.path().starts_with(site.path(CASES)))
    }

    /// Returns the edition to show if the URL names none. An author who names a file gets the
    /// member edition, which shows its repair and need not wait for the scan.
    pub fn default_edition(&self) -> Edition {
        if self.named_source().is_some() { Edition::Member } else { Edition::Public }
    }

    /// Returns the URL path of the page to open first.
    pub fn start_path(&self) -> String {
        let route = match &self.named {
            Some(name @ CaseSelector::Id(id)) => {
                Route::case_page(&self.first_named(name).unwrap_or(id.clone()))
            }
            Some(CaseSelector::Source(source)) => {
                let first = self.with_archive(|archive| archive.first_id_in(source.path()));
                let Some(id) = first else { return START_CASE_PATH.into() };
                Route::case_page(&id)
            }
            _ => Route::Home,
        };
        format!("{}{}", self.loaded().base_path(), route.canonical(UrlStyle::Files))
    }

    /// Returns the lowest ID among the cases that `name` selects.
    fn first_named(&self, name: &CaseSelector) -> Option<CaseId> {
        self.with_archive(|archive| {
            let named = archive.entries().iter().filter(|entry| name.covers(entry));
            named.filter_map(|entry| entry.finding.id()).min().cloned()
        })
    }

    /// Fails if the ID named on the command line does not exist, waiting for the scan to find out.
    /// It only prints a notice if an unreadable file may hold that ID.
    pub fn check_start_id(&self) -> Result<()> {
        let Some(name @ CaseSelector::Id(_)) = &self.named else { return Ok(()) };
        let errors = self.full_view(Edition::Member).errors;
        let absence = name.not_found_error();
        if self.first_named(name).is_some() {
            return Ok(());
        }
        if errors.iter().all(|error| error.case.is_some()) {
            return Err(absence);
        }
        console::notice(format!(
            "{}, though it may be in a file that cannot be read",
            absence.message
        ));
        Ok(())
    }

    /// Calls `ask` with the archive as read so far.
    pub fn with_archive<T>(&self, ask: impl FnOnce(&Archive) -> T) -> T {
        ask(&self.cases.locked().archive)
    }

    /// Records the entry that a page was rendered from.
    pub fn record_shown(&self, shown: &Entry) {
        self.shown.locked().extend(shown.finding.id().map(|id| (id.clone(), shown.clone())));
    }

    /// Returns the current ID of the record that was last shown as `id`.
    pub fn current_id(&self, id: &CaseId) -> Option<CaseId> {
        let former = self.shown.locked().get(id)?.clone();
        self.with_archive(|archive| archive.current_id(&former))
    }

    /// Returns the problems that explain why a case shown earlier is gone, such as a half-done
    /// edit.
    pub fn reasons_for_removal(&self, id: &CaseId, view: &View) -> Vec<Problem> {
        let Some(former) = self.shown.locked().get(id).cloned() else { return Vec::new() };
        let path = former.source.path();
        if former.source.is_authored() && MechanismFolder::containing(path).lacks_case_file() {
            return vec![authored::missing_case_file(path)];
        }
        if self.named_source() == Some(&former.source) && !path.exists() {
            return vec![
                Problem::error(Kind::Usage, "the file that is being previewed is gone").file(path),
            ];
        }
        let related = self.with_archive(|archive| {
            archive.problem_filter(former.finding.family().unwrap_or_default())
        });
        let is_about_a_new_id =
            |error: &&Problem| error.kind == Kind::Clash && related.matches(error);
        view.redacted_errors.iter().filter(is_about_a_new_id).cloned().collect()
    }

    /// Searches the public images of a case for leaks.
    pub fn image_leaks(&self, owner: &Listing) -> Problems {
        if owner.note_links().is_empty() {
            return Problems::default();
        }
        let archive = &mut self.cases.locked().archive;
        let public = archive.view(Edition::Public);
        leaks::scan_images(public.catalog.case(owner.id).into_iter(), &archive.secrets())
    }

    /// Returns a view of the whole archive, waiting for the scan to end.
    pub fn full_view(&self, edition: Edition) -> View {
        let is_scanning = |cases: &mut Cases| matches!(cases.scan, Scan::Running(_));
        let cases = self.scan_ended.wait_while(self.cases.locked(), is_scanning);
        cases.unwrap_or_else(PoisonError::into_inner).archive.view(edition)
    }

    /// Returns the member view of what has been read so far. A public view needs every marker.
    pub fn partial_member_view(&self) -> View {
        self.cases.locked().archive.view(Edition::Member)
    }

    /// Returns what `casebook build` would report besides the errors of an edition's view, as far
    /// as that edition may see it. Until the scan ends, only gating problems are known.
    pub fn build_problems(&self, edition: Edition) -> Vec<Problem> {
        let Cases { archive, scan, review } = &mut *self.cases.locked();
        let mut problems = match edition {
            Edition::Public => Vec::new(),
            Edition::Member => archive.leaks().errors.clone(),
        };
        if let Scan::Running(_) = scan {
            problems.extend_from_slice(archive.gating_warnings());
            return problems;
        }
        let (loaded, public) = (self.loaded(), archive.view(Edition::Public));
        let renderer = loaded.renderer(Edition::Public).ok();
        let Review { leaks, errors, warnings, record_warnings } =
            &*review.get_or_insert_with(|| {
                let mut review = Review::new(&loaded.site, archive, &public, renderer);
                review.errors.extend(renderer.iter().flat_map(|it| it.template_errors(&public)));
                review
            });
        problems.extend(leaks.iter().chain(errors).chain(warnings).cloned());
        let is_open = |id| public.catalog.case(&id).is_some_and(|case| case.withheld().is_none());
        problems.extend(record_warnings.iter().cloned().map(|warning| {
            let may_be_read = edition == Edition::Member || warning.case_id().is_none_or(is_open);
            if may_be_read { warning } else { edition::redact_problem(warning) }
        }));
        problems
    }

    /// Reads the named case now, and the rest in the background.
    pub fn start_scan(self: &Arc<Self>, pool: ThreadPool) {
        if let Some(source) = self.named_source() {
            self.cases.locked().archive.include(source.path());
        }
        let preview = self.clone();
        std::thread::spawn(move || {
            let loaded = preview.loaded();
            let open = || Archive::open(&loaded.site, loaded.verifier.clone(), Scope::Nothing);
            preview.finish_scan(pool.install(open));
        });
    }

    fn finish_scan(&self, mut archive: Archive) {
        let _changing = self.changing.locked();
        let loaded = self.loaded();
        archive.reconfigure(&loaded.site, loaded.verifier.clone());
        archive.update_hidden();
        let mut cases = self.cases.locked();
        archive.include_drafts_of(&cases.archive);
        if let Scan::Running(changed_meanwhile) = &cases.scan {
            changed_meanwhile.iter().for_each(|path| archive.update(path));
        }
        *cases = Cases { archive, scan: Scan::Done, review: None };
        self.scan_ended.notify_all();
        // A page that was shown early lacks its siblings.
        if self.named_source().is_some() {
            self.generation.send_modify(|generation| *generation += 1);
        }
    }

    /// Applies changes to these paths, given as the site refers to them.
    pub fn update(&self, changed: &BTreeSet<PathBuf>) {
        let mut loaded = self.loaded();
        let cases_folder = loaded.site.path(CASES);
        let changed_outside_cases = changed.iter().any(|path| !path.starts_with(&cases_folder));
        if loaded.is_broken() || changed_outside_cases {
            loaded = Arc::new(loaded.reload(&self.args));
            *self.loaded.locked() = loaded.clone();
        }
        let affected: BTreeSet<_> =
            changed.iter().flat_map(|path| self.sources_affected(path, &loaded.site)).collect();

        let mut cases = self.cases.locked();
        cases.review = None;
        cases.archive.reconfigure(&loaded.site, loaded.verifier.clone());
        if changed_outside_cases {
            cases.archive.update_hidden();
        }
        for path in &affected {
            advise_splitting(path);
            cases.archive.update(path);
        }
        if let Scan::Running(changed_meanwhile) = &mut cases.scan {
            changed_meanwhile.extend(affected);
        }
        self.generation.send_modify(|generation| *generation += 1);
    }

    /// Returns the generation, after waiting for any change in progress.
    pub fn settled_generation(&self) -> u64 {
        drop(self.changing.locked());
        *self.generation.borrow()
    }

    /// Returns the files and folders whose sources must be read again after `changed` changes.
    fn sources_affected(&self, changed: &Path, site: &Site) -> Vec<PathBuf> {
        let cases_folder = site.path(CASES);
        let mut paths = Vec::new();
        if let Some(external) = self.external_source(site)
            && changed.starts_with(external.mechanism_folder().unwrap_or(external.path()))
        {
            paths.push(external.path().into());
        }
        if cases_folder.starts_with(changed) {
            paths.push(cases_folder);
        } else if changed.starts_with(&cases_folder) {
            paths.push(changed.into());
            paths.extend(MechanismFolder::containing(changed).case_file());
            // Whether a `runs.json` is a record depends on the `case.md` beside it.
            if changed.ends_with(CASE_FILE) {
                paths.push(changed.with_file_name(runs::FILE));
            }
        }
        paths
    }
}

/// Prints why a save is slow to show, if the file is large.
fn advise_splitting(saved: &Path) {
    if let Some(megabytes @ LARGE_FILE_MB..) = saved.metadata().ok().map(|file| file.len() / MB) {
        let path = saved.display();
        console::notice(format!(
            "reading all {megabytes} MB of {path} again; split it into smaller files to see a save sooner"
        ));
    }
}
