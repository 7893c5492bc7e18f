//! Publishes file by file, to a target that has no transactions.

use std::time::{Duration, Instant};

use super::{PublishPlan, Upload};
use crate::console::Progress;
use crate::model::{Result, Route};

const BATCH_SIZE: usize = 500;
/// How often the receipt is saved, which bounds the work that an interruption loses.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// A target that is written file by file. Each write must be atomic.
pub trait FileTarget {
    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()>;
    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()>;
    /// Deletes files. One that is already gone is not an error.
    fn delete(&self, paths: &[&str]) -> Result<()>;
}

/// Carries out the plan. The receipt lists a path from before it is written until after it is
/// deleted, so after any interruption the next publish knows every file that is ours.
pub fn apply(store: &impl FileTarget, plan: &PublishPlan) -> Result<()> {
    if plan.is_empty() {
        return Ok(());
    }
    let mut pending = plan.pending_receipt();
    store.put_receipt(pending.to_bytes())?;
    store.delete(&plan.in_the_way)?;
    let progress = Progress::start("Uploading", plan.to_send().count() as u64);
    let mut saved = Instant::now();
    for batch in plan.phases().iter().flat_map(|phase| phase.chunks(BATCH_SIZE)) {
        let remedy = "the old files are still served; publish again to finish";
        store.put(batch, &progress).map_err(|problem| problem.remedy(remedy))?;
        pending.files.extend(batch.iter().map(|upload| (upload.path, upload.delivery)));
        if saved.elapsed() > CHECKPOINT_INTERVAL {
            store.put_receipt(pending.to_bytes())?;
            saved = Instant::now();
        }
    }
    // Pages first, so that none is left without its assets.
    let (pages, rest): (Vec<_>, Vec<_>) =
        plan.removed_last().partition(|path| Route::from_path(path).is_html());
    store.delete(&pages).and_then(|()| store.delete(&rest))?;
    store.put_receipt(plan.final_receipt().to_bytes())
}
