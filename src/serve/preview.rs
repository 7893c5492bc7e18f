//! What a running preview knows of the site, and how that follows a change on disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rayon::ThreadPool;
use tokio::sync::watch;

use super::Focus;
use super::setup::Setup;
use crate::archive::{Archive, Named, Scope, View, leaks};
use crate::edition::Listing;
use crate::load::authored::{self, CASE_FILE, Folder, runs};
use crate::model::{
    Addresses, CaseId, Digest, Edition, Entry, File, Kind, Problem, Problems, Result, Route,
};
use crate::site::{CASES, Site};
use crate::system::Lock;
use crate::system::files::MB;
use crate::verify::python::Programs;
use crate::{cli, console};

/// Where the named case can be asked for before its ID is known.
pub const ENTRANCE: &str = "/_preview/case";

/// A larger file takes a noticeable time to read.
const LARGE_FILE_MB: u64 = 100;

pub struct Preview {
    args: cli::Serve,
    pub focus: Focus,
    setup: Mutex<Arc<Setup>>,
    cases: Mutex<Cases>,
    scan_ended: Condvar,
    /// The record that each page was last made from, by which an open tab follows it.
    shown: Mutex<BTreeMap<CaseId, Entry>>,
    /// Counts changes; a page reloads when its number is out of date.
    pub generation: watch::Sender<u64>,
    /// Held from the first sign of a change until it has been taken in.
    pub changing: Mutex<()>,
    /// The last that was asked for in each edition.
    pub search_indexes: Mutex<HashMap<Edition, SearchIndex>>,
}

pub struct SearchIndex {
    pub key: Option<Digest>,
    pub files: Vec<File>,
}

struct Cases {
    /// Until the scan is done, it holds only the named source and what has been saved since.
    archive: Archive,
    scan: Scan,
}

enum Scan {
    /// With the paths that have changed meanwhile, which it may have read too early.
    Running(BTreeSet<PathBuf>),
    Done,
}

impl Preview {
    pub fn new(site: &Site, args: cli::Serve, focus: Focus) -> Result<Self> {
        let verifier = args.common.verifier(site)?;
        if let Programs::Skipped { cause } = &verifier.programs {
            console::notice(format!("no program will run, because {cause}"));
        }
        let archive = Archive::empty(site, verifier.clone(), Scope::Nothing);
        Ok(Self {
            setup: Mutex::new(Setup::load(&args, site.clone(), verifier).into()),
            cases: Mutex::new(Cases { archive, scan: Scan::Running(BTreeSet::new()) }),
            scan_ended: Condvar::new(),
            shown: Mutex::default(),
            // Differs from one start to the next, so that an open page notices a restart.
            generation: watch::Sender::new(u64::from(std::process::id()) << 20),
            changing: Mutex::default(),
            search_indexes: Mutex::default(),
            args,
            focus,
        })
    }

    pub fn setup(&self) -> Arc<Setup> {
        self.setup.locked().clone()
    }

    /// An author who names a file wants to see its repair, and not to wait for the scan.
    pub fn default_edition(&self) -> Edition {
        if self.focus.source().is_some() { Edition::Member } else { Edition::Public }
    }

    /// The path of the page to open first.
    pub fn entrance(&self) -> String {
        let route = match &self.focus {
            Focus::Home => Route::Home,
            Focus::Id(id) => Route::case_page(&self.first_named(id).unwrap_or(id.clone())),
            Focus::Source(source) => match self.cases.locked().archive.first_id_in(source.path()) {
                Some(id) => Route::case_page(&id),
                None => return ENTRANCE.into(),
            },
        };
        format!("{}{}", self.setup().base_path(), route.canonical(Addresses::Files))
    }

    fn first_named(&self, name: &CaseId) -> Option<CaseId> {
        let name = Named::Id(name.clone());
        self.with_archive(|archive| {
            let named = archive.entries().iter().filter(|entry| name.covers(entry));
            named.filter_map(|entry| entry.finding.id()).min().cloned()
        })
    }

    /// Waits for the scan if an ID was asked for. A file that cannot be read may yet hold it.
    pub fn refuse_absent_focus(&self) -> Result<()> {
        let Focus::Id(id) = &self.focus else { return Ok(()) };
        let errors = self.whole_view(Edition::Member).errors;
        let absence = Named::Id(id.clone()).absence();
        match (self.first_named(id), errors.iter().any(|error| error.case.is_none())) {
            (Some(_), _) => {}
            (None, true) => console::notice(format!(
                "{}, unless in a file that cannot be read",
                absence.message
            )),
            (None, false) => return Err(absence),
        }
        Ok(())
    }

    /// As far as it has been read.
    pub fn with_archive<T>(&self, ask: impl FnOnce(&Archive) -> T) -> T {
        ask(&self.cases.locked().archive)
    }

    pub fn remember(&self, shown: &Entry) {
        self.shown.locked().extend(shown.finding.id().map(|id| (id.clone(), shown.clone())));
    }

    /// Of the record that was last shown under this ID.
    pub fn present_id(&self, id: &CaseId) -> Option<CaseId> {
        let former = self.shown.locked().get(id)?.clone();
        self.with_archive(|archive| archive.present_id(&former))
    }

