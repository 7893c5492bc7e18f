//! Batches file system events into whole saves, and applies each to the preview.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{MetadataKind, ModifyKind};
use notify::{Event, EventKind, PollWatcher, RecommendedWatcher, Watcher};

use super::inputs::InputWatcher;
use super::preview::Preview;
use crate::console;
use crate::members::{self, key_file};
use crate::model::{Kind, Problem, Result};
use crate::site::{STATIC, TEMPLATES, config};
use crate::system::Lock;

const INPUTS: [&str; 6] =
    ["content", TEMPLATES, STATIC, config::FILE, members::LIST_FILE, key_file::FILE];
/// How long after its last event a save, which is several events, counts as complete.
const DEBOUNCE: Duration = Duration::from_millis(20);
/// How long a file may be gone before it counts as deleted: some editors move it aside to save.
const DELETE_GRACE: Duration = Duration::from_millis(200);
/// How often changes are applied if events never stop.
const LONGEST_BATCH: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

type Message = notify::Result<Event>;

/// Starts a thread that watches the site's inputs and updates the preview.
pub fn start(preview: Arc<Preview>) -> Result<()> {
    let failed = |error| {
        Problem::error(Kind::System, format!("cannot watch the site for changes: {error}"))
            .remedy("add --poll, which looks for changes twice a second")
    };
    let polls = preview.args.poll;
    let (sender, events) = mpsc::channel();
    let forward = move |event: Message| {
        if event.as_ref().map_or(!polls, is_change) {
            let _ = sender.send(event);
        }
    };
    let settings =
        notify::Config::default().with_follow_symlinks(false).with_poll_interval(POLL_INTERVAL);
    let watcher: Box<dyn Watcher + Send> = if polls {
        Box::new(PollWatcher::new(forward, settings).map_err(failed)?)
    } else {
        Box::new(RecommendedWatcher::new(forward, settings).map_err(failed)?)
    };
    let site = &preview.loaded().site;
    let mut input_watcher = InputWatcher::new(watcher, site.absolute_root());
    let mut inputs = INPUTS.map(|name| site.path(name)).to_vec();
    if let Some(source) = preview.external_source(site) {
        inputs.push(source.mechanism_folder().unwrap_or(source.path()).into());
    }
    inputs.iter().try_for_each(|input| input_watcher.watch(input)).map_err(failed)?;
    std::thread::spawn(move || run(&preview, &events, input_watcher, &inputs));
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

fn run(
    preview: &Preview,
    events: &Receiver<Message>,
    mut watcher: InputWatcher,
    inputs: &[PathBuf],
) {
    while let Ok(first) = events.recv() {
        let mut changed: BTreeSet<_> = affected(first, &watcher, inputs).into_iter().collect();
        if changed.is_empty() {
            continue;
        }
        let _changing = preview.changing.locked();
        let started = Instant::now();
        loop {
            let all_gone = changed.iter().all(|path| !path.exists());
            match events.recv_timeout(if all_gone { DELETE_GRACE } else { DEBOUNCE }) {
                Ok(event) => changed.extend(affected(event, &watcher, inputs)),
                Err(_) => break,
            }
            if started.elapsed() > LONGEST_BATCH {
                break;
            }
        }
        for path in &changed {
            if let Err(error) = watcher.watch(path) {
                console::notice(format!("cannot watch {}: {error}", path.display()));
            }
        }
        preview.update(&changed);
    }
}

/// Returns the inputs that an event affects, or all of them if events were lost.
fn affected(event: Message, watcher: &InputWatcher, inputs: &[PathBuf]) -> Vec<PathBuf> {
    match event {
        Ok(event) if !event.need_rescan() => {
            event.paths.iter().flat_map(|path| watcher.site_paths_of(path)).collect()
        }
        _ => inputs.to_vec(),
    }
}
