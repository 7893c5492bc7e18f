//! Turning the file system's events into whole saves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::preview::Preview;
use crate::members::{self, key_file};
use crate::model::{Kind, Problem, Result, Source};
use crate::site::{STATIC, Site, TEMPLATES, config};
use crate::system::{Lock, files};

const FOLDERS: [&str; 3] = ["content", TEMPLATES, STATIC];
const FILES: [&str; 3] = [config::FILE, members::LIST_FILE, key_file::FILE];
/// A save is several events; it is over after this long without one.
const QUIET: Duration = Duration::from_millis(20);
/// How long a file may be gone before it counts as deleted: some editors move it aside to save.
const GRACE: Duration = Duration::from_millis(200);
/// A stream of changes that never ends is taken in this often.
const LONGEST_BATCH: Duration = Duration::from_secs(1);

struct Watch {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    site: Site,
    home: PathBuf,
    /// A named case outside the site: its file, or its mechanism's folder.
    draft: Option<PathBuf>,
}

pub fn start(preview: Arc<Preview>) -> Result<()> {
    let failed =
        |error| Problem::error(Kind::System, format!("cannot watch the site for changes: {error}"));
    let (sender, events) = mpsc::channel();
    let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Reading a file is an event too, and a scan reads them all.
        if !event.as_ref().is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
            let _ = sender.send(event);
        }
    });
    let site = preview.setup().site.clone();
    let outside = preview.focus.draft(&site);
    let draft = outside.and_then(|source| match source {
        Source::Authored(case_file) => case_file.parent().map(PathBuf::from),
        _ => Some(source.path().into()),
    });
    let mut watch =
        Watch { watcher: watcher.map_err(failed)?, events, home: site.home(), site, draft };
    // Folders are watched rather than files, since a save by rename replaces the file.
    let draft_folder = outside.and_then(|source| source.path().parent());
    for folder in draft_folder.into_iter().chain([&*watch.home]) {
        watch.watcher.watch(folder, RecursiveMode::NonRecursive).map_err(failed)?;
    }
    FOLDERS.into_iter().try_for_each(|name| watch.folder(name)).map_err(failed)?;
    std::thread::spawn(move || watch.run(&preview));
    Ok(())
}

impl Watch {
    fn folder(&mut self, name: &str) -> notify::Result<()> {
        let folder = self.home.join(name);
        if folder.is_dir() { self.watcher.watch(&folder, RecursiveMode::Recursive) } else { Ok(()) }
    }

    fn run(mut self, preview: &Preview) {
        while let Ok(first) = self.events.recv() {
            let mut changed: BTreeSet<_> = self.paths(first).collect();
            if changed.is_empty() {
                continue;
            }
            let _changing = preview.changing.locked();
            let started = Instant::now();
            loop {
                let all_gone = changed.iter().all(|path| !path.exists());
                match self.events.recv_timeout(if all_gone { GRACE } else { QUIET }) {
                    Ok(event) => changed.extend(self.paths(event)),
                    Err(_) => break,
                }
                if started.elapsed() > LONGEST_BATCH {
                    break;
                }
            }
            for name in FOLDERS {
                if changed.contains(&self.site.path(name)) {
                    let _ = self.folder(name);
                }
            }
            preview.update(&changed);
        }
    }

    /// The paths of an event that matter. If events were lost, that is all of the content.
    fn paths(&self, event: notify::Result<Event>) -> impl Iterator<Item = PathBuf> {
        let paths = match event {
            Ok(event) if !event.need_rescan() => event.paths,
            _ => vec![self.home.join("content")],
        };
        paths.into_iter().filter_map(|path| self.as_in_site(&path))
    }

    fn as_in_site(&self, path: &Path) -> Option<PathBuf> {
        if self.draft.as_ref().is_some_and(|draft| path.starts_with(draft)) {
            return Some(path.into());
        }
        let relative = path.strip_prefix(&self.home).ok()?;
        let is_input = FOLDERS.iter().chain(&FILES).any(|name| relative.starts_with(name));
        // What is gone may have been a folder.
        let is_dropping = path.file_name().is_some_and(files::is_dropping) && path.is_file();
        (is_input && !is_dropping && !relative.iter().any(files::is_hidden))
            .then(|| self.site.path(relative))
    }
}
