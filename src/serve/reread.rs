//! Reading a large file in full after a save, once the page has had its turn.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use rayon::ThreadPool;

use super::preview::{Attempt, Preview};

/// Long enough for a page to reload, and for a save that is still being written to show itself.
const PAUSE: Duration = Duration::from_millis(600);

pub fn start(preview: Arc<Preview>, saved: Receiver<PathBuf>, pool: Arc<ThreadPool>) {
    std::thread::spawn(move || {
        while let Ok(first) = saved.recv() {
            let mut due = BTreeSet::from([first]);
            while !due.is_empty() {
                while let Ok(another) = saved.recv_timeout(PAUSE) {
                    due.insert(another);
                }
                due.retain(|path| preview.reread(path, &pool) == Attempt::Overtaken);
            }
        }
    });
}
