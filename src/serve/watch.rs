//! Turning the file system's events into whole saves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{MetadataKind, ModifyKind};
use notify::{Event, EventKind, PollWatcher, RecommendedWatcher, Watcher};

use super::preview::Preview;
use super::watched::Watched;
use crate::console;
use crate::members::{self, key_file};
use crate::model::{Kind, Problem, Result};
use crate::site::{STATIC, TEMPLATES, config};
use crate::system::Lock;

const INPUTS: [&str; 6] =
    ["content", TEMPLATES, STATIC, config::FILE, members::LIST_FILE, key_file::FILE];
/// A save is several events; it is over after this long without one.
const QUIET: Duration = Duration::from_millis(20);
/// How long a file may be gone before it counts as deleted: some editors move it aside to save.
const GRACE: Duration = Duration::from_millis(200);
/// A stream of changes that never ends is taken in this often.
const LONGEST_BATCH: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Method {
    Events,
    /// For folders that send none, as on a network.
    Polling,
}

struct Watch {
    watched: Watched,
    events: Receiver<notify::Result<Event>>,
    /// All that is watched, as the site spells it.
    inputs: Vec<PathBuf>,
}

pub fn start(preview: Arc<Preview>, method: Method) -> Result<()> {
    let failed = |error| {
        Problem::error(Kind::System, format!("cannot watch the site for changes: {error}"))
            .remedy("--poll looks for changes without the system's help")
    };
    let (sender, events) = mpsc::channel();
    let pass_on = move |event: notify::Result<Event>| {
        if event.as_ref().map_or(matches!(method, Method::Events), is_change) {
            let _ = sender.send(event);
        }
    };
    let settings =
        notify::Config::default().with_follow_symlinks(false).with_poll_interval(POLL_INTERVAL);
    let watcher: Box<dyn Watcher + Send> = match method {
        Method::Events => Box::new(RecommendedWatcher::new(pass_on, settings).map_err(failed)?),
        Method::Polling => Box::new(PollWatcher::new(pass_on, settings).map_err(failed)?),
    };
    let site = &preview.setup().site;
    let mut watched = Watched::new(watcher, site.home());
    let draft =
        preview.focus.draft(site).map(|draft| draft.mechanism_folder().unwrap_or(draft.path()));
    let inputs: Vec<_> =
        INPUTS.map(|name| site.path(name)).into_iter().chain(draft.map(PathBuf::from)).collect();
    inputs.iter().try_for_each(|input| watched.watch(input)).map_err(failed)?;
    std::thread::spawn(move || Watch { watched, events, inputs }.run(&preview));
    Ok(())
}

fn is_change(event: &Event) -> bool {
    match event.kind {
        // Reading a file is an event too, and a scan reads them all.
        EventKind::Access(_) => false,
        // What changed inside a folder has its own event.
        EventKind::Modify(ModifyKind::Metadata(MetadataKind::WriteTime)) => {
            !event.paths.iter().all(|path| path.is_dir() && !path.is_symlink())
        }
        _ => true,
    }
}

impl Watch {
    fn run(mut self, preview: &Preview) {
        while let Ok(first) = self.events.recv() {
            let mut changed: BTreeSet<_> = self.paths(first).into_iter().collect();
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
            for path in &changed {
                if let Err(error) = self.watched.watch(path) {
                    console::notice(format!("cannot watch {}: {error}", path.display()));
                }
            }
            preview.update(&changed);
        }
    }

    /// The paths of an event that matter. If events were lost, that is all of the input.
    fn paths(&self, event: notify::Result<Event>) -> Vec<PathBuf> {
        match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().flat_map(|path| self.watched.names_of(path)).collect()
            }
            _ => self.inputs.clone(),
        }
    }
}