    /// Why a case that was shown is gone, if its author is in the middle of something.
    pub fn why_gone(&self, id: &CaseId, view: &View) -> Vec<Problem> {
        let Some(former) = self.shown.locked().get(id).cloned() else { return Vec::new() };
        let path = former.source.path();
        if former.source.is_authored() && Folder::holding(path).lacks_case_file() {
            return vec![authored::missing_case_file(path)];
        }
        if self.focus.source() == Some(&former.source) && !path.exists() {
            return vec![
                Problem::error(Kind::Usage, "the file that is being previewed is gone").file(path),
            ];
        }
        let kin =
            self.with_archive(|archive| archive.kin(former.finding.family().unwrap_or_default()));
        let is_about_a_new_id = |error: &&Problem| error.kind == Kind::Clash && kin.has(error);
        view.screened_errors.iter().filter(is_about_a_new_id).cloned().collect()
    }

    /// In those of a case's images that the public would get.
    pub fn image_leaks(&self, owner: &Listing) -> Problems {
        if owner.note_links().is_empty() {
            return Problems::default();
        }
        let archive = &mut self.cases.locked().archive;
        let public = archive.view(Edition::Public);
        leaks::scan_images(public.catalog.case(owner.id).into_iter(), &archive.secrets())
    }

    /// Waits until every source has been read.
    pub fn whole_view(&self, edition: Edition) -> View {
        let is_scanning = |cases: &mut Cases| matches!(cases.scan, Scan::Running(_));
        let cases = self.scan_ended.wait_while(self.cases.locked(), is_scanning);
        cases.unwrap_or_else(PoisonError::into_inner).archive.view(edition)
    }

    /// As far as the archive has been read. There is no such public view: it needs every marker.
    pub fn member_view_so_far(&self) -> View {
        self.cases.locked().archive.view(Edition::Member)
    }

    /// Those that are not among a view's own errors. None quotes anything withheld.
    pub fn gating_problems(&self, edition: Edition) -> Vec<Problem> {
        let archive = &self.cases.locked().archive;
        match edition {
            Edition::Public => archive.gating_warnings().to_vec(),
            Edition::Member => [archive.gating_warnings(), &archive.leaks().errors].concat(),
        }
    }

    /// Reads the named case now, and the rest in the background.
    pub fn start_scan(self: &Arc<Self>, pool: ThreadPool) {
        if let Some(source) = self.focus.source() {
            self.cases.locked().archive.include(source.path());
        }
        let preview = self.clone();
        std::thread::spawn(move || {
            let setup = preview.setup();
            let open = || Archive::open(&setup.site, setup.verifier.clone(), Scope::Nothing);
            preview.finish_scan(pool.install(open));
        });
    }

    fn finish_scan(&self, mut archive: Archive) {
        let _changing = self.changing.locked();
        let setup = self.setup();
        archive.reconfigure(&setup.site, setup.verifier.clone());
        archive.update_hidden();
        let mut cases = self.cases.locked();
        archive.include_drafts_of(&cases.archive);
        if let Scan::Running(changed_meanwhile) = &cases.scan {
            changed_meanwhile.iter().for_each(|path| archive.update(path));
        }
        *cases = Cases { archive, scan: Scan::Done };
        self.scan_ended.notify_all();
        // A page that was shown early lacks its siblings.
        if self.focus.source().is_some() {
            self.generation.send_modify(|generation| *generation += 1);
        }
    }

    /// Takes in changed paths, spelt as the site spells them.
    pub fn update(&self, changed: &BTreeSet<PathBuf>) {
        let mut setup = self.setup();
        let cases_folder = setup.site.path(CASES);
        if setup.is_broken() || changed.iter().any(|path| !path.starts_with(&cases_folder)) {
            setup = Arc::new(setup.reload(&self.args));
            *self.setup.locked() = setup.clone();
        }
        let affected: BTreeSet<_> =
            changed.iter().flat_map(|path| self.sources_affected(path, &setup.site)).collect();

        let mut cases = self.cases.locked();
        cases.archive.reconfigure(&setup.site, setup.verifier.clone());
        if changed.iter().any(|path| !path.starts_with(&cases_folder)) {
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

    /// The generation, once no change is under way.
    pub fn settled_generation(&self) -> u64 {
        drop(self.changing.locked());
        *self.generation.borrow()
    }

    /// The paths at or under which a change may show.
    fn sources_affected(&self, changed: &Path, site: &Site) -> Vec<PathBuf> {
        let cases_folder = site.path(CASES);
        let mut paths = Vec::new();
        if let Some(draft) = self.focus.draft(site)
            && changed.starts_with(draft.mechanism_folder().unwrap_or(draft.path()))
        {
            paths.push(draft.path().into());
        }
        if cases_folder.starts_with(changed) {
            paths.push(cases_folder);
        } else if changed.starts_with(&cases_folder) {
            paths.push(changed.into());
            paths.extend(Folder::holding(changed).case_file());
            // Whether a `runs.json` is a record depends on the `case.md` beside it.
            if changed.ends_with(CASE_FILE) {
                paths.push(changed.with_file_name(runs::FILE));
            }
        }
        paths
    }
}

/// Says why a save to a large file is slow to show.
fn advise_splitting(saved: &Path) {
    if let Some(megabytes @ LARGE_FILE_MB..) = saved.metadata().ok().map(|file| file.len() / MB) {
        let path = saved.display();
        console::notice(format!(
            "reading all {megabytes} MB of {path} again; split it into smaller files to see a save sooner"
        ));
    }
}
