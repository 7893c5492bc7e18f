//! What a running preview knows of the site, and how that follows a change on disk.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use tokio::sync::watch;

use super::Target;
use super::archive::{Archive, Entries, View};
use crate::config::BaseUrl;
use crate::digest::Digest;
use crate::edition::Edition;
use crate::load::Source;
use crate::load::authored::{CASE_FILE, Folder, runs};
use crate::output::File;
use crate::problem::{Problem, Problems, Result};
use crate::render::{self, Renderer, paths};
use crate::site::{CASES, Site};
use crate::survey::{self, Scope, Survey};
use crate::sync::Lock;
use crate::verify::Verifier;
use crate::{cli, console};

/// Where the named case can be asked for before its ID is known.
pub const ENTRANCE: &str = "/_preview/case";

pub struct Preview {
    args: cli::Serve,
    pub target: Option<Target>,
    pub port: u16,
    setup: Mutex<Arc<Setup>>,
    archive: Mutex<Archive>,
    /// Paths that changed while the first scan ran, and that it may have read too early.
    changed_meanwhile: Mutex<BTreeSet<PathBuf>>,
    scanned: Condvar,
    /// Counts changes; a page reloads when its number is out of date.
    pub generation: watch::Sender<u64>,
    /// Held from the first sign of a change until it has been taken in.
    pub changing: Mutex<()>,
    /// Per edition, the last search index that was asked for, with its key.
    pub search: [Mutex<(Digest, Vec<File>)>; 2],
}

/// All but the cases. When it cannot be loaded, `site` and `verifier` stay as they last were.
pub struct Setup {
    pub site: Site,
    pub verifier: Arc<Verifier>,
    pub base_url: Option<BaseUrl>,
    /// Public, then member.
    pub renderers: Result<[Renderer; 2], Problems>,
}

impl Setup {
    fn load(args: &cli::Serve, site: Site, verifier: Arc<Verifier>) -> Self {
        // One base URL for both views, so that the switch stays on its page.
        let base_url = args.base_url.clone().or(site.config.base_url.clone());
        let renderer = |edition| {
            Renderer::new(
                &site,
                &render::Options { edition, base_url: base_url.clone(), search: true },
            )
        };
        let renderers =
            renderer(Edition::Public).and_then(|public| Ok([public, renderer(Edition::Member)?]));
        Self { site, verifier, base_url, renderers }
    }

    fn reload(&self, args: &cli::Serve) -> Result<Self, Problems> {
        let site = Site::open(&args.common.root)?;
        let rules =
            |site: &Site| Digest::key(&(site.config.programs, site.config.deny_recorded_only));
        let verifier = if rules(&site) == rules(&self.site) {
            self.verifier.clone()
        } else {
            args.common.verifier(&site)?.into()
        };
        Ok(Self::load(args, site, verifier))
    }

    pub fn base_path(&self) -> &str {
        self.base_url.as_ref().map_or("/", BaseUrl::path)
    }
}

impl Preview {
    pub fn new(site: &Site, args: cli::Serve, target: Option<Target>, port: u16) -> Result<Self> {
        let verifier = args.common.verifier(site)?;
        if let Err(cause) = &verifier.python {
            console::notice(format!("no program will run, because {cause}"));
        }
        let archive = match &target {
            Some(Target::Source(source)) => {
                Archive::naming(source.path().into(), !source.path().starts_with(site.path(CASES)))
            }
            _ => Archive::default(),
        };
        Ok(Self {
            setup: Mutex::new(Setup::load(&args, site.clone(), verifier.into()).into()),
            archive: Mutex::new(archive),
            changed_meanwhile: Mutex::default(),
            scanned: Condvar::new(),
            // Differs from one start to the next, so that an open page notices a restart.
            generation: watch::Sender::new(u64::from(std::process::id()) << 20),
            changing: Mutex::default(),
            search: Default::default(),
            args,
            target,
            port,
        })
    }

    pub fn setup(&self) -> Arc<Setup> {
        self.setup.locked().clone()
    }

    /// An author who names a file wants to see its repair, and not to wait for the scan.
    pub fn default_edition(&self) -> Edition {
        if self.named_source().is_some() { Edition::Member } else { Edition::Public }
    }

    pub fn named_source(&self) -> Option<&Source> {
        if let Some(Target::Source(source)) = &self.target { Some(source) } else { None }
    }

