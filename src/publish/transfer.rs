//! Publishing file by file, to a place that has no transactions.

use std::time::{Duration, Instant};

use super::{Destination, Plan, Remote, Upload};
use crate::console::Progress;
use crate::problem::Result;

const BATCH: usize = 500;
/// How much work an interruption can cost.
const CHECKPOINT: Duration = Duration::from_secs(60);

/// Each write must replace a file whole, or not at all.
pub trait Store {
    fn inspect(&mut self) -> Result<Remote>;
    /// Before the first write.
    fn prepare(&mut self) -> Result<()> {
        Ok(())
    }
    fn put_manifest(&self, bytes: Vec<u8>) -> Result<()>;
    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()>;
    /// A file that is gone already is no error.
    fn delete(&self, paths: &[&str]) -> Result<()>;
}

pub struct Transfer<S>(pub S);

impl<S: Store> Destination for Transfer<S> {
    fn inspect(&mut self) -> Result<Remote> {
        self.0.inspect()
    }

    /// The manifest claims a path before it is written and lets go only once it is deleted, so
    /// whenever this stops, the next publish knows every file that is ours.
    fn apply(&mut self, plan: &Plan) -> Result<()> {
        let store = &mut self.0;
        store.prepare()?;
        if plan.is_empty() {
            return Ok(());
        }
        let mut pending = plan.pending();
        store.put_manifest(pending.to_bytes())?;
        let progress = Progress::start("Uploading", (plan.added.len() + plan.changed.len()) as u64);
        let mut saved = Instant::now();
        for batch in plan.waves().iter().flat_map(|wave| wave.chunks(BATCH)) {
            if let Err(problem) = store.put(batch, &progress) {
                return Err(problem.remedy("nothing was deleted; publish again to finish"));
            }
            pending.files.extend(batch.iter().map(|upload| (upload.path, upload.entry)));
            if saved.elapsed() > CHECKPOINT {
                store.put_manifest(pending.to_bytes())?;
                saved = Instant::now();
            }
        }
        // Pages first, so that none is left without its assets.
        let (pages, rest): (Vec<_>, Vec<_>) =
            plan.removed.iter().partition(|path| path.ends_with(".html"));
        store.delete(&pages).and_then(|()| store.delete(&rest))?;
        store.put_manifest(plan.finished().to_bytes())
    }
}