    /// The path of the page to open first.
    pub fn entrance(&self) -> String {
        let page = match &self.target {
            None => String::new(),
            Some(Target::Id(id)) => paths::case(id, "html"),
            Some(Target::Source(_)) => match self.archive.locked().named_case() {
                Some(id) => paths::case(&id, "html"),
                None => return ENTRANCE.into(),
            },
        };
        format!("{}{page}", self.setup().base_path())
    }

    /// The archive as far as it has been read, or, if `whole`, once all of it has.
    pub fn view(&self, edition: Edition, whole: bool) -> View {
        let archive =
            self.scanned.wait_while(self.archive.locked(), |archive| whole && !archive.complete);
        archive.unwrap_or_else(PoisonError::into_inner).view(edition)
    }

    /// Reads the named case now, and the rest in the background.
    pub fn start_scan(self: &Arc<Self>) -> Result<()> {
        if let Some(source) = self.named_source() {
            self.reread(source.path());
        }
        // A pool of its own, or a save would queue behind the whole scan.
        let pool = crate::commands::threads(&self.args.common).build().map_err(Problem::new)?;
        let preview = self.clone();
        std::thread::spawn(move || {
            let site = &preview.setup().site;
            let entries =
                pool.install(|| Survey::under(site, &site.path(CASES), Scope::Nothing).entries);
            let _changing = preview.changing.locked();
            preview.archive.locked().replace(&site.path(CASES), entries);
            std::mem::take(&mut *preview.changed_meanwhile.locked())
                .iter()
                .for_each(|path| preview.reread(path));
            preview.archive.locked().complete = true;
            preview.scanned.notify_all();
            // A page that was shown early lacks its siblings.
            if preview.named_source().is_some() {
                preview.generation.send_modify(|generation| *generation += 1);
            }
        });
        Ok(())
    }

    /// Takes in changed paths, spelt as the site spells them.
    pub fn update(&self, changed: &BTreeSet<PathBuf>) {
        let old = self.setup();
        let cases = old.site.path(CASES);
        let draft = self.named_source().map(Source::path).filter(|path| !path.starts_with(&cases));
        let is_beside_draft =
            |path: &Path| draft.is_some_and(|draft| draft.parent() == path.parent());
        let mut sources: BTreeSet<_> = draft
            .filter(|_| changed.iter().any(|path| is_beside_draft(path)))
            .map(PathBuf::from)
            .into_iter()
            .collect();
        for path in changed.iter().filter(|path| path.starts_with(&cases)) {
            sources.insert(path.clone());
            sources.extend(mechanism_of(path));
            // Whether a `runs.json` is a record depends on the `case.md` beside it.
            sources.extend(path.ends_with(CASE_FILE).then(|| path.with_file_name(runs::FILE)));
        }
        if changed.iter().any(|path| !path.starts_with(&cases)) || old.renderers.is_err() {
            let new = old.reload(&self.args).unwrap_or_else(|problems| Setup {
                site: old.site.clone(),
                verifier: old.verifier.clone(),
                base_url: old.base_url.clone(),
                renderers: Err(problems),
            });
            let limits_changed =
                Digest::key(&new.site.config.limits) != Digest::key(&old.site.config.limits);
            if limits_changed || changed.iter().any(|path| cases.starts_with(path)) {
                sources.insert(cases);
            }
            *self.setup.locked() = Arc::new(new);
        }
        if !self.archive.locked().complete {
            self.changed_meanwhile.locked().extend(sources.iter().cloned());
        }
        sources.iter().for_each(|path| self.reread(path));
        self.generation.send_modify(|generation| *generation += 1);
    }

    fn reread(&self, path: &Path) {
        let site = &self.setup().site;
        let entries: Entries = match Source::of(path.into()).filter(|_| path.is_file()) {
            Some(source) => {
                let sound = |entry: &&Arc<survey::Entry>| entry.finding.problems.is_empty();
                let known: HashMap<_, _> = (self
                    .archive
                    .locked()
                    .under(path)
                    .flat_map(|(_, entries)| entries)
                    .filter(sound))
                .map(|entry| (entry.digest, entry.finding.clone()))
                .collect();
                survey::read(
                    site,
                    &source.into(),
                    Scope::Nothing,
                    &known,
                    &console::Progress::silent(),
                )
            }
            None if path.is_dir() => Survey::under(site, path, Scope::Nothing).entries,
            None => Vec::new(),
        };
        self.archive.locked().replace(path, entries);
    }
}

/// The `case.md` that a file may be a part of.
fn mechanism_of(path: &Path) -> Option<PathBuf> {
    let case_file = Folder::of(path).part(CASE_FILE);
    case_file.exists().then_some(case_file)
}
